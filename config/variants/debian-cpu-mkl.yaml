description: debian-cpu with MKL and oneDNN, as the official wheels have, for faster training
extends: debian-cpu
resources: {disk_gb: 12}
sources: sources/debian-2.6-onednn.yaml
toolchain: [manylinux, mkl-linux]
system_packages: []
libraries: [sleef-conda]
precompiled_headers: precompiled-headers/pytorch-onednn.yaml
blas: MKL
openmp: null  # That of the compiler: LLVM's, unless CC names gcc.
flags: {CC: null, CXX: null, LDFLAGS: null, CMAKE_PREFIX_PATH: null}
torch:
  patches+: [torch/2.6/debian-ideep.patch]
  flags:
    BLAS: MKL
    WITH_BLAS: null
    USE_STATIC_MKL: 1
    USE_MKLDNN: 1
    USE_SYSTEM_CPUINFO: 0
    LDFLAGS: -Wl,-z,noexecstack  # oneDNN's assembly asks for a stack that glibc 2.41 refuses.
