import os
import shutil

import pytest

from rehearsal import LAST_WHEEL, STAGES
from relight.system import files
from relight.system.paths import user_cache

BUILD = "src/torch/build"


def empty(path):
    status = path.stat()
    files.remove(path)
    path.touch()
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


def halve(path):
    status, data = path.stat(), path.read_bytes()
    files.remove(path)
    path.write_bytes(data[: len(data) // 2])
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


def scramble(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 3 : len(data) // 2] = b"\xff\0\t" * 9
    path.write_bytes(data)


HOW = {"empty": empty, "halve": halve, "scramble": scramble, "delete": files.remove}
DAMAGE = [
    *(f"{how} stamps/{stage}.json" for stage, how in zip(STAGES[:-1], [*HOW] * 3, strict=False)),
    "halve wheels/minitorch-*",
    "scramble wheels/minivision-*",
    "delete wheels",
    "halve wheelhouse/setuptools-*",
    "delete env",
    "delete env/bin/ninja",
    "delete tools",
    "delete state",
    "delete src",
    "delete src/torch/.git",
    "delete src/torch/third_party/lanes",
    "halve src/torch/minitorch/lib/libminicore.*",
    f"delete {BUILD}",
    "scramble manifest.json",
]
DAMAGE_BEFORE_A_COMPILE = [
    f"empty {BUILD}/CMakeFiles/minitorch.dir/ops/add.cpp.o",
    f"halve {BUILD}/CMakeFiles/minitorch.dir/ops/sum.cpp.o",
    f"halve {BUILD}/lib/libminitorch.*",
    f"empty {BUILD}/.ninja_log",
    f"halve {BUILD}/.ninja_log",
    f"scramble {BUILD}/.ninja_log",
    f"halve {BUILD}/.ninja_deps",
    f"empty {BUILD}/build.ninja",
    "delete src/torch/ops/generated/abs.cpp",
]


def inflict(demo, fault):
    how, pattern = fault.split()
    (path,) = demo.root.glob(pattern)
    HOW[how](path)


@pytest.mark.faults(DAMAGE, quick=2)
def test_damage_to_a_finished_build(demo, fault):
    inflict(demo, fault)
    demo.run(LAST_WHEEL)
    assert demo.wheels() == demo.clean_wheels
    assert len(demo.manifest()["wheels"]) == 2


@pytest.mark.faults(DAMAGE_BEFORE_A_COMPILE, quick=2)
def test_damage_to_an_unfinished_compile(demo, recovers, fault):
    demo.run("forget", "compile")
    inflict(demo, fault)
    recovers()


def test_a_damaged_wheel_in_the_shared_cache_is_downloaded_again(demo, recovers, tmp_path):
    own = tmp_path / "relight"
    shutil.copytree(user_cache() / "wheels", own / "wheels")
    for wheel in own.glob("wheels/ninja-*.whl"):
        scramble(wheel)
    demo.run("clean:prepare-env")
    demo.run("prepare-env", env={"XDG_CACHE_HOME": str(tmp_path)})
    recovers()


def test_a_moved_project_builds_the_same_wheels(demo):
    moved = demo.home / "moved"
    files.remove(moved)
    demo.project.rename(moved)
    assert "the folder changed" in demo.run(LAST_WHEEL, cwd=moved)
    assert demo.wheels(moved / "artifacts/demo") == demo.clean_wheels
