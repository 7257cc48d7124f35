import pytest

from relight.checks.flags import names_read
from relight.checks.source import check_sources, source_problems
from relight.system.errors import UsageError
from relight.variant.loading import load_variant
from support import write_tree

TORCH = {
    "setup.py": '# USE_IN_A_COMMENT\nimport os\nos.getenv("MAX_JOBS")\n',
    "tools/setup_helpers/cmake.py": 'forwarded = ("BLAS",)\n',
    "torch/utils/cpp_extension.py": 'os.environ.get("TORCH_CUDA_ARCH_LIST")\n',
    "CMakeLists.txt": """
        cmake_dependent_option(
          USE_MPS "Use MPS # really" ON "MPS_FOUND" OFF)
        option(USE_MPI "" ON)
        #[[ option(USE_OLD "" ON)
        ]]
        # option(USE_QNNPACK "" ON)
        if(APPLE AND (USE_ITT OR $ENV{SOME_ROOT}))
        endif()
    """,
    "cmake/Summary.cmake": 'message(STATUS "USE_METAL: ${USE_METAL}")',
    "CONTRIBUTING.md": "Set USE_QNNPACK=0.",
    "third_party/fbgemm/CMakeLists.txt": 'option(USE_SANITIZER "" OFF)',
}
ALLOCATOR, DEVICE = "aten/src/ATen/mps/MPSAllocator.mm", "aten/src/ATen/mps/MPSDevice.mm"


@pytest.fixture
def audit(make_build, job):
    def run(torch="", vision="", shared=""):
        build = make_build(f"""
            flags: {{{shared}}}
            torch: {{url: ., ref: v1, {torch}}}
            torchvision: {{url: ., ref: v1, {vision}}}
        """)
        write_tree(build.layout.source("torch"), TORCH)
        write_tree(build.layout.source("torchvision"), {"setup.py": 'getenv("FORCE_MPS")'})
        check_sources(build, job)

    return run


def test_only_build_code_counts_as_reading(tmp_path):
    read = names_read(write_tree(tmp_path, TORCH))
    assert read == {"MAX_JOBS", "BLAS", "USE_MPS", "USE_MPI", "USE_ITT", "SOME_ROOT"}


def test_flags_that_are_read_or_vouched_for(audit, job):
    audit(
        torch="flags: {USE_MPS: 1, USE_SANITIZER: 0}, vouch: [USE_SANITIZER]",
        vision="flags: {TORCH_CUDA_ARCH_LIST: 6.1}",
        shared="FORCE_MPS: 1, CXX: c++",
    )
    assert "reads all 5 flags" in job.log_path.read_text()


@pytest.mark.parametrize("flag", ["USE_MSP", "MPS_AMD_FORCE", "use_mps", "PYTORCH_ENABLE_MPS"])
def test_an_unread_flag_names_the_nearest_real_one(audit, flag):
    with pytest.raises(UsageError) as caught:
        audit(torch=f"flags: {{{flag}: 1}}")
    assert caught.value.what == f"{flag} is not read by torch."
    assert "nearest real name is USE_MPS." in caught.value.fix


def test_every_unread_flag_is_reported_at_once(audit):
    with pytest.raises(UsageError, match="2 problems") as caught:
        audit(torch="flags: {FORCE_MPS: 1}", shared="CMAKE_ARGS: -DX=1")
    assert "CMAKE_ARGS is not read by any project" in str(caught.value)
    assert "Move it to `torchvision.flags`" in str(caught.value)


def broken_rules(name, tmp_path, files):
    problems = source_problems(load_variant(name), {"torch": write_tree(tmp_path, files)})
    return [problem.what for problem in problems if "is not read" not in problem.what]


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({ALLOCATOR: "_getSharedAllocator();"}, "has dropped discrete GPUs"),
        ({DEVICE: "[device supportsFamily:MTLGPUFamilyApple7]"}, "only Apple's own GPUs"),
    ],
)
def test_a_torch_without_discrete_gpus_is_refused_for_intel_macs_only(files, said, tmp_path):
    (what,) = broken_rules("amd-mps", tmp_path, files)
    assert said in what
    assert broken_rules("apple-mps", tmp_path, files) == []


def test_a_torch_that_keeps_discrete_gpus(tmp_path):
    files = {ALLOCATOR: "_getPrivateAllocator();", DEVICE: "MTLGPUFamilyMac2 MTLGPUFamilyApple7"}
    assert broken_rules("amd-mps", tmp_path, files) == []


@pytest.mark.parametrize(
    ("name", "module", "refused"),
    [("apple-mps", "", True), ("apple-mps", "USE_TENSORPIPE", False), ("linux-cpu", "", False)],
)
def test_distributed_without_tensorpipe_needs_its_patch(name, module, refused, tmp_path):
    init = '#ifdef USE_TENSORPIPE\nmodule.attr("_DEFAULT_NUM_WORKER_THREADS") = 16;\n#endif\n'
    files = {"torch/csrc/distributed/rpc/init.cpp": init, "torch/csrc/Module.cpp": module}
    assert len(broken_rules(name, tmp_path, files)) == refused


def test_what_a_scikit_build_tree_reads(tmp_path):
    tree = {
        "pyproject.toml": """
            build-system.build-backend = "scikit_build_core.build"
            [tool.scikit-build]
            env.CMAKE_BUILD_PARALLEL_LEVEL = {env = "MAX_JOBS"}
            overrides = [{if.env.DEBUG = true, cmake.build-type = "Debug"}]
        """,
        "CMakeLists.txt": 'option(USE_MPI "" ON)\noption(WERROR "" OFF)\n',
        "cmake/EnvVarForwarding.cmake": """
            # USE_NINJA is gone.
            set(_ENV_ALIASES "CUDNN_LIB_DIR=CUDNN_ROOT")
            set(_ENV_PASSTHROUGH
              BLAS)
        """,
        "tools/metadata/version.py": 'os.getenv("PYTORCH_BUILD_VERSION")',
    }
    read = names_read(write_tree(tmp_path, tree))
    assert read >= {"MAX_JOBS", "DEBUG", "USE_MPI", "CUDNN_LIB_DIR", "BLAS", "CMAKE_ARGS"}
    assert "PYTORCH_BUILD_VERSION" in read
    assert read.isdisjoint({"WERROR", "USE_NINJA", "CUDNN_ROOT"})


def test_with_a_finished_torch_only_the_companions_are_audited(make_build, job):
    text = "extends: demo\ntorch: {wheel: torch==1}\ntorchvision: {flags: {MAX_JOBS: 1, %s: 1}}"
    build = make_build(text % "FORCE_MPS")
    write_tree(build.layout.source("torchvision"), {"setup.py": 'getenv("FORCE_MPS")'})
    check_sources(build, job)
    with pytest.raises(UsageError, match="FORCE_MSP is not read by torchvision"):
        check_sources(make_build(text % "FORCE_MSP"), job)
