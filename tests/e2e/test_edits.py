"""The wheel follows the bytes in the tree and the tools, and nothing of the user's is lost."""

import os
import shutil

import pytest

from rehearsal import COMPILED_WHILE_PACKING, LAST_WHEEL, function
from support import git, write_tree

MEAN = "mean-of-each-row.patch"


def wrap_the_compiler(demo, script=""):
    path = demo.project / "c++"
    path.write_text(f'#!/bin/sh\n{script}\nexec {shutil.which("c++")} "$@"\n')
    path.chmod(0o755)
    return {"CXX": str(path)}


def test_a_restored_backup_leaves_the_wheel_whatever_its_date(demo, tmp_path):
    shutil.copy2(demo.source / "core/tensor.h", tmp_path / "backup")
    demo.append("core/tensor.h", function("my_experiment"))
    demo.run("bdist_wheel")
    assert list(demo.manifest()["projects"]["torch"]["edited_files"]) == ["core/tensor.h"]
    shutil.move(tmp_path / "backup", demo.source / "core/tensor.h")
    demo.run(LAST_WHEEL)
    assert demo.wheels() == demo.clean_wheels
    assert demo.manifest()["projects"]["torch"]["uncommitted_edits"] is None


def test_an_edit_of_the_same_size_and_date_is_built_though_git_is_told_to_ignore_it(demo):
    path = demo.source / "minitorch/__init__.py"
    before = path.stat()
    git(demo.source, "update-index", "--assume-unchanged", "minitorch/__init__.py")
    path.write_text(path.read_text().replace("def ", "def\t"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    demo.run("bdist_wheel")
    assert demo.holds("def\t")


def test_touching_everything_or_littering_builds_nothing(demo):
    for path in demo.source.glob("ops/*.cpp"):
        path.touch()
    write_tree(demo.source, {".DS_Store": "", "ops/.add.cpp.swp": "", "dist/mine.whl": "mine"})
    assert "up to date" in demo.run(LAST_WHEEL)
    demo.run("forget", "compile")
    demo.run("bdist_wheel")
    assert demo.newly_made_sources() == COMPILED_WHILE_PACKING
    assert (demo.source / "dist/mine.whl").read_text() == "mine"


def test_new_changed_and_removed_files_and_modes_reach_the_wheel(demo):
    mine = {"ops/mine.cpp": function("new_op"), "minitorch/lib/notes": "first_draft"}
    write_tree(demo.source, mine)
    demo.run("bdist_wheel")
    assert demo.holds("new_op")
    assert demo.holds("first_draft")
    (demo.source / "ops/mine.cpp").unlink()
    (demo.source / "minitorch/lib/notes").chmod(0o755)
    demo.run("bdist_wheel")
    assert not demo.holds("new_op")
    (entry,) = demo.manifest()["projects"]["torch"]["edited_files"].values()
    assert entry.startswith("100755")
    demo.run("clean:compile")
    assert (demo.source / "minitorch/lib/notes").exists()


def test_a_new_header_that_hides_an_old_one_is_found(demo):
    write_tree(demo.source, {"ops/core/tensor.h": '#include "../../core/tensor.h"\n'})
    demo.append("ops/core/tensor.h", function("nearer_header"))
    demo.run("compile")
    (library,) = demo.source.glob("minitorch/lib/libminitorch.*")
    assert b"nearer_header" in library.read_bytes()


def test_an_edit_during_the_compile_is_built_and_poisons_no_cache(demo):
    """The compiler reads the edited file, which is put back before the cache looks at it."""
    env = wrap_the_compiler(
        demo,
        f"""case "$*" in *ops/add.cpp*) if mkdir {demo.project}/once 2>/dev/null; then
          echo '{function("fleeting")}' >>../ops/add.cpp
          {shutil.which("c++")} "$@"; sed -i.bak '$d' ../ops/add.cpp; rm ../ops/add.cpp.bak; exit
        fi;; esac""",
    )
    assert "ops/add.cpp changed during the build" in demo.run("bdist_wheel", env=env)
    assert not demo.holds("fleeting")


def test_what_pytorch_writes_into_a_source_with_no_gitignore_is_no_edit(demo):
    headers = "../torch/utils/benchmark/utils/valgrind_wrapper"
    env = wrap_the_compiler(
        demo,
        f"""case "$*" in *ops/add.cpp*) mkdir -p {headers}
          touch ../compile_commands.json {headers}/callgrind.h {headers}/valgrind.h;; esac""",
    )
    assert "changed during the build" not in demo.run("bdist_wheel", env=env)
    assert (demo.source / "compile_commands.json").exists()
    assert demo.manifest()["projects"]["torch"]["uncommitted_edits"] is None


def test_an_edit_to_a_generated_file_is_set_aside(demo):
    demo.append("ops/generated/abs.cpp", function("in_vain"))
    demo.append("ops/add.cpp", "// Something to build.")
    assert "ops/generated/abs.cpp" in demo.run("bdist_wheel")
    assert not demo.holds("in_vain")
    assert "in_vain" in next(demo.root.glob("saved-edits/**/abs.cpp")).read_text()


@pytest.mark.parametrize("command", ["reset --hard", "stash", "checkout -- .", "checkout -f HEAD"])
def test_gits_everyday_commands_touch_only_the_users_edits(demo, command):
    assert git(demo.source, "status", "--porcelain", "--untracked-files=no") == ""
    assert git(demo.source, "rev-parse", "HEAD") == demo.manifest()["projects"]["torch"]["commit"]
    patched = (demo.source / "ops/mean.cpp").read_text()
    demo.append("ops/mean.cpp", "// Mine.")
    assert git(demo.source, "diff", "HEAD", "--numstat").split() == ["1", "0", "ops/mean.cpp"]
    git(demo.source, *command.split())
    assert (demo.source / "ops/mean.cpp").read_text() == patched
    assert "up to date" in demo.run(LAST_WHEEL)


def test_a_patch_that_was_undone_some_other_way_is_applied_again(demo):
    git(demo.source, "--no-replace-objects", "checkout", "HEAD", "--", "ops/mean.cpp")
    assert f"Applied {MEAN} again" in demo.run(LAST_WHEEL)
    assert demo.wheels() == demo.clean_wheels
    assert demo.manifest()["projects"]["torch"]["patches"][0]["state"] == "applied"


def test_a_skipped_submodule_passes_upstreams_check_and_can_come_back(demo):
    unroll = "third_party/lanes/third_party/unroll"
    demo.write_variant(f"torch: {{submodules: {{{unroll}: skip}}}}")
    demo.run("apply-patches")
    assert [path.name for path in (demo.source / unroll).iterdir()] == ["Makefile"]
    demo.write_variant()
    assert "saved" not in demo.run("apply-patches")
    assert {path.name for path in (demo.source / unroll).iterdir()} == {".git", "unroll.h"}


def test_a_file_added_during_a_compile_or_after_a_kill_is_saved_and_no_other(demo):
    add = 'case "$*" in *ops/add.cpp*) echo during >../minitorch/during.pyi;; esac'
    env = wrap_the_compiler(demo, add)
    demo.run("configure-cmake", env=env)
    process = demo.start("compile", env=env)
    demo.wait_for((demo.source / "minitorch/during.pyi").exists, process)
    process.kill()
    demo.finish(process, -9)
    assert demo.processes_left() == []
    write_tree(demo.root, {"src/torch/minitorch/after.pyi": "after", "logs/notes.txt": ""})
    demo.run("clean:all")
    saved = {path.name for path in demo.root.glob("saved-edits/**/*") if path.is_file()}
    assert saved == {"during.pyi", "after.pyi"}
    assert (demo.root / "logs/notes.txt").exists()


def test_a_lost_file_comes_back_and_one_that_git_removed_does_not(demo):
    (demo.source / "ops/add.cpp").unlink()
    git(demo.source, "rm", "-q", "ops/sort.cpp")
    assert "Put back torch/ops/add.cpp" in demo.run("apply-patches")
    assert not (demo.source / "ops/sort.cpp").exists()


def test_edits_outlast_what_has_nothing_to_do_with_them(demo):
    demo.append("ops/mean.cpp", "\n\n\n// On top of a patch.")
    git(demo.source, "checkout", "-qb", "mine")
    edited = (demo.source / "ops/mean.cpp").read_text()
    demo.write_variant("torchvision: null")
    demo.run("forget", "fetch-source")
    demo.run("apply-patches")
    assert (demo.source / "ops/mean.cpp").read_text() == edited
    assert git(demo.source, "branch", "--show-current") == "mine"
    demo.write_variant("torch: {patches: []}")
    demo.run("apply-patches")
    added = git(demo.source, "diff", "HEAD", "--numstat")
    assert added.split() == ["4", "0", "ops/mean.cpp"]
    assert not (demo.root / "saved-edits").exists()


def test_no_cleaning_deletes_history_or_a_file_of_the_users(demo):
    lanes = demo.source / "third_party/lanes"
    (lanes / "lanes.h").write_text("// detached_work\n")
    git(lanes, "commit", "-qam", "Mine")
    demo.append("ops/sum.cpp", "// stashed_work")
    git(demo.source, "stash", "push", "ops/sum.cpp")
    write_tree(demo.root, {"notes.txt": "", "wheels/minitorch-mine.whl": "", "src/torch/a/b": "b"})
    for words in (["clean"], ["bdist_wheel"], ["clean:all"]):
        demo.run(*words)
        assert "detached_work" in git(lanes, "log", "--all", "-p")
        assert "stashed_work" in git(demo.source, "stash", "show", "-p")
    assert [path.name for path in demo.root.glob("wheels/*")] == ["minitorch-mine.whl"]
    assert (demo.root / "notes.txt").exists()
    assert [path.read_text() for path in demo.root.glob("saved-edits/*/a/b")] == ["b"]


def test_refresh_patches_carries_new_and_deleted_files(demo):
    write_tree(demo.source, {"core/mine.h": "#pragma once\n", "data.bin": "x" * (2 << 20)})
    write_tree(demo.source, {".env": "", "keys.txt": "", ".git/info/exclude": "keys.txt"})
    (demo.project / "demo.yaml").chmod(0o600)
    git(demo.source, "rm", "-q", "extras/extras.cpp")
    assert "1 MiB: .env, data.bin, keys.txt." in demo.run("refresh-patches")
    assert (demo.project / "demo.yaml").stat().st_mode & 0o777 == 0o600
    demo.run("clean:all")
    demo.run("apply-patches")
    assert (demo.source / "core/mine.h").exists()
    assert not {".env", "keys.txt"} & set(os.listdir(demo.source))
    assert not (demo.source / "extras/extras.cpp").exists()


def test_another_compiler_behind_the_same_name_makes_the_objects_again(demo):
    demo.run("configure-cmake", env=wrap_the_compiler(demo))
    other = '[ "$1" != --version ] || exec echo "c++ (New) 99.1.0 Free Software Foundation"'
    assert "the compiler changed" in demo.run("configure-cmake", env=wrap_the_compiler(demo, other))
    env = wrap_the_compiler(demo, f'{other}\nset -- -O0 "$@"')
    assert "a compiler's files changed" in demo.run("status", env=env)


def test_an_unpinned_branch_is_named_on_every_run(demo, tmp_path):
    git(tmp_path, "clone", "-q", demo.root / "src/torchvision", "vision")
    git(tmp_path / "vision", "checkout", "-qB", "main")
    demo.write_variant(f"torchvision: {{url: '{tmp_path}/vision', ref: main}}")
    demo.run("fetch-source")
    (tmp_path / "vision/version.txt").write_text("0.2.0")
    git(tmp_path / "vision", "commit", "-qam", "Move on")
    assert "main is not pinned" in demo.run("fetch-source")
    demo.run("forget", "fetch-source")
    assert "torchvision 0.2.0" in demo.run("fetch-source")
