"""The cache, the tuning, the memory limit and other machines. Their speed is for the benchmark."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from rehearsal import LAST_WHEEL, OBJECTS
from relight.system import files
from relight.system.errors import RelightError
from relight.system.pythons import find_python
from servers import daemon, distcc_host, free_port
from support import CHECKOUT

needs_ccache = pytest.mark.skipif(not shutil.which("ccache"), reason="ccache is not installed")
FEW = ("core/registry.cpp", "core/settings.cpp", "python/module.cpp", "ops/add.cpp")


def lose_a_few_objects(demo):
    """So that a test with no cache need not compile them all."""
    demo.run("forget", "compile")
    for source in FEW:
        next(demo.source.glob(f"build/CMakeFiles/*/{source}.o")).unlink()


@needs_ccache
def test_another_python_in_a_folder_with_spaces_and_chinese_hits_the_cache(demo):
    for version in {"3.10", "3.11", "3.12", "3.13"} - {"{}.{}".format(*sys.version_info)}:
        try:
            find_python(version)
            break
        except RelightError:
            continue
    else:
        pytest.skip("there is no second Python")
    words = [f"python={version}", "artifacts=my 文件 夹"]
    output = demo.run(*words, env={"LC_ALL": "C"})
    assert f"{OBJECTS - 1} hits, 1 miss." in output or f"{OBJECTS} hits" in output
    wheels = demo.wheels(demo.project / "my 文件 夹" / f"demo-py{version}")
    assert [f"-cp{version.replace('.', '')}-" in name for name in wheels] == [True, True]


def test_one_key_turns_the_tuning_off(demo):
    assert any(row.get("tuned") for row in demo.object_log())
    demo.write_variant("tuning: false")
    demo.run()
    made = demo.newly_made()
    assert len(made) > OBJECTS
    assert not any(row["tuned"] for row in made)


@pytest.mark.skipif(sys.platform != "linux", reason="the option leaves its mark in ELF alone")
def test_a_folder_keeps_the_shipped_tuning_that_it_began_with_until_it_is_cleaned(demo):
    demo.restore("configure-cmake")
    # As if an earlier relight had shipped this tuning.
    kept = demo.root / "state/config/precompiled-headers"
    kept.mkdir(parents=True)
    shutil.copy(CHECKOUT / "config/precompiled-headers/demo.yaml", kept / "today.yaml")
    options = "families: {operators: {options: [-frecord-gcc-switches]}}"
    (kept / "demo.yaml").write_text(f"extends: today.yaml\n{options}")
    assert "keeps the toolchain and tuning" in demo.run("compile")
    assert folders_compiled_with_the_marker(demo) == {"ops"}
    demo.run("clean:compile")
    assert "keeps the toolchain and tuning" not in demo.run("compile")
    assert not folders_compiled_with_the_marker(demo)


def folders_compiled_with_the_marker(demo):
    return {
        path.parent.name
        for path in demo.source.glob("build/CMakeFiles/minitorch.dir/*/*.o")
        if b".GCC.command.line" in path.read_bytes()
    }


@needs_ccache
def test_a_remote_cache_serves_another_machine_and_may_die(demo, tmp_path):
    port = free_port()
    remote = f"remote_cache=redis://default:s3cret@127.0.0.1:{port}"
    redis = ["redis-server", "--bind", "127.0.0.1", "--port", port, "--requirepass", "s3cret"]
    with daemon([*redis, "--save", "", "--dir", tmp_path], port) as kill:
        for machine, hits in (("first", 0), ("second", len(FEW))):
            lose_a_few_objects(demo)
            assert f" {hits} hits" in demo.run("compile", remote, f"cache={tmp_path / machine}")
        lose_a_few_objects(demo)
        (demo.source / "ops/sum.cpp").touch()
        demo.newly_made()
        running = demo.start(LAST_WHEEL, remote, "jobs=1", f"cache={tmp_path / 'third'}")
        demo.wait_for(demo.newly_made, running)
        kill()
        output = demo.finish(running)
    assert "The remote cache failed" in output
    assert demo.wheels() == demo.clean_wheels
    stored = [demo.root / "manifest.json", *demo.root.glob("logs/*"), *demo.root.glob("stamps/*")]
    assert not any("s3cret" in text for text in [output, *(path.read_text() for path in stored)])


@pytest.fixture
def public():
    """A folder that distccd can use: started by root, it becomes another user."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        os.chmod(folder, 0o777)
        yield Path(folder)


def distccd(port, folder, compiler):
    # distcc may ask for the compiler by its full name.
    target = subprocess.check_output(["c++", "-dumpmachine"], text=True).strip()
    programs = [folder / "c++", folder / f"{target}-g++"]
    for program in programs:
        files.write(program, f'#!/bin/sh\nexec {compiler} "$@"\n', executable=True)
    files.write(folder / "allowed", "".join(f"{program}\n" for program in programs))
    env = {"PATH": os.environ["PATH"], "DISTCC_CMDLIST": str(folder / "allowed")}
    where = ["--listen", "127.0.0.1", "--port", port, "--allow", "127.0.0.1"]
    log = ["--log-file", folder / "log", "--log-level", "info"]
    return daemon(["distccd", "--daemon", "--no-detach", *where, *log], port, env)


def test_hosts_compile_the_same_wheel_and_may_die(demo, public):
    port = free_port()
    words = ["cache=off", "jobs=1", f"hosts=127.0.0.1:{port}/1"]
    with distccd(port, public, shutil.which("c++")) as kill:
        lose_a_few_objects(demo)
        output = demo.run(LAST_WHEEL, *words)
        assert "Warning" not in output
        assert "python3 host.py" in output
        assert demo.wheels() == demo.clean_wheels
        sent = (public / "log").read_text()
        assert "registry.cpp" in sent
        assert "add.cpp" not in sent  # It has a precompiled header.

        lose_a_few_objects(demo)
        running = demo.start(LAST_WHEEL, *words)
        next(line for line in running.stdout if "objects are done" in line)
        kill()
        assert "compiled locally" in demo.finish(running)
    assert demo.wheels() == demo.clean_wheels


def test_a_host_with_our_script_takes_files_with_a_precompiled_header(demo):
    with distcc_host(port := free_port()):
        words = ["cache=off", "jobs=1", f"hosts=127.0.0.1:{port}/2"]
        lose_a_few_objects(demo)
        demo.newly_made()
        assert "Warning" not in demo.run(LAST_WHEEL, *words)
        made = demo.newly_made()
        assert {row["sent"] for row in made} == {True}
        assert any(row["tuned"] for row in made)
        assert demo.wheels() == demo.clean_wheels

        words += ["variant=demo.yaml", "artifacts=artifacts"]
        command = [sys.executable, CHECKOUT / "benchmarks/speed", "hosts", *words]
        output = subprocess.check_output(command, cwd=demo.project, text=True)
    assert re.search(r"Same bytes: (\d+) of \1\.", output)


def test_a_host_with_another_compiler_is_left_out(demo, public):
    other = shutil.which("clang++-19") if sys.platform == "linux" else None
    if not other:
        pytest.skip("there is no second compiler")
    port = free_port()
    with distccd(port, public, other):
        demo.run("forget", "compile")
        assert "not the same as this one" in demo.run("compile", f"hosts=127.0.0.1:{port}")


@pytest.fixture
def small_group():
    """A control group below ours with 480 MiB, as the words that put a command into it."""
    rows = Path("/proc/self/cgroup").read_text().splitlines() if sys.platform == "linux" else []
    for _, controllers, name in (row.split(":", 2) for row in rows):
        if controllers not in ("memory", ""):
            continue
        group = Path("/sys/fs/cgroup", controllers, name.lstrip("/"), f"tests-{os.getpid()}")
        limit = "memory.limit_in_bytes" if controllers else "memory.max"
        if not os.access(group.parent / limit, os.W_OK):
            continue
        group.mkdir()
        try:
            if not (group / limit).exists():
                continue
            (group / limit).write_text(str(480 << 20))
            yield ["sh", "-c", 'echo $$ > "$0/cgroup.procs" && exec "$@"', group]
            return
        finally:
            group.rmdir()
    pytest.skip("no memory control group can be made here")


def test_heavy_files_killed_for_memory_are_compiled_with_fewer_jobs(demo, small_group):
    if "gcc" not in demo.manifest()["toolchain"]["compiler"]:
        pytest.skip("the heavy file is sized for gcc")
    # gcc remembers where each of these million tokens came from, in about 300 MB.
    doublings = "".join(f"#define A{n + 1} A{n} A{n}\n" for n in range(20))
    for name in ("registry", "settings"):
        with (demo.source / f"core/{name}.cpp").open("r+") as file:
            text = file.read()
            file.seek(0)
            file.write(f"#define A0 ;\n{doublings}A20\n{text}")
    output = demo.run("compile", "cache=off", prefix=small_group)
    assert "Out of memory on core/" in output
    assert demo.newly_made_sources() == ["core/registry.cpp", "core/settings.cpp"]


def test_the_default_job_count_heeds_a_memory_limit(small_group):
    script = "from relight.system import machine; print(machine.default_jobs(0.3))"
    command = [*small_group, sys.executable, "-c", script]
    assert subprocess.check_output(command, cwd=CHECKOUT / "tasks") == b"1\n"


def test_the_benchmark_forecasts_a_build_that_is_only_configured(demo):
    demo.run("clean:compile")
    command = [sys.executable, CHECKOUT / "benchmarks/speed", "forecast"]
    command += ["variant=demo.yaml", "artifacts=artifacts"]
    output = subprocess.check_output(command, cwd=demo.project, text=True)
    assert re.search(r"Forecast: [\d.]+ times less CPU", output)
    assert re.search(r"Same symbols as the stock twin: (\d+) of \1\.", output)
    against_gcc = subprocess.check_output([*command, "stock=gcc"], cwd=demo.project, text=True)
    assert "Forecast: " in against_gcc
    assert "Same symbols" not in against_gcc
    refused = subprocess.run(
        [*command, "objects=*.cu.o"], cwd=demo.project, capture_output=True, text=True, check=False
    )
    assert "No object matches *.cu.o." in refused.stdout + refused.stderr
    demo.run(LAST_WHEEL)
    assert demo.wheels() == demo.clean_wheels


@needs_ccache
def test_the_benchmark_weighs_a_cold_build_and_leaves_it_whole(demo, tmp_path):
    words = ["variant=demo.yaml", "artifacts=artifacts", "jobs=2", f"cache={tmp_path}"]
    demo.run("clean:compile")
    command = [sys.executable, CHECKOUT / "benchmarks/speed", "cached", "resume", "cold", *words]
    output = subprocess.check_output(command, cwd=demo.project, text=True)
    assert f"Same symbols as the stock twin: {OBJECTS} of {OBJECTS}." in output
    assert "with a standard error of 0.00" in output  # The sample is the whole demo.
    assert output.index("Cold build: ") < output.index("Resuming: ")
    assert f"({OBJECTS} hits, 0 misses)" in output
    demo.run(LAST_WHEEL)
    assert demo.wheels() == demo.clean_wheels
