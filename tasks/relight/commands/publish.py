"""`doit publish to=DIR`: add the verified builds to a static package index."""

from __future__ import annotations

from relight.pipeline.session import Session
from relight.release.handout import builds_to_hand_out, destination, only_writer
from relight.release.index import publish


def run(session: Session) -> None:
    site = destination(session, "publish")
    builds = builds_to_hand_out(session)
    with session.display.working_on("publish"), only_writer(site):
        publish(builds, site)
    for build in builds:
        session.display.say(f"{build.variant}, Python {build.python}: {build.verification}")
        for name in build.wheels:
            session.display.say(f"  {name}")
    for variant in sorted({build.variant for build in builds}):
        session.display.say(f"Index: {(site / variant / 'simple').as_uri()}", "green")
