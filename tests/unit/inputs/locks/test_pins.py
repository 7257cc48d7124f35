import json

import pytest

from relight.inputs.locks import lockfile
from relight.inputs.locks.lockfile import Lock
from relight.inputs.locks.pins import pins_for
from relight.system.errors import UsageError

VARIANT = """
host: {os: macos, arch: x86_64, min_os: "13"}
python: 3.10
requires: ["cmake >= 3.20", PyYAML]
runtime_requires: [typing_extensions]
torch: {url: "https://example.invalid/torch", ref: v1}
"""
WHEELS = {
    "PyYAML-6.0-cp310-cp310-macosx_10_9_universal2.whl": "a" * 64,
    "pyyaml-6.0-cp310-cp310-macosx_10_9_x86_64.whl": "b" * 64,
    "cmake-3.31.6-py3-none-macosx_10_10_universal2.whl": "c" * 64,
    "typing_extensions-4.12.2-py3-none-any.whl": "d" * 64,
}


@pytest.fixture
def locked(make_build):
    variant = make_build(VARIANT).variant
    *for_build, for_runtime = WHEELS
    path = lockfile.lock_path(variant.path)
    Lock(
        lockfile.requirements_of(variant),
        lockfile.platforms_of(variant),
        {"torch": {**lockfile.refs_of(variant)["torch"], "commit": "e" * 40}},
        {"macos-x86_64-py3.10": {"requires": for_build, "runtime_requires": [for_runtime]}},
        WHEELS,
    ).write(path)
    return path


def test_a_lock_gives_lines_for_pip(make_build, locked):
    pins = pins_for(make_build(VARIANT))
    assert pins.build_requirements == (
        f"cmake==3.31.6 --hash=sha256:{'c' * 64}",
        f"pyyaml==6.0 --hash=sha256:{'a' * 64} --hash=sha256:{'b' * 64}",
    )
    assert pins.runtime_requirements == (f"typing-extensions==4.12.2 --hash=sha256:{'d' * 64}",)
    assert (pins.commits, pins.notice) == ({"torch": "e" * 40}, "")


def test_without_a_lock_the_variant_speaks_for_itself(make_build):
    pins = pins_for(make_build(VARIANT))
    assert pins.build_requirements == ("cmake >= 3.20", "PyYAML")
    assert "no lock" in pins.notice
    assert "doit lock variant=" in pins.notice


def test_another_python_keeps_the_commits(make_build, locked):
    pins = pins_for(make_build(VARIANT, python="3.14"))
    assert pins.runtime_requirements == ("typing_extensions",)
    assert pins.commits == {"torch": "e" * 40}
    assert "python=3.14" in pins.notice


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("ref: v1", "ref: v1, flags: {USE_MPS: 1}, patches: [mine.yaml]"),
        ('["cmake >= 3.20", PyYAML]', "[pyyaml, cmake>=3.20]  # sorted"),
        ("python: 3.10", "python: 3.10\npythons: [3.10]\nrevision: 2"),
    ],
)
def test_other_changes_leave_the_pins_alone(make_build, locked, old, new):
    before = pins_for(make_build(VARIANT))
    assert pins_for(make_build(VARIANT.replace(old, new))) == before


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("PyYAML", "PyYAML, ninja", "requires gained ninja"),
        ("[typing_extensions]", "[]", "runtime_requires lost typing_extensions"),
        ("python: 3.10", "python: 3.10\npythons: [3.11]", "Python 3.11 is not locked"),
        ("x86_64", "arm64", "macos-arm64"),
        ('"13"', '"12"', "macos-x86_64 from 12"),
        ("ref: v1", "ref: v2", "torch's v2"),
        ("invalid/torch", "invalid/fork", "invalid/fork"),
    ],
)
def test_a_lock_that_no_longer_fits_says_what_to_run(make_build, locked, old, new, reason):
    build = make_build(VARIANT.replace(old, new))
    with pytest.raises(UsageError, match="no longer fits") as error:
        pins_for(build)
    assert reason in error.value.cause
    assert f"doit lock variant={build.variant.path}" in error.value.fix


@pytest.mark.parametrize(
    "damage",
    [
        {"pins": []},
        {"sha256": {}},
        {"sha256": dict.fromkeys(WHEELS, "0 --pre")},
        {"refs": {"torch": {"commit": "--force"}}},
        {"asked": None},
        {"format": "one"},
    ],
)
def test_a_damaged_lock_is_an_error_not_a_build_without_pins(make_build, locked, damage):
    locked.write_text(json.dumps({**json.loads(locked.read_text()), **damage}))
    with pytest.raises(UsageError, match="is damaged"):
        pins_for(make_build(VARIANT))


def test_a_child_borrows_its_parents_pins_while_it_asks_for_the_same(make_build, locked, tmp_path):
    child = tmp_path / "child.yaml"
    child.write_text("extends: mine\ntorch: {ref: v2}")
    pins = pins_for(make_build(str(child)))
    assert pins.build_requirements == pins_for(make_build(VARIANT)).build_requirements
    assert pins.commits == {}
    assert "borrows that of mine" in pins.notice

    child.write_text("extends: mine\nrequires: [ninja]")
    assert pins_for(make_build(str(child))).build_requirements == ("ninja",)


@pytest.mark.parametrize(
    ("change", "kept"),
    [
        ("requires+: [ninja]", ("cmake==3.31.6", "pyyaml==6.0")),
        ("requires+: [cmake<3.30]", ("pyyaml==6.0",)),
        ("companions: {a: {sdist: a==1, requires: [ninja]}}", ("cmake==3.31.6", "pyyaml==6.0")),
    ],
)
def test_an_added_requirement_keeps_the_parents_pins(make_build, locked, tmp_path, change, kept):
    (tmp_path / "child.yaml").write_text(f"extends: mine\n{change}")
    pins = pins_for(make_build(str(tmp_path / "child.yaml")))
    assert pins.constraints["requires"] == kept
    assert pins.constraints["runtime_requires"] == ("typing-extensions==4.12.2",)
    assert pins.commits == {"torch": "e" * 40}
    assert "adds or changes are not pinned" in pins.notice


def test_a_wheel_or_an_sdist_has_no_ref_to_lock(make_build, locked, tmp_path):
    text = "extends: mine\ntorch: {wheel: torch==1}\ncompanions: {a: {sdist: a==1}}"
    (tmp_path / "child.yaml").write_text(text)
    build = make_build(str(tmp_path / "child.yaml"))
    assert lockfile.refs_of(build.variant) == pins_for(build).commits == {}


def test_a_lock_outlasts_a_requirement_that_a_shipped_parent_has_gained(make_build):
    build = make_build("extends: demo\n")
    stored = json.loads((lockfile.LOCKS / "demo.json").read_text())
    stored["asked"]["requires"].remove("ninja==1.13.2")
    lockfile.lock_path(build.variant.path).write_text(json.dumps(stored))
    pins = pins_for(build)
    assert "ninja==1.13.2" in pins.build_requirements
    assert "cmake==3.31.10" in pins.constraints["requires"]
    with pytest.raises(UsageError, match="requires gained six"):
        pins_for(make_build("extends: demo\nrequires+: [six]\n"))
