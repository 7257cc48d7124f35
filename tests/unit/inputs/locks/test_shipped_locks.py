"""Every shipped variant is locked, with a wheel of each requirement for its host and Pythons."""

import pytest
from packaging import tags
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name, parse_wheel_filename

from relight.inputs.locks import lockfile
from relight.variant.loading import load_variant, variant_files


def tags_of(platform, oldest, python):
    system, arch = platform.split("-")
    major, minor = (int(part) for part in [*oldest.split("."), "0"][:2])
    if system == "macos":
        platforms = list(tags.mac_platforms((major, minor), arch))
    else:
        policies = ["1", "2010", "2014", *(f"_2_{number}" for number in range(minor + 1))]
        platforms = [f"manylinux{each}_{arch.replace('arm64', 'aarch64')}" for each in policies]
    version = tuple(map(int, python.split(".")))
    name = "cp" + python.replace(".", "")
    return {
        *tags.cpython_tags(version, [name], platforms),
        *tags.compatible_tags(version, name, platforms),
    }


def markers_of(platform, python):
    system, arch = platform.split("-")
    return {
        "sys_platform": "darwin" if system == "macos" else "linux",
        "platform_system": "Darwin" if system == "macos" else "Linux",
        "platform_machine": arch if system == "macos" else arch.replace("arm64", "aarch64"),
        "python_version": python,
        "python_full_version": f"{python}.0",
    }


@pytest.mark.parametrize("name", variant_files())
def test_each_requirement_has_a_wheel_for_the_host(name):
    variant = load_variant(name)
    path = lockfile.lock_path(variant.path)
    lock = lockfile.read_lock(path, fix="")
    assert lock, f"Run `{lockfile.lock_command(variant)}`."
    assert lockfile.changes_since(lock, variant) == []
    for platform, oldest in lockfile.platforms_of(variant).items():
        for python in lockfile.pythons_of(variant):
            supported = tags_of(platform, oldest, python)
            for key, wheels in lock.pins[lockfile.target_name(platform, python)].items():
                parsed = [parse_wheel_filename(wheel) for wheel in wheels]
                usable = {project: version for project, version, _, t in parsed if t & supported}
                assert set(usable) == {project for project, *_ in parsed}
                for wanted in map(Requirement, getattr(variant, key)):
                    if not wanted.marker or wanted.marker.evaluate(markers_of(platform, python)):
                        assert usable[canonicalize_name(wanted.name)] in wanted.specifier


def test_no_lock_is_left_over_or_names_an_index():
    for path in lockfile.LOCKS.iterdir():
        assert path.stem in variant_files()
        assert path.read_text().count("://") <= len(lockfile.read_lock(path, fix="").refs)
