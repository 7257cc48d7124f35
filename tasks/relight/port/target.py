"""The machine to port to, as its variant, its card and verify.json describe it."""

from __future__ import annotations

import ast
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from relight.hardware.cards import GraphicsCard, find_card
from relight.pipeline.session import Session
from relight.port.rules import PortRule, rules
from relight.port.syntax import identifier
from relight.system import versions
from relight.system.errors import UsageError
from relight.variant.conditions import satisfies
from relight.variant.schema import Variant
from relight.verify.interpreter import find_interpreter, results_folder
from relight.verify.record import Outcome, Record, read_record
from relight.workspace.layout import Layout

_DEVICE_OF = {"nvidia": "cuda", "amd": "mps", "apple": "mps", "intel": "cpu"}


@dataclass(frozen=True)
class PortTarget:
    device: str = "mps"
    variant: Variant | None = None
    card: GraphicsCard | None = None
    record: Record | None = None
    verify_json: Path | None = None
    _matches: dict[object, list[str]] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def torch(self) -> str:
        verified = self.record.versions.get("torch") if self.record else None
        built = self.variant.torch.version if self.variant else None
        return verified or built or rules().assumed_torch

    @cached_property
    def rules(self) -> dict[str, PortRule]:
        """The rules that concern this machine."""
        return {
            key: rule
            for key, rule in rules().rules.items()
            if not (rule.needs and self.has(rule.needs))
            and (not rule.given or self.has(rule.given))
            and (not rule.torch or satisfies(self.torch, rule.torch))
        }

    @cached_property
    def faulty_ops(self) -> dict[str, list[Outcome]]:
        ops: dict[str, list[Outcome]] = {}
        for outcome in self.record.results if self.record else []:
            if outcome.op and (outcome.failed or outcome.status == "crashed"):
                ops.setdefault(outcome.op, []).append(outcome)
        return ops

    def rule_for_op(self, op: str, call: ast.AST) -> PortRule:
        """Describes an op that failed `verify`. A layer's line has no call to replace."""
        first, *others = self.faulty_ops[op]
        ways = [it for it in first.workarounds if all(it in each.workarounds for each in others)]
        passed = [f" This passed too: {it.advice}" for it in ways if it.status == "passed"]
        is_layer = identifier(getattr(call, "func", None))[:1].isupper()
        return PortRule(
            works_on_cpu=True,
            harm="wrong" if first.status == "wrong" else "crashes",
            problem=f"verify found {op} {first.status} on {self.device}, as in `{first.name}`.",
            advice="Run `doit mend`, which reroutes the op with no change to this code."
            + "".join([] if is_layer else passed[:1]),
        )

    def matching(self, kind: str, subject: str) -> list[str]:
        """The rules whose pattern of that kind matches."""
        if (kind, subject) not in self._matches:
            keys = [key for key, rule in self.rules.items() if rule.matches(kind, subject)]
            self._matches[kind, subject] = keys
        return self._matches[kind, subject]

    def has(self, name: str) -> bool:
        """Whether the machine has a feature. When in doubt it has not, because a rewrite asks
        the machine again when it runs."""
        feature = rules().features[name]
        training = self.record.training if self.record else {}
        tried = [training[row].usable for row in feature.rows if row in training]
        if not all(tried):
            return False
        if self.device == "cuda" and feature.compute:
            # torch emulates bfloat16 well enough to pass a trial, so the card decides.
            compute = self._compute()
            is_enough = compute >= feature.compute if compute else bool(tried)
            return is_enough and (name != "Triton" or self._brings_triton())
        if name == "NCCL" and (distributed := training.get("torch.distributed")):
            return distributed.usable and distributed.detail == "nccl"
        if feature.rows and len(tried) == len(feature.rows):
            return True
        if self.variant and feature.flags:
            flags = self.variant.flags_of("torch")
            is_built = all(flags.get(flag) != "0" for flag in feature.flags)
            return is_built and (name != "NCCL" or self.device == "cuda")
        return self.device in feature.devices or self._vendor() in feature.vendors

    def _compute(self) -> float:
        """The compute capability of the card, or of the variant's oldest; 0 when unknown."""
        if self.card and self.card.capability:
            return float(self.card.capability)
        cuda = self.variant.cuda if self.variant else None
        built_for = (cuda.architectures or cuda.fallback_architectures) if cuda else ()
        return min((versions.numbers(each)[0] for each in built_for), default=0)

    def _brings_triton(self) -> bool:
        """Official wheels depend on Triton. A variant's wheel does only if the variant says so."""
        return not self.variant or any("triton" in each for each in self.variant.runtime_requires)

    def _vendor(self) -> str:
        if self.device != "mps":
            return ""
        if self.card:
            return self.card.vendor
        return "apple" if self.variant and self.variant.host.arch == "arm64" else ""


def choose_target(session: Session) -> PortTarget:
    """Reads the settings, and the verify.json that they name or else the newest from a GPU."""
    settings = session.settings
    variant = session.build.variant if settings.variant else None
    card = find_card(settings.gpu) if settings.gpu else None
    device = settings.device or (variant.device if variant else None)
    if card and device not in (None, _DEVICE_OF[card.vendor]):
        raise UsageError(
            f"gpu={settings.gpu} is not a card for {device}.",
            fix="Leave out gpu=, or choose the variant= and device= that go with it.",
        )
    device = _DEVICE_OF[card.vendor] if card else device
    for folder in _result_folders(session):
        record = read_record(folder)
        if not record or not record.training:
            continue
        verified_on = _card_of(record)
        if card and card != verified_on:
            continue
        if record.device == device or (device is None and (settings.using or record.on_gpu)):
            verify_json = Layout(folder).verify_json
            return PortTarget(record.device, variant, verified_on, record, verify_json)
    return PortTarget(device or PortTarget.device, variant, card)


def _result_folders(session: Session) -> list[Path]:
    settings = session.settings
    if settings.using:
        return [results_folder(settings, find_interpreter("using", settings.using))]
    if settings.variant:
        return [session.build.layout.root]
    places = ("*/verify.json", "_installs/*/verify.json")
    found = [path for place in places for path in settings.artifacts.glob(place)]
    return [path.parent for path in sorted(found, key=lambda path: -path.stat().st_mtime)]


def _card_of(record: Record) -> GraphicsCard | None:
    with suppress(UsageError):
        return find_card(record.gpu) if record.on_gpu and record.gpu else None
    return None
