import json
import os
import re
import signal
import subprocess

import pytest

from port_support import notebook, port_text
from relight.commands import port
from relight.port.scripts import read_script, save
from relight.system.errors import RelightError, UsageError
from relight.verify.record import Workaround, write_record
from support import write_tree
from verify_support import outcome, record_of, session_in

SCRIPT = """\
import torch
layer = torch.nn.Linear(320, 1280).cuda()
torch.cuda.synchronize()
forward = torch.compile(layer)
"""
BFLOAT16 = "import torch\nx.to(device, torch.bfloat16)\n"


@pytest.fixture
def ported(tmp_path, capsys):
    def run(contents, script="train.py", **variables):
        write_tree(tmp_path, contents)
        port.run(session_in(tmp_path, script=script, **variables))
        return capsys.readouterr().out

    return run


def test_the_diff_is_what_write_applies_and_nothing_runs(ported, tmp_path):
    script = SCRIPT + f"open({str(tmp_path / 'ran')!r}, 'w')\n" + "pass\n" * 9 + "x.cuda()"
    said = ported({"train.py": script, "copy": script})
    assert "train.py:2, 15: This moves to CUDA" in said
    assert "4 findings in 1 file: 4 in the diff" in said
    assert {path.read_text() for path in tmp_path.iterdir()} == {script}
    subprocess.run(["patch", "--fuzz=0", "copy"], input=said.encode(), cwd=tmp_path, check=True)
    ported({}, write=1)
    assert (tmp_path / "train.py").read_text() == (tmp_path / "copy").read_text() != script


def test_writing_keeps_every_original_and_a_second_run_finds_nothing(ported, tmp_path):
    write_tree(tmp_path, {"train.py": SCRIPT, "train.py.orig": "older"})
    (tmp_path / "train.py").chmod(0o750)
    assert "the original is" in ported({}, write=1)
    assert (tmp_path / "train.py.orig").read_text() == "older"
    assert (tmp_path / "train.py.orig2").read_text() == SCRIPT
    assert {
        (tmp_path / name).stat().st_mode & 0o777 for name in ("train.py", "train.py.orig2")
    } == {0o750}
    said = ported({}, write=1)
    assert "0 findings in 1 file" in said
    assert "port cannot see" in said
    assert len(list(tmp_path.iterdir())) == 3


def test_a_file_that_cannot_be_backed_up_is_left_alone(ported, tmp_path):
    name = "n" * 252 + ".py"
    with pytest.raises(RelightError, match="1 file could not be written"):
        ported({name: SCRIPT}, name, write=1)
    assert [path.read_text() for path in tmp_path.iterdir()] == [SCRIPT]


def test_what_is_left_is_listed_by_harm_at_its_new_line(ported, tmp_path):
    wrong = outcome("argmax 3x3", "wrong", op="argmax")
    write_record(tmp_path / "artifacts/amd-mps", record_of(wrong, usable={"float64": False}))
    script = "import torch, lightning\nlightning.Trainer()\nx.cuda().argmax()\nimport apex\n"
    said = ported({"train.py": script}, write=1)
    last = (tmp_path / "train.py").read_text().splitlines().index("import apex") + 1
    assert re.findall(r"(?m)^(.*), and not rewritten:\n.*train.py:(\d+)", said) == [
        ("Crashes", str(last)),
        ("Silently wrong", str(last - 1)),
        ("Slow", str(last - 2)),
    ]
    assert "[keeps it on the CPU] verify found argmax wrong" in said


@pytest.mark.parametrize("usable", [True, False])
def test_the_findings_follow_verify_json(ported, tmp_path, usable):
    write_record(tmp_path / "artifacts/amd-mps", record_of(usable={"bfloat16": usable}))
    assert ("train.py:2" in ported({"train.py": BFLOAT16})) != usable


def test_a_check_of_the_cpu_is_no_guide_to_the_gpu(ported, tmp_path):
    record = record_of(usable={"bfloat16": True}, device="cpu", on_gpu=False)
    write_record(tmp_path / "artifacts/amd-mps", record)
    assert "train.py:2" in ported({"train.py": BFLOAT16})
    assert "train.py:2" not in ported({}, device="cpu")


@pytest.mark.parametrize(
    ("gpu", "usable", "findings"),
    [("", False, 1), ("", True, 0), ("NVIDIA GeForce GTX 1080", True, 1)],
)
def test_on_nvidia_only_what_the_card_lacks_is_a_finding(ported, tmp_path, gpu, usable, findings):
    record = record_of(usable={"bfloat16": usable}, device="cuda", gpu=gpu)
    write_record(tmp_path / "artifacts/cuda-mac", record)
    assert f"\n{findings} finding" in ported({"train.py": BFLOAT16})


@pytest.mark.parametrize(
    ("variables", "lines"),
    [
        ({"variant": "linux-cuda"}, "234"),
        ({"variant": "linux-cuda", "gpu": "RTX 3090"}, "23"),
        ({"gpu": "Tesla V100"}, "34"),
        ({"variant": "linux-cpu"}, "3"),
        ({"variant": "amd-mps"}, "234"),
        ({"variant": "apple-mps"}, "23"),
    ],
)
def test_the_variant_and_the_card_say_what_is_lacking(ported, variables, lines):
    script = (
        "import torch\ntorch.compile(f)\ntorch.distributed.init_process_group('nccl')\n"
        "x.to(torch.bfloat16)\n"
    )
    said = ported({"train.py": script}, **variables)
    assert "".join(sorted(re.findall(r"train\.py:(\d)", said))) == lines
    assert ("gloo" in said.lower()) != variables.get("variant", "").endswith("mps")


def test_a_card_must_fit_the_variant(ported):
    with pytest.raises(UsageError, match="not a card for mps"):
        ported({"train.py": SCRIPT}, variant="amd-mps", gpu="GTX 1080")


def test_a_wrong_op_is_found_however_it_is_spelled_and_a_layer_is_sent_to_mend(ported, tmp_path):
    tried = [
        Workaround(advice="Hope.", code="", status="wrong"),
        Workaround(advice="Replace F.linear.", code="", status="passed"),
    ]
    failed = [outcome(op, "wrong", op=op, workarounds=tried) for op in ("linear", "sort", "argmax")]
    write_record(tmp_path / "artifacts/amd-mps", record_of(*failed, usable={"float64": False}))
    script = """\
from torch import nn
import numpy as np
nn.Linear(3, 3)
nn.functional.linear(x, w)
x.argmax(1).to(device)
x.cpu().argmax(1), np.argmax(x), names.sort(), self.linear(x)
"""
    _, layer, function, method = ported({"train.py": script}).split("train.py:")
    assert "verify found linear wrong on mps" in layer
    assert "doit mend" in layer
    assert "F.linear" not in layer
    assert "Replace F.linear." in function
    assert "Hope" not in function
    assert method.startswith("5: x.argmax(1)")


@pytest.mark.parametrize(
    ("encoding", "newline", "word"),
    [
        ("utf-8-sig", "\n", "é"),
        ("utf-8", "\r\n", "é"),
        ("utf-8", "\r", "é"),
        ("latin-1", "\n", "é"),
        ("shift_jis", "\r\n", "表"),  # Its second byte is a backslash.
    ],
)
def test_a_script_is_written_as_it_was_saved(ported, tmp_path, encoding, newline, word):
    def saved(text):
        first = f"# coding: {encoding.removesuffix('-sig')}\n"
        return (first + text).replace("\n", newline).encode(encoding)

    script = SCRIPT.replace("torch\n", f"torch  # {word}\f\n", 1).replace(
        "layer =", f"c['{word}'] ="
    )
    assert "train.py:3: This moves" in ported({"train.py": saved(script)}, write=1)
    assert (tmp_path / "train.py").read_bytes() == saved(port_text(script)[0])
    assert (tmp_path / "train.py.orig").read_bytes() == saved(script)


def test_a_character_with_two_spellings_keeps_its_bytes(ported, tmp_path):
    start = b"# coding: cp932\n# \xfb\xfc\n"
    ported({"train.py": start + SCRIPT.encode()}, write=1)
    assert (tmp_path / "train.py").read_bytes() == start + port_text(SCRIPT)[0].encode()


def test_writing_keeps_links_and_owner(ported, tmp_path):
    write_tree(tmp_path, {"code/train.py": SCRIPT})
    path = tmp_path / "code/train.py"
    (tmp_path / "code/hard.py").hardlink_to(path)
    (tmp_path / "soft.py").symlink_to(path)
    if os.geteuid() == 0:
        os.chown(path, 1234, 1234)
    before = path.stat()
    assert "in 1 file" in ported({}, "code", write=1)
    assert (path.stat().st_ino, path.stat().st_uid) == (before.st_ino, before.st_uid)
    path.write_text(SCRIPT)
    ported({}, "soft.py", write=1)
    assert (tmp_path / "soft.py").is_symlink()
    assert (tmp_path / "code/hard.py").read_text() == port_text(SCRIPT)[0]


def test_only_a_file_that_git_does_not_hold_is_backed_up(ported, tmp_path):
    write_tree(tmp_path, {"code/clean.py": SCRIPT, "code/edited.py": SCRIPT})
    git = ["git", "-c", "user.name=A", "-c", "user.email=a@example.invalid"]
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Start"]):
        subprocess.run([*git, *command], cwd=tmp_path, check=True)
    said = ported({"code/edited.py": SCRIPT + "# mine\n", "code/new.py": SCRIPT}, "code", write=1)
    assert "clean.py; the original is in git" in said
    assert {it.name for it in tmp_path.glob("code/*.orig")} == {"edited.py.orig", "new.py.orig"}


@pytest.mark.parametrize("step", ["fsync", "replace", "pwrite", "ftruncate"])
def test_a_kill_at_any_step_of_writing_loses_nothing(ported, tmp_path, step):
    write_tree(tmp_path, {"train.py": SCRIPT})
    if not (child := os.fork()):
        setattr(os, step, lambda *_: os.kill(os.getpid(), signal.SIGKILL))
        try:
            ported({}, write=1)
        finally:
            os._exit(0)
    assert os.WIFSIGNALED(os.waitpid(child, 0)[1])
    ported({}, write=1)
    assert (tmp_path / "train.py").read_text() == port_text(SCRIPT)[0]
    assert {path.read_text() for path in tmp_path.glob("*.orig*") if path.name[0] != "."} == {
        SCRIPT
    }


def test_a_full_disk_leaves_the_file_as_it_was(ported, tmp_path, monkeypatch):
    def pwrite(descriptor, data, offset, real=os.pwrite):
        if offset >= len(SCRIPT):
            raise OSError(28, "No space left on device")
        return real(descriptor, data[: len(SCRIPT) - offset], offset)

    monkeypatch.setattr(os, "pwrite", pwrite)
    with pytest.raises(RelightError, match="could not be written"):
        ported({"train.py": SCRIPT}, write=1)
    assert (tmp_path / "train.py").read_text() == SCRIPT


def test_a_file_that_was_edited_meanwhile_is_not_overwritten(tmp_path):
    write_tree(tmp_path, {"train.py": SCRIPT})
    script = read_script(tmp_path / "train.py")
    script.path.write_text("newer")
    with pytest.raises(OSError, match="changed while"):
        save(script, b"ported")
    assert script.path.read_text() == "newer"


def test_a_folder_is_read_past_a_broken_file_and_without_its_environments(ported):
    cells = [
        {"cell_type": "markdown", "source": ["x.cuda()"]},
        {"cell_type": "code", "source": ["!pip install torch\n", "x.cuda()\n"]},
    ]
    contents = {
        "code/a_broken.py": "print 'x'",
        "code/models/net.py": "x.cuda()",
        "code/try.ipynb": json.dumps({"cells": cells}),
        "code/env/pyvenv.cfg": "",
        "code/env/lib/module.py": "x.cuda()",
    }
    said = ported(contents, "code")
    for expected in ("a_broken.py: line 1", "net.py:1:", "try.ipynb:cell 2:2:", "2 findings in 2"):
        assert expected in said


@pytest.mark.parametrize(
    ("contents", "script", "words"),
    [
        ({}, "train.py", "does not exist"),
        ({"code/notes.txt": ""}, "code", "holds no .py"),
        ({"train.py": "x = (\n"}, "train.py", "line 1"),
        ({"train.py": b"\x80\x02\0\0\1"}, "train.py", "cannot be read as Python"),
        ({"train.py": "x = 1".encode("utf-16")}, "train.py", "not in UTF-8"),
        ({"a.ipynb": "[]"}, "a.ipynb", "not a Jupyter notebook"),
        ({"train.py": "#" * 1_000_001}, "train.py", "over the limit of 1 MB"),
        ({"a.ipynb": notebook(*["#" * 500_001] * 2)}, "a.ipynb", "over the limit of 1 MB"),
        ({"train.py": "x = " + "-" * 9000 + "1"}, "train.py", "cannot be read as Python"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_refused(ported, contents, script, words):
    with pytest.raises(UsageError, match=words):
        ported(contents, script)
