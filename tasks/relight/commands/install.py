"""`doit install into=ENV`: install the wheels into an environment, and verify them there."""

from __future__ import annotations

from relight.commands.verify import verify_install
from relight.install.destination import python_named_by
from relight.install.installation import install
from relight.pipeline.session import Session
from relight.system.errors import UsageError
from relight.verify.interpreter import existing_interpreter, results_folder
from relight.verify.mending.mend import failures_and_aborts, package_of, refusals_too
from relight.workspace.layout import Layout


def run(session: Session) -> None:
    settings = session.settings
    if settings.into is None:
        raise UsageError(
            "install needs an environment.",
            fix="Give into=FOLDER: a venv, a conda env, a uv project, or a new folder for a venv.",
        )
    python = python_named_by(settings.into)
    with session.job("install", Layout(results_folder(settings, python)).log("install")) as job:
        done = install(session, python, job)
        # Keep existing workarounds for unsupported ops.
        mended = package_of(existing_interpreter(python), job).mends()
    wanted = refusals_too if any(m.only == "refusals" for m in mended) else failures_and_aborts
    verify_install(
        session, python, done.device, done.expected, mend=wanted, forgive_known_faults=True
    )
