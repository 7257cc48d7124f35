"""`doit refresh-patches`: turn edits in the source trees into patches of the variant."""

from __future__ import annotations

from relight.inputs.source.refreshing import contents_of, write_patch
from relight.pipeline.session import Session
from relight.stages.apply_patches import ApplyPatches
from relight.system.text import some_of


def run(session: Session) -> None:
    build, display = session.build, session.display
    session.lock()
    ApplyPatches().recover(build)
    contents = {project: contents_of(build, project) for project in build.projects}
    for project, its in contents.items():
        if its.left_out:
            display.warn(
                f"Left out of {project}'s patch, as ignored, hidden or over 1 MiB: "
                f"{some_of(its.left_out, 10)}. To include one, `git add --force` it."
            )
        if its.edited:
            path = write_patch(build, project, its)
            display.say(f"Wrote {path}, and listed it in {build.variant.path}.")
        if its.new:
            display.say(f"It adds {some_of(its.new, 10)}.")
    if not any(each.edited for each in contents.values()):
        display.say(f"There are no edits for a patch in {build.layout.root / 'src'}.")
