"""Migrates an artifact folder of format 1, so that none of its finished work is done again.

Format 1 kept no record of the toolchain and tuning that a folder began with. This writes that
record, and restates the stamps' inputs that are now written differently. An input is restated only
if its old value still holds, so whatever was stale stays stale. Every step can be repeated, and
the folder counts as migrated only once the last is done.
"""

from __future__ import annotations

import re
import stat
from dataclasses import replace

from relight.compiler import ninja_log
from relight.compiler.dependencies import files_read, record_as_found
from relight.compiler.tuning import INPUTS, Tuning, tools_digest, tuning_of
from relight.inputs.source.worktree import worktrees_on_disk
from relight.inputs.toolchain import record_as_installed
from relight.inputs.traits import identify_compilers
from relight.stages.base import Stage
from relight.stages.companion import Companion
from relight.stages.configure_cmake import ConfigureCMake
from relight.stages.preflight import Preflight
from relight.stages.prepare_env import PrepareEnv
from relight.stages.toolchain import FetchToolchain
from relight.system import files
from relight.variant.recipes import load_recipe
from relight.variant.schema import Variant
from relight.variant.secrets import shown_value
from relight.variant.upgrading import FORMAT_1
from relight.workspace import cuda, kept_config, selection
from relight.workspace.build import Build
from relight.workspace.facts import HostFacts, wheel_stage
from relight.workspace.stamps import Inputs
from relight.workspace.state import BeganWith, BuiltAgainst, InstalledToolchain

_FLAG_NAME = re.compile(r"[A-Z_][A-Z0-9_]*")
_FIRST_TUNING = "pytorch.yaml"


def migrate(build: Build) -> Build:
    """Return the build as it reads from the migrated folder. The caller holds the lock."""
    layout = build.layout
    if 1 not in map(files.format_of, [layout.owner, *layout.stamps.glob("*.json")]):
        return build
    has_objects = (layout.build / ninja_log.NAME).exists()
    if has_objects:
        kept_config.keep(layout, FORMAT_1)
        build = selection.with_kept_config(build)
    _restate_toolchain(build)
    then = _host_then(build)
    if not layout.state.began_with.read():
        layout.state.began_with.write(_began_with(build, then, has_objects))
    _mark_upstream_commits(build)
    _record_outside_files(build)
    if then:
        _restate_stamps(build, then)
    return build


def _restate_toolchain(build: Build) -> None:
    """Format 1 described the toolchain's folder by the size and date of its regular files."""
    folder = build.layout.toolchain
    found = (path for path in folder.rglob("*") if "__pycache__" not in path.parts)
    statuses = ((str(path), path.lstat()) for path in found)
    listing = sorted(
        (name, status.st_size, int(status.st_mtime))
        for name, status in statuses
        if stat.S_ISREG(status.st_mode)
    )
    then = InstalledToolchain(build.toolchain.digest, files.digest([folder, listing]))
    if build.layout.state.toolchain.read() == then:
        record_as_installed(build)


def _host_then(build: Build) -> HostFacts | None:
    """The compilers as format 1 identified them; None if they have since changed or gone."""
    recorded = build.facts.host
    banner, _ = identify_compilers(build, build.flags("torch")) or ("", "")
    if not banner or recorded.compiler not in ("", banner):
        return None
    fetched = build.toolchain.digest if build.toolchain else ""
    return replace(recorded, compiler=banner, fetched=fetched)


def _host_now(build: Build, then: HostFacts) -> HostFacts:
    _, tools = identify_compilers(build, build.flags("torch")) or ("", "")
    return replace(then, tools=tools)


def _began_with(build: Build, then: HostFacts | None, has_objects: bool) -> BeganWith:
    state = build.layout.state.folder
    mangling = files.read_json(state / "mangling.json") or {"as_gcc": not has_objects}
    configured = build.stamps.read("configure-cmake")
    flags = configured.inputs if configured else {}
    toolkit = files.read_json(state / "cuda.json")
    toolkit = toolkit or {name: flags[name] for name in cuda.KEPT_FLAGS if name in flags}
    record = BeganWith(gcc_symbol_names=bool(mangling["as_gcc"]), cuda=toolkit)
    label = then and _label_that_still_holds(build, then)
    if not then or not label:
        return record
    tools = tools_digest(_host_now(build, then), build.variant)
    return replace(record, tools=tools, tools_label=label)


def _label_that_still_holds(build: Build, then: HostFacts) -> str | None:
    """Find the label in ninja's commands, if it stands for these compilers and this tuning."""
    path, variant = build.layout.tools / INPUTS, build.variant
    label = path.read_text().strip().removeprefix("--inputs=") if path.is_file() else None

    def stands_for(tuning: Tuning) -> bool:
        return label == files.digest([then.toolchain, _tuning_digest_then(variant, tuning)])

    # A folder of the first release stayed with the one tuning file that there was.
    own = variant.precompiled_headers
    if own and variant.kept_config in own.parents and own.name != _FIRST_TUNING:
        first = own.with_name(_FIRST_TUNING)
        if variant.tuning and stands_for(load_recipe(first, Tuning)):
            files.write(own, f"extends: {first.name}\n")
    return label if stands_for(tuning_of(variant)) else None


def _tuning_digest_then(variant: Variant, tuning: Tuning) -> str:
    if not variant.tuning:
        return "off"
    families = {
        name: {key: getattr(family, key) for key in ("objects", "headers", "serial", "wider")}
        | ({"options": family.options} if family.options else {})
        for name, family in tuning.families.items()
    }
    fields = {"format": "1", "harmless_macros": tuning.harmless_macros, "families": families}
    return files.digest([fields, list(families)])


def _record_outside_files(build: Build) -> None:
    """Format 1 did not follow headers outside the source, so they count as they are now."""
    for project in build.projects:
        record_as_found(build, project)
        stage = "compile" if project == "torch" else wheel_stage(project)
        if stamp := build.stamps.read(stage):
            build.stamps.store(stage, replace(stamp, read=files_read(build, project)))


def _mark_upstream_commits(build: Build) -> None:
    for project in build.layout.projects_on_disk():
        for tree in worktrees_on_disk(build.layout, project):
            tree.take_head_as_upstream()
            tree.commit_patches()


def _restate_stamps(build: Build, then: HostFacts) -> None:
    stamps, tools = build.stamps, _host_now(build, then).tools
    companions = [Companion(name) for name in build.variant.companions]
    stages: list[Stage] = [
        Preflight(),
        FetchToolchain(),
        PrepareEnv(),
        ConfigureCMake(),
        *companions,
    ]
    for name in ("preflight", "toolchain"):
        if (stamp := stamps.read(name)) and stamp.facts.get("compiler"):
            stamps.store(name, replace(stamp, facts={**stamp.facts, "tools": tools}))
    for stage in stages:
        if stage.applies(build) and (stamp := stamps.read(stage.name)):
            inputs = _restated(build, then, stamp.inputs, stage.inputs(build))
            stamps.store(stage.name, replace(stamp, inputs=inputs))
    for companion in companions:
        record = build.layout.state.built_against(companion.wheel_of)
        if not record.read() and (old := files.read_json(record.path)):
            inputs = _restated(build, then, old, companion.built_against(build).inputs)
            record.write(BuiltAgainst(inputs))


def _without_secrets(old: Inputs, new: Inputs, build: Build) -> Inputs:
    """Format 1 stored a flag's value, or its digest if it held a URL's password."""
    restated = dict(old)
    flags = [build.flags(project) for project in build.variant.projects]
    for name, value in old.items():
        if name in new and value in (files.digest(each.get(name)) for each in flags):
            restated[name] = new[name]
        elif _FLAG_NAME.fullmatch(name) or any(name in each for each in flags):
            restated[name] = value if value == new.get(name) else shown_value(name, value)
    return restated


def _restated(build: Build, then: HostFacts, old: Inputs, new: Inputs) -> Inputs:
    restated = _without_secrets(old, new, build)
    if "the compiler" in new and old.get("the compiler", "") in (then.tools, then.toolchain):
        restated["the compiler"] = new["the compiler"]
    if old.get("tuning") == _tuning_digest_then(build.variant, tuning_of(build.variant)):
        restated["tuning"] = new["tuning"]
    if "this machine" in new:  # A digest of preflight's stamp, which answers for itself.
        restated["this machine"] = new["this machine"]
    return restated
