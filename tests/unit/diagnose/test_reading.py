import gzip
import tracemalloc

import pytest

from relight.diagnose import diagnose, reading
from relight.system.errors import UsageError

LOG = """\
[1/2] Building CXX object types.cc.o
FAILED: types.cc.o
types.h:66:11: error: \u2018uint8_t\u2019 does not name a type
   66 | constexpr uint8_t prefix = 1;
      |           ^~~~~~~
ninja: build stopped: subcommand failed.
"""


def each_line(before, after=b""):
    return b"".join(before + line + after + b"\n" for line in LOG.encode().splitlines())


FORMS = {
    "colour": LOG.replace("error:", "\x1b[01;31m\x1b[Kerror:\x1b[m\x1b[K").encode(),
    "hyperlinks": each_line(b"\x1b]8;;https://example.com\x07", b"\x1b]8;;\x07"),
    "crlf": each_line(b"", b"\r"),
    "cr": LOG.replace("\n", "\r").encode(),
    "overwritten progress": each_line(b"Receiving objects: 45%\r"),
    "invalid utf-8": each_line(b"\xfa\xfe", b"\x80\xc3"),
    "zeros": each_line(b"\0\0"),
    "emptied while open": b"\0" * 101 + LOG.encode(),
    "bom": LOG.encode("utf-8-sig"),
    "utf-16": LOG.encode("utf-16"),
    "utf-16, big-endian": f"\ufeff{LOG}".encode("utf-16-be"),
    "gzip": gzip.compress(LOG.encode()),
    "no last newline": LOG.rstrip().encode(),
    "pip's indentation": each_line(b"      "),
    "github": each_line(b"2025-03-01T10:00:00.1234567Z "),
    "gh run view": each_line(b"build\tCompile torch\t2025-03-01T10:00:00.1234567Z "),
    "gitlab": each_line(b"2025-03-01T10:00:00.123456Z 01O "),
    "jenkins": each_line(b"[2025-03-01T10:00:00.123Z] "),
    "buildkite": each_line(b"\x1b_bk;t=1740823200000\x07"),
    "ts": each_line(b"Mar 01 10:00:00 "),
    "docker": each_line(b"#12 345.6 "),
    "docker compose": each_line(b"builder-1  | "),
    "poetry": each_line(b"    | "),
    "torchrun": each_line(b"[rank0]: "),
    "markdown quotation": each_line(b"> "),
}


@pytest.mark.parametrize("form", FORMS)
def test_how_a_log_was_saved_changes_nothing(form, diagnosis_of):
    plain = diagnosis_of(LOG)
    assert plain.kind == "missing-cstdint"
    assert diagnosis_of(FORMS[form]) == plain


@pytest.mark.parametrize("block", [1, 7, 64, 1000])
def test_where_the_blocks_end_changes_nothing(block, diagnosis_of, monkeypatch):
    log = "[1/9] Generating\r\n" * 150 + LOG + "done\n" * 150
    whole = diagnosis_of(log)
    monkeypatch.setattr(reading, "_BLOCK", block)
    assert diagnosis_of(log) == whole
    assert whole.line == 153


@pytest.mark.parametrize(
    "filler", ["[1/9] Building a.o\n" * 500, "x" * 10_000], ids=["lines", "endless"]
)
def test_memory_does_not_grow_with_the_log(filler, diagnosis_of, tmp_path):
    diagnosis_of(LOG)  # Loads the catalogue.
    log = tmp_path / "long.log"
    log.write_text(filler * 1200 + "\n" + LOG, encoding="utf-8")
    tracemalloc.start()
    try:
        assert diagnose(log).kind == "missing-cstdint"
        assert tracemalloc.get_traced_memory()[1] < log.stat().st_size / 2
    finally:
        tracemalloc.stop()


def test_what_cannot_be_read_is_a_usage_error(tmp_path):
    (tmp_path / "cut.gz").write_bytes(gzip.compress(LOG.encode())[:-12])
    for path in (tmp_path / "missing.log", tmp_path, tmp_path / "cut.gz"):
        with pytest.raises(UsageError, match="cannot be read"):
            diagnose(path)
