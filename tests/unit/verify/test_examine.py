import sys
import venv
from pathlib import Path

import pytest

from relight.commands import mend
from relight.commands.verify import verify_existing
from relight.system import process
from relight.system.errors import RelightError, UsageError
from relight.verify import supervisor
from relight.verify.examine import Expectations, examine
from relight.verify.interpreter import existing_interpreter, remove_clean_install, results_folder
from relight.verify.mending.package import MendsPackage
from relight.verify.record import read_record
from verify_support import session_in

PYTHON = Path(sys.executable)


def examined(job, folder, suite, device="cpu", **expected):
    script = folder / "suite.py"
    script.write_text(suite)
    return examine(
        existing_interpreter(PYTHON), job, "mine", device, Expectations(suite=script, **expected)
    )


@pytest.mark.parametrize(
    ("suite", "status", "detail"),
    [
        ("import sys; assert sys.argv[1:] == ['cpu']", "passed", ""),
        ("raise SystemExit('2 + 2 is 5')", "wrong", "exited with code 1: 2 + 2 is 5"),
        ("import os; os.kill(os.getpid(), 4)", "crashed", "killed by SIGILL"),
    ],
)
def test_a_suite_ends_in_one_of_the_statuses(job, tmp_path, suite, status, detail):
    (result,) = examined(job, tmp_path, suite).results
    assert (result.status, result.detail) == (status, detail)


def test_a_script_that_hangs_is_ended(job, tmp_path, monkeypatch):
    monkeypatch.setattr(supervisor, "SCRIPT_SECONDS", 0.1)
    (result,) = examined(job, tmp_path, "import signal; signal.pause()").results
    assert result.status == "timed out"


def test_the_cpu_fallback_is_off_and_the_choice_of_gpu_is_kept(job, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTORCH_ENABLE_MPS_FALLBACK", "1")
    monkeypatch.setenv("PYTORCH_MPS_DEVICE", "egpu")
    examined(job, tmp_path, "import os; print([n for n in os.environ if n.startswith('PYTORCH')])")
    assert job.screen.notes == ["['PYTORCH_MPS_DEVICE']"]


def test_another_version_than_the_wheels_is_wrong(job, tmp_path):
    record = examined(job, tmp_path, "", versions={"pytest": "0.1"})
    assert [each.detail for each in record.failures] == [
        f"{pytest.__version__} is installed, not 0.1"
    ]


def test_a_python_without_torch_fails_and_says_so(tmp_path):
    session = session_in(tmp_path, using=PYTHON)
    with pytest.raises(RelightError, match="No module named 'torch'") as failure:
        verify_existing(session)
    assert failure.value.exit_code == 1
    assert not read_record(results_folder(session.settings, PYTHON)).passed


def test_using_must_name_a_program(tmp_path):
    with pytest.raises(UsageError, match="is not a Python"):
        verify_existing(session_in(tmp_path, using=tmp_path))


def test_a_program_that_is_no_python_is_not_a_pass(tmp_path):
    with pytest.raises(RelightError, match="cannot run a script"):
        verify_existing(session_in(tmp_path, using="true"))


@pytest.mark.parametrize(
    ("command", "variables", "words"),
    [
        (verify_existing, {"program": "absent.py"}, "absent.py is not a file"),
        (verify_existing, {"depth": "full"}, "depth=full needs torch 2.2 or newer"),
        (mend.run, {}, "mend needs torch 2.2 or newer, and this has no torch"),
    ],
)
def test_what_cannot_work_is_refused_at_once(tmp_path, command, variables, words):
    with pytest.raises(UsageError, match=words):
        command(session_in(tmp_path, using=PYTHON, **variables))


def test_mend_needs_an_environment_and_undo_needs_no_torch(tmp_path, capsys):
    with pytest.raises(UsageError, match="using=PYTHON"):
        mend.run(session_in(tmp_path))
    mend.run(session_in(tmp_path, using=PYTHON, undo=1))
    assert "There are no mends" in capsys.readouterr().out


def test_mends_that_cannot_load_leave_python_and_the_import_working(tmp_path):
    venv.create(tmp_path / "env", symlinks=True)
    (site,) = tmp_path.glob("env/lib/*/site-packages")
    MendsPackage(site).write([], {"GPU": {}})
    (site / "torch.py").write_text("print('imported')")
    code = "import importlib.util as u, sys; assert 'torch' not in sys.modules\n"
    code += "u.find_spec('torch'); import torch"
    done = process.capture([tmp_path / "env/bin/python", "-c", code])
    assert (done.code, done.stdout, done.stderr.count("do not load")) == (0, "imported\n", 1)


def test_a_clean_install_is_removed_without_following_its_links(make_build, tmp_path):
    build = make_build("torch: {url: /nowhere, ref: v1}\n")
    env, outside = build.layout.scratch / "clean-env", tmp_path / "outside"
    venv.create(env, symlinks=True)
    outside.mkdir()
    (outside / "kept").touch()
    (env / "lib/link").symlink_to(outside)
    remove_clean_install(build)
    assert (env.exists(), (outside / "kept").exists()) == (False, True)
