import pytest

from relight.diagnose import explained
from relight.system.errors import CommandFailed

UNKNOWN = """\
[8/9] Building CXX object Ops.cpp.o
FAILED: Ops.cpp.o
/usr/bin/c++ -DA -DB -Werror=format -c Ops.cpp
In file included from Ops.cpp:1:
Ops.h:3:9: error: expected expression
    3 | int x = ;
      |         ^
[9/9] Building CXX object Next.cpp.o
ninja: build stopped: subcommand failed.
Traceback (most recent call last):
subprocess.CalledProcessError: Command '['ninja']' returned non-zero exit status 1.
"""
KILLED = "c++: fatal error: Killed signal terminated program cc1plus\n"


def test_an_unknown_error_is_shown_with_its_context_and_no_cause(diagnosis_of):
    found = diagnosis_of(UNKNOWN)
    assert (found.line, found.kind, found.cause, found.fix) == (5, "", "", "")
    assert found.excerpt.splitlines() == [UNKNOWN.splitlines()[index] for index in (1, 3, 4, 5, 6)]


def test_a_later_known_error_does_not_explain_the_first(diagnosis_of):
    found = diagnosis_of(
        UNKNOWN.replace("ninja: build", f"FAILED: Next.cpp.o\n{KILLED}ninja: build")
    )
    assert (found.line, found.kind) == (5, "")


def test_the_last_attempt_counts(diagnosis_of):
    first = f"$ ninja -j8\nFAILED: Ops.cpp.o\n{KILLED}ninja: build stopped: subcommand failed.\n"
    found = diagnosis_of(f"{first}$ ninja -j1\n{UNKNOWN}")
    assert (found.line, found.kind) == (10, "")


def test_a_probe_that_configuring_survived_does_not_hide_the_next_error(diagnosis_of):
    found = diagnosis_of(
        "ImportError: no mkl here\n-- Looking for BLAS\n"
        "ModuleNotFoundError: No module named 'yaml'\nCMake Error at cmake/Codegen.cmake:9:\n"
    )
    assert (found.line, found.kind) == (3, "python-build-requirement-missing")


def test_a_parallel_step_that_ends_well_forgives_nothing(diagnosis_of):
    found = diagnosis_of(
        f"{KILLED}make[2]: *** [Ops.cpp.o] Error 1\n-- Configuring done\nmake: *** [all] Error 2\n"
    )
    assert (found.line, found.kind) == (1, "out-of-memory")


def test_without_an_error_the_report_of_failure_is_shown(diagnosis_of):
    found = diagnosis_of("[ 28%] Built target nnpack\nmake: *** [all] Error 2\n")
    assert (found.line, found.kind) == (2, "")


def test_a_traceback_that_the_run_survived_is_shown_without_a_cause(diagnosis_of):
    found = diagnosis_of(
        "Traceback (most recent call last):\n  File 'a.py'\n"
        "ModuleNotFoundError: No module named 'torch'\n-- Configuring done\n"
    )
    assert (found.line, found.kind, found.survived) == (3, "", True)


def test_credentials_are_not_shown(diagnosis_of):
    found = diagnosis_of(
        "fatal: unable to access 'https://me:hunter2@example.com/x/': Empty reply\n"
        "with HF_TOKEN=hunter2\n"
    )
    assert "hunter2" not in found.excerpt
    assert "https://example.com/x/" in found.excerpt


class TestAFailedStage:
    @pytest.fixture
    def failure(self, tmp_path):
        return CommandFailed("`ninja` exited with code 1.", log=tmp_path / "compile.log")

    def test_tells_the_error_then_its_cause_and_fix(self, failure):
        failure.log.write_text(KILLED)
        told = str(explained(failure))
        parts = ("exited with code 1", KILLED, "Cause: ", "jobs=1", f"Log: {failure.log}")
        assert sorted(parts, key=told.index) == list(parts)

    def test_claims_no_cause_for_an_unknown_error(self, failure):
        failure.log.write_text(UNKNOWN)
        told = str(explained(failure))
        assert "expected expression" in told
        assert "Cause" not in told
        assert "Traceback" not in told

    def test_shows_the_end_of_a_log_without_errors(self, failure):
        failure.log.write_text("".join(f"step {number}\n" for number in range(100)))
        told = str(explained(failure))
        assert "step 99" in told
        assert "step 50" not in told

    def test_is_unchanged_when_the_log_is_gone(self, failure):
        assert explained(failure) is failure
