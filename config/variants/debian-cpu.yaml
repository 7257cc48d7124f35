description: PyTorch 2.6 for the CPU from Debian's source packages, with no need for GitHub
extends: torch-2.6
host: {os: linux, arch: x86_64}
resources: {disk_gb: 8, memory_gb: 4}
sources: sources/debian-2.6.yaml
system_packages: [clang-19, lld-19, libomp-19-dev, libopenblas-dev, libjpeg-dev, libpng-dev,
                  libwebp-dev]
libraries: [cpuinfo, sleef]
blas: OpenBLAS
openmp: llvm
flags:
  CC: clang-19
  CXX: clang++-19
  LDFLAGS: -fuse-ld=lld
  CMAKE_PREFIX_PATH: /usr/lib/llvm-19  # Or CMake pairs clang's OpenMP with gcc's runtime.
torch:
  url: assembled:pytorch
  ref: v2.6.0
  version: 2.6.0
  +patches:
    - torch/2.6/debian-flatbuffers.patch
    - torch/2.6/debian-protobuf.patch
    - torch/2.6/rpc-without-tensorpipe.patch
  flags:
    CFLAGS: -w
    WITH_BLAS: open  # With BLAS=OpenBLAS, 2.6 never tests how it returns complex numbers.
    USE_SYSTEM_CPUINFO: 1
    USE_SYSTEM_SLEEF: 1
    # The same torch.distributed as the MPS variants.
    USE_DISTRIBUTED: 1
    USE_GLOO: 0
    USE_MPI: 0
    USE_TENSORPIPE: 0
    # These need submodules that Debian's sources lack.
    USE_FBGEMM: 0
    USE_FLASH_ATTENTION: 0
    USE_ITT: 0
    USE_KINETO: 0
    USE_MEM_EFF_ATTENTION: 0
    USE_MKLDNN: 0
    USE_NUMA: 0
    USE_PYTORCH_QNNPACK: 0
    USE_VALGRIND: 0
    USE_XNNPACK: 0
torchvision: {url: "assembled:vision", ref: v0.21.0, version: 0.21.0, expect: [jpeg, png, webp]}
torchaudio: {url: "assembled:audio", ref: v2.6.0, version: 2.6.0, runtime_requires: [soundfile]}
