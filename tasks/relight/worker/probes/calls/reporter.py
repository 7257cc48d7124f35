"""A watcher that tells relight of each faulty op at once, with a script that shows the fault."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from ..protocol import CALLED, FINDINGS, RUNNING, tell
from .watcher import OpFailure, Watcher, aside

_VERDICT = """
got, want = run({device!r})[{index}], run("cpu", exact=True)[{index}]
got, want = torch.as_tensor(got).cpu(), torch.as_tensor(want)
scale = float(want.double().nan_to_num(0, 0, 0).square().mean().sqrt())
torch.testing.assert_close(
    got.to(want.dtype), want, rtol={tolerance}, atol={tolerance} * scale, equal_nan=True
)
"""


class Reporter(Watcher):
    """`label` begins the names of the files of inputs that it saves in `folder`."""

    def __init__(self, device: str, folder: str, label: str) -> None:
        super().__init__(device)
        self._folder, self._label = Path(folder), label
        self._told: dict[str, dict[str, Any]] = {}

    def place(self) -> str:
        """Where the current call comes from."""
        return ""

    def announce(self, suspect: OpFailure) -> None:
        tell({RUNNING: self._described(suspect)})

    def on_finding(self, finding: OpFailure) -> None:
        earlier = self._told.get(finding.op)
        if earlier and (earlier["status"] != "unsupported" or finding.status == "unsupported"):
            return
        told = self._told[finding.op] = self._described(finding)
        if finding.call and finding.wrong:
            verdict = _VERDICT.format(device=self.device, **vars(finding.wrong))
            if not aside.submit(_fails, told["setup"] + verdict).result():
                self._folder.mkdir(parents=True, exist_ok=True)
                file = self._folder / f"{self._label}-{finding.op.partition('::')[2]}.pt"
                told["setup"] = finding.call.source(saved_to=str(file))
            told["script"] = told["setup"] + verdict
        tell({FINDINGS: list(self._told.values()), RUNNING: None})

    def _described(self, finding: OpFailure) -> dict[str, Any]:
        setup = finding.call.source() if finding.call else ""
        return {
            "op": finding.op,
            "status": finding.status,
            "detail": finding.detail,
            "call": finding.call.summary() if finding.call else finding.op,
            "place": self.place(),
            "setup": setup,
            "script": setup and f"{setup}\nrun({self.device!r})\n",
        }


def replay(setup: str, device: str) -> dict[str, Any]:
    """Make a reported call again."""
    program: dict[str, Any] = {}
    try:
        exec(setup, program)
    except FileNotFoundError:
        return {"inputs_are_gone": True}
    with Watcher(device) as watcher:
        program["run"](device)
    verdict = {"wrong": watcher.findings[0].detail} if watcher.findings else {}
    return {**verdict, CALLED: list(watcher.dispatched)}


def _fails(script: str) -> bool:
    try:
        exec(script, {})
    except Exception as error:
        return isinstance(error, AssertionError)
    return False
