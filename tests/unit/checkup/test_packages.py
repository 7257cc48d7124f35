import sys

import pytest

from relight.checkup import find_mismatches
from relight.system.errors import UsageError

NCCL = "nvidia/nccl/lib/libnccl.so.2"
NEW_NCCL = "void ncclCommResume() {} char table[9000] = {1};"


def snapshot(folder):
    return {path: path.lstat().st_mtime_ns for path in folder.rglob("*")}


def test_a_sound_environment_has_no_problem_and_is_left_unchanged(env, tmp_path):
    env.install_torch(requires=["helper>=1", "absent; sys_platform == 'win32'", "!!"])
    env.install("helper", "1.0")
    code = "import tempfile; tempfile.mkdtemp()"
    env.install_companion("torchvision", "0.24.1+cu128", code, ["torch==2.9.1"])
    before = snapshot(tmp_path)
    assert env.problems(TMPDIR=str(tmp_path), PYTHONDONTWRITEBYTECODE="") == []
    assert snapshot(tmp_path) == before


@pytest.mark.skipif(sys.platform != "linux", reason="uses the GNU loader")
class TestNvidiaPackages:
    @pytest.fixture(autouse=True)
    def _torch_with_nccl(self, env):
        env.install("nvidia-nccl-cu13", "2.29.7", env.compile(NCCL, NEW_NCCL, "-Wl,-hlibnccl.so.2"))
        code = "void ncclCommResume(); void f() { ncclCommResume(); }"
        rpath = "-Wl,--enable-new-dtags,-rpath,$ORIGIN/../../nvidia/nccl/lib"
        files = env.compile("torch/lib/libtorch_cuda.so", code, NCCL, rpath)
        env.install("cuda-toolkit", "13.0", requires=["nvidia-nccl-cu13==2.29.7; extra == 'nccl'"])
        env.install_torch(requires=["cuda-toolkit[nccl]"], files=files)

    def test_an_older_one_has_overwritten_the_library(self, env):
        env.install("nvidia-nccl-cu12", "2.21.5", env.compile(NCCL, ""))
        failure, clash = env.problems()
        assert "undefined symbol: ncclCommResume" in failure.what
        assert not failure.fix
        assert clash.what.startswith("nvidia-nccl-cu12 2.21.5 has overwritten libnccl.so.2")
        assert "nvidia-nccl-cu12`, and then" in clash.fix
        assert clash.fix.endswith("--force-reinstall --no-deps nvidia-nccl-cu13==2.29.7`.")

    def test_a_clash_that_torch_has_won_is_only_a_note(self, env):
        env.install("nvidia-nccl-cu12", "2.21.5", env.compile(NCCL, ""))
        env.compile(NCCL, NEW_NCCL, "-Wl,-hlibnccl.so.2")
        found = {each.kind: each.is_problem for each in find_mismatches(env.facts())}
        assert "shared-files" in found
        assert not any(found.values())

    def test_uninstalling_the_other_took_the_library_along(self, env):
        (env.site / NCCL).unlink()
        _, lost = env.problems()
        assert "nvidia-nccl-cu13 2.29.7 has lost its libnccl.so.2" in lost.what

    def test_another_version_is_installed(self, env):
        (env.site / "nvidia_nccl_cu13-2.29.7.dist-info/METADATA").write_text("")
        env.install("nvidia_nccl_cu13", "2.27.0")
        [unmet] = env.problems()
        assert "nvidia-nccl-cu13==2.29.7 (2.27.0 is installed)" in unmet.what

    def test_the_library_path_hides_it(self, env):
        env.compile("elsewhere/libnccl.so.2", "")
        [failure] = env.problems(LD_LIBRARY_PATH=str(env.site / "elsewhere"))
        assert "unset LD_LIBRARY_PATH" in failure.fix

    def test_a_harmless_library_path_is_not_blamed(self, env):
        env.compile(NCCL, "")
        [failure] = env.problems(LD_LIBRARY_PATH=str(env.site))
        assert failure.kind == "older-nccl-loaded"


@pytest.mark.parametrize(
    ("torch", "companion", "requires", "words", "fix"),
    [
        ("2.9.1+cu128", "2.8.0", ["torch==2.8.0"], "requires torch==2.8.0", "torch==2.9.1 "),
        ("2.9.1+cu128", "2.8.0", ["torch"], "goes with torchaudio 2.9", "torchaudio==2.9.*"),
        ("2.9.1+cu128", "2.9.1+cu130", [], "built with CUDA 13", "--torch-backend=cu128"),
        ("2.9.1+linux.cuda", "2.8.0", [], "goes with", "Build torchaudio against this torch"),
    ],
)
def test_a_companion_that_does_not_match(env, torch, companion, requires, words, fix):
    env.install_torch(torch)
    env.install_companion("torchaudio", companion, "raise OSError('no such symbol')", requires)
    _, mismatch = env.problems()
    assert words in mismatch.what
    assert fix in mismatch.fix


def test_a_companion_of_another_cuda_that_loads_is_only_a_note(env):
    env.install_torch()
    env.install_companion("torchaudio", "2.9.1+cu130")
    assert env.problems() == []


def test_a_mismatch_is_not_blamed_for_an_error_with_another_cause(env):
    env.install_torch()
    env.install_companion("torchaudio", "2.9.1+cu130", "raise ValueError('_ARRAY_API not found')")
    [failure] = env.problems()
    assert "NumPy" in failure.cause


def test_an_extension_that_pins_another_torch(env):
    env.install_torch()
    env.install("xformers", "0.0.29", requires=["torch==2.6.0", "torchdata==9"])
    [problem] = env.problems()
    assert problem.what == "xformers 0.0.29 requires torch==2.6.0, but torch is 2.9.1+cu128."


def test_a_torch_for_another_python_is_not_blamed_on_the_source_folder(env):
    code = "raise ImportError('Failed to load PyTorch C extensions')"
    env.install_torch(code=code, tag="cp38-cp38-linux_x86_64")
    failure, mismatch = env.problems()
    assert "compiled for Python 3.8" in mismatch.what
    assert not failure.cause


@pytest.mark.parametrize(
    ("code", "words", "kind"),
    [
        ("import os; os.kill(os.getpid(), 4)", "Illegal instruction", "illegal-instruction"),
        ("import os; os._exit(7)", "exited with code 7", ""),
        ("raise SystemExit('no licence')", "no licence", ""),
    ],
)
def test_an_import_that_ends_python(env, code, words, kind):
    env.install_torch(code=f"import resource; resource.setrlimit(4, (0, 0))\n{code}")
    [failure] = env.problems()
    assert words in failure.what
    assert failure.kind == kind


def test_without_torch(env):
    (env.site / "torch").mkdir()  # As an uninstall can leave it.
    assert [each.kind for each in env.problems()] == ["torch-not-installed"]


def test_a_python_that_does_not_start(env, tmp_path):
    with pytest.raises(UsageError, match="cannot run a script"):
        env.facts(PYTHONHOME=str(tmp_path))
