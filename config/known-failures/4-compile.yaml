# Compiling.
format: 1
failures:
  - kind: host-compiler-too-new
    signs:
      - error:
          - 'unsupported (?:GNU|clang|Microsoft Visual Studio) version|versions? (?:later|greater) than [\d.]+ (?:are|is) not supported'
          - 'of the host compiler .* is not supported|is greater than (?:or equal to )?the maximum required version by CUDA'
          - 'CUDA [\d.]+ is not compatible with (?:GCC|std::tuple from GCC)'
      - error: 'unsupported \w+ clang version|clang version must be less than'
      - error: 'identifier "_Float(?:32|64|128)x?" is undefined'
      - {by: nvcc, sort: undeclared, file: compiler, name: '__builtin_|__bf16|_Float16'}
      # nvcc up to 11.5 cannot parse this header of gcc 11.3 and newer.
      - error: 'std_function\.h:\S+ error: parameter packs not expanded'
    cause: The host compiler is newer than this CUDA toolkit's nvcc accepts.
    fix: >-
      Install an older gcc or clang that the toolkit supports, and set `CC`, `CXX` and `CUDAHOSTCXX`
      to it. On macOS, select an older Xcode (10.1 for CUDA 10.1).
    fix_for:
      relight: >-
        Install an older gcc or clang that the toolkit supports, and set `CC`, `CXX` and
        `CUDAHOSTCXX` to it in `flags:`. On macOS, select an older Xcode (10.1 for CUDA 10.1).

  - kind: nvcc-too-old-for-standard
    signs:
      - error: "Value 'c\\+\\+(?P<standard>\\d\\d)' is not defined for option 'std'"
    cause: >-
      The nvcc that ran is too old for C++{standard}. C++17 needs CUDA 11, and C++20 needs CUDA 12.
    fix: >-
      Install a newer toolkit, put its bin folder first on PATH, and set `CUDA_HOME` to it. `nvcc
      --version` shows which one runs.

  - kind: unsupported-gpu-architecture
    signs:
      - sort: unknown-architecture
    cause: This CUDA toolkit cannot compile for {name}, which needs {toolkits}.
    fix: >-
      If your card does not need {name}, take it out of `TORCH_CUDA_ARCH_LIST` or
      CMAKE_CUDA_ARCHITECTURES. If it does, install such a toolkit and set `CUDA_HOME` to it.
    fix_for:
      relight: >-
        If your card does not need {name}, take it out of `cuda.architectures`. If it does, set
        `CUDA_HOME` in `flags:` to such a toolkit.
      extension: >-
        If your card does not need {name}, remove it: set `TORCH_CUDA_ARCH_LIST` to your card's
        capability, and delete any -gencode option for it from the package's setup.py. If it does,
        install such a toolkit and a torch built for it, and set `CUDA_HOME` to the toolkit.

  - kind: torch-lacks-architecture
    signs:
      - error: 'Unknown CUDA (?:Architecture Name |arch \()'
    cause: >-
      torch's build tools do not know one of the GPU architectures that were asked for or detected.
      The card is too new or too old for this torch, or the list is mistyped.
    fix: >-
      Check `TORCH_CUDA_ARCH_LIST`. For a new card, use a newer torch, or name an older architecture
      with +PTX, such as "8.6+PTX". For an old card, use an older torch.
    fix_for:
      relight: Correct `cuda.architectures`, or choose a `ref:` that knows the card.

  - kind: no-gpu-architecture
    signs:
      - {error: 'list index out of range', near: '_get_cuda_arch_flags'}
      - error: "Unsupported gpu architecture '(?:compute|sm)_'"
    cause: >-
      The package compiles CUDA code, usually because it found nvcc. But no GPU architecture was
      named, and the build sees no card from which to detect one.
    fix: >-
      Set `TORCH_CUDA_ARCH_LIST` to your card's compute capability, such as 6.1. To build for the
      CPU, use the package's own switch, or take nvcc's folder off PATH.
    fix_for:
      relight: >-
        For a card, set `device: cuda` and `cuda.architectures` (TORCH_CUDA_ARCH_LIST). For the CPU,
        put the package's own switch in its `flags:`, or take nvcc's folder off PATH.

  - kind: atomic-add-needs-newer-gpu
    signs:
      # With only newer architectures on the command line, the cause is another: a missing include.
      - sort: mismatch
        name: 'atomicAdd(?:_block|_system)?$'
        error: 'types are: \((?:__)?(?:nv_)?half \*|\[with \w+ ?= ?(?:__)?half\b'
        unless: '^(?=.*nvcc)(?=.*(?:compute|sm)_\d)(?!.*(?:compute|sm)_[2-6]\d\b)'
      - sort: mismatch
        name: 'atomicAdd(?:_block|_system)?$'
        error: 'types are: \((?:(?:__)?half2|double) \*|\[with \w+ ?= ?double\b'
        unless: '^(?=.*nvcc)(?=.*(?:compute|sm)_\d)(?!.*(?:compute|sm)_[2-5]\d\b)'
      - sort: mismatch
        name: 'atomicAdd(?:_block|_system)?$'
        error: 'types are: \((?:__)?nv_bfloat162? \*'
        unless: '^(?=.*nvcc)(?=.*(?:compute|sm)_\d)(?!.*(?:compute|sm)_[2-7]\d\b)'
    cause: >-
      The build includes a GPU architecture that has no atomicAdd for this type. double and half2
      need compute capability 6.0, half needs 7.0 (Volta), and bfloat16 needs 8.0.
    fix: >-
      If your card is new enough, set `TORCH_CUDA_ARCH_LIST` to its capability alone, and remove
      older -gencode options from the package's build files. For an older card, change the source to
      call torch's gpuAtomicAdd (ATen/cuda/Atomic.cuh), or an atomicCAS loop.
    fix_for:
      relight: >-
        If your card is new enough, take the older architectures out of `cuda.architectures`. For an
        older card, add a patch to `patches:` that calls torch's gpuAtomicAdd
        (ATen/cuda/Atomic.cuh).

  - kind: gpu-too-old-for-source
    signs:
      - {sort: [undeclared, mismatch], name: '__(?:ldg|funnelshift_\w+)$'}
      - error: 'requires \.target sm_\d+ or higher|only supported (?:for|on) sm_\d+ and up'
      - {by: nvcc, sort: undeclared, name: '__(?:dp[24]a\w*|nanosleep|reduce_\w+_sync|match_\w+_sync)$'}
      - {by: nvcc, sort: undeclared, name: 'nvcuda\b|wmma\b|__h(?:add|sub|mul|div|fma|neg)2?$', near: '(?:compute|sm)_[2-6]\d\b'}
    cause: >-
      The source uses an instruction that the oldest GPU architecture in the build lacks. For
      example, `__ldg` needs compute capability 3.5, and Apple's Kepler GPUs have 3.0.
    fix: >-
      If your card is newer, set `TORCH_CUDA_ARCH_LIST` to its capability alone. Otherwise the
      source needs a fallback for it, behind `#if __CUDA_ARCH__`. In an old PyTorch,
      `BUILD_CAFFE2=0` leaves out the files under caffe2/.
    fix_for:
      relight: >-
        Take the old architecture out of `cuda.architectures` (TORCH_CUDA_ARCH_LIST). For a 3.0
        card, set `BUILD_CAFFE2: 0` in `flags:` if the file is under caffe2/, or add a patch to
        `patches:` that guards the call with `#if __CUDA_ARCH__ >= 350`.
      extension: >-
        If your card is newer, set `TORCH_CUDA_ARCH_LIST` to its capability alone, and remove older
        -gencode options from setup.py. Otherwise the package does not support your card, until its
        source has a fallback behind `#if __CUDA_ARCH__`.

  - kind: libnop-template-keyword
    signs:
      - error: 'missing-template-arg-list-after-template-kw|template argument list is expected after a name prefixed'
    cause: >-
      clang 19 and Apple clang 17 reject a `template` keyword without arguments. In PyTorch,
      tensorpipe's copy of libnop has one.
    fix: >-
      Add -Wno-missing-template-arg-list-after-template-kw to `CXXFLAGS`. In PyTorch,
      `USE_DISTRIBUTED=0` also works, because it leaves libnop out.
    fix_for:
      relight: >-
        In `flags:`, add -Wno-missing-template-arg-list-after-template-kw to `CXXFLAGS`, or leave
        libnop out with `USE_DISTRIBUTED: 0`.

  - kind: libcxx-forbids-specialisation
    signs:
      - error: "is_arithmetic'? cannot be specialized|-Winvalid-specialization|not allowed to specialize this standard library"
    cause: >-
      c10/util/strong_type.h specialises std::is_arithmetic, which libc++ forbids from version 20
      and in new Xcodes.
    fix: Add -Wno-invalid-specialization to `CXXFLAGS` and `CFLAGS`, or use a newer torch.
    fix_for:
      relight: >-
        Add torch/2.6/no-is-arithmetic-specialisation.patch to `patches:`, which also fixes the
        header that ships in the wheel. Or add -Wno-invalid-specialization to `CXXFLAGS` in
        `flags:`.

  - kind: fbgemm-werror
    signs:
      - error: '^[^:]*(?:fbgemm|FBGEMM).*\[-Werror[=,\]]'
      - error: '(?:intrin\.h|/include/c\+\+/|^(?:\S+: )?error: ).*\[-Werror[=,\]]'
        near: '(?:FAILED:|inlined from|included from|^ +from|\*\*\*).*fbgemm'
    cause: fbgemm builds with -Werror, and this compiler is newer and warns about more.
    fix: >-
      Add -Wno-error=<the warning> to `CXXFLAGS` (maybe-uninitialized for gcc 12, vla-cxx-extension
      for clang 18), or set `USE_FBGEMM=0`.
    fix_for:
      relight: >-
        In `flags:`, add -Wno-error=<the warning> to `CXXFLAGS` (maybe-uninitialized for gcc 12,
        vla-cxx-extension for clang 18), or set `USE_FBGEMM: 0`.

  - kind: fbgemm-inline-assembly
    signs:
      - error: 'unknown token in expression|[Ii]nvalid operand for|unexpected token in|unknown use of instruction|invalid instruction mnemonic|unknown directive'
        near: 'Fbgemm\w*UKernels|third_party/fbgemm/\S+: error|FAILED: \S*fbgemm|intel_syntax'
    cause: This clang's assembler rejects the Intel-syntax inline assembly in fbgemm.
    fix: Set `USE_FBGEMM=0`, or build a newer torch.
    fix_for:
      relight: >-
        Set `USE_FBGEMM: 0` in `flags:`, or build a newer torch `ref:`.

  - kind: missing-cstdint
    signs:
      - {sort: undeclared, header: 'cstdint$', file: project}
      - error: 'found .:. in nested-name-specifier|elaborated-type-specifier for a scoped enum|underlying type'
        near: 'enum .*: *(?:std::)?u?int\d+_t'
    cause: >-
      The file uses <cstdint> without including it. Other standard headers used to include it, but
      fewer do from gcc 13, and fewer again from gcc 15.
    fix: Add `#include <cstdint>` to the file, or set `CC` and `CXX` to an older compiler.
    fix_for:
      relight: >-
        Add `#include <cstdint>` to the file under artifacts/<variant>/src/ and run `doit
        refresh-patches`. Or set `CC` and `CXX` in `flags:` to an older compiler.

  - kind: openmp-header-missing
    signs:
      - {sort: missing-header, owner: openmp}
      - error: "\\bomp\\.h: |unsupported option '-fopenmp"
    cause: >-
      OpenMP is on, but the compiler has no omp.h or no OpenMP support. Apple clang ships neither.
    fix: >-
      Install LLVM's libomp (`brew install libomp`, or the package libomp-dev), and add its include
      folder to `CPATH`. Apple clang needs `-Xpreprocessor -fopenmp` in place of -fopenmp. Or build
      without OpenMP: `USE_OPENMP=0` for PyTorch.
    fix_for:
      relight: >-
        On macOS, add libomp to `libraries:`. Elsewhere install LLVM's libomp, and put its prefix on
        `CMAKE_PREFIX_PATH` in `flags:`. Or set `USE_OPENMP: 0` there, with `openmp: none`, which
        costs CPU threading.
      extension: >-
        Install LLVM's libomp (`brew install libomp`, or the package libomp-dev), and add its
        include folder to `CPATH`. For Apple clang, write `-Xpreprocessor -fopenmp` in place of
        -fopenmp in setup.py, or remove the option.

  - kind: protobuf-mismatch
    signs:
      - error:
          - 'generated by an? (?:older|newer) version of protoc|incompatible with your Protocol Buffer headers'
          - 'Protobuf C\+\+ gencode is built with an incompatible version'
          - '(?:/usr/local|/opt/homebrew|/opt/local|conda\w*|/envs/[^/]+)/include/google/protobuf/\S+ (?:fatal )?error'
          - '\.pb\.(?:h|cc)\S* (?:fatal )?error: .*(?:google/protobuf/\S+(?: file not found| No such file)|PROTOBUF_[A-Z_]+. (?:does not|has not|was not))'
          - "unknown type name 'PROTOBUF_|'PROTOBUF_NAMESPACE_\\w+' (?:does not name|has not been)"
          - "\\.pb\\.(?:h|cc)\\S* error: .*(?:no member named|is not a member of|no type named|no matching).*google::protobuf"
          - '(?:/usr/local|/opt/homebrew)/include/google/protobuf/\S+ note: '
    cause: >-
      The headers of another protobuf, from Homebrew, conda or /usr/local, were found before the
      vendored ones that match protoc.
    fix: >-
      Take that protobuf off the include path (`brew unlink protobuf`; check `CMAKE_PREFIX_PATH` and
      `CPATH`). Then delete the build folder and build again.
    fix_for:
      relight: >-
        Take that protobuf off the include path (`brew unlink protobuf`; check `CMAKE_PREFIX_PATH`
        and `CPATH` in `flags:`), then run `doit clean:configure-cmake` and build again.

  - kind: protobuf-constinit
    signs:
      - error: "does not have a constant initializer|'constinit' variable|require_constant_initialization"
        near: '\.pb\.(?:cc|h)|PROTOBUF_CONSTINIT'
    cause: >-
      protobuf is newer than the one this torch vendors, and the code that it generates for ONNX
      cannot be initialised at compile time.
    fix: >-
      Use the protobuf commit that torch pins: run `git submodule update --init --recursive`, and
      unset any `USE_SYSTEM_*` for it.
    fix_for:
      relight: >-
        Use the protobuf commit that torch pins, with no override in `submodules:` and no
        `USE_SYSTEM_*` for it. Or add torch/2.6/debian-protobuf.patch to `patches:`.

  - kind: numpy2-headers
    signs:
      - {sort: undeclared, name: '_?PyArray_Descr::(?:elsize|subarray|alignment|fields|names|c_metadata|f)$'}
    cause: The source does not compile against NumPy 2's headers. That is so for torch before 2.3.
    fix: >-
      Run `pip install "numpy<2"` and build again, or build a newer version (for torch, 2.3 or
      later).
    fix_for:
      relight: Put "numpy<2" in `requires:` and `runtime_requires:`, or build torch 2.3 or later.

  - kind: python-too-new
    signs:
      - {sort: [undeclared, incomplete-type, missing-header], owner: python, name: '_|.*::|.*Frame|.*\.h'}
      - error:
          - "cannot convert 'std::nullptr_t' to 'Py_ssize_t|member subobject of type 'Py_ssize_t' .* 'nullptr_t'"
          - "No module named '(?:distutils|imp)'"
          - "module 'collections' has no attribute '(?:Mutable)?(?:Mapping|Iterable|Sequence)'|module 'pkgutil' has no attribute 'ImpImporter'"
      - error: 'lvalue required as left operand|expression is not assignable'
        near: 'Py_(?:TYPE|SIZE|REFCNT)\(.*\) = '
      - error: "too few arguments.*'(?:\\w+ )?_Py\\w+|Python [\\d.]+\\+? (?:is )?not (?:yet )?supported"
      - error: 'pointer to incomplete class type|incomplete type'
        near: 'frame->f_(?:code|back|locals)'
    cause: This Python is newer than the source, which uses parts of it that have since changed.
    fix: >-
      Use an older Python, or a newer version of the source. torch 1.9 goes up to Python 3.9, 1.13
      to 3.10, 2.1 to 3.11 and 2.6 to 3.13.
    fix_for:
      relight: >-
        Build for an older Python with `python=3.10` or the variant's `python:`. torch 1.9 goes up
        to 3.9, 1.13 to 3.10, 2.1 to 3.11 and 2.6 to 3.13.

  - kind: metal-toolchain-too-old
    signs:
      - error: "invalid value '(?:macos-)?metal[\\d.]+' in '-std="
      - error: "(?:no (?:member|type|template) named|undeclared identifier|unknown type name|no matching (?:member )?function|file not found|unknown attribute).*(?:\\b(?:metal|mpp|bfloat\\d?|simd\\w*|atomic\\w*|\\w*tensor\\w*)\\b)"
        near: 'FAILED: .*\.(?:air|metallib)\b|\.metal:\d+|\.(?:air|metallib)\] Error|mps/kernels/\w+\.h:\d+:\d+: error'
      - error: "'(?:metal_\\w+|MetalPerformancePrimitives/\\S+)' file not found"
    cause: The Metal toolchain is older than these kernels, and lacks an API that they use.
    fix: >-
      Update Xcode and its Metal toolchain, delete the build folder and build again. If this macOS
      has no newer Xcode, build an older version.
    fix_for:
      relight: >-
        Update Xcode and its Metal toolchain, then run `doit clean:configure-cmake`. If this macOS
        has no newer Xcode, set `ref:` to an older torch.

  - kind: metal-compiler-missing
    signs:
      - error: "unable to find utility \"metal(?:lib)?\"|cannot execute tool 'metal'|missing Metal Toolchain"
    cause: >-
      There is no Metal compiler. The Command Line Tools lack it, and in new Xcodes it is a separate
      download.
    fix: >-
      Install Xcode and select it with `xcode-select -s`; from Xcode 26 also run `xcodebuild
      -downloadComponent MetalToolchain`. Then delete the build folder and build again.
    fix_for:
      relight: >-
        Install Xcode and select it with `xcode-select -s`; from Xcode 26 also run `xcodebuild
        -downloadComponent MetalToolchain`. Then run `doit clean:configure-cmake`.

  - kind: ffmpeg-mismatch
    signs:
      - {sort: [undeclared, incomplete-type], owner: ffmpeg}
      - error: "(?:invalid conversion from|cannot initialize|assigning to|no matching function).*'const AV(?:Codec|InputFormat|OutputFormat) ?\\*"
      - error: "forward references to 'enum' types"
        near: '\benum AV[A-Z]'
    cause: >-
      The FFmpeg that was found lacks an API that this version's decoder uses. Usually it is too
      new.
    fix: >-
      Install an FFmpeg from the time of this source. Or build without it:
      `TORCHVISION_USE_FFMPEG=0` for torchvision, `USE_FFMPEG=0` for torchaudio.
    fix_for:
      relight: >-
        Build without it: `TORCHVISION_USE_FFMPEG: 0` in torchvision's `flags:`, or `USE_FFMPEG: 0`
        in torchaudio's. Or install an FFmpeg from the time of this source.

  - kind: pybind11-headers-missing
    signs:
      - {sort: missing-header, name: 'pybind11/'}
    cause: >-
      pybind11's headers are not on the include path. torch's wheel usually has them, but not when
      torch was built with a system pybind11.
    fix: >-
      Run `pip install pybind11`, and add the folder that `python -m pybind11 --includes` prints to
      `CPATH`.
    fix_for:
      relight: >-
        Add pybind11 to `requires:` and its include folder to `CPATH` in `flags:`, or build torch
        with `USE_SYSTEM_PYBIND11: 0`.
