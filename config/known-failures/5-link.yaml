# Linking.
format: 1
failures:
  - kind: nnpack-object-rejected
    signs:
      - error: '(?:libnnpack\.a|\.py\.o\b).*(?:out of range|malformed|beyond)|(?:out of range|malformed|beyond).*(?:libnnpack\.a|\.py\.o\b)'
    cause: >-
      PeachPy writes malformed Mach-O objects for NNPACK, which the linker rejects from Xcode 13.3.
    fix: Set `USE_NNPACK=0`.
    fix_for:
      relight: >-
        Set `USE_NNPACK: 0` in `flags:`.

  - kind: unaligned-pointers
    signs:
      - error: 'ld: (?:unaligned pointer|pointer not aligned)'
    cause: >-
      From a deployment target of macOS 12, Apple's linker writes chained fixups, which cannot hold
      an unaligned pointer. Intel's static MKL has many.
    fix: Add `-Wl,-no_fixup_chains` to `LDFLAGS`, or target macOS 11.
    fix_for:
      relight: >-
        Add `-Wl,-no_fixup_chains` to `LDFLAGS` in `flags:`. No object is compiled again.

  - kind: relocation-overflow
    signs:
      - error:
          - 'relocation (?:truncated to fit|overflows?)|failed to convert GOTPCREL|relocation R_\w+ out of range'
          - 'PC-relative offset overflow|32-bit RIP relative reference out of range'
    cause: >-
      The library has grown past the 2 GB that 32-bit relocations reach, usually with code for too
      many GPU architectures.
    fix: List only your own cards in `TORCH_CUDA_ARCH_LIST`, and build without debug information.
    fix_for:
      relight: >-
        List only your own cards in `cuda.architectures` (TORCH_CUDA_ARCH_LIST), and leave `DEBUG`
        out of `flags:`.

  - kind: openmp-runtime-mismatch
    signs:
      - error: "(?:[Uu]ndefined (?:symbol|reference to)|[Ss]ymbol not found|Undefined symbols for).{0,60}?\\b_*(?:kmpc_\\w+|GOMP_\\w+|omp_(?:get|set|in)_\\w+)"
    cause: >-
      The code was compiled for one OpenMP runtime and linked with another or with none. CMake pairs
      clang with gcc's libgomp when it cannot find libomp, and still reports OpenMP as on.
    fix: >-
      Install the compiler's own runtime (libomp for clang), and link with it: give the linker
      -fopenmp, or put its prefix on `CMAKE_PREFIX_PATH`. Then delete the build folder and build
      again.
    fix_for:
      relight: >-
        Install the compiler's own runtime (libomp for clang), put its prefix on `CMAKE_PREFIX_PATH`
        in `flags:`, and run `doit clean:configure-cmake`. Or set `USE_OPENMP: 0`, with `openmp:
        none`.

  - kind: library-not-found
    signs:
      - error: "(?:unable to find library|cannot find|library not found for) -l\\S|library '[^']+' not found|mold: fatal: library not found"
    cause: >-
      The linker was given a library by its bare name, and no folder that it searches holds it. That
      can happen even though CMake found the library.
    fix: >-
      Install the library's development package. If it is installed, add its folder to
      `LIBRARY_PATH`.
    fix_for:
      relight: >-
        Install the library, or add it to `libraries:` if config/libraries/ has its recipe. If it is
        installed, put its folder in `LIBRARY_PATH` in `flags:`.
