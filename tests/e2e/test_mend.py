"""mend, and the checks that watch the dispatcher, on a real torch with faulty compiled kernels."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from relight.commands import mend
from relight.commands.verify import verify_existing, verify_install
from relight.release.verified import verification_of
from relight.stages.verify import Verify
from relight.system.errors import RelightError
from relight.verify import examine, interpreter, limits, plan, supervisor
from relight.verify.interpreter import results_folder
from relight.verify.mending.mend import failures_and_aborts
from relight.verify.mending.package import MendsPackage
from relight.verify.record import read_record
from support import CHECKOUT
from torch_support import DEVICE, IN_TORCH, PYTHON, REAL_TORCH, installed, need, output_of, run_in
from verify_support import session_in

pytestmark = REAL_TORCH
RELEASED = "eb609c1626a2857ef9656125f8652da3ed00fd37"
TRAINER = IN_TORCH / "train_transformer.py"
LAST_ROUTE = "float64" if DEVICE == "cpu" else "cpu"
ENDLESS = """\
import os, sys, torch; assert sys.argv[1:] == ['--token', 'two words']
model = torch.nn.Linear(7, 7).to(os.environ["TORCH_DEVICE"])
x = torch.randn(11, 7).to(model.weight.device)
try:
    while True:
        hidden = model(x).roll(1, 0)
        hidden = torch.nn.functional.gelu(hidden)
        hidden.sum().backward()
finally:
    open("checkpoint", "w").close()
"""


@pytest.fixture(scope="module")
def kernels(tmp_path_factory):
    need("torch", "2.4")  # The kernels are spelled with std::optional.
    torch = Path(installed("torch")[1], "torch")
    library = tmp_path_factory.mktemp("kernels") / "faulty.so"
    abi = output_of(PYTHON, "-c", "import torch; print(int(torch.compiled_with_cxx11_abi()))")
    compiler = ["c++", "-fPIC"]
    if DEVICE == "cuda":
        compiler = ["nvcc", "-arch=native", "-Xcompiler=-fPIC", "-ltorch_cuda", "-x", "cu"]
    flags = ["-w", "-std=c++20", "-shared", f"-D_GLIBCXX_USE_CXX11_ABI={abi}", f"-I{torch}/include"]
    linked = [f"-L{torch}/lib", "-lc10", "-ltorch_cpu", "-o", library]
    subprocess.run([*compiler, *flags, IN_TORCH / "faulty_kernels.cpp", *linked], check=True)
    return library


class Faulty:
    """An environment of its own that sees the real torch, with the faulty kernels loaded."""

    def __init__(self, folder, kernels):
        self.folder, self.python = folder, folder / "my env/bin/python"
        output_of(PYTHON, "-m", "venv", "--without-pip", folder / "my env")
        (self.site,) = folder.glob("my env/lib/*/site-packages")
        (self.site / "real.pth").write_text(installed("torch")[1])
        # Many of the processes never import torch, and need not wait for it.
        shutil.copy(CHECKOUT / "tasks/relight/worker/mends/__init__.py", self.site / "hooks.py")
        load = f"lambda: __import__('torch').ops.load_library({str(kernels)!r})"
        (self.site / "spoil.pth").write_text(f"import hooks; hooks.after_import('torch', {load})\n")

    def run(self, command, **variables):
        session = session_in(self.folder, using=self.python, device=DEVICE, **variables)
        self.results = results_folder(session.settings, self.python)
        command(session)
        return read_record(self.results)

    def fails(self, **variables):
        with pytest.raises(RelightError) as failure:
            self.run(verify_existing, **variables)
        assert failure.value.exit_code == 1
        return failure.value, read_record(self.results)

    def files(self):
        return {p for p in self.site.rglob("*") if p.is_file() and p.suffix != ".pyc"}


@pytest.fixture
def faulty(tmp_path, kernels):
    return Faulty(tmp_path, kernels)


def only_cases(patch, *ops):
    """.ci/real-torch runs them all once; here that would only cost time."""
    catalogue = plan.catalogue

    def few(*arguments):
        found = {**catalogue(*arguments), "long axes": []}
        return {name: [c for c in cases if c.op in ops] for name, cases in found.items()}

    patch.setattr(plan, "catalogue", few)
    needed = [s for s in plan.capabilities(DEVICE) if s.name in ("bfloat16", "pinned memory")]
    patch.setattr(plan, "capabilities", lambda _: needed)
    patch.setattr(plan, "other_checks", lambda *_: {})
    patch.setenv("TORCH_DEVICE", DEVICE)


@pytest.fixture(scope="module")
def mended(tmp_path_factory, kernels):
    environment = Faulty(tmp_path_factory.mktemp("mended"), kernels)
    with pytest.MonkeyPatch.context() as patch:
        only_cases(
            patch, "linear", "gelu", "layer_norm", "argmax", "mish", "log2", "transformer", "erf"
        )
        environment.record = environment.run(mend.run)
    return environment


def curve(python, **variables):
    return json.loads(output_of(python, TRAINER, **variables))


def test_each_fault_gets_the_cheapest_route_that_cures_it(mended):
    assert mended.record.passed
    assert {each.op: (each.route, each.only) for each in mended.record.mends} == {
        "aten::addmm": ("contiguous", ""),
        "aten::gelu_backward": ("decomposition", ""),
        "aten::layer_norm": ("equivalent", ""),
        "aten::argmax": ("equivalent", "integers"),
        "aten::mish": ("float32", ""),
        "aten::log2": (LAST_ROUTE, "refusals"),
        **({"aten::pin_memory": ("unpinned", "")} if DEVICE == "cuda" else {}),
    }
    assert mended.record.counts["passed"] == len(mended.record.results)
    assert all(each.seconds for each in mended.record.mends if each.route != "unpinned")
    assert "addmm runs on contiguous copies" in (mended.results / "report.html").read_text()


def test_only_the_checks_that_call_a_mended_op_run_again(mended):
    log = (mended.results / "logs/verify.log").read_text()
    assert log.count("passed: erf 31x33 float32 (") == 1
    assert log.count("passed: gelu 31x33 float32 (") == 1
    assert "passed: gelu 31x33 float32 +backward (" in log


def test_a_transformer_trains_wrong_without_the_mends_and_right_with_them(mended):
    sound, wrong = curve(PYTHON), curve(mended.python, TORCH_MENDS="0")
    right = curve(mended.python)
    print(f"last loss: sound {sound[-2]}, faulty {wrong[-2]}, mended {right[-2]}")
    assert wrong[-2] > 2 * sound[-2]
    assert right == pytest.approx(sound, rel=1e-3)


def test_an_op_with_no_fault_has_no_kernel_of_ours(mended):
    code = "import torch; print(*(op for op in torch._C._dispatch_get_all_op_names() if "
    code += "'relight_mends' in torch._C._dispatch_dump(op)))"
    ours = {
        name.partition(".")[0].rstrip("_") for name in output_of(mended.python, "-c", code).split()
    }
    assert ours == {each.op for each in mended.record.mends}


@pytest.mark.parametrize("part", ["torch", "OS build", "GPU"])
def test_a_changed_machine_brings_a_notice_and_the_mends_still_work(mended, part):
    listed = mended.site / "relight_mends/mends.json"
    before = listed.read_text()
    stored = json.loads(before)
    stored["tried_on"][part] = {DEVICE: "another"} if part == "GPU" else "another"
    listed.write_text(json.dumps(stored))
    done = run_in(mended.python, "-c", f"import torch; torch.ones(3, device={DEVICE!r}).log2()")
    listed.write_text(before)
    assert done.returncode == 0
    (notice,) = re.findall("relight: .*", done.stderr)
    assert re.search(f"{part} another.*doit mend using=", notice)


def test_verify_changes_nothing_and_fails_until_mended_and_again_after_undo(
    faulty, mended, monkeypatch, capsys
):
    only_cases(monkeypatch, "argmax")
    before = faulty.files()
    error, _ = faulty.fails()
    assert "doit mend 'using=" in error.fix
    assert faulty.files() == before

    for path in mended.site.glob("relight_mends*"):
        (shutil.copytree if path.is_dir() else shutil.copy)(path, faulty.site / path.name)
    assert faulty.run(verify_existing).passed
    assert f"passed with {len(mended.record.mends)} mends" in capsys.readouterr().out
    faulty.run(mend.run, undo=1)
    assert faulty.files() == before


def test_a_program_is_stopped_and_its_first_wrong_op_is_named_and_mended(faulty, monkeypatch):
    only_cases(monkeypatch)
    program = faulty.folder / "my work/train.py"
    program.parent.mkdir()
    program.write_text(ENDLESS)
    command = f"python '{program}' --token 'two words'"
    error, record = faulty.fails(program=command)
    assert "two words" not in error.fix + (faulty.results / "verify.json").read_text()
    assert error.cause.startswith(f"roll(float32 11x7) at {program}:6: wrong")
    assert record.failures[1].name.endswith("train.py:7, in the backward pass")
    assert "nothing new" in record.results[-1].detail
    assert not (program.parent / "checkpoint").exists()
    script = faulty.results / "reproductions/roll.py"
    assert "AssertionError" in run_in(faulty.python, script).stderr
    output_of(PYTHON, script)

    # Without the program, mend keeps its results and makes the calls that failed again.
    later = faulty.run(mend.run)
    assert later.passed
    found = {each.op for each in later.mends}
    assert found >= {"aten::roll", "aten::gelu_backward"}
    assert {each.name for each in later.results} >= {each.name for each in record.results}
    # With those results gone nothing shows the faults, which is no reason to drop their mends.
    (faulty.results / "verify.json").unlink()
    assert {each.op for each in faulty.run(mend.run).mends} == found


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("print('hello')", f"(?s)hello.*ran nothing on {DEVICE}"),
        (
            "import argparse as a; p = a.ArgumentParser(); p.add_argument('data'); p.parse_args()",
            "(?s)arguments are required: data.*it exited with 2",
        ),
        (
            "import torch\ntorch.ones(2, device='{0}') + torch.ones(3, device='{0}')",
            r'(?s)Traceback.{0,40}File "[^"]*train.py", line 2.*on line 2: RuntimeError: The size',
        ),
    ],
)
def test_a_program_that_fails_by_itself_shows_its_error_before_any_case_runs(
    faulty, monkeypatch, capsys, text, words
):
    monkeypatch.setattr(examine, "check_ops", None)
    (faulty.folder / "train.py").write_text(text.format(DEVICE))
    error, record = faulty.fails(program="train.py")
    assert re.search(words, capsys.readouterr().out + error.cause)
    assert record is None


def test_a_program_that_dies_in_an_op_names_it(faulty, monkeypatch):
    monkeypatch.setattr(examine, "check_ops", lambda *_: None)
    text = f"import torch\n\ntorch.nn.Mish()(torch.ones(2, device={DEVICE!r}).bfloat16())"
    (faulty.folder / "train.py").write_text(text)
    error, record = faulty.fails(program="-m train")
    assert re.search(r"mish.*py:3", error.cause)
    assert len(record.failures) == 1


def test_the_mends_of_the_last_release_are_brought_up_to_date(faulty, mended, monkeypatch, capsys):
    only_cases(monkeypatch)
    package = MendsPackage(faulty.site)
    package.folder.mkdir()
    archive = ["git", "-C", CHECKOUT, "archive", f"{RELEASED}:tasks/relight/mends"]
    subprocess.run(
        ["tar", "x", "-C", package.folder], input=subprocess.check_output(archive), check=True
    )
    shutil.copy(mended.site / "relight_mends.pth", faulty.site)
    stored = json.loads((mended.site / "relight_mends/mends.json").read_text())
    found = {"device": DEVICE, "symptom": "wrong", "cures": "a call", "found_with": "depth=full"}
    routes = {"aten::ge": "float32", "aten::reflection_pad2d": "decomposition"}
    stored["mends"] = [{"op": op, "route": route, **found} for op, route in routes.items()]
    (package.folder / "mends.json").write_text(json.dumps(stored))
    code = f"import torch; x = torch.full([1, 2, 3, 3], 0.7, device={DEVICE!r}); "
    code += "y = x.contiguous(memory_format=torch.channels_last); "
    code += "print((x.bfloat16() >= 0.7).all(), torch.nn.ReflectionPad2d(1)(y).stride())"
    sound = output_of(PYTHON, "-c", code)
    assert output_of(faulty.python, "-c", code) != sound

    faulty.run(verify_existing)
    assert "installed by another release" in "".join(capsys.readouterr())
    assert {each.op for each in faulty.run(mend.run).mends} >= set(routes)
    assert not package.is_outdated
    assert output_of(faulty.python, "-c", code) == sound


def test_full_depth_finds_and_mends_an_op_that_no_case_has(faulty, monkeypatch):
    only_cases(monkeypatch)
    run_steps = supervisor.run_steps

    def few(python, job, steps, **options):
        kept = [step for step in steps if not re.match("OpInfo (?!tan)", step.name)]
        return run_steps(python, job, kept, **options)

    monkeypatch.setattr(supervisor, "run_steps", few)
    record = faulty.run(mend.run, depth="full")
    assert {(e.op, e.route, e.found_with) for e in record.mends if e.route != "unpinned"} == {
        ("aten::tan", LAST_ROUTE, "depth=full")
    }


@pytest.fixture
def mish_is_a_known_abort(monkeypatch):
    known = limits.Limit(
        summary="It aborts.", device=DEVICE, cases="mish .*bfloat16", kind="aborts"
    )
    monkeypatch.setattr(limits, "known_limits", lambda: {"mish": known})


@pytest.mark.usefixtures("mish_is_a_known_abort")
def test_the_stage_mends_a_wrong_value_and_only_names_a_known_abort(
    faulty, make_build, job, monkeypatch
):
    only_cases(monkeypatch, "argmax", "mish")
    installed = interpreter.existing_interpreter(faulty.python)
    monkeypatch.setattr(interpreter, "clean_install", lambda *_: installed)
    monkeypatch.setattr(examine, "expectations_of", lambda _: examine.Expectations())
    build = make_build("torch: {url: /nowhere, ref: v1}\n", device=DEVICE)
    Verify().run(build, job)
    assert any(note.startswith("KNOWN ABORT: mish 2x3x5x7 bfloat16") for note in job.screen.notes)
    verdict = verification_of(read_record(build.layout.root))
    assert verdict.endswith("only with 1 mend (argmax runs through equivalent ops, for integers)")


@pytest.mark.usefixtures("mish_is_a_known_abort")
def test_install_mends_known_aborts_too_and_fails_on_what_it_cannot_mend(faulty, monkeypatch):
    only_cases(monkeypatch, "mish", "tanh")
    # Above the dispatcher, where no mend reaches.
    spoil = "torch.tanh = lambda x: x.tanh() + (x.dtype == torch.float32)"
    (faulty.site / "tanh.pth").write_text(f"import torch; {spoil}\n")

    def install(session):
        how = {"mend": failures_and_aborts, "forgive_known_faults": True}
        verify_install(session, faulty.python, DEVICE, examine.Expectations(), **how)

    with pytest.raises(RelightError, match="tanh"):
        faulty.run(install)
    assert {e.op for e in read_record(faulty.results).mends} - {"aten::pin_memory"} == {
        "aten::mish"
    }
