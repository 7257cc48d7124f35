"""The smoke stage, on a demo that claims to be a long build."""

import os
import signal
import subprocess

import pytest

from relight.smoke.stub_files import STUB_SOURCE
from relight.system import machine

LONG = "resources: {disk_gb: 2}\n"
STUB_TEXT = STUB_SOURCE.split('"')[1].encode()


@pytest.fixture
def long(demo):
    demo.restore("configure-cmake").write_variant(LONG)
    return demo


def stages_in(output):
    return [line.split()[0] for line in output.splitlines() if line and line[0] != " "]


def add_large_source(demo, code):
    """The sample takes neither a large file nor a generated one without a reason."""
    path = "${CMAKE_BINARY_DIR}/ops/large.cpp"
    demo.append("CMakeLists.txt", f"file(WRITE {path} [[{code}\n{' ' * 20000}]])")
    demo.append("CMakeLists.txt", f"target_sources(minitorch PRIVATE {path})")


def files_with_stubs(folder):
    paths = (os.path.join(top, name) for top, _, names in os.walk(folder) for name in names)
    kept = (path for path in paths if "/env/" not in path and os.path.isfile(path))
    return [path for path in kept if STUB_TEXT in open(path, "rb").read()]


def test_a_kill_leaves_stubs_only_in_scratch_and_the_build_ends_as_without_smoke(long):
    process = long.start("build-torchvision")
    long.wait_for(lambda: any(long.root.glob("scratch/smoke/*/wheels/*.whl")), process)
    os.killpg(process.pid, signal.SIGKILL)
    process.communicate()
    assert not long.processes_left()
    stubbed = files_with_stubs(long.project)
    assert stubbed
    assert all("/scratch/smoke/" in path for path in stubbed)
    sample = [row["name"] for row in long.newly_made()]

    output = long.run("build-torchvision")
    assert stages_in(output).index("smoke") < stages_in(output).index("compile")
    assert "torchvision compiles, links and packs" in output
    assert 0 < len(sample) < 5
    assert not set(sample) & {row["name"] for row in long.newly_made()}
    assert not files_with_stubs(long.project)
    assert long.wheels() == long.clean_wheels  # So the cache gave no stub either.
    assert "is up to date" in long.run("build-torchvision")


def test_it_runs_again_only_when_what_it_tried_has_changed(long):
    def is_due(*words):
        return "smoke" in long.run("status", *words)

    assert is_due()
    assert not is_due("smoke=0")
    long.run("smoke", "smoke=0")  # Naming it wins.
    assert "smoke" not in stages_in(long.run("compile", "deadline=0s", code=75))
    long.write_variant(LONG + "torchvision: {flags: {CXXFLAGS: -O1}}")
    assert "torchvision changed" in long.run("status")


def test_a_compile_that_has_begun_carries_on_without_it(demo):
    demo.restore("compile").write_variant(LONG)
    (demo.root / "stamps/compile.json").unlink()
    assert "smoke" not in stages_in(demo.run("compile"))


@pytest.mark.skipif(machine.system() != "linux", reason="a Mac's code is always relocatable")
def test_a_static_library_is_linked_although_only_a_stub_calls_it(long, tmp_path):
    (tmp_path / "blas.c").write_text("int count; int* fast_product(void) { return &count; }")
    subprocess.run("cc -fno-pic -c blas.c && ar rc libblas.a blas.o", shell=True, cwd=tmp_path)
    add_large_source(long, 'extern "C" int* fast_product(); int* f() { return fast_product(); }')
    long.append("CMakeLists.txt", f"target_link_libraries(minitorch PRIVATE {tmp_path}/libblas.a)")
    output = long.run("compile", code=1)
    assert "smoke failed" in output
    assert "libblas.a" in output
    assert "build/ops/large.cpp" not in long.newly_made_sources()


def test_a_changed_header_brings_a_file_that_includes_it_into_the_sample(long):
    long.append("core/rare.h", "#error the patch is wrong")
    add_large_source(long, '#include "core/rare.h"')
    output = long.run("compile", code=1)
    assert "smoke failed" in output
    assert "the patch is wrong" in output


def test_an_option_that_only_one_file_has_brings_it_into_the_sample(long):
    add_large_source(long, "int unused;")
    properties = "${CMAKE_BINARY_DIR}/ops/large.cpp PROPERTIES COMPILE_OPTIONS -fno-such-option"
    long.append("CMakeLists.txt", f"set_source_files_properties({properties})")
    output = long.run("compile", code=1)
    assert "smoke failed" in output
    assert "-fno-such-option" in output


def test_a_companion_that_cannot_be_packed_stops_the_build_before_the_compile(long):
    setup = long.root / "src/torchvision/setup.py"
    setup.write_text(setup.read_text().replace('["minivision"]', '["minivision", "absent"]'))
    output = long.run("compile", code=1)
    assert "smoke failed" in output
    assert "'absent' does not exist" in output
    assert "smoke=0" in output
    assert not (long.root / "wheels").exists()


def test_a_companion_that_runs_torch_while_it_builds_is_not_refused(long):
    setup = long.root / "src/torchvision/setup.py"
    setup.write_text("import minitorch\nminitorch.call('sum', [[1]])\n" + setup.read_text())
    assert "torchvision cannot be tried yet" in long.run("smoke")


def test_a_package_that_torch_imports_for_a_companion_must_be_there(long):
    (long.source / "minitorch/builder.py").write_text("import absent_package\n")
    setup = long.root / "src/torchvision/setup.py"
    setup.write_text("import minitorch.builder\n" + setup.read_text())
    assert "No module named 'absent_package'" in long.run("smoke", code=1)


def test_a_wheel_of_another_version_than_the_variants_is_refused(long):
    setup = long.source / "setup.py"
    if "version=version()" not in setup.read_text():
        pytest.skip("this backend takes the version from elsewhere")
    setup.write_text(setup.read_text().replace("version=version()", "version='0.0.1'"))
    assert "version 0.0.1, but the variant asks for 0.1.0" in long.run("compile", code=1)
