"""`doit lock`: pin the variant's requirements and commits."""

from __future__ import annotations

from relight.inputs.locks import lockfile
from relight.inputs.locks.making import make_lock
from relight.pipeline.session import Session
from relight.system.errors import RelightError, UsageError
from relight.system.paths import CHECKOUT, user_cache
from relight.variant.loading import VARIANTS
from relight.workspace.environment import fetch_environment


def run(session: Session) -> None:
    build = session.build
    path = lockfile.lock_path(build.variant.path)
    if CHECKOUT is None and build.variant.path.parent == VARIANTS:
        raise UsageError(
            f"{build.variant.name} is part of the installed relight, and so is its lock.",
            fix=f"Lock a variant file of your own that says `extends: {build.variant.name}`.",
        )
    log = user_cache() / "logs" / f"lock-{build.variant.name}.log"
    with session.job(f"lock {build.variant.name}", log) as job:
        lock = make_lock(build, job, fetch_environment(session.settings))
    lock.write(path)
    session.display.say(
        f"Locked {len(lock.sha256)} wheels for {len(lock.pins)} targets in {path}", "green"
    )
    if unresolved := [project for project, ref in lock.refs.items() if not ref["commit"]]:
        raise RelightError(
            f"The lock has no commit for {', '.join(unresolved)}.",
            cause="The repository could not be reached. The lock works, with a notice.",
            fix=f"Run `{lockfile.lock_command(build.variant)}` where it can be, or add mirror=.",
            log=log,
        )
