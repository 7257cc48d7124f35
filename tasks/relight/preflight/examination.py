"""Runs every preflight check, in an order that lets each use what earlier ones found."""

from __future__ import annotations

from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from pathlib import Path

from relight.hardware import detection, fit
from relight.preflight import (
    cuda,
    folder,
    python,
    resources,
    rules,
    sharing,
    system,
    toolchain,
    xcode,
)
from relight.preflight.context import Context
from relight.preflight.findings import Caution, Finding, Remark, with_one_apt_line
from relight.preflight.requirements import build_requirements
from relight.system import files, machine
from relight.system.errors import Problem, RelightError, refuse
from relight.system.job import Job
from relight.variant.projects import project_version
from relight.workspace.build import Build
from relight.workspace.facts import HostFacts


def examine(
    build: Build, job: Job, root: Path = Path("/"), *, after_fetch: bool = False
) -> HostFacts:
    """Check this machine and return its facts. Raises one error that lists every problem."""
    variant = build.variant
    xcode.refuse_metal_on_linux(build)
    if needs := fit.wrong_system(variant):
        here = fit.SYSTEM_NAMES.get(machine.system(), machine.system())
        raise RelightError(f"{variant.name} {needs}, and this is {here}.", fix=system.SEE_VARIANTS)

    scratch = files.empty_folder(build.layout.scratch / "preflight")
    context = Context(build, job, scratch, root, after_fetch=after_fetch)
    if after_fetch:  # With the tools in place, a check may see no need to ask for them.
        context.recipes += build.facts.host.recipes
    projects = {name: project_version(project) for name, project in variant.projects.items()}
    context.versions.update(build_requirements(build), python=build.python)
    context.versions.update({name: version for name, version in projects.items() if version})
    with ThreadPoolExecutor() as pool:
        findings = list(_in_order(context, pool))
    files.remove(context.scratch)

    problems = [finding for finding in findings if isinstance(finding, Problem)]
    shown = build.cache.preflight_messages if after_fetch else set()
    build.cache.preflight_messages = set(map(str, findings))
    for finding in (each for each in findings if str(each) not in shown):
        if isinstance(finding, Caution):
            job.warn(finding.text)
        elif isinstance(finding, Remark) and not problems:
            job.note(finding.text)
    if problems:
        has_apt = machine.system() == "linux" and context.which("apt-get")
        listed = with_one_apt_line(problems) if has_apt else problems
        refuse(listed, f"keep this machine from building {build.name}")
    return HostFacts(context.flags, context.compiler, context.platform_tag, recipes=context.recipes)


def _in_order(context: Context, pool: Executor) -> Iterator[Finding]:
    # system_profiler and NVIDIA's driver take seconds to answer, so they are asked first.
    device = context.variant.device
    about_metal = pool.submit(lambda: list(xcode.check_gpu(context) if device == "mps" else ()))
    driver = pool.submit(detection.cuda_driver, context.root) if device == "cuda" else None

    yield from map(Caution, context.variant.warnings)
    yield from system.check_machine(context)
    yield from system.check_packages(context)
    yield from system.check_proxy(context)
    yield from python.check_platform_tag(context)
    no_tools = list(xcode.check_developer_tools(context))
    yield from no_tools
    if not no_tools:
        yield from system.check_git(context)
    # nvcc's host compiler is chosen among the system's, and may itself have to be fetched.
    if not (no_tools or (context.awaits_compiler if driver else context.awaits_toolchain)):
        yield from toolchain.check_compilers(context)
        if not (context.variant.torch.wheel or context.awaits_toolchain):
            yield from toolchain.check_openmp(context)
            yield from xcode.check_metal_compiler(context)
    yield from python.check_python(context)
    yield from about_metal.result()
    if driver:
        yield from cuda.check_cuda(context, driver.result())
    yield from rules.check_release(context)
    yield from rules.check_build_requirements(context)
    yield from rules.check_rules(context)
    yield from folder.check_folder(context)
    yield from resources.check_disk(context)
    yield from resources.check_memory(context)
    yield from sharing.check_ccache(context)
    yield from sharing.check_distcc(context)
