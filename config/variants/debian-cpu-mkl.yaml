description: debian-cpu with MKL and oneDNN, as the official wheels have, for faster training
extends: debian-cpu
resources: {disk_gb: 12}
sources: sources/debian-2.6-onednn.yaml
system_packages-: [libopenblas-dev]
toolchain: [mkl-linux]
precompiled_headers: precompiled-headers/pytorch-onednn.yaml
blas: MKL
torch:
  patches+: [torch/2.6/debian-ideep.patch]
  flags:
    BLAS: MKL
    WITH_BLAS: null
    USE_STATIC_MKL: 1
    USE_MKLDNN: 1
    LDFLAGS: -fuse-ld=lld -Wl,-z,noexecstack  # oneDNN's assembly asks for a stack that glibc 2.41 refuses.
