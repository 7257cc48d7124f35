# Kinds that follow from the sort of error, in any project. They are tried after the numbered
# files, so that a more specific entry, or one of your own, wins.
format: 1
failures:
  - kind: header-from-another-tree
    signs:
      - {by: [preprocessor, compiler, nvcc], clash: trees}
    cause: >-
      The include path finds headers of another checkout or install, in {other_tree}, before those
      of the source that is being built.
    fix: >-
      Take that folder off the include path (CPATH, CPLUS_INCLUDE_PATH, CMAKE_PREFIX_PATH, or a -I
      option), or remove the old install. Then delete the build folder and build again.
    fix_for:
      relight: >-
        Take that folder off the include path (CPATH, CPLUS_INCLUDE_PATH, CMAKE_PREFIX_PATH, or a -I
        in `flags:`), or remove the old install. Then run `doit clean:configure-cmake` and build
        again.

  - kind: submodule-stale
    signs:
      # An extension has its own copies of such libraries, and no torch to pin them.
      - {sort: [undeclared, mismatch, missing-header], owner: submodule, unless: &extension 'TORCH_EXTENSION_NAME|-packages/torch/include'}
      - {by: linker, sort: undefined-symbol, owner: submodule, name: '\w+::', unless: *extension}
    cause: >-
      The source uses {name}, which a submodule's headers do not declare in that form. Most likely
      the submodule is at another commit than the source pins, as after a checkout with no submodule
      update.
    fix: >-
      Run `git submodule update --init --recursive`, unset any `USE_SYSTEM_*` for that library, and
      build again.
    fix_for:
      relight: >-
        Run `doit clean:sync-submodules` and build again, without any `USE_SYSTEM_*` for that
        library in `flags:`.

  - kind: cxx-flag-on-c-file
    signs:
      - sort: option-for-another-language
      - sort: promoted-warning
        error: "argument unused during compilation: '-(?:stdlib=|nostdinc\\+\\+|f(?:no-)?rtti)"
        near: '\.c(?:\.o)?(?: |$)'
      - {sort: promoted-warning, error: '^cc1: ', near: 'is valid for C\+\+\S* but not for C'}
    cause: >-
      A flag that is for C++ only ({name}) was given to a C file too, and the compiler refuses that.
    fix: >-
      If it is in `CFLAGS` or `CPPFLAGS`, move it to `CXXFLAGS`. If the project's build adds it,
      change the build to keep it off the C files.

  - kind: glibc-too-new-for-cuda
    signs:
      - {sort: conflict, involves: [libc, toolkit]}
      - {sort: conflict, by: nvcc, file: libc}
      - {sort: conflict, name: '(?:cospi|sinpi|rsqrt)f?$', near: 'mathcalls|math_functions'}
      - {sort: undeclared, by: nvcc, file: libc, name: '_'}
    cause: >-
      This glibc is newer than the CUDA toolkit, and their headers clash. glibc 2.41 declares cospi
      and sinpi as noexcept, unlike CUDA 12 and older; 2.42 does so with rsqrt, unlike CUDA up to
      13.1.
    fix: >-
      Build on a system or in a container with an older glibc, or add `noexcept (true)` to those
      declarations in the toolkit's crt/math_functions.h. A newer CUDA (13, or 13.2 for glibc 2.42)
      also fixes it, but has dropped the cards before Turing. Another compiler does not help.

  - kind: executable-stack
    signs:
      - error: '(?:cannot|could not|unable to|failed to) (?:enable|make|allocate) (?:an )?executable stack|cannot make stack executable'
      - {by: linker, error: 'error: .*executable stack'}
    cause: >-
      The library asks for an executable stack, usually because an assembly file in it lacks a
      .note.GNU-stack section. glibc refuses to load such a library from 2.41, as does SELinux.
    fix: >-
      Run `patchelf --clear-execstack` on the library (patchelf 0.18 or newer), or install a newer
      version of it. When building, add -Wl,-z,noexecstack to `LDFLAGS`.
    fix_for:
      relight: Add -Wl,-z,noexecstack to `LDFLAGS` in `flags:`, which only links again.

  - kind: glibc-too-new
    signs:
      - {sort: undefined-symbol, name: '__\w+_finite$'}
      - {sort: undeclared, name: 'sys_(?:siglist|errlist|nerr)$'}
      - {sort: missing-header, name: '(?:sys/(?:sysctl|ustat)|xlocale)\.h$', unless: '\.sdk|[Aa]pple|darwin|mingw|musl'}
      - by: compiler
        error: "constant.expression|non-'?constexpr|variably modified|variable.length array|'max\\(int, long"
        near: '\b(?:MIN)?SIGSTKSZ\b|\bPTHREAD_STACK_MIN\b'
    cause: >-
      This glibc is newer than the code, which uses something that glibc has since removed or
      changed.
    fix: >-
      Use a newer version of the code, or build and run on a system with an older glibc. If a
      prebuilt library needs the symbol, compile that library again.

  - kind: binutils-too-old
    signs:
      # What extensions of the processor add; any other word is a slip in handwritten assembly.
      - by: assembler
        sort: unknown-instruction
        name:
          - '$|[vk]\w{3}|t(?:ile|dp|cmm)|(?:ld|st)tilecfg|endbr|(?:shl|shr|sar|ror|mul|adc|ado)x|bzhi|bextr|pdep|pext|andn|prefetch|serialize'
          - 'xsave|xrstor|xgetbv|rd(?:rand|seed|pid)|clwb|clflushopt|sha\d|aes|pclmul|gf2p8|movdir|um(?:wait|onitor)|tpause|[lt]zcnt|crc32'
          - '%[xyzt]mm|%k\d|\.(?:cfi_|base64|nops|loc|uleb|attach_to)|view|bf\w{3}|u?[su](?:dot|mmla)|armv|dotprod|i8mm|fp16|bf16|sve|sme'
        unless: '<inline asm>'
      - {by: assembler, sort: unknown-option, name: '--(?:gdwarf|compress-debug|gsframe)|-m(?:relax|x86)'}
      - by: linker
        error: "unrecognized relocation|(?:unsupported|invalid|unknown) reloc(?:ation)?(?: type)? \\(?(?:0x)?\\d|unknown type \\[0x13\\] section|unable to initialize decompress status"
        unless: '\blld\b|\bmold\b'
    cause: >-
      The assembler or linker does not know what the compiler wrote, because these binutils are
      older than the compiler.
    fix: >-
      Install newer binutils and put them first on PATH (`as --version` shows which run), or use an
      older compiler.
    fix_for:
      relight: >-
        Install newer binutils and put them first on PATH (`as --version` shows which run). Or leave
        out the library that needs them, such as `USE_XNNPACK: 0` or `USE_FBGEMM: 0` in `flags:`.

  - kind: compiler-too-old
    signs:
      - {by: compiler, sort: unknown-option, name: '-std=(?:c|gnu)\+\+(?:1[47z]|2[0a])$|-m(?:avx512(?:f|bw|dq|vl|vbmi2?|vnni|bf16|fp16)|avxvnni\w*|amx-\w+)$', unless: 'aarch64|arm64'}
    cause: The compiler is older than the source, and does not know {name}.
    fix: Install a newer one, and set `CC` and `CXX` to it.
    fix_for:
      relight: Install a newer one, and set `CC` and `CXX` to it in `flags:`.

  - kind: deployment-target-too-old
    signs:
      - sort: unavailable
    cause: The source uses {name}, which the oldest macOS that this build is for does not have.
    fix: >-
      Set `MACOSX_DEPLOYMENT_TARGET` to the version in the error, if the result need not run on an
      older macOS. Otherwise build an older version of the source.
    fix_for:
      relight: >-
        Raise `MACOSX_DEPLOYMENT_TARGET` in `flags:` to the version in the error, if the wheel need
        not run on an older macOS. Otherwise guard the use with a patch, or choose an older `ref:`.

  - kind: sdk-lacks-name
    signs:
      - {sort: [undeclared, incomplete-type, missing-header], owner: sdk}
      - {by: linker, sort: undefined-symbol, owner: sdk}
      - sort: undeclared
        error: "(?:class|instance) method "
        near: '\b(?:MPSGraph|MTL[A-Z])|\.mm:'
      - sort: undeclared
        name: '(?:std::)?(?:aligned_alloc|timespec_get|utimensat)$'
        near: 'MacOSX10\.(?:9|1[0-4])\.sdk|-mmacosx-version-min=10\.(?:9|1[0-4])\b'
      - {by: linker, error: "framework (?:not found Metal|'Metal\\w+' not found)"}
    cause: The macOS SDK is older than this source expects, and lacks {name}.
    fix: >-
      Update the Command Line Tools, or select a newer Xcode, then delete the build folder and build
      again. If this macOS has no newer SDK, build an older version of the source.
    fix_for:
      relight: >-
        Build with a newer SDK: update the Command Line Tools, or select a newer Xcode, then run
        `doit clean:configure-cmake`. If this macOS has none, declare or guard the name with a patch
        (for MPS, torch has stand-in headers such as MPSGraphVenturaOps.h), or choose an older
        `ref:`.

  - kind: toolkit-dropped-name
    signs:
      - {sort: undeclared, replaced: true, owner: toolkit}
    cause: The CUDA toolkit is newer than this source, and has removed {name}.
    fix: >-
      Replace {name} in the source with {replacement}, or build a newer version of the source. An
      older toolkit also works, but an extension then needs a torch built for that toolkit.
    fix_for:
      relight: Set `CUDA_HOME` in `flags:` to an older toolkit, or choose a newer `ref:`.
      pytorch: Set `CUDA_HOME` to an older toolkit, or build a newer PyTorch.
      extension: >-
        Replace {name} in the package's source with {replacement}, or get a version of the package
        that supports this toolkit. An older toolkit works only with a torch that was built for it.

  - kind: thrust-include-missing
    signs:
      - sort: undeclared
        name: 'thrust::(?:(?:stable_)?sort(?:_by_key)?|unique\w*|remove\w*|device|host|seq|(?:make_)?(?:tuple|pair)|get|tie|distance|advance|count(?:_if)?|reduce\w*|(?:in|ex)clusive_scan\w*|sequence|gather|m(?:in|ax)_element|(?:make_)?\w+_iterator|device_(?:ptr|vector)|host_vector)$'
    cause: >-
      The file uses {name} without including its header. Older CUDA toolkits included that header
      indirectly, and this one does not.
    fix: >-
      Include the Thrust header that declares {name}, such as <thrust/sort.h>, <thrust/tuple.h> or
      <thrust/execution_policy.h>. Or build a newer version of the source.

  - kind: cuda-headers-missing
    signs:
      - sort: missing-header
        name: '(?:cuda|cuda_runtime(?:_api)?|cuda_fp16|cuda_profiler_api|cublas(?:_v2|Lt)|cusparse|cusolverDn|cufft|curand(?:_kernel)?|nvrtc|crt/host_\w+)\.h$|thrust/|nv/target$'
      - {sort: missing-header, name: 'cub/|cuda/std/', near: '(?i:cuda)[-/]?1[2-9]|\bcu1[2-9]'}
    cause: >-
      {name} is not on the include path. Either only a part of the CUDA toolkit is installed, or the
      build does not look in the folder that has it.
    fix: >-
      Install the whole toolkit (in conda, cuda-toolkit and not only cuda-nvcc), and set `CUDA_HOME`
      to it. If the file is there, add its folder to `CPATH`: conda keeps headers in
      targets/*/include, and CUDA 13 keeps Thrust and CUB in include/cccl.

  - kind: toolkit-lacks-name
    signs:
      # No source is newer than the newest toolkits.
      - {sort: [undeclared, incomplete-type, missing-header], owner: toolkit, unless: '(?i:cuda)[-/]?1[3-9]|VER_MAJOR__=1[3-9]'}
      - {by: linker, sort: undefined-symbol, owner: toolkit}
    cause: >-
      The CUDA toolkit lacks {name}. Most likely it is older than this source expects, and the use
      has no version guard.
    fix: >-
      Set `CUDA_HOME` to a newer toolkit, one that this version of the source supports. If the card
      allows none, build an older version of the source.
    fix_for:
      relight: >-
        Set `CUDA_HOME` in `flags:` to a newer toolkit, one that this release was built with. If the
        card allows none, guard the use by CUDA_VERSION with a patch, or choose an older `ref:`.
      extension: >-
        Use a newer toolkit, with a torch that was built for it, or an older version of the package.

  - kind: cuda-library-lacks-name
    signs:
      - {sort: [undeclared, incomplete-type, missing-header], owner: [cudnn, nccl]}
    cause: >-
      The cuDNN or NCCL that was found lacks {name}. Most likely it is older than this source
      expects.
    fix: >-
      Install the version that this source was written for. PyTorch also builds without them:
      `USE_CUDNN=0` or `USE_NCCL=0`.
    fix_for:
      relight: >-
        Install the version that this release was built with, or do without: `USE_CUDNN: 0` or
        `USE_NCCL: 0` in `flags:`.
      extension: >-
        Install the version that the package asks for, with its headers, and put their folder first
        in `CPATH`.

  - kind: cxx-standard-too-old
    signs:
      - {sort: undeclared, clash: standards}
      - {sort: undeclared, error: 'only available (?:from|with) .{0,10}(?i:c)\+\+'}
    cause: The file is compiled for a C++ standard from before {name}.
    fix: >-
      Take any older -std out of `CXXFLAGS`, or raise the standard in the project's setup.py or
      CMakeLists.txt. An old compiler or nvcc may have no newer standard.
    fix_for:
      relight: >-
        Take any older -std out of `CXXFLAGS` and `CMAKE_CXX_STANDARD` in `flags:`, or raise the
        project's own with a patch. An old compiler or nvcc may have no newer standard.

  - kind: missing-include
    signs:
      - {sort: undeclared, header: '.', file: project}
      - {sort: incomplete-type, header: '(?:.*stream|array|string|vector)$', file: project}
    cause: >-
      The file uses {name} without including <{header}>. It relied on another header to include
      that, which no longer happens with this compiler or toolkit.
    fix: >-
      Add `#include <{header}>` to the file. If the file already has it, the standard library is too
      old for the name: use a newer compiler.
    fix_for:
      relight: >-
        Add `#include <{header}>` to the file under artifacts/<variant>/src/ and run `doit
        refresh-patches`. If the file already has it, the standard library is too old for the name:
        use a newer compiler.

  - kind: int64-format
    signs:
      - sort: promoted-warning
        error:
          - "(?:specifies|of) type '(?:unsigned )?long(?: unsigned)?(?: int)?'.* has type .{0,60}'(?:unsigned )?long long"
          - "(?:specifies|of) type '(?:unsigned )?long long[ a-z]*'.* has type 'u?int64_t"
    cause: >-
      A printf format assumes the wrong type for int64_t, which is long long on macOS and long on
      Linux. The build turns that warning into an error (-Werror).
    fix: Print it with PRId64 or a cast, or add -Wno-format to `CXXFLAGS`.
    fix_for:
      relight: >-
        Print it with PRId64 or a cast: edit the file under artifacts/<variant>/src/ and run `doit
        refresh-patches`. Or add -Wno-format to `CXXFLAGS` in `flags:` (-w, if the project's
        -Werror=format comes later), which compiles everything again.

  - kind: long-against-int64
    signs:
      - {sort: long-against-long-long, unless: 'overloaded function "atomic'}
      - {by: [compiler, nvcc], error: "(?:from|of type) ['\"](?:const )?long['\"].* ambiguous", near: &macos '\.sdk\b|-mmacosx|AppleClang|/Users/|\.dylib|ld64|Undefined symbols|Symbol not found|__Z'}
      # torch instantiates its templates for int64_t alone. `IlE` is <long>, mangled.
      - {sort: undefined-symbol, owner: torch, error: '^[^(]*::\w+<(?:unsigned )?long[,>]|_Z\w+?(?:item|data|data_ptr|to|Make|Instance)I[lm](?:E|Li)', near: *macos}
      - {sort: undefined-symbol, owner: torch, error: '(?:item|data|data_ptr|to|Make|_typeMetaDataInstance)<long long[,>]|_Z\w+?(?:item|data|data_ptr|to|Make|Instance)Ix(?:E|Li)', unless: *macos}
    cause: >-
      The source assumes that long and int64_t are the same type. On macOS int64_t is long long,
      while long and ptrdiff_t are another type; on Linux it is long, and long long is the other.
    fix: Write int64_t there, as in item<int64_t>().
    fix_for:
      relight: >-
        Write int64_t there, as in item<int64_t>(): edit the file under artifacts/<variant>/src/ and
        run `doit refresh-patches`.

  - kind: implicit-declaration
    signs:
      - {sort: promoted-warning, error: 'implicit-function-declaration'}
    cause: >-
      The file calls {name} without a declaration. That was a warning, which -Werror and newer
      compilers make an error.
    fix: >-
      Include the header that declares it. With -Wno-error=implicit-function-declaration in `CFLAGS`
      it compiles, but may then fail to load.
    fix_for:
      relight: >-
        Include the header that declares it: edit the file under artifacts/<variant>/src/ and run
        `doit refresh-patches`. With -Wno-error=implicit-function-declaration in `CFLAGS` it
        compiles, but may then fail to load.

  - kind: warning-made-error
    signs:
      - sort: promoted-warning
    cause: >-
      The compiler warns about this line, and the build treats that warning as an error (-Werror, or
      the compiler's default). Newer compilers warn about more.
    fix: Fix the line that it warns about, or take -Werror out of the build, or add {silencer}.
    fix_for:
      relight: >-
        Fix the line under artifacts/<variant>/src/ and run `doit refresh-patches`, which keeps the
        finished objects. Or take -Werror out of `flags:`, or add {silencer}.

  - kind: compilers-mangle-differently
    signs:
      - {sort: undefined-symbol, owner: torch, name: '.*::(?:const|mutable)_data_ptr$', error: 'enable_if|Li0E|, 0>'}
    cause: >-
      clang 18 and newer mangle the name of this template differently from gcc and nvcc, and the
      code was compiled partly by each.
    fix: Build everything with gcc, or give clang -fclang-abi-compat=17 for both C++ and CUDA files.

  - kind: library-from-another-install
    signs:
      - by: loader
        sort: undefined-symbol
        owner: torch
        error: '(?:\blib(?:torch(?:_\w+)?|c10\w*|caffe2\w*|shm|cu\w+|nv\w+)|/torch/_C[\w.-]*)\.(?:so|dylib)\b(?:[\d.]*: (?:undefined )?symbol|.*Expected in|, \w+\): [Ss]ymbol)'
      - by: linker
        sort: undefined-symbol
        owner: torch
        near: '(?:/usr|/usr/local|/opt/\w+|conda\d?|/envs/[^/\s]+)/lib(?:64|/\w+-linux-gnu)?/lib(?:c10|torch|caffe2)\w*\.(?:so|dylib)'
      - {by: linker, owner: torch, error: '(?:^| )/\S+/torch/lib/lib(?:torch|c10)\w*\.so: undefined reference'}
    cause: >-
      One of torch's libraries needs {name}, which the library found for it lacks. Most likely that
      is a stale copy from an earlier install or another checkout, found before the right one.
    fix: >-
      `ldd` (on macOS, `otool -L`) shows which copies load. Remove the leftovers, such as
      /usr/local/lib/libc10.so, or take their folder off LD_LIBRARY_PATH or DYLD_LIBRARY_PATH.

  - kind: extension-mismatch
    signs:
      - {by: loader, sort: undefined-symbol, owner: torch}
    cause: >-
      The extension needs {name}, which the torch that was loaded lacks: it was built against
      another version or build of torch.
    fix: >-
      Build the extension again against this torch (`pip install --no-build-isolation --no-cache-dir
      --force-reinstall --no-deps`), or install the build of it that was made for this torch. Keep
      any other torch's lib folder off LD_LIBRARY_PATH.

  - kind: compiler-crash
    signs:
      - error:
          - '(?i:internal compiler error)|frontend command failed (?:due to signal|with exit code (?:13[24-9]|70|254))'
          - 'unable to execute command: (?:Segmentation fault|Abort|Illegal instruction|Bus error|Trace)'
          - "'(?:cicc|ptxas|cudafe\\+\\+|nvlink)' died (?:due to signal (?:4|6|11)|with status 0xC0000005)"
          - 'PLEASE submit a bug report to \S*llvm|Preprocessed source stored into'
      - error: '^Segmentation fault'
        near: '^ *FAILED: .*\.o\b.*\n.*(?:nvcc|g\+\+|gcc|clang|c\+\+) .*\n *Segmentation fault'
    cause: >-
      The compiler itself crashed. That is normally a bug in this version of the compiler, not in
      the source.
    fix: >-
      Use another version of the compiler, or another compiler, such as clang in place of gcc: set
      `CC` and `CXX`. If the crash moves to another file on each run, suspect too little or faulty
      memory instead.
    fix_for:
      relight: >-
        Set `CC` and `CXX` in `flags:` to another version of the compiler, or to another compiler,
        such as clang in place of gcc. If the crash moves to another file on each run, suspect too
        little or faulty memory instead.
