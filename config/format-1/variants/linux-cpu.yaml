toolchain: []
system_packages: [g++, libopenblas-dev, libjpeg-dev, libpng-dev]
precompiled_headers: precompiled-headers/pytorch.yaml
blas: OpenBLAS
openmp: gnu
flags: {CC: gcc, CXX: g++}
torch:
  flags:
    BLAS: null
    CXXFLAGS: null
    USE_MKLDNN: null
    USE_STATIC_MKL: null
    USE_XNNPACK: null
    WITH_BLAS: open
