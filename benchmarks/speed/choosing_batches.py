"""Finds and proves the unity batches for a configured build's source, for a tuning's `batches`."""

from __future__ import annotations

import os
from collections.abc import Iterator

import batch_proof
from relight.compiler import batches, cmake, ninja, sampling
from relight.compiler.environment import compile_environment
from relight.compiler.graph import read_edges
from relight.compiler.sampling import Unit
from relight.compiler.tuning import tuning_of
from relight.hardware import cpu
from relight.inputs.source.edits import scan
from relight.inputs.source.timestamps import building
from relight.launcher import families
from relight.launcher.command import CXX_SUFFIXES, Command, Paths
from relight.launcher.rewriting import portable_compile
from relight.launcher.settings import HEADERS, SETTINGS, LauncherSettings
from relight.system import files
from relight.system.errors import UsageError
from relight.system.job import Job
from relight.workspace import selection
from relight.workspace.build import Build
from subject import Subject

_LEVELS = (cpu.ALL, cpu.BASELINE, cpu.AVX2, cpu.AVX512)


def choose(subject: Subject) -> Iterator[str]:
    build, layout = subject.session.build, subject.session.build.layout
    if not (build.settings.to and build.facts.configured.traits.clang) or build.target.is_mac:
        raise UsageError(
            "Choosing batches needs to=FILE, and a Linux variant that is compiled with clang.",
            fix="Give variant=debian-cpu-mkl to=config/precompiled-headers/NAME.json, for example.",
        )
    project, scratch = layout.source("torch"), files.empty_folder(layout.scratch)
    kept = (files.read_json(build.settings.to) or {}).get("batches", [])
    lock, proved = selection.claim_folder(build), []
    groups = _groups(build, subject.objects, {name for batch in kept for name in batch})
    with subject.session.job("batches", layout.log("benchmark")) as job:
        env = compile_environment(build, job, "torch")
        firsts = [next(iter(group.values())) for group in groups.values()]
        with building(build, "torch", job):
            ninja.make(build, job, env, subject.generators_of(firsts))
        os.environ.update(env)
        os.chdir(layout.build)
        with job.threads(int(env["MAX_JOBS"])) as pool:
            for ((header, *_), group), first in zip(groups.items(), firsts, strict=True):
                command = _proof_command(build, job, first, header)
                prover = batch_proof.Prover(project, command, scratch, pool)
                for members in prover.choose(list(group)):
                    proved.append({name: batches.checksum(project / name) for name in members})
                    files.write_json(build.settings.to, {"batches": kept + proved})
    files.remove(scratch)
    os.close(lock)
    batched, tried = sum(map(len, proved)), sum(map(len, groups.values()))
    yield f"Proved {len(proved)} more batches, with {batched} of {tried} files."


def _proof_command(build: Build, job: Job, unit: Unit, header: str) -> list[str]:
    """Return the compiler and flags for the proof of files like this one."""
    layout = build.layout
    settings = LauncherSettings(str(layout.tools / SETTINGS))
    stock = Command(unit.command(tuned=False))
    words = portable_compile(settings, stock, stock.source, Paths(settings.root))
    if stock.is_nvcc:
        # machine_code reads only clang's objects, so clang is the host compiler. PTX is enough.
        words = [word.replace("code=sm_", "code=compute_") for word in words]
        host = ["-ccbin", cmake.read_cache(layout.build)["CMAKE_CXX_COMPILER"]]
        flags = [word for word in Command(words).flags() if not word.startswith("-ccbin=")]
        for_host = "-Xcompiler=" + ",".join(batch_proof.OPTIONS)
        flags = ["-O0" if word == "-O3" else word for word in flags]
        return [*flags, *host, "-allow-unsupported-compiler", "-w", for_host]
    flags = [*Command(words).flags(), *batch_proof.OPTIONS]
    precompiled = str(layout.scratch / "family.pch")
    text = layout.tools / HEADERS / f"{header}.h"
    making = ["-fpch-instantiate-templates", "-c", "-x", "c++-header", str(text)]
    job.run([*flags, *making, "-o", precompiled], cwd=layout.build, env=os.environ)
    return [*flags, "-include-pch", precompiled]


def _groups(build: Build, pattern: str, done: set[str]) -> dict[tuple[str, ...], dict[str, Unit]]:
    """Group the sources that are compiled alike for every CPU. A key begins with the header."""
    tuning, project = tuning_of(build.variant), build.layout.source("torch")
    wider = {name: family.wider for name, family in tuning.families.items()}
    units = {unit.output: unit for unit in sampling.all_units(build)}
    candidates = scan(build, "torch").sources.keys() - done
    groups: dict[tuple[str, ...], dict[str, Unit]] = {}
    for edge in read_edges(build.layout.build):
        if edge.output not in units or not families.matches(pattern, f"build/{edge.output}"):
            continue
        unit, source = units[edge.output], os.path.relpath(edge.inputs[0], project)
        family = tuning.families.get(unit.family)
        name = f"build/{edge.output}"
        has_header = family and family.headers and source.endswith(CXX_SUFFIXES)
        is_replaced = any(families.matches(each, name) for each in tuning.newer_cards)
        if is_replaced or source not in candidates or not (has_header or source.endswith(".cu")):
            continue
        text = (project / source).read_bytes()
        is_special = families.configures_its_headers(text, list(tuning.harmless_macros))
        if batch_proof.can_be_proved(text) and not is_special:
            efforts = [families.first_match(name, tuning.efforts(level)) for level in _LEVELS]
            flags = edge.variables("DEFINES", "FLAGS", "INCLUDES")
            header = families.header_family(unit.family, text, wider)
            groups.setdefault((header, unit.family, edge.rule, flags, *efforts), {})[source] = unit
    return {key: group for key, group in groups.items() if len(group) > 1}
