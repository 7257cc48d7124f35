from dataclasses import dataclass
from pathlib import Path

import pytest

from relight.preflight.examination import examine
from relight.system.errors import RelightError
from relight.system.job import Job
from simulated_hosts import HOST_OF
from support import RecordingScreen


@dataclass
class Outcome:
    facts: dict
    refusal: str
    warnings: str
    notes: str

    @property
    def flags(self):
        assert not self.refusal
        return self.facts.flags


@pytest.fixture
def preflight(make_build, tmp_path):
    """Examine the real machine, or the simulated one that `host_for` made."""

    def run(variant, **variables):
        job, facts, refusal = Job(tmp_path / "preflight.log", RecordingScreen()), None, ""
        root = tmp_path / "host" if (tmp_path / "host").exists() else Path("/")
        try:
            facts = examine(make_build(variant, **variables), job, root)
        except RelightError as error:
            refusal = str(error)
        return Outcome(facts, refusal, "\n".join(job.screen.warnings), "\n".join(job.screen.notes))

    return run


@pytest.fixture
def host_for(tmp_path, monkeypatch):
    """A host on which nothing is wrong for this shipped variant."""
    return lambda variant: HOST_OF[variant](tmp_path / "host", monkeypatch)


@pytest.fixture
def small():
    """The text of a variant that is not PyTorch, with more lines."""
    base = "resources: {disk_gb: 0.1, memory_gb: 0.1, job_memory_gb: 0.1}\n"
    base += "+requires: [cmake, ninja, setuptools]\n"
    return lambda more="": f"{base}torch: {{url: /nowhere, ref: v0.1.0}}\n{more}"
