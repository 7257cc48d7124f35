import zipfile

import pytest

from relight.wheels.provenance.comparison import compare_wheels
from wheel_support import elf, needs_linux


@pytest.fixture
def compare(tmp_path):
    def pack(name, contents, date=1, mode=0o644, compression=zipfile.ZIP_STORED):
        with zipfile.ZipFile(tmp_path / name, "w") as archive:
            for file, content in contents.items():
                member = zipfile.ZipInfo(file, (2025, 1, date, 0, 0, 0))
                member.external_attr = mode << 16
                archive.writestr(member, content, compression)
        return tmp_path / name

    def compare(first, second, **options):
        found = compare_wheels(pack("1.whl", first), pack("2.whl", second, **options))
        return {each.name: each.how for each in found}

    return compare


def test_equal_wheels_have_no_differences(compare):
    assert compare({"a": "x"}, {"a": "x"}) == {}


def test_each_file_is_named_with_how_it_differs(compare):
    record = "x.dist-info/RECORD"
    first = {
        "same": "",
        "gone": "",
        "v.py": "a\nat = 1\nb",
        "bin": b"\0built at 09:15",
        record: "1",
    }
    second = {
        "same": "",
        "new": "",
        "v.py": "a\nat = 2\nb",
        "bin": b"\0built at 09:45!",
        record: "",
    }
    assert compare(first, second) == {
        "bin": "15 bytes against 16; first at byte 13: 'built at 09:15' against 'built at 09:45!'",
        "gone": "only in the first build",
        "new": "only in the second build",
        "v.py": "line 2: 'at = 1' against 'at = 2'",
    }


def test_modes_and_dates_are_compared(compare):
    assert compare({"a": ""}, {"a": ""}, mode=0o755, date=2) == {
        "a": "mode 644 against 755; date 2025-01-01 00:00:00 against 2025-01-02 00:00:00"
    }


def test_a_difference_outside_the_files_is_still_one(compare):
    assert "order" in compare({"a": "", "b": ""}, {"b": "", "a": ""})["1.whl"]
    assert (
        "compressed" in compare({"a": "x"}, {"a": "x"}, compression=zipfile.ZIP_DEFLATED)["1.whl"]
    )


@needs_linux
def test_the_sections_of_a_library_are_named(compare, tmp_path):
    one, other = (
        elf(tmp_path / "a.so", f'char *when = "{time}";', "-Wl,--build-id=none").read_bytes()
        for time in ("built at 09:15", "built at 09:45")
    )
    how = compare({"a.so": one}, {"a.so": other})["a.so"]
    assert how.startswith("sections .rodata; ")
    assert how.endswith("'built at 09:15' against 'built at 09:45'")
