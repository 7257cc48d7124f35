import pytest

from relight.inputs.locks import lockfile
from relight.preflight.requirements import build_requirements, in_words
from relight.variant.projects import project_version
from relight.variant.schema import Project


@pytest.mark.parametrize(
    ("requirements", "words"),
    [
        ("cmake", "the newest cmake"),
        ("CMake>=3.20", "the newest cmake"),
        ("'cmake>=3.20,<4'", "cmake 3.x"),
        ("cmake<4.0.0", "cmake 3.x"),
        ("cmake<=4", "cmake 4"),
        ("cmake~=3.27.1", "cmake 3.27.x"),
        ("cmake==3.*", "cmake 3.x"),
        ("cmake==3.31.6, cmake", "cmake 3.31.6"),
        ("'cmake<4; python_version<\"3\"', cmake<5", "cmake 4.x"),
    ],
)
def test_unlocked_requirements_count_as_the_newest_allowed(requirements, words, make_build, small):
    found = build_requirements(make_build(small(f"requires: [{requirements}]")))
    assert in_words("cmake", found["cmake"]) == words


def test_a_lock_decides_unless_it_is_stale(make_build, small):
    build = make_build(small("python: 3.10\nrequires: [cmake]"))
    wheel = "cmake-3.31.6-py3-none-any.whl"
    platforms = lockfile.platforms_of(build.variant)
    pins = {f"{name}-py3.10": {"requires": [wheel], "runtime_requires": []} for name in platforms}
    asked = lockfile.requirements_of(build.variant)
    lock = lockfile.Lock(asked, platforms, {}, pins, {wheel: "0" * 64})
    lock.refs.update({n: {**r, "commit": ""} for n, r in lockfile.refs_of(build.variant).items()})
    lock.write(lockfile.lock_path(build.variant.path))
    assert build_requirements(build) == {"cmake": "3.31.6"}
    changed = make_build(small("python: 3.10\nrequires: [cmake==4.0.1]"))
    assert build_requirements(changed)["cmake"] == "4.0.1"


@pytest.mark.parametrize(
    ("ref", "version"),
    [("v2.6.0", "2.6.0"), ("release/1.9", "1.9"), ("v2.7.0-rc3", "2.7.0"), ("main", "")],
)
def test_a_tag_gives_the_version(ref, version):
    assert project_version(Project(url="/nowhere", ref=ref)) == version
