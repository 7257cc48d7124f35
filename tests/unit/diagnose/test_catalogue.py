"""Each kind in the words of other compilers, systems and versions."""

import re
import shutil
from pathlib import Path

import pytest
import yaml

from rehearsal import STAGES
from relight.commands import COMMANDS
from relight.diagnose import catalogue
from relight.diagnose.catalogue import known_failures
from relight.system.errors import UsageError
from relight.system.paths import PATCHES
from relight.variant.loading import variant_files
from relight.variant.schema import Cuda, Project, Variant
from relight.variant.settings import NAMES

TASKS = {*COMMANDS, *STAGES, *(f"clean:{stage}" for stage in STAGES)}
KEYS = {*Variant.model_fields, *Project.model_fields, *Cuda.model_fields}
WORDINGS = {
    kind: logs
    for path in sorted(Path(__file__).with_name("wordings").glob("*.yaml"))
    for kind, logs in yaml.safe_load(path.read_text(encoding="utf-8")).items()
}
EARLIER_NOISE = """\
fatal: not a git repository (or any of the parent directories): .git
ModuleNotFoundError: No module named 'mkl'
-- Performing Test HAS_WERROR_FORMAT - Failed
-- Configuring done
[1/9] Building CXX object Error.cpp.o
Error.cpp:9:3: warning: unused variable 'error' [-Wunused-variable]
[2/9] Building CXX object Next.cpp.o
"""
LAST_TRACEBACK = """
Traceback (most recent call last):
  File "run.py", line 9, in <module>
subprocess.CalledProcessError: Command '['./step']' returned non-zero exit status 1.
"""


def verdict(found):
    return "successful" if found is None else found.kind or "unknown"


@pytest.mark.parametrize("kind", WORDINGS)
def test_every_wording_gets_its_verdict(kind, diagnosis_of):
    assert {log: verdict(diagnosis_of(log)) for log in WORDINGS[kind]} == dict.fromkeys(
        WORDINGS[kind], kind
    )


@pytest.mark.parametrize("kind", [failure.kind for failure in known_failures()])
def test_every_kind_has_wordings_that_noise_does_not_hide(kind, diagnosis_of):
    for log in WORDINGS[kind]:
        found = diagnosis_of(EARLIER_NOISE + log + LAST_TRACEBACK)
        assert verdict(found) == kind, log
        assert not re.search(r"\{\w+\}", found.cause + found.fix)


def test_no_kind_is_listed_twice():
    kinds = [failure.kind for failure in known_failures()]
    assert len(set(kinds)) == len(kinds)


def is_real(quoted):
    """Whether a command, variable or key that a fix quotes is relight's; others' are not judged."""
    if quoted.startswith("doit "):
        return all(is_real(word) if "=" in word else word in TASKS for word in quoted.split()[1:])
    if found := re.fullmatch(r"([a-z_]+)=(\S+)", quoted):
        return found[1] in NAMES and (found[1] != "variant" or found[2] in variant_files())
    if found := re.match(r"([a-z_]+)(?::(?: |$)|\.([a-z_]+)$)", quoted):
        return {found[1], found[2] or found[1]} <= KEYS
    return True


@pytest.mark.parametrize("failure", known_failures(), ids=lambda failure: failure.kind)
def test_a_fix_names_only_what_exists(failure):
    fixes = " ".join([failure.fix, *failure.fix_for.values()])
    assert [text for text in re.findall("`([^`]+)`", fixes) if not is_real(text)] == []
    assert all((PATCHES / name).is_file() for name in re.findall(r"\S+\.patch\b", fixes))


def test_only_a_fix_for_relight_speaks_of_variants():
    of_variants = re.compile(r"`\w+\+?:[` ]|`cuda\.arch|<variant>|doit (?:clean|refresh)|`jobs=")
    for failure in known_failures():
        others = [fix for builder, fix in failure.fix_for.items() if builder != "relight"]
        assert not of_variants.search(" ".join([failure.cause, failure.fix, *others])), failure.kind


@pytest.mark.parametrize(
    ("before", "words"),
    [
        ("compile of linux-cuda\n" + "[1/9] Building\n" * 99, "`flags:`"),
        ("nvcc -DTORCH_EXTENSION_NAME=_C -c a.cu", "package's source with cuda::maximum<>"),
        ("FAILED: caffe2/CMakeFiles/torch_cuda.dir/a.cu.o", "a newer PyTorch"),
        ("out of order", "in the source with cuda::maximum<>"),
    ],
    ids=["relight", "extension", "pytorch", "unknown"],
)
def test_the_fix_suits_whoever_was_building(before, words, diagnosis_of):
    found = diagnosis_of(f'{before}\na.cu(9): error: namespace "cub" has no member "Max"')
    assert words in found.fix


@pytest.mark.parametrize(
    ("architecture", "words"),
    [("sm_35", "CUDA 11 or older"), ("sm_120a", "CUDA 12.8 or newer"), ("sm_99", "another")],
)
def test_an_unsupported_architecture_gets_its_toolkits(architecture, words, diagnosis_of):
    found = diagnosis_of(f"nvcc fatal   : Unsupported gpu architecture '{architecture}'")
    assert f"{architecture}, which needs {words}" in found.cause


def test_a_made_up_name_would_be_noticed():
    assert not any(map(is_real, ["doit wish", "ram=8", "variant=x", "packages:", "cuda.cards"]))


@pytest.fixture
def add_failures(tmp_path, monkeypatch):
    def add(text):
        shutil.copytree(catalogue.FOLDER, tmp_path / "known")
        (tmp_path / "known/99-mine.yaml").write_text(f"format: 1\nfailures:\n{text}")
        monkeypatch.setattr(catalogue, "FOLDER", tmp_path / "known")
        known_failures.cache_clear()

    yield add
    known_failures.cache_clear()


def test_a_users_entry_comes_before_the_general_kinds(add_failures, diagnosis_of):
    signs = "[{error: ['unused (?P<what>\\w+)', idle], near: Mine, unless: Theirs}]"
    add_failures(f"- {{kind: mine, signs: {signs}, cause: 'A {{what}} in {{x}}.', fix: Fix it.}}")
    error = ".cpp:1:5: error: unused variable 'x' [-Werror=unused-variable]"
    found = diagnosis_of(f"Mine{error}")
    assert (found.kind, found.cause) == ("mine", "A variable in {x}.")
    assert diagnosis_of(f"Theirs/Mine{error}").kind == "warning-made-error"


@pytest.mark.parametrize(
    ("sign", "words"), [("sort: undeclard", "one of undeclared, "), ("near: x", "Give `error`")]
)
def test_a_sign_that_could_not_work_is_refused(sign, words, add_failures):
    add_failures(f"- {{kind: mine, signs: [{{{sign}}}], cause: A., fix: B.}}")
    with pytest.raises(UsageError, match=f"(?s)99-mine.yaml:3: .*{words}"):
        known_failures()
