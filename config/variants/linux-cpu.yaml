description: PyTorch 2.6 for the CPU on Linux, from upstream's repositories
extends: torch-2.6
host: {os: linux, arch: x86_64, runner: ubuntu-24.04}
toolchain: [manylinux, mkl-linux]
precompiled_headers: precompiled-headers/pytorch-onednn.yaml
blas: MKL
torch:
  flags:
    BLAS: MKL
    USE_STATIC_MKL: 1
    USE_MKLDNN: 1
    CXXFLAGS: -Wno-missing-template-arg-list-after-template-kw  # For TensorPipe's libnop.
    LDFLAGS: -Wl,-z,noexecstack  # oneDNN's assembly asks for a stack that glibc 2.41 refuses.
    USE_FBGEMM: 0  # Built with -Werror, which gcc 12 and clang 18 trip.
    USE_KINETO: 0  # Its CMake can download while it configures.
    USE_MPI: 0
    USE_NUMA: 0
    USE_XNNPACK: 0  # Half of all the objects, for mobile models only.
torchaudio:
  runtime_requires: [soundfile]  # For load and save.
