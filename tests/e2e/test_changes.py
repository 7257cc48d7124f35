"""What is built again when flags, patches, refs or the user's own edits change."""

import os

import pytest

from rehearsal import COMPILED_WHILE_PACKING, LAST_WHEEL, VARIANT
from relight.system.paths import user_cache
from support import git

MEAN = "demo/mean-of-each-row.patch"
IN_A_NESTED_SUBMODULE = """\
--- /dev/null
+++ b/third_party/lanes/third_party/unroll/NOTES
@@ -0,0 +1 @@
+patched
"""


def comment_in(name, text):
    return f"""\
--- a/ops/{name}.cpp
+++ b/ops/{name}.cpp
@@ -1,2 +1,3 @@
 #include "core/tensor.h"
+// {text}
\x20
"""


def use_patches(demo, **patches):
    for name, text in patches.items():
        (demo.project / f"{name}.patch").write_text(text)
    names = [MEAN, *(f"{name}.patch" for name in patches)]
    demo.write_variant(f"torch: {{patches: [{', '.join(names)}]}}")


def test_a_flag_reaches_cmake_and_leaves_nothing_once_it_is_off_again(demo):
    demo.write_variant("torch: {flags: {USE_EXTRAS: 1}}")
    assert "USE_EXTRAS changed: unset → 1" in demo.run("bdist_wheel")
    assert any("libminiextras" in name for name in demo.names_in_wheel())
    assert demo.newly_made_sources() == ["extras/extras.cpp", *COMPILED_WHILE_PACKING]
    demo.write_variant()
    demo.run(LAST_WHEEL)
    assert demo.wheels() == demo.clean_wheels


def test_a_second_configure_does_not_find_what_the_first_build_installed(demo):
    demo.append("CMakeLists.txt", "find_library(INSTALLED minicore)")
    demo.run("configure-cmake")
    assert "=INSTALLED-NOTFOUND" in (demo.source / "build/CMakeCache.txt").read_text()


def test_a_generator_runs_again_when_a_script_that_its_rule_omits_changes(demo):
    script = demo.source / "write.cmake"
    script.write_text('file(WRITE ${TO} "const char* word = \\"first word\\";")')
    demo.append(
        "CMakeLists.txt",
        "add_custom_command(OUTPUT word.cpp WORKING_DIRECTORY ${CMAKE_SOURCE_DIR} COMMAND\n"
        "  ${CMAKE_COMMAND} -DTO=${CMAKE_BINARY_DIR}/word.cpp -P write.cmake)\n"
        "target_sources(minitorch PRIVATE ${CMAKE_BINARY_DIR}/word.cpp)",
    )
    demo.run("compile")
    demo.newly_made()
    script.write_text(script.read_text().replace("first", "second"))
    demo.run("compile")
    assert demo.newly_made_sources() == ["build/word.cpp"]
    assert b"second word" in next(demo.source.glob("build/**/word.cpp.o")).read_bytes()


def test_the_launcher_is_used_when_setup_py_passes_cmake_no_variables(demo):
    helper = demo.source / "tools/setup_helpers/cmake.py"
    if "scikit" in VARIANT:
        pytest.skip("this backend is given its variables by relight")
    helper.write_text(helper.read_text().replace(', "CMAKE_"))', "))"))
    assert "did not take relight's compiler launcher" in demo.run("configure-cmake", code=1)
    demo.append("cmake/EnvVarForwarding.cmake", "")
    demo.run("compile")
    assert not demo.newly_made_sources()  # So the commands are the same as ever.


def test_the_wheel_of_a_dropped_companion_is_kept_and_pointed_out(demo):
    demo.write_variant("torchvision: null")
    assert "`doit clean:build-torchvision` removes it" in demo.run("bdist_wheel")
    assert len(demo.wheels()) == 2
    demo.run("clean:build-torchvision")
    assert "still holds" not in demo.run("bdist_wheel")
    assert len(demo.wheels()) == 1


def test_a_flag_that_went_off_stops_the_build_before_compile(demo):
    if "macosx" in "".join(demo.clean_wheels):
        demo.write_variant("torch: {flags: {USE_MSP: 1}}")
        assert "USE_MPS" in demo.run(code=3)
    else:
        demo.write_variant("torch: {flags: {USE_MPS: 1}}")
        assert "MPSGraph framework not found" in demo.run(code=1)
    assert (demo.newly_made(), demo.wheels()) == ([], demo.clean_wheels)


def test_editing_a_patch_recompiles_only_what_it_changed(demo):
    use_patches(demo, a=comment_in("add", 1), b=comment_in("sum", 1), c=IN_A_NESTED_SUBMODULE)
    demo.run("compile")
    assert demo.newly_made_sources() == ["ops/add.cpp", "ops/sum.cpp"]
    assert (demo.source / "third_party/lanes/third_party/unroll/NOTES").exists()
    use_patches(demo, a=comment_in("add", 2), b=comment_in("sum", 1))
    demo.run("compile")
    assert demo.newly_made_sources() == ["ops/add.cpp"]
    assert not (demo.source / "third_party/lanes/third_party/unroll/NOTES").exists()


def test_a_patch_that_fails_is_named_and_changes_nothing(demo):
    use_patches(demo, bad=comment_in("add", 1).replace("tensor.h", "other.h"))
    output = demo.run(code=1)
    assert all(word in output for word in ("bad.patch", "ops/add.cpp", "hunk 1"))
    demo.write_variant()
    assert "compile" not in demo.run(LAST_WHEEL)


def test_verify_fails_without_the_patch_and_keeps_the_wheels(demo):
    demo.write_variant("torch: {patches: []}")
    assert "mean is wrong" in demo.run(code=1)
    assert len(demo.wheels()) == 2


def test_another_ref_recompiles_only_what_differs_and_keeps_edits_that_fit(demo, tmp_path):
    mirror = next(user_cache().glob(f"mirrors/{VARIANT}-????????????????"))
    git(tmp_path, "clone", "-q", mirror / "minitorch.git")
    for name in ("lanes", "unroll"):
        git(tmp_path, "clone", "-q", "--bare", mirror / f"{name}.git")
    with (tmp_path / "minitorch/ops/sort.cpp").open("a") as file:
        file.write("// upstream\n")
    git(tmp_path / "minitorch", "commit", "-qam", "Change sort")
    git(tmp_path / "minitorch", "tag", "v0.2.0")
    (demo.source / "third_party/lanes/lanes.h").write_text("// my edit\n")
    (demo.source / "my-notes.txt").write_text("untracked")
    (demo.source / "ops/sort.cpp").write_text("// my other edit\n")

    demo.write_variant(f"torch: {{url: '{tmp_path}/minitorch', ref: v0.2.0}}")
    demo.run("apply-patches")
    saved = "".join(path.read_text() for path in (demo.root / "saved-edits").iterdir())
    assert (demo.source / "third_party/lanes/lanes.h").read_text() == "// my edit\n"
    assert "+// my other edit" in saved
    assert (demo.source / "ops/sort.cpp").read_text().endswith("// upstream\n")
    assert (demo.source / "my-notes.txt").exists()

    demo.restore(LAST_WHEEL)
    demo.write_variant(f"torch: {{url: '{tmp_path}/minitorch', ref: v0.2.0}}")
    demo.run("bdist_wheel")
    assert demo.newly_made_sources() == ["ops/sort.cpp", *COMPILED_WHILE_PACKING]
    assert min(demo.wheels()).startswith("minitorch-0.2.0+")


def test_edits_are_built_and_become_patches_with_no_recompile(demo):
    with (demo.source / "ops/add.cpp").open("a") as file:
        file.write("// mine\n")
    with (demo.source / "third_party/lanes/.gitmodules").open("a") as file:
        file.write("# mine too\n")
    assert "has your edits" in demo.run("compile")
    assert demo.newly_made_sources() == ["ops/add.cpp"]

    demo.run("refresh-patches")
    assert "has your edits" not in demo.run("compile")
    assert demo.newly_made() == []
    assert "no edits" in demo.run("refresh-patches")

    demo.run("apply-patches", "artifacts=elsewhere")
    elsewhere = demo.project / "elsewhere/demo/src/torch"
    assert (elsewhere / "ops/add.cpp").read_text().endswith("// mine\n")
    assert (elsewhere / "third_party/lanes/.gitmodules").read_text().endswith("# mine too\n")


def test_a_plain_run_sees_an_edit_that_keeps_the_size_and_date(demo):
    demo.run()
    assert "up to date" in demo.run()
    assert (demo.root / "state/torch-edits.json").is_file()  # What the second process checks.
    path = demo.source / "minitorch/__init__.py"
    before = path.stat()
    path.write_text(path.read_text().removesuffix("\n") + "#")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "your edits in src/torch changed" in demo.run()


def test_a_compile_error_is_shown_with_its_log(demo):
    (demo.source / "ops/add.cpp").write_text("int broken = no_such_name;\n")
    output = demo.run(code=1)
    assert "no_such_name" in output
    assert str(demo.root / "logs/compile.log") in output
    assert demo.wheels() == demo.clean_wheels


def test_a_file_that_fails_only_under_tuning_is_compiled_the_stock_way(demo):
    (demo.source / "ops/add.cpp").write_text("int mini = 1;  // The header has such a namespace.\n")
    demo.run("bdist_wheel")
    assert demo.manifest()["compile"]["fallbacks"] == ["ops/add.cpp"]


def test_after_the_first_stages_nothing_needs_the_network(demo, tmp_path):
    demo.restore("apply-patches")
    empty_cache = {"XDG_CACHE_HOME": str(tmp_path)}
    demo.run("offline=1", f"cache={user_cache() / 'ccache'}", env=empty_cache)
    assert demo.wheels() == demo.clean_wheels
    demo.run("clean:prepare-env")
    assert "offline=1 forbids the network" in demo.run("offline=1", env=empty_cache, code=1)
