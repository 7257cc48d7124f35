"""Whatever the user has done, the wheel is that of a fresh build of the final tree."""

import os
import re
import shutil
import signal
import subprocess
from contextlib import suppress

from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from rehearsal import function
from relight.system import files

GENERATED = re.compile(
    r"build/|(.*/)?(\.git|__pycache__|generated|.*egg-info)/|core/settings\.h$"
    r"|minitorch/(version\.py|include/|lib/lib)"
)
FILES = st.sampled_from(
    ["ops/add.cpp", "ops/mean.cpp", "ops/new.cpp", "minitorch/new.py", "third_party/lanes/lanes.h"]
)
GIT_COMMANDS = st.sampled_from(
    [
        "stash",
        "stash pop",
        "reset --hard",
        "checkout -- .",
        "commit -am mine",
        "checkout -B mine",
        "checkout HEAD~1",
        "add ops/new.cpp",
        "clean -fdx",
    ]
)
VARIANTS = st.sampled_from(
    ["", "torchvision: null", "torch: {patches: []}", "torch: {flags: {USE_EXTRAS: 1}}"]
)
CLEANS = st.sampled_from(
    [
        "clean",
        "clean:compile",
        "clean:apply-patches",
        "clean:fetch-source",
        "clean:all",
        "forget fetch-source",
    ]
)
LONG_AGO = (10**9, 10**9)


class History(RuleBasedStateMachine):
    def __init__(self, demo):
        super().__init__()
        self.demo = demo.restore("verify")
        self.header = demo.home / "outside.h"
        self.count = 0
        self.backups = {}
        self.written = set()

    @rule(name=FILES, backdated=st.booleans())
    def edit(self, name, backdated):
        path = self.demo.source / name
        if not (self.demo.source / "setup.py").exists() or not path.parent.exists():
            return
        self.count += 1
        self.backups[name] = path.read_bytes() if path.exists() else None
        token = f"token_{self.count}_"
        self.demo.append(name, f"{token} = 1" if name.endswith(".py") else function(token))
        if backdated:
            os.utime(path, LONG_AGO)
        self.written = self.findable()

    @rule()
    def restore_a_backup(self):
        if self.backups and (self.demo.source / "setup.py").exists():
            name, content = self.backups.popitem()
            files.remove(self.demo.source / name)
            if content is not None:
                files.write(self.demo.source / name, content)
                os.utime(self.demo.source / name, LONG_AGO)
            self.written = self.findable()

    @rule(command=GIT_COMMANDS)
    def use_git(self, command):
        self.git(self.demo.source, command)
        if self.git(self.demo.source, "ls-files --unmerged"):
            self.git(self.demo.source, "reset --hard")
        self.written = self.findable()

    @rule(backdated=st.booleans())
    def change_an_outside_header(self, backdated):
        source = self.demo.source / "ops/sum.cpp"
        if source.exists():
            self.count += 1
            files.write(self.header, function(f"outside_{self.count}_"))
            if backdated:
                os.utime(self.header, LONG_AGO)
            if str(self.header) not in source.read_text():
                self.demo.append("ops/sum.cpp", f'#include "{self.header}"')

    @rule()
    def add_a_file_that_looks_generated(self):
        if (self.demo.source / "minitorch/__init__.py").exists():
            self.count += 1
            self.demo.append(f"minitorch/mine{self.count}.pyi", f"token_{self.count}_: int")
            self.written = self.findable()

    @rule()
    def hand_out(self):
        """Whatever leaves the folder is what a build would give now."""
        demo, page = self.demo, self.demo.project / "page"
        files.remove(page)
        demo.run("release", "to=page", code=(0, 1, 3))
        if released := {path.name: files.sha256(path) for path in page.glob("*.whl")}:
            demo.run()
            assert released == demo.wheels()

    @rule(text=VARIANTS)
    def change_the_variant(self, text):
        self.demo.write_variant(text)

    @rule(words=CLEANS)
    def clean(self, words):
        self.demo.run(*words.split())

    @rule()
    def build(self):
        self.demo.run("bdist_wheel")

    @rule(lines=st.integers(2, 14), number=st.sampled_from([signal.SIGKILL, signal.SIGTERM]))
    def stop_a_build(self, lines, number):
        process = self.demo.start("bdist_wheel")
        for _ in range(lines):
            process.stdout.readline()
        with suppress(ProcessLookupError):
            process.send_signal(number)
        self.demo.finish(process, (0, 130, -number))
        assert self.demo.processes_left() == []

    @invariant()
    def nothing_is_gone(self):
        assert self.written <= self.findable()

    def teardown(self):
        demo = self.demo
        demo.run("bdist_wheel")
        self.nothing_is_gone()
        wheel, tree = self.torch_wheel(), self.tree()
        if "patches: []" not in (demo.project / "demo.yaml").read_text():
            assert demo.manifest()["projects"]["torch"]["patches"][0]["state"] == "applied"
        variant = (demo.project / "demo.yaml").read_text()
        demo.restore("apply-patches")
        (demo.project / "demo.yaml").write_text(variant)
        demo.run("apply-patches")
        assert self.tree().keys() <= tree.keys()
        for name, content in tree.items():
            files.write(demo.source / name, content)
        demo.run("bdist_wheel")
        assert self.torch_wheel() == wheel

    def torch_wheel(self):
        return min(self.demo.wheels().items())

    def tree(self):
        source = self.demo.source
        names = (str(path.relative_to(source)) for path in source.rglob("*") if path.is_file())
        return {name: (source / name).read_bytes() for name in names if not GENERATED.match(name)}

    def findable(self):
        saved = [path for path in self.demo.root.glob("saved-edits/**/*") if path.is_file()]
        texts = [*self.tree().values(), *(path.read_bytes() for path in saved)]
        texts.append(self.git(self.demo.source, "log --all --reflog -p -m"))
        return {token for text in texts for token in re.findall(rb"token_\d+_", text)}

    @staticmethod
    def git(folder, command):
        """Some make no sense at the time, and fail as they would for the user."""
        where = [f"--git-dir={folder}/.git", "-c", "user.name=u", "-c", "user.email=u@example.org"]
        words = [shutil.which("git"), *where, *command.split()]
        return subprocess.run(words, cwd=folder, capture_output=True).stdout


def test_any_history_ends_in_the_wheel_of_its_final_tree(demo, request):
    thorough = request.config.getoption("all_faults")
    run_state_machine_as_test(
        seed(int(os.environ.get("TESTS_SEED", "1")))(lambda: History(demo)),
        settings=settings(
            max_examples=30 if thorough else 4,
            stateful_step_count=12,
            phases=[Phase.generate],
            database=None,
            deadline=None,
            suppress_health_check=list(HealthCheck),
        ),
    )
