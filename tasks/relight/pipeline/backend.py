"""doit's database is the stamps. Its own forget everything when a run is killed."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import doit
from doit.dependency import Dependency, FileChangedChecker

from relight.stages.step import Step


def keep_state_in_stamps(steps: Mapping[str, Step], forget: Callable[[str], None]) -> None:
    class Backend:
        """Read-only: a stage writes its own stamp, the moment that it has finished."""

        def __init__(self, name: str, **_: object) -> None:
            self.name = name

        def get(self, task: str, key: str) -> tuple[str, str] | None:
            """For a `file_dep`, its fingerprint then and now."""
            step = steps.get(task)
            stamp = step and step.build.stamps.read(task)
            if not step or not stamp:
                return None
            states = [
                (stamp.inputs.get(name, ""), each.fingerprint())
                for name, each in step.file_dep.items()
                if str(each.path) == key
            ]
            return max(states, key=lambda state: state[0] != state[1], default=None)

        def in_(self, task: str) -> bool:
            return task in steps and steps[task].build.stamps.read(task) is not None

        def set(self, task: str, key: str, value: object) -> None: ...

        def dump(self) -> None: ...

        def remove(self, task: str) -> None:
            forget(task)

        def remove_all(self) -> None:
            forget(next(iter(steps)))

    # doit loads a BACKEND plug-in only from an installed package, which a checkout is not.
    Dependency.__init__(doit.Globals.dep_manager, Backend, "stamps", checker_cls=_Checker)


class _Checker(FileChangedChecker):  # type: ignore[misc]
    def check_modified(self, file_path: str, file_stat: object, state: tuple[str, str]) -> bool:
        return state[0] != state[1]

    def get_state(self, dep: str, current_state: Any) -> None:
        """The stamp has it already."""
