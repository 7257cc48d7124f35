# What the checks before `compile` know. docs/contributing/checks.md describes each of them.
format: 1

# Read by the compiler, CMake, Python or its packaging tools, so no scan of the source shows them.
toolchain_variables: [
  AR, ARCHFLAGS, ASMFLAGS, CC, CFLAGS, CPATH, CPLUS_INCLUDE_PATH, CPPFLAGS, CUDACXX, CUDAFLAGS,
  CUDAHOSTCXX, CXX, CXXFLAGS, C_INCLUDE_PATH, DEVELOPER_DIR, DYLD_LIBRARY_PATH, LD, LDFLAGS,
  LDSHARED, LD_LIBRARY_PATH, LIBRARY_PATH, MACOSX_DEPLOYMENT_TARGET, NVCC_APPEND_FLAGS,
  NVCC_PREPEND_FLAGS, OBJC, OBJCFLAGS, OBJCXX, OBJCXXFLAGS, PATH, PKG_CONFIG_PATH, RANLIB, SDKROOT,
  SOURCE_DATE_EPOCH, ZERO_AR_DATE, _PYTHON_HOST_PLATFORM,
  CMAKE_AR, CMAKE_BUILD_TYPE, CMAKE_CUDA_FLAGS, CMAKE_CXX_COMPILER, CMAKE_CXX_FLAGS,
  CMAKE_CXX_FLAGS_RELEASE, CMAKE_C_COMPILER, CMAKE_C_FLAGS, CMAKE_C_FLAGS_RELEASE,
  CMAKE_EXE_LINKER_FLAGS, CMAKE_FIND_FRAMEWORK, CMAKE_IGNORE_PATH, CMAKE_IGNORE_PREFIX_PATH,
  CMAKE_INCLUDE_PATH, CMAKE_LIBRARY_PATH, CMAKE_LINKER_TYPE, CMAKE_MODULE_LINKER_FLAGS,
  CMAKE_OSX_DEPLOYMENT_TARGET, CMAKE_OSX_SYSROOT, CMAKE_POLICY_VERSION_MINIMUM, CMAKE_PREFIX_PATH,
  CMAKE_RANLIB, CMAKE_SHARED_LINKER_FLAGS, CMAKE_TOOLCHAIN_FILE,
]

# Read by torch.utils.cpp_extension, for when torch comes as a wheel and has no source to scan.
extension_variables: [CUDA_HOME, CUDA_PATH, CUDNN_HOME, CUDNN_PATH, MAX_JOBS, PYTORCH_NVCC,
                      TORCH_CUDA_ARCH_LIST, TORCH_DONT_CHECK_COMPILER_ABI]

scikit_build_variables: [CMAKE_ARGS, CMAKE_GENERATOR, SKBUILD_BUILD_VERBOSE, SKBUILD_CMAKE_ARGS,
                         SKBUILD_CMAKE_BUILD_TYPE, SKBUILD_CMAKE_DEFINE, SKBUILD_INSTALL_STRIP]

# A rule is broken when its file matches `has` and does not match `lacks`, unless a file
# under `fixed_by` matches its pattern.
source_rules:
  - file: aten/src/ATen/mps/MPSAllocator.mm
    when: {device: mps, arch: x86_64}
    lacks: 'PrivateAllocator|UsageFlags::MANAGED'
    what: This torch has dropped discrete GPUs, so its wheel would crash on an AMD card.
    cause: the allocator for a GPU's own memory is gone; only unified memory is left.
    fix: &older_torch Choose an older torch; docs/mac.md says how far AMD GPUs go.

  - file: aten/src/ATen/mps/MPSDevice.mm
    when: {device: mps, arch: x86_64}
    has: 'MTLGPUFamilyApple\d'
    lacks: MTLGPUFamilyMac2
    what: This torch accepts only Apple's own GPUs, so MPS would be unavailable on an Intel Mac.
    cause: the device test no longer admits MTLGPUFamilyMac2.
    fix: *older_torch

  - file: aten/src/ATen/cuda/detail/LazyNVRTC.cpp
    when: {device: cuda, os: macos}
    has: 'libcuda\.so'
    lacks: 'libcuda\.dylib'
    what: torch would look for the CUDA driver by its Linux name, and fail at the first backward().
    cause: it opens libcuda.so.1, and macOS has libcuda.dylib.
    fix: Add macos-cuda-library-names.patch for this version to `torch.patches`.

  - file: cmake/Dependencies.cmake
    when: {device: cuda, flags: {CUDAFLAGS: .+}}
    has: TORCH_NVCC_FLAGS
    what: CUDAFLAGS would reach none of torch's nvcc commands.
    cause: its CMake sets CMAKE_CUDA_FLAGS before that variable is read.
    fix: Give these options in `torch.flags` as TORCH_NVCC_FLAGS.

  - file: torch/csrc/distributed/rpc/init.cpp
    when: {flags: {USE_TENSORPIPE: 0}}
    unless: {flags: {USE_DISTRIBUTED: 0}}
    has: '(?s)#ifdef USE_TENSORPIPE(?:(?!#endif).)*"_DEFAULT_NUM_WORKER_THREADS"'
    fixed_by:
      torch/csrc/Module.cpp: USE_TENSORPIPE
      torch/distributed/rpc/constants.py: tensorpipe_available|except ImportError
    what: Without TensorPipe this torch would compile, and then fail at `import torch`.
    cause: it defines names only for TensorPipe, and torch.distributed.rpc always imports them.
    fix: "Add torch/2.6/rpc-without-tensorpipe.patch to `torch.patches`, or the flag
      `USE_DISTRIBUTED: 0`."

  - project: torchaudio
    file: third_party/sox/CMakeLists.txt
    unless: {flags: {BUILD_SOX: 0}}
    has: 'https?://'
    what: torchaudio would download SoX while it builds, unpinned by relight and hours from now.
    cause: BUILD_SOX is on unless it is set to 0.
    fix: "Add BUILD_SOX: 0 to `torchaudio.flags`."

  - project: torchaudio
    file: third_party/ffmpeg/multi/CMakeLists.txt
    unless: {flags: {USE_FFMPEG: 0, FFMPEG_ROOT: .+}}
    has: 'https?://'
    what: torchaudio would download FFmpeg while it builds, unpinned by relight and hours from now.
    cause: USE_FFMPEG is on unless it is set to 0.
    fix: "Add USE_FFMPEG: 0 to `torchaudio.flags`, or name an installed one in FFMPEG_ROOT."

# What the summary's BLAS row may say for each `blas`, besides that name itself.
blas_names:
  openblas: [open]
  veclib: [accelerate]
  accelerate: [veclib]

feature_fixes:
  USE_MPS: MPS needs macOS and an SDK of 12.3 or later; check `xcrun --sdk macosx --show-sdk-version`.
  USE_CUDA: Install the CUDA toolkit, and check that its nvcc runs.
  USE_CUDNN: Copy cuDNN's headers and libraries into the CUDA toolkit, or set CUDNN_ROOT.
  USE_OPENMP: Install the compiler's OpenMP runtime and omp.h (libomp-dev for Debian's clang).
  USE_NUMPY: Add numpy to the variant's `requires`.
