# Installing, importing and running the wheels.
format: 1
failures:
  - kind: no-intel-mac-wheel
    signs:
      - error: &no_wheel
          - "[Dd]istribution '?torch(?:vision|audio)?==.* can't be installed because it doesn't have"
          - '(?<![\w-])torch(?:vision|audio)?\b(?!-)[^,]{0,60}(?:,[<>=!][^ ,]+ )? ?(?:has|have) no (?:usable )?wheels'
          - 'Unable to find installation candidates for torch(?:vision|audio)? |No candidate is found for .torch'
          - 'satisfies the requirement torch(?:vision|audio)?\b(?!-).*\(from versions: none\)'
        near:
          - "(?:You're on|platform tag|e\\.g\\.,)[^:]{0,40}macosx_\\d+_\\d+_x86_64"
          - '(?:Downloading|Using cached) \S+-macosx_\d+_\d+_x86_64\.whl|macos-x86_64-none|x86_64-apple-darwin|macOS-[\d.]+-x86_64'
          - '/usr/local/Cellar/'  # Homebrew's folder on an Intel Mac.
        unless: 'torch(?:==| \()(?:1\.|2\.[01]\.|2\.2\.\d\+)'
      # On no other platform does the list of versions end here.
      - error: 'satisfies the requirement torch(?:audio)?\b(?!-).*\(from versions: [^)]*\b2\.2\.2\)'
      - error: 'satisfies the requirement torchvision\b(?!-).*\(from versions: [^)]*\b0\.17\.2\)'
    cause: >-
      This Python runs as an Intel Mac program, and torch 2.2.2 is the last official wheel for Intel
      Macs. It needs Python 3.12 or older.
    fix: >-
      Build a newer torch: `doit variants` names the build for this Mac. Or pin torch==2.2.2 and
      "numpy<2", with Python 3.12 or older. On Apple Silicon this Python runs under Rosetta: install
      an arm64 Python instead.

  - kind: no-torch-wheel
    signs:
      - error: *no_wheel
        unless: 'Retrying|SSL|Could not fetch URL|--no-index'
    cause: >-
      The index has no wheel of that version for this Python and platform. Common reasons are a
      Python that is too new or too old, a +cpu or +cu version asked for on a Mac, and an Intel Mac,
      for which 2.2.2 is the last.
    fix: >-
      `doit diagnose using=PYTHON` shows this Python's version and platform, and `doit variants`
      names a wheel or a build for this machine.

  - kind: wheel-not-supported
    signs:
      - error: 'is not a supported wheel on this platform|dependency is incompatible with the current platform|wheel is (?:not )?compatible with .* but you'
    cause: >-
      The wheel's tags name another Python version, system version or architecture than this pip's.
    fix: >-
      `pip debug --verbose` lists the tags that this Python accepts. Get a wheel whose name has one
      of them, or install it with the Python that its name gives (cp312 is 3.12).
    fix_for:
      relight: >-
        `pip debug --verbose` lists the tags that this Python accepts. Build for it with
        `python=3.X` (on macOS, with `MACOSX_DEPLOYMENT_TARGET` in `flags:` no newer than the
        system), then run `doit install into=PYTHON`.

  - kind: python-3-13-8
    versions: {python: '==3.13.8'}
    signs:
      - error: 'IndentationError.{1,4}expected an indented block after function definition'
        near: "torch.(?:_sources|_jit_internal)\\.py|parse_def|_overload|<unknown>[\\s\\S]{0,60}-> tuple\\[Tensor"
        unless: '(?i:python)3\.?(?:[6-9]|1[0-24-9])[/\\]'
    cause: >-
      Python 3.13.8 has a bug in `inspect.getsourcelines`, which cuts short the source code that
      torch parses when it is imported.
    fix: Upgrade to Python 3.13.9 or later, or go back to 3.13.7. torch need not be installed again.

  - kind: imported-from-source-folder
    signs:
      - error: "Failed to load PyTorch C extensions|loaded the 'torch/_C' folder"
      - error: "No module named '?(?:torch\\.(?:_C|version)|_C)'?(?: |$)|name '_C' is not defined|cannot import name '_C'"
        unless: '-packages/torch/__init__\.py'
      - error: '(?:Error: |dlopen\()/(?:(?!-packages/)[^:,])*/torch/lib/libtorch_global_deps\.\w+(?:: cannot open shared|, \w+\): (?:image not found|tried))'
    cause: Python was started in the source folder, whose torch/ hides the installed package.
    fix: Run Python from any other directory. `doit verify using=PYTHON` checks an install that way.

  - kind: older-nccl-loaded
    signs:
      - {sort: undefined-symbol, owner: nccl, by: loader, error: 'lib(?:torch|c10)\w*\.so'}
    cause: >-
      The libnccl.so.2 that was loaded is older than this torch needs, and lacks {name}. Usually two
      of the packages nvidia-nccl-cu11, -cu12 and -cu13 are installed: they write the same file, and
      the older one overwrote the other.
    fix: >-
      Uninstall the nvidia-nccl package that this torch does not require, then install the one it
      does require again, with --force-reinstall. If there is only one, look for another NCCL in
      LD_LIBRARY_PATH or LD_PRELOAD. `doit diagnose using=PYTHON` gives the exact commands.
    fix_for:
      relight: >-
        Take any other NCCL off LD_LIBRARY_PATH, and require the version that torch was built
        against in `runtime_requires:`.

  - kind: mac-cuda-older-than-wheel
    signs:
      - sort: undefined-symbol
        owner: [toolkit, cudnn]
        by: loader
        error: 'Expected in:? .{0,200}?\blib(?:cu|nv)\w+[\d.]*\.dylib'
    cause: >-
      The CUDA library installed on this Mac is older than the one that the wheel was built with,
      and lacks {name}. Updates of one CUDA version differ, though their files have the same names.
    fix: >-
      Install the exact CUDA and cuDNN that the wheel was built with; for CUDA 10.1 that is usually
      update 2 (10.1.243). Or build a wheel against the toolkit that you have, with
      `variant=cuda-mac`.

  - kind: nvidia-library-mismatch
    signs:
      - sort: undefined-symbol
        owner: [toolkit, cudnn]
        by: loader
        name: '(?!cu[A-Z])'  # The driver's own functions.
        error: '\blib(?:torch|c10|cu|nv)\w*\.so[\d.]*: (?:undefined )?symbol|version lib(?:cu|nv)'
      - error: 'cuDNN version incompatibility|CUDNN_STATUS_(?:SUBLIBRARY_)?VERSION_MISMATCH'
    cause: >-
      One of NVIDIA's libraries was loaded in another version than torch needs. Either a toolkit on
      LD_LIBRARY_PATH hides the copy that came with torch, or another package replaced that copy.
    fix: >-
      Try with LD_LIBRARY_PATH unset. If that does not help, install torch again with
      --force-reinstall. `doit diagnose using=PYTHON` tries the first, and checks the NVIDIA
      packages.

  - kind: mkl-too-new
    signs:
      - {sort: undefined-symbol, name: 'iJIT_'}
    cause: >-
      This conda build of torch needs {name}, which MKL and Intel's OpenMP stopped providing in
      2024.1.
    fix: Run `conda install "mkl<2024.1" "intel-openmp<2024.1"`, or install torch with pip.

  - kind: torchcodec-does-not-load
    signs:
      - error: 'Could not load libtorchcodec'
    cause: >-
      torchcodec's library does not load. It needs FFmpeg's shared libraries, and the version and
      CUDA of torch that it was built for.
    fix: >-
      Install FFmpeg with its shared libraries, and the torchcodec that its README pairs with this
      torch, from the same index as torch. For audio files, soundfile needs neither.

  - kind: torchcodec-missing
    signs:
      - error: "TorchCodec is required for|No module named 'torchcodec'"
    cause: >-
      The program needs torchcodec, which is not installed. Newer versions of torchaudio use it in
      `load` and `save`.
    fix: >-
      Install the torchcodec that its README pairs with this torch. It has no wheel for Intel Macs:
      there, read audio files with soundfile.

  - kind: built-for-another-python
    signs:
      - {sort: undefined-symbol, by: loader, name: '_{0,2}Py[A-Z_]', error: '^(?:E )?ImportError'}
      - error: 'compiled for Python [\d.]+, but the interpreter version is incompatible'
    cause: The package was compiled for another version of Python than the one that runs it.
    fix: >-
      Install or build the package again with this Python. If it is for the same 3.X, upgrade Python
      to the latest release of that series.

  - kind: companion-mismatch
    signs:
      - error:
          - "operator torch(?:vision|audio|text)::\\w+ does not exist|No such operator torch(?:vision|audio|text)::"
          - "Couldn't load custom C\\+\\+ ops|'torchvision' (?:object )?has no attribute '(?:nms|extension)'"
          - 'PyTorch and (?i:torchvision|torchaudio) were compiled with different'
      - sort: undefined-symbol
        owner: torch
        by: loader
        error: '^(?!.*__Z\w+?(?:item|data|data_ptr|to|Make|Instance)I[lm](?:E|Li)).*torch(?:vision|audio|text)\S*\.(?:so|dylib)\b'
    cause: >-
      torchvision (or another companion) was built against another torch than the one imported, so
      its compiled operators did not load.
    fix: >-
      Uninstall torch and its companions, then install them together in one command from one index.
      For a torch that you built, build the companion against it too. `doit diagnose using=PYTHON`
      shows which versions differ.
    fix_for:
      relight: >-
        List the companion in the variant, so that it is built against this torch, and install the
        matching set with `doit install into=PYTHON`.

  - kind: libstdcxx-too-old
    signs:
      - error: "version '?(?:GLIBCXX|CXXABI|GCC)_[\\d.]+'? not found|version (?:GLIBCXX|CXXABI)_[\\d.]+ not defined|undefined reference to .*@(?:GLIBCXX|CXXABI)_"
    cause: >-
      The code was built with a newer gcc than the libstdc++ that gets loaded, which is often
      conda's or the system's.
    fix: >-
      Update conda's libstdcxx-ng, or put the folder of a newer libstdc++ first on LD_LIBRARY_PATH.
      Or build again with this system's own gcc.
    fix_for:
      relight: >-
        Put the build compiler's libstdc++ first on LD_LIBRARY_PATH or update conda's libstdcxx-ng.
        Or set `CC` and `CXX` in `flags:` to the gcc of the system that runs the wheel.

  - kind: glibc-too-old
    signs:
      - error: "version '?GLIBC_[\\d.]+'? not (?:found|defined)|undefined reference to .*@GLIBC_\\d"
    cause: The library was built on a system with a newer glibc than this one.
    fix: Use a build for an older glibc, or build it on this machine.
    fix_for:
      relight: Run `doit` on this machine, or on the oldest system that must load the wheel.

  - kind: mkl-not-bundled
    signs:
      - error: 'libmkl_\S+: cannot open shared object|Library not loaded: \S*libmkl_|MKL (?:FATAL )?ERROR: Cannot load'
    cause: >-
      An MKL library cannot be loaded. The build linked the MKL of its own environment, and did not
      include it.
    fix: >-
      Install the MKL version that the file name gives, and put its lib folder on the library path.
      Or install a torch that has MKL built in, as the official pip wheels do.
    fix_for:
      relight: >-
        Install the same MKL and put it on the library path. Or build again with mkl-static in
        `requires:`, as `variant=amd-mps` does. `doit verify` imports the wheel in a clean
        environment.

  - kind: cuda-library-name-on-macos
    signs:
      - error: 'dlopen\((?:libcuda|libnvrtc)\.so[\d.]*, \w+\): (?:image not found|tried)'
    cause: >-
      torch loads the CUDA driver and NVRTC by their Linux names; on macOS the driver is
      libcuda.dylib.
    fix: >-
      Link libcuda.so.1 to libcuda.dylib, which fixes the driver but not NVRTC. A build of
      `variant=cuda-mac` fixes both.
    fix_for:
      relight: >-
        Add torch/1.9/macos-cuda-library-names.patch to `patches:`, as `variant=cuda-mac` does.

  - kind: duplicate-rpath
    signs:
      - error: 'duplicate LC_RPATH'
    cause: A library lists the same rpath twice, which macOS refuses from 15.4.
    fix: >-
      Remove one copy with `install_name_tool -delete_rpath RPATH LIBRARY`, then sign the library
      again with `codesign -f -s - LIBRARY`. Or install a newer build of it.
    fix_for:
      relight: Add torch/2.6/single-loader-rpath.patch to `patches+:`.

  - kind: driver-too-old
    signs:
      - error: 'NVIDIA driver on your system is too old|CUDA driver version is insufficient|PTX was compiled with an unsupported toolchain'
    cause: The NVIDIA driver is older than the CUDA that this torch or extension was built with.
    fix: >-
      Update the driver, or install a torch built for an older CUDA; `nvidia-smi` shows the newest
      CUDA that the driver runs. If the card's last driver is too old for any official wheel, `doit
      variants` names a build.

  - kind: driver-missing
    signs:
      - error: 'Found no NVIDIA driver|\blibcuda\.so\.1: cannot open shared object'
    cause: >-
      The program uses CUDA, but NVIDIA's driver is not installed, or cannot be seen from this
      container.
    fix: >-
      Install the driver, and start a container with `--gpus all`. On a machine without an NVIDIA
      card, `doit port script=FILE` rewrites a script to use the device that it has.

  - kind: nvidia-package-missing
    signs:
      - error: &nvidia_library '(?P<library>lib(?:cudart|cublas(?:Lt)?|cusparse(?:Lt)?|cusolver|cufft|curand|cupti|cufile|cudnn\w*|nvrtc|nvToolsExt|nvjpeg|nvJitLink|npp\w+|nccl|nvshmem\w*)\.so[\d.]*): cannot open shared object'
        near: &torch_itself '/torch/__init__\.py|_load_global_deps|from torch\._C import'
      - error: '(?P<library>lib\w+)\.so\S* not found in the system path'
    cause: >-
      torch needs {library}, which is not installed. With pip it comes in one of the nvidia-*
      packages. That package is missing, or lost its files when another one that shared them was
      uninstalled.
    fix: >-
      Install torch again with its dependencies: `pip install --force-reinstall`, with the same
      version and index. `doit diagnose using=PYTHON` names the package. For a torch that you built,
      put the toolkit's lib folder on LD_LIBRARY_PATH.

  - kind: built-for-another-cuda
    signs:
      - error: *nvidia_library
        near: 'torch(?:audio|vision|text|codec|_\w+)|torch/_ops\.py|-packages/|import \w+|from \S+ import'
        unless: *torch_itself
      - error: '(?P<library>lib(?:torch|c10)_(?:cuda|hip)\w*\.so): cannot open shared object'
        unless: *torch_itself
    cause: >-
      The package that was being imported needs {library}. It was built for another CUDA than the
      installed torch, or torch is a build for the CPU, so that library is not here.
    fix: >-
      Install that package again, in the build that matches `torch.version.cuda`. For torchaudio and
      torchvision, install them from the same index as torch, with --force-reinstall --no-deps.
      `doit diagnose using=PYTHON` shows which ones differ.
    fix_for:
      relight: >-
        Build that package against this torch, by listing it in the variant, or add the NVIDIA
        package that has the library to `runtime_requires:`.

  - kind: torch-not-imported-first
    signs:
      - error: '\blib(?:c10|torch|torch_cpu|torch_python)\.so: cannot open shared object'
        near: 'ImportError'
        unless: *torch_itself
    cause: The extension needs torch's libraries, which are loaded only when torch is imported.
    fix: >-
      Write `import torch` before the import of the extension. If it is there already, the extension
      was built for another version of torch: build it again.

  - kind: wrong-mac-architecture
    signs:
      - error: 'incompatible architecture \(have|mach-o, but wrong architecture'
    cause: >-
      A library is for another processor than this Python: one is arm64 and the other x86_64.
    fix: >-
      `python -c "import platform; print(platform.machine())"` shows which this Python is. Install
      or build the package again for that one, with --no-cache-dir and no `ARCHFLAGS` for the other.

  - kind: built-for-newer-macos
    signs:
      - error: 'Symbol not found.*\(which was built for Mac ?OS|which is newer than running OS'
    cause: The library was built for a newer macOS than this one.
    fix: >-
      Install a version that supports this macOS, or update macOS. `doit variants` names a build of
      torch for this Mac.
    fix_for:
      relight: Set `MACOSX_DEPLOYMENT_TARGET` in `flags:` to this macOS or an older one.

  - kind: shared-library-missing
    signs:
      - error: '\blib[\w.+-]+: cannot open shared object file: No such'
      - {error: 'Library not loaded: ', unless: 'Incompatible library version|code signature|not valid for use|load command'}
    cause: A shared library that is needed is not in any folder that the loader searches.
    fix: >-
      Install the package that has this library, or add its folder to the library path. `doit
      diagnose using=PYTHON` shows whether one of torch's own packages is missing.
    fix_for:
      relight: >-
        Install it, or put its folder on the library path. `doit bdist_wheel` bundles such
        libraries, and `doit verify` imports the wheel in a clean environment.

  - kind: duplicate-openmp
    signs:
      - error: 'OMP: Error #15|Initializing \S+, but found \S+ already initialized|multiple copies of the OpenMP runtime|MKL_THREADING_LAYER=INTEL is incompatible with libgomp'
    cause: >-
      Two OpenMP runtimes are loaded, usually LLVM's libomp and the libiomp5 that comes with MKL.
    fix: >-
      Keep one: install NumPy and torch both from pip, or both from one conda channel.
      KMP_DUPLICATE_LIB_OK only hides the problem, and can crash or give wrong results.
    fix_for:
      relight: >-
        Keep one: use a NumPy without MKL, and name torch's runtime in `openmp:`, so that `doit
        configure-cmake` refuses a second. KMP_DUPLICATE_LIB_OK only hides it, and can crash or give
        wrong results.

  - kind: numpy-abi-mismatch
    signs:
      - error:
          - 'compiled using NumPy 1\.x cannot be run|_ARRAY_API not found|numpy\.dtype size changed'
          - 'module compiled against (?:API|ABI) version|numpy\.core\.multiarray failed to import'
      - error: 'Numpy is not available'
        near: 'NumPy 2|numpy-2\.'
    cause: >-
      A compiled package was built against another NumPy than the one installed, usually 1.x against
      2.
    fix: >-
      For a package built against NumPy 1, such as torch before 2.3, run `pip install "numpy<2"` or
      upgrade the package. If the error says that this NumPy is too old, upgrade NumPy.
    fix_for:
      relight: >-
        Install "numpy<2", and put it in `runtime_requires:`. From torch 2.3 you can instead build
        with "numpy>=2" in `requires:`, which runs with both.

  - kind: torch-without-cuda
    signs:
      - error: 'Torch not compiled with CUDA enabled|PyTorch is not linked with support for cuda'
    cause: >-
      The program asks for CUDA, but the installed torch was built without it, as every official Mac
      wheel is.
    fix: >-
      With an NVIDIA card, install a CUDA build; `doit variants` names one. Without one, `doit port
      script=FILE` rewrites the script to use the device that the machine has.

  - kind: torch-removed-module
    signs:
      - error: "No module named '(?P<module>torch\\._six|torchvision\\.transforms\\.functional_tensor|torchvision\\.models\\.utils|torchaudio\\.backend[\\w.]*)'"
      - error: "module 'torchaudio' has no attribute '(?P<module>(?:list|set|get)_audio_backends?|AudioMetaData|info|sox_effects)'"
      - error: '(?P<module>torch\.utils\.ffi) is deprecated'
    cause: >-
      The program was written for an older torch, torchvision or torchaudio, and uses {module},
      which has been removed.
    fix: >-
      Upgrade the package that raised the error, or install the version of torch that it was written
      for.

  - kind: no-kernel-image
    signs:
      - error:
          - 'no kernel image is available|cudaErrorNoKernelImageForDevice|NO_BINARY_FOR_GPU|invalid device function'
          - 'is not compatible with the current PyTorch installation|PyTorch no longer supports this GPU'
    cause: >-
      The torch that was imported, or an extension, has no kernels for this GPU's compute
      capability.
    fix: >-
      `doit diagnose using=PYTHON` compares torch with the card, and `doit variants` names a wheel
      or a build that suits it. If an extension raised the error, build that again with your card's
      capability in `TORCH_CUDA_ARCH_LIST`.
    fix_for:
      relight: >-
        Add the card's capability to `cuda.architectures` (TORCH_CUDA_ARCH_LIST) and build again.
        `doit verify using=PYTHON` launches real kernels with that Python's torch.

  - kind: illegal-instruction
    signs:
      - error:
          - '(?i:illegal (?:hardware )?instruction)|SIGILL|EXC_BAD_INSTRUCTION|ILL_ILLOP|\*Exception: Illegal|invalid opcode|[Ss]ignal:? 4\b'
          - '(?i:exit(?:ed)?(?: with)?(?: exit)?[ _]?(?:code|status)?|return ?code|\[code|\] Error)[ :=(]+(?:132|-4)\b'
          - 'Ungültiger Maschinenbefehl|Instruction non permise|Instrucción ilegal|Недопустимая инструкция|非法指令'
        # A GPU's, a compiler's own crash, and a deliberate trap say the same.
        unless: 'an illegal instruction was encountered|IllegalInstruction|Warp Illegal|unable to execute command|frontend command failed|internal compiler error|\bud2\b'
    cause: >-
      The code uses an instruction that this CPU lacks, usually AVX or AVX2. In some versions an
      AVX2 kernel file runs at import, before torch has checked the CPU.
    fix: >-
      Build the package that crashes on this machine, with no -march option. For PyTorch, also set
      `USE_FBGEMM=0`, `USE_MKLDNN=0` and `USE_NNPACK=0`. `python -X faulthandler` shows which import
      crashes.
    fix_for:
      relight: >-
        Build on this CPU with no -march in `flags:`, and with `USE_FBGEMM: 0`, `USE_MKLDNN: 0` and
        `USE_NNPACK: 0`. If it still crashes at import, choose another `ref:`.

  - kind: mps-wrong-result
    signs:
      - error: '-9223372036854775808(?!L|U|u)'
        near: "['\"]mps['\"]|\\bmps:0|\\b(?:mps|MPS)\\b[^/].*-9223372036854775808|-9223372036854775808.*\\b(?:mps|MPS)\\b[^/]"
    cause: >-
      On Macs with an AMD GPU, some MPS operations that return indices (argmax, multinomial) give
      INT64_MIN and no error.
    fix: >-
      Run that operation on the CPU. `doit verify using=PYTHON` names the operations that differ
      from the CPU, and `doit mend using=PYTHON` works around them.
