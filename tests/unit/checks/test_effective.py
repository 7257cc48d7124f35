import pytest

from relight.checks.effective import compare_with_request, requested
from relight.variant.loading import load_variant

BLAS_ROWS = {
    "amd-mps": "mkl",
    "amd-mps-2.8": "mkl",
    "apple-mps": "accelerate",
    "cuda-mac": "accelerate",
    "cuda-mac-1.13": "accelerate",
    "linux-cuda": "mkl",
}


def problems(name, tree, log=(), **changes):
    variant = load_variant(name)
    granted = {flag: "ON" if on else "OFF" for flag, on in requested(variant, {}).items()}
    summary = {**granted, "USE_BLAS": "1", "BLAS": BLAS_ROWS[name], "USE_NUMPY": "ON", **changes}
    return list(compare_with_request(variant, summary, {}, log, tree))


@pytest.mark.parametrize("name", BLAS_ROWS)
def test_a_variant_that_got_what_it_asked_for(name, tmp_path):
    assert problems(name, tmp_path) == []


@pytest.mark.parametrize(
    ("name", "feature"),
    [
        ("amd-mps", "USE_MPS"),
        ("amd-mps", "USE_OPENMP"),
        ("amd-mps", "USE_DISTRIBUTED"),
        ("cuda-mac", "USE_NUMPY"),
        ("cuda-mac", "USE_CUDA"),
        ("linux-cuda", "USE_CUDNN"),
    ],
)
@pytest.mark.parametrize("off", ["OFF", "0", "False", "", "X-NOTFOUND"])
def test_a_feature_that_went_off(name, feature, off, tmp_path):
    (problem,) = problems(name, tmp_path, **{feature: off})
    assert problem.what == f"{feature}=1 was asked for, but CMake turned it off."


def test_a_feature_that_came_on(tmp_path):
    (problem,) = problems("amd-mps", tmp_path, USE_TENSORPIPE="ON")
    assert "turned it on" in problem.what


def test_another_blas_comes_with_cmakes_warning(tmp_path):
    log = [
        "-- Looking for MKL - not found",
        "CMake Warning at cmake/Dependencies.cmake:207 (message):",
        "  MKL could not be found.  Defaulting to",
        "  Eigen",
        "Call Stack (most recent call first):",
        "  CMakeLists.txt:865 (include)",
    ]
    (problem,) = problems("amd-mps", tmp_path, log, BLAS="accelerate")
    assert problem.what == "The variant's BLAS is MKL, but CMake chose accelerate."
    assert problem.cause == 'CMake said: "MKL could not be found. Defaulting to Eigen"'


def test_a_blas_without_lapack(tmp_path):
    (problem,) = problems("linux-cuda", tmp_path, USE_LAPACK="0")
    assert "no LAPACK" in problem.what
