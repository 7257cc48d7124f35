import os
import signal
import textwrap

import pytest

from rehearsal import LAST_WHEEL, Demo
from relight.system.job import Job
from relight.variant.loading import load_variant
from relight.variant.settings import read_settings
from relight.workspace.build import Build
from support import RecordingScreen


def pytest_addoption(parser):
    parser.addoption("--all-faults", action="store_true", help="run the whole fault suite")


@pytest.fixture(autouse=True, scope="session")
def _apart_from_the_user(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        # One cache for all of a run's test processes, so that the demo is compiled once.
        base = tmp_path_factory.getbasetemp()
        shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
        patch.setenv("XDG_CACHE_HOME", os.environ.get("TESTS_CACHE") or str(shared / "cache"))
        # As under ./doit. Otherwise each of several hundred runs compiles relight again.
        patch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
        for name in [name for name in os.environ if name.startswith("RELIGHT_")]:
            patch.delenv(name)
        yield


@pytest.fixture(autouse=True, scope="session")
def _even_under_nohup():
    """Children inherit an ignored SIGHUP, but not a handler."""
    if signal.getsignal(signal.SIGHUP) == signal.SIG_IGN:
        signal.signal(signal.SIGHUP, lambda *_: None)


@pytest.fixture
def job(tmp_path):
    return Job(tmp_path / "job.log", RecordingScreen())


@pytest.fixture
def make_build(tmp_path):
    """Make a Build from a shipped variant's name, or from the text of a variant file."""

    def make(variant, **variables):
        if "\n" in variant:
            path = tmp_path / "mine.yaml"
            path.write_text(textwrap.dedent(variant))
            variant = path
        variables = {"artifacts": str(tmp_path / "artifacts"), **variables}
        return Build(load_variant(variant), read_settings(variables, {}, tmp_path))

    return make


@pytest.fixture(scope="session")
def _rehearsal(tmp_path_factory):
    return Demo(tmp_path_factory.mktemp("demo").resolve()).restore(LAST_WHEEL)


@pytest.fixture
def demo(_rehearsal):
    """The demo with its wheels built. `demo.restore(stage)` goes to another point."""
    return _rehearsal.restore(LAST_WHEEL)
