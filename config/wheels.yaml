# What finishing a wheel needs to know about libraries. Every name is a shell pattern.
format: 1

linux:
  # On every glibc distribution, so never bundled.
  system:
    - ld-linux*.so.*
    - libc.so.6
    - libm.so.6
    - libmvec.so.1
    - libdl.so.2
    - librt.so.1
    - libpthread.so.0
    - libutil.so.1
    - libresolv.so.2
    - libgcc_s.so.1
    - libstdc++.so.6
    - libz.so.1
  folders: [/usr/local/lib, /usr/lib64, /usr/lib, /lib64, /lib]
  vendor_folders: [/usr/local/cuda/lib64]

# The newest symbol versions that a manylinux tag allows besides glibc's, as auditwheel has them.
manylinux:
  2.28: {GLIBCXX: 3.4.24, CXXABI: 1.3.11, GCC: 7.0.0, ZLIB: 1.2.9}

macos:
  system: [/usr/lib/*, /System/Library/*]
  folders: [/usr/local/lib]
  vendor_folders: [/usr/local/cuda/lib]
  # The driver's library is opened at run time, so no load command names it.
  driver_rpaths: [/usr/local/cuda/lib]

# Installed with the GPU's driver or toolkit, so never bundled.
vendor:
  - libcuda.*
  - libcudart.*
  - libcublas*
  - libcudnn*
  - libcufft*
  - libcufile*
  - libcupti.*
  - libcurand.*
  - libcusolver*
  - libcusparse*
  - libnccl.*
  - libnpp*
  - libnvcuvid.*
  - libnvidia-ml.*
  - libnvjpeg.*
  - libnvJitLink.*
  - libnvrtc*
  - libnvToolsExt.*
  - CUDA
# Flags that name the vendor's folders, or their parents.
vendor_flags: [CUDA_HOME, CUDA_PATH, CUDA_TOOLKIT_ROOT_DIR, CUDNN_LIB_DIR, CUDNN_ROOT]

# A second copy of the interpreter in one process crashes it.
interpreter: [libpython3*, Python, Python3]

openmp: [libomp.*, libomp-*, libgomp.*, libgomp-*, libiomp5.*, libiomp5-*]

# Libraries that open others from their own folder at run time.
plugins:
  libmkl_core.*: [libmkl_avx*, libmkl_def.*, libmkl_mc*, libmkl_vml_*]

# Where, in the artifact folder, to find headers that torch's own include and its wheel lacks.
header_folders:
  - prefix/include
  - prefix/include/*-linux-gnu
  - env/lib/python*/site-packages/pybind11/include

# Files in CMake's build folder whose text is compiled into torch.
embedded_settings: [caffe2/core/macros.h]

# Where, in the prefix, the variant's native libraries leave their licences.
licence_files:
  - share/doc/*/copyright
  - share/doc/*/COPYING*
  - share/doc/*/LICENSE*
  - share/licenses/*/*

# Build requirements whose code is linked into the wheels, which then carry their licences.
linked_requirements: [mkl_static]

# Native libraries of a variant that only speed the build up, and so stay out of the SBOM.
accelerators: ["ccache*", zstd]

# A feature is built in when one of the project's own binaries names one of these symbols.
features:
  jpeg:
    symbols: [jpeg_std_error, jpeg_read_header]
    fix: Add libjpeg-turbo to the variant's `libraries`, or install libjpeg's headers.
  png:
    symbols: [png_create_read_struct, png_sig_cmp]
    fix: Add libpng to the variant's `libraries`, or install libpng with libpng-config.
  webp:
    symbols: [WebPGetFeatures, WebPDecodeRGB]
    fix: Install libwebp's headers.
  mps:
    symbols: [getCurrentMPSStream]
    fix: Set the flag FORCE_MPS to 1.
  cuda:
    symbols: [__cudaRegisterFatBinary]
    fix: Set the flag FORCE_CUDA to 1, and check CUDA_HOME.
