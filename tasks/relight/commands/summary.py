"""`doit summary`: the build's state as Markdown, for a CI job."""

from __future__ import annotations

from relight.pipeline.graph import Graph
from relight.pipeline.session import Session
from relight.release.markdown import job_summary


def run(session: Session) -> None:
    print(job_summary(session.build, list(Graph.steps_of(session))))
