"""demo-intel-mac, built for real with the fetched toolchain. Nothing of it can be run here."""

import json
import shutil
import subprocess
import zipfile

import pytest

from rehearsal import RELIGHT
from relight.system import machine
from relight.wheels.binary.platform_tag import read_binaries

pytestmark = pytest.mark.skipif(
    machine.system() == "macos" and machine.architecture() == "x86_64",
    reason="on an Intel Mac this is no cross build",
)
NAME = "demo-intel-mac"


def relight(artifacts, *words, code=0):
    command = [*RELIGHT, *map(str, words), f"artifacts={artifacts}", "jobs=2"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == code, done.stdout + done.stderr
    return " ".join((done.stdout + done.stderr).split())


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    artifacts = tmp_path_factory.mktemp("cross").resolve()
    return artifacts / NAME, relight(artifacts, f"variant={NAME}")


def test_the_wheels_hold_only_code_for_an_intel_mac(built, tmp_path):
    wheels = sorted(built[0].glob("wheels/*.whl"))
    assert [wheel.name.split("-")[-1] for wheel in wheels] == ["macosx_11_0_x86_64.whl"] * 2
    for wheel in wheels:
        shutil.unpack_archive(wheel, tmp_path, "zip")
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    binaries = {path.name: found for path in files if (found := read_binaries(path))}
    assert {"libminicore.dylib", "libminitorch.dylib"} < set(binaries)
    assert len(list(tmp_path.glob("*/_C.cpython-*-darwin.so"))) == 2
    for (binary,) in binaries.values():
        assert (binary.system, binary.architecture) == ("macos", "x86_64")
        assert binary.min_os[:2] == (11, 0)
        assert all(name.startswith(("@rpath/", "/usr/lib/")) for name in binary.needs)
    assert not [path for path in files if bytes(built[0]) in path.read_bytes()]


def test_cmake_plans_as_it_does_on_a_mac(built):
    plan = (built[0] / "src/torch/build/build.ninja").read_text()
    assert "-mmacosx-version-min=11.0" in plan
    assert "INSTALLNAME_DIR = @rpath/" in plan


@pytest.mark.skipif(machine.system() != "linux", reason="a Mac's NumPy asks for no such header")
def test_the_headers_of_linuxs_numpy_find_the_byte_order(built):
    source = '#include <endian.h>\nstatic_assert(BYTE_ORDER == LITTLE_ENDIAN, "");\n'
    target = ["--target=x86_64-apple-darwin", "-isysroot", built[0] / "toolchain/sdk"]
    command = ["clang++-19", *target, "-fsyntax-only", "-xc++", "-"]
    done = subprocess.run(command, input=source, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_it_says_on_every_run_that_they_have_not_run(built):
    root, first = built
    again = relight(root.parent, f"variant={NAME}", "offline=1")
    assert "is up to date" in again
    for output in (first, again):
        assert "have not been run" in output
        assert f"doit install variant={NAME} wheels=" in output
    assert not (root / "verify.json").exists()


def test_the_sbom_and_the_manifest_list_the_toolchain(built):
    manifest = json.loads((built[0] / "manifest.json").read_text())
    with zipfile.ZipFile(min(built[0].glob("wheels/*.whl"))) as wheel:
        (name,) = (name for name in wheel.namelist() if name.endswith(".cdx.json"))
        tools = json.loads(wheel.read(name))["formulation"][0]["components"]
    hashes = {tool["name"]: tool["hashes"][0]["content"] for tool in tools if "hashes" in tool}
    assert "python" in hashes
    assert set(hashes.values()) == {each["sha256"] for each in manifest["toolchain_packages"]}
    assert manifest["cross_built_for"] == "macos-x86_64"


def test_publish_and_release_mark_them_as_not_yet_run(built, tmp_path):
    artifacts = built[0].parent
    assert "not yet run" in relight(artifacts, "release", f"to={tmp_path / 'release'}")
    relight(artifacts, "publish", f"to={tmp_path / 'site'}")
    assert "not yet run" in (tmp_path / "site" / NAME / "index.html").read_text()

    copy = tmp_path / "copy" / NAME
    shutil.copytree(built[0] / "wheels", copy / "wheels")
    for name in ("manifest.json", "not-run.json"):
        shutil.copy(built[0] / name, copy)
    min(copy.glob("wheels/*.whl")).write_bytes(b"another")
    refusal = relight(copy.parent, "release", f"to={tmp_path / 'other'}", code=1)
    assert "is not the file that was built" in refusal


def test_another_folder_gets_the_same_wheels_offline(built, tmp_path):
    relight(tmp_path, f"variant={NAME}", "offline=1")
    for wheel in built[0].glob("wheels/*.whl"):
        assert (tmp_path / NAME / "wheels" / wheel.name).read_bytes() == wheel.read_bytes()
