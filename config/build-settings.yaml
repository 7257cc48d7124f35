# The flag values that relight may show and publish. Any other could be a secret, and appears only
# as a digest. A switch (0 or 1) is always shown.
format: 1

# The whole value is shown.
settings: [
  AUDITWHEEL_PLAT, BLAS, BUILD_VERSION, CMAKE_BUILD_TYPE, CMAKE_IGNORE_PREFIX_PATH,
  CMAKE_INCLUDE_PATH, CMAKE_LIBRARY_PATH, CMAKE_OSX_ARCHITECTURES, CMAKE_PREFIX_PATH,
  CMAKE_TOOLCHAIN_FILE, CPATH, CUDA_HOME, CUDA_NVCC_EXECUTABLE, CUDAHOSTCXX, CUDNN_INCLUDE_DIR,
  CUDNN_LIBRARY, CUDNN_ROOT, DEVELOPER_DIR, INTEL_MKL_DIR, LD_LIBRARY_PATH, LIBRARY_PATH,
  MACOSX_DEPLOYMENT_TARGET, MAX_JOBS, MKL_THREADING, NCCL_INCLUDE_DIR, NCCL_LIB_DIR, NCCL_ROOT, PATH,
  PKG_CONFIG_LIBDIR, PKG_CONFIG_PATH, PYTORCH_BUILD_VERSION, PYTORCH_VERSION, SDKROOT,
  SOURCE_DATE_EPOCH, TARGET_PYTHON_HEADERS, TORCH_CUDA_ARCH_LIST, TORCHVISION_INCLUDE,
  TORCHVISION_LIBRARY, WITH_BLAS, _PYTHON_HOST_PLATFORM,
]

# The value is a command or its options. Each word is judged by itself.
commands: [
  ARCHFLAGS, ASM, ASMFLAGS, CC, CC_FOR_BUILD, CFLAGS, CMAKE_ARGS, CMAKE_CUDA_FLAGS, CPPFLAGS, CUDACXX,
  CUDAFLAGS, CXX, CXX_FOR_BUILD, CXXFLAGS, LDFLAGS, NVCC_APPEND_FLAGS, NVCC_FLAGS, NVCC_PREPEND_FLAGS,
  OBJCFLAGS, OBJCXXFLAGS, TORCH_NVCC_FLAGS,
]

# Options whose value, after `=` or as the next word, is shown.
options: [
  --gcc-install-dir, --gcc-toolchain, --ld-path, --sysroot, --target, -B, -F, -I, -L, -Wl, -Xclang,
  -Xcompiler, -Xfatbin, -Xpreprocessor, -arch, -ccbin, -fclang-abi-compat, -flto, -fopenmp,
  -framework, -fuse-ld, -fvisibility, -idirafter, -include, -isysroot, -isystem, -march, -mcpu,
  -mmacosx-version-min, -mtune, -rtlib, -std, -stdlib, -target, -Werror, -Wno-error, -rpath,
]
