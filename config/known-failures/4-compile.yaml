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
    cause: The host compiler is newer than this CUDA toolkit's nvcc accepts.
    fix: >-
      Install an older gcc or clang that the toolkit supports, and set `CC`, `CXX` and
      `CUDAHOSTCXX` to it in `flags:`. On macOS, select an older Xcode (10.1 for CUDA 10.1).

  - kind: unsupported-gpu-architecture
    signs:
      - error:
          - "Unsupported gpu architecture|Value '(?:sm|compute)_\\w+' is not defined for option"
          - 'Unknown CUDA (?:Architecture Name|arch \()|[Uu]nsupported CUDA gpu architecture'
          - "SM version specified by .target is higher|Unknown arch name '(?:sm|compute)_"
    cause: >-
      This CUDA toolkit cannot compile for one of the GPU architectures asked for. CUDA 11 dropped
      3.0 and CUDA 12 dropped 3.5; a new card needs a new toolkit.
    fix: >-
      Take it out of `cuda.architectures` (TORCH_CUDA_ARCH_LIST), or set `CUDA_HOME` in `flags:` to
      a toolkit that has it, such as CUDA 10.2 for compute capability 3.0.

  - kind: no-gpu-architecture
    signs:
      - {error: 'list index out of range', near: '_get_cuda_arch_flags'}
    cause: >-
      The package chose to compile CUDA code, usually because it found nvcc, but no card is named
      and this machine has none to ask.
    fix: >-
      For a card, set `device: cuda` and `cuda.architectures` (TORCH_CUDA_ARCH_LIST). For the CPU,
      put the package's own switch in its `flags:`, or take nvcc's folder off PATH.

  - kind: gpu-too-old-for-source
    signs:
      - {sort: [undeclared, mismatch], name: '__(?:ldg|funnelshift_\w+)$'}
      - error: 'requires \.target sm_\d+ or higher|only supported (?:for|on) sm_\d+ and up'
    cause: >-
      The source uses an instruction that the oldest GPU architecture asked for lacks. `__ldg`
      needs compute capability 3.5, and Apple's Kepler GPUs have 3.0.
    fix: >-
      Take the old architecture out of `cuda.architectures` (TORCH_CUDA_ARCH_LIST). For a 3.0 card,
      set `BUILD_CAFFE2: 0` in `flags:` if the file is under caffe2/, or add a patch to `patches:`
      that guards the call with `#if __CUDA_ARCH__ >= 350`.

  - kind: libnop-template-keyword
    signs:
      - error: 'missing-template-arg-list-after-template-kw|template argument list is expected after a name prefixed'
    cause: >-
      clang 19 and Apple clang 17 reject a `template` keyword without arguments, which libnop,
      vendored inside tensorpipe, uses.
    fix: >-
      In `flags:`, add -Wno-missing-template-arg-list-after-template-kw to `CXXFLAGS`, or leave
      libnop out with `USE_DISTRIBUTED: 0`.

  - kind: libcxx-forbids-specialisation
    signs:
      - error: "is_arithmetic'? cannot be specialized|-Winvalid-specialization|not allowed to specialize this standard library"
    cause: >-
      c10/util/strong_type.h specialises std::is_arithmetic, which libc++ forbids from version 20
      and in new Xcodes.
    fix: >-
      Add torch/2.6/no-is-arithmetic-specialisation.patch to `patches:`, which also mends the header
      that ships in the wheel. Or add -Wno-invalid-specialization to `CXXFLAGS` in `flags:`.

  - kind: fbgemm-werror
    signs:
      - error: '^[^:]*(?:fbgemm|FBGEMM).*\[-Werror[=,\]]'
      - error: '(?:intrin\.h|/include/c\+\+/|^(?:\S+: )?error: ).*\[-Werror[=,\]]'
        near: '(?:FAILED:|inlined from|included from|^ +from|\*\*\*).*fbgemm'
    cause: fbgemm builds with -Werror, and this compiler is newer and warns about more.
    fix: >-
      In `flags:`, add -Wno-error=<the warning> to `CXXFLAGS` (maybe-uninitialized for gcc 12,
      vla-cxx-extension for clang 18), or set `USE_FBGEMM: 0`.

  - kind: fbgemm-inline-assembly
    signs:
      - error: 'unknown token in expression|[Ii]nvalid operand for|unexpected token in|unknown use of instruction|invalid instruction mnemonic|unknown directive'
        near: 'Fbgemm\w*UKernels|third_party/fbgemm/\S+: error|FAILED: \S*fbgemm|intel_syntax'
    cause: This clang's assembler rejects the Intel-syntax inline assembly in fbgemm.
    fix: 'Set `USE_FBGEMM: 0` in `flags:`, or build a newer torch `ref:`.'

  - kind: missing-cstdint
    signs:
      - {sort: undeclared, header: 'cstdint$', file: project}
      - error: 'found .:. in nested-name-specifier|elaborated-type-specifier for a scoped enum|underlying type'
        near: 'enum .*: *(?:std::)?u?int\d+_t'
    cause: >-
      Newer standard libraries (gcc 13, and again gcc 15) no longer include <cstdint> by the way,
      and this file relied on that.
    fix: >-
      Add `#include <cstdint>` to the file under artifacts/<variant>/src/ and run
      `doit refresh-patches`. Or set `CC` and `CXX` in `flags:` to an older compiler.

  - kind: openmp-header-missing
    signs:
      - {sort: missing-header, owner: openmp}
      - error: "\\bomp\\.h: |unsupported option '-fopenmp"
    cause: OpenMP is on, but the compiler has no omp.h or no OpenMP support. Apple clang ships neither.
    fix: >-
      On macOS, add libomp to `libraries:`. Elsewhere install LLVM's libomp, and put its prefix on
      `CMAKE_PREFIX_PATH` in `flags:`. Or set `USE_OPENMP: 0` there, with `openmp: none`, which
      costs CPU threading.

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
      Use the protobuf commit that torch pins, with no override in `submodules:` and no
      `USE_SYSTEM_*` for it. Or add torch/2.6/debian-protobuf.patch to `patches:`.

  - kind: numpy2-headers
    signs:
      - {sort: undeclared, name: '_?PyArray_Descr::(?:elsize|subarray|alignment|fields|names|c_metadata|f)$'}
    cause: torch before 2.3 does not compile against the headers of NumPy 2.
    fix: 'Put "numpy<2" in `requires:` and `runtime_requires:`, or build torch 2.3 or later.'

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
      Build for an older Python with `python=3.10` or the variant's `python:`. torch 1.9 goes up to
      3.9, 1.13 to 3.10, 2.1 to 3.11 and 2.6 to 3.13.

  - kind: metal-toolchain-too-old
    signs:
      - error: "invalid value '(?:macos-)?metal[\\d.]+' in '-std="
      - error: "(?:no (?:member|type|template) named|undeclared identifier|unknown type name|no matching (?:member )?function|file not found|unknown attribute).*(?:\\b(?:metal|mpp|bfloat\\d?|simd\\w*|atomic\\w*|\\w*tensor\\w*)\\b)"
        near: 'FAILED: .*\.(?:air|metallib)\b|\.metal:\d+|\.(?:air|metallib)\] Error|mps/kernels/\w+\.h:\d+:\d+: error'
      - error: "'(?:metal_\\w+|MetalPerformancePrimitives/\\S+)' file not found"
    cause: The Metal toolchain is older than these kernels, and lacks an API that they use.
    fix: >-
      Update Xcode and its Metal toolchain, then run `doit clean:configure-cmake`. If this macOS
      has no newer Xcode, set `ref:` to an older torch.

  - kind: metal-compiler-missing
    signs:
      - error: "unable to find utility \"metal(?:lib)?\"|cannot execute tool 'metal'|missing Metal Toolchain"
    cause: There is no Metal compiler. The Command Line Tools lack it, and new Xcodes download it apart.
    fix: >-
      Install Xcode and select it with `xcode-select -s`; from Xcode 26 also run
      `xcodebuild -downloadComponent MetalToolchain`. Then run `doit clean:configure-cmake`.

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
      Build without it: `TORCHVISION_USE_FFMPEG: 0` in torchvision's `flags:`, or `USE_FFMPEG: 0`
      in torchaudio's. Or install an FFmpeg of the source's own time.

  - kind: pybind11-headers-missing
    signs:
      - {sort: missing-header, name: 'pybind11/'}
    cause: torch was built with a system pybind11, so its wheel has none of the headers that extensions need.
    fix: >-
      Add pybind11 to `requires:` and its include folder to `CPATH` in `flags:`, or build torch with
      `USE_SYSTEM_PYBIND11: 0`.
