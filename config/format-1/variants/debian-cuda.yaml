toolchain: []
system_packages: [clang-19, lld-19, libomp-19-dev, libopenblas-dev, libjpeg-dev, libpng-dev,
                  libwebp-dev]
sources: ../sources/debian-2.6-cuda.yaml
precompiled_headers: precompiled-headers/pytorch.yaml
blas: OpenBLAS
torch:
  patches-: [debian-ideep.patch]
  flags: {BLAS: null, LDFLAGS: null, USE_MKLDNN: 0, USE_STATIC_MKL: null, WITH_BLAS: open}
