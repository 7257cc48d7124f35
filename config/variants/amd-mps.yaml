description: PyTorch 2.6 with Metal for Intel Macs with an AMD GPU
extends: macos
host: {runner: macos-15}
target: {arch: x86_64}
toolchain: [mkl-macos, sleef-generators]  # On Apple Silicon. An Intel Mac needs neither.
precompiled_headers: precompiled-headers/pytorch-onednn.yaml
blas: MKL
requires+: [mkl-include==2023.2.2, mkl-static==2023.2.2]
torch:
  flags:
    # Static, as no other MKL is installed. USE_STATIC_MKL would add an option of GNU ld's.
    BLAS: MKL
    USE_MKLDNN: 1
