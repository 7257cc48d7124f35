"""The graph is doit's: each of its commands and options works, or is refused with the reason."""

import json
import re
import subprocess
import sys
from pathlib import Path

import doit
import pytest

from rehearsal import COMPILED_WHILE_PACKING, LAST_WHEEL, RELIGHT
from relight.commands import help
from relight.system import locking
from relight.variant.settings import NAMES
from support import CHECKOUT

PLAIN_DOIT = (sys.executable, "-m", "doit", "-f", str(CHECKOUT / "dodo.py"))


def test_info_and_list_give_the_real_dependencies(demo):
    info = demo.run("info", "compile")
    assert all(part in info for part in ("stamps/configure-cmake.json", "stamps/compile.json"))
    assert "mean-of-each-row.patch" in demo.run("list", "--deps", "apply-patches")
    assert demo.run("list", "--status", "compile").startswith("U compile")

    demo.write_variant("torch: {flags: {USE_EXTRAS: 1}}")
    assert "USE_EXTRAS changed: unset → 1" in demo.run("info", "configure-cmake", code=1)
    demo.run(demo.root / "stamps/configure-cmake.json")
    changed = demo.run("info", "compile", code=1).partition("dependencies have changed:")[2]
    assert changed.split()[1].endswith("stamps/configure-cmake.json")
    assert "compile (the configuration changed)" in demo.run("compile")


@pytest.mark.parametrize("reporter", ["console", "json", "zero", "executed-only"])
def test_every_reporter_takes_the_lock(demo, reporter):
    with locking.held(demo.root / "lock", lambda _: None):
        assert "already being built" in demo.run("-r", reporter, "compile", code=1)


def test_a_named_verify_always_runs_and_json_reports_it(demo):
    demo.run()
    tasks = json.loads(demo.run("-r", "json", "verify"))["tasks"]
    results = {task["name"]: task["result"] for task in tasks}
    assert (results["compile"], results["verify"]) == ("up-to-date", "success")


def test_continue_goes_on_past_a_failure_and_forgets_no_wheel(demo):
    demo.write_variant("torchvision: {url: nowhere, ref: v1.0}")
    demo.run("clean:prepare-env")
    output = demo.run("--continue", code=1)
    assert "fetch-source failed" in output
    assert (demo.root / "stamps/prepare-env.json").exists()
    assert demo.wheels() == demo.clean_wheels
    demo.write_variant()
    demo.run(LAST_WHEEL)
    assert demo.wheels() == demo.clean_wheels


def test_always_runs_everything_and_compiles_nothing_again(demo):
    assert "sync-submodules" in demo.run("--always-execute", "configure-cmake")
    assert demo.run("-v", "0", LAST_WHEEL) == ""
    assert demo.newly_made_sources() == COMPILED_WHILE_PACKING
    assert demo.wheels() == demo.clean_wheels


def test_the_options_of_clean_and_forget(demo):
    assert "clean:compile" in demo.run("clean", "--dry-run", "compile")
    assert "up to date" in demo.run(LAST_WHEEL)
    assert "executing" not in demo.run("clean", "verify")
    demo.run("forget", "--all")
    assert list(demo.root.glob("stamps/*")) == []


@pytest.mark.parametrize("program", [RELIGHT, PLAIN_DOIT], ids=["relight", "doit"])
@pytest.mark.parametrize(
    ("words", "reason"),
    [
        ("-n2", "jobs=N"),
        ("run --process=1", "jobs=N"),
        ("-an 2 compile", "jobs=N"),
        ("--proc 2", "jobs=N"),
        ("-s compile", "stale wheel"),
        ("list --backend json", "stamps"),
        ("ignore verify", "nothing would be built"),
        ("reset-dep", "stale wheel"),
        ("strace compile", "log"),
        ("compile -a", "before the tasks"),
        ("-r json complie", "Did you mean compile?"),
    ],
)
def test_what_cannot_apply_is_refused_in_every_spelling(tmp_path, program, words, reason):
    command = [*program, f"artifacts={tmp_path}", "variant=demo", *words.split()]
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    assert (done.returncode, "Traceback" in done.stderr) == (3, False)
    assert reason in done.stderr
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("words", "code", "said"),
    [("dumpdb", 3, "stamps"), ("help compile", 0, "Compile"), ("tabcompletion", 0, "complete -")],
)
def test_doits_other_commands(tmp_path, words, code, said):
    done = subprocess.run([*RELIGHT, *words.split()], capture_output=True, text=True, cwd=tmp_path)
    assert done.returncode == code
    assert said in done.stdout + done.stderr


def said(*words, code=0, program=RELIGHT, cwd=None):
    done = subprocess.run([*program, *words], capture_output=True, text=True, cwd=cwd)
    assert done.returncode == code, done.stderr
    return done.stdout + done.stderr


def test_help_explains_every_variable_and_lists_every_task_in_a_group():
    overview = said("help")
    assert set(help.VARIABLES) == set(NAMES)
    for name in NAMES:
        assert re.search(rf"(?m)^  {name}=\S+ +\w+", overview)
    grouped = said("list")
    assert grouped in overview
    for task in said("list", "--quiet").split():
        assert re.search(rf"(?m)^  {task} ", grouped)


@pytest.mark.parametrize("words", ["help port", "port --help", "port script=a.py -h"])
def test_a_commands_help_has_its_own_variables(words):
    text = said(*words.split())
    assert ("script=FILE" in text, "write=1" in text, "jobs=" in text) == (True, True, False)


def test_with_no_variant_and_no_earlier_build_it_recommends_and_stops(tmp_path):
    text = said("offline=1", f"artifacts={tmp_path}", "gpu=GTX 1080", code=3)
    assert "linux-cuda" in text
    assert list(tmp_path.iterdir()) == []


def test_a_command_that_builds_nothing_loads_no_variant(tmp_path):
    (tmp_path / "build.log").write_text(
        "c++: fatal error: Killed signal terminated program cc1plus"
    )
    script = (
        "from relight.variant import loading\n"
        "loading.merged_files = None\n"
        "from relight.cli import main\n"
        "main()"
    )
    program = [sys.executable, "-c", f"import sys; sys.path[:0] = ['{CHECKOUT}/tasks']\n{script}"]
    assert "memory" in said("diagnose", "log=build.log", program=program, cwd=tmp_path)


def test_plain_doit_without_our_requirements_hands_over_and_hints_say_doit(tmp_path):
    subprocess.check_call([sys.executable, "-m", "venv", "--without-pip", tmp_path / "env"])
    (site,) = tmp_path.glob("env/lib/*/site-packages")
    for path in Path(doit.__file__).parents[1].glob("doit*"):
        (site / path.name).symlink_to(path)
    plain = [tmp_path / "env/bin/python", *PLAIN_DOIT[1:]]
    words = ["status", "variant=demo", "artifacts=here"]
    assert str(tmp_path / "here/demo") in said(*words, program=plain, cwd=tmp_path)
    assert "`doit help run`" in said("--nonsense", "compile", program=RELIGHT, code=3)
    assert "`./doit help run`" in said("--nonsense", program=["./doit"], cwd=CHECKOUT, code=3)


@pytest.mark.parametrize("words", ["variants", "--help", "list"])
@pytest.mark.parametrize("output", ["| true", ">&-"])
def test_an_output_that_nobody_reads_is_no_failure(words, output):
    script = f'set -o pipefail; "$@" {words} {output}'
    done = subprocess.run(["bash", "-c", script, "-", *RELIGHT], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
