# Building a package against an installed torch. These are tried before 3-configure.yaml's kinds.
format: 1
failures:
  - kind: build-isolation-hides-torch
    signs:
      - error:
          - "No module named '?torch'?(?:[ .,)]|$)(?!\\w*')|Module 'torch' is missing"
          - '(?i:(?:unable to|cannot|could not|failed to) import torch\b(?!\.)|\b(?:py)?torch (?:is required|is not installed|must be installed|not found)|install (?:py)?torch (?:first|before))'
        near:
          - '(?:pip|pdm)-build-env-|/(?:builds|environments)-v\d+/|/build-env-\w+/|(?i:installing build dependencies|getting requirements to build)|isolated environment'
          - 'get_requires_for_build_|Call to .\S+. failed|[Bb]uild backend (?:returned|failed)|PEP ?517 build|--no-build-isolation.\.|build-system\.requires|extra-build-dependencies'
        unless: '^\W*(?:\S+ )*(?:pip3?|uv) (?:\S+ )*--no-build-isolation'
    cause: >-
      The package's setup.py imports torch. But pip and uv build in an isolated environment, where
      the torch that you installed cannot be seen.
    fix: >-
      Install torch, setuptools and wheel first, then install the package with `pip install
      --no-build-isolation` (uv takes the same option).

  - kind: torch-not-installed
    signs:
      - error: "No module named '?torch'?(?: |$)"
    cause: The Python that ran has no torch. It may be installed for another Python, or not yet.
    fix: >-
      Install it with that very Python: `python -m pip install torch`. If a package's setup.py needs
      it, install torch first, and the package after it with --no-build-isolation.
    fix_for:
      relight: Build torch before this project, or add torch to `requires:`.

  - kind: build-isolation-other-torch
    signs:
      - error: 'detected CUDA version .* mismatches the version'
        near: '(?:pip-build-env-|/builds-v\d+/)\S+/torch/utils/cpp_extension'
    cause: >-
      The installer built in an isolated environment, and fetched another torch into it. That torch
      was built with another major version of CUDA than the toolkit here.
    fix: >-
      Install a torch that matches the toolkit, then install the package with `pip install
      --no-build-isolation`, so that it builds against that torch.

  - kind: toolkit-differs-from-torch
    signs:
      - error: 'detected CUDA version \((?P<toolkit>[\d.]+)\) mismatches .*?PyTorch \((?P<cuda>[\d.]+)\)'
      # Some versions of torch print the message and its two values as a tuple.
      - error: "detected CUDA version .* mismatches .*?', '(?P<toolkit>[\\d.]+)', '(?P<cuda>[\\d.]+)'"
      - error: 'does not match the version used to compile Pytorch binaries.*? compiled with Cuda (?P<cuda>\d+\.\d+)'
        near: 'release (?P<toolkit>\d+\.\d+)'
      - error: '(?i:CUDA version \(?(?P<toolkit>\d+\.\d+)\)? (?:does not|doesn.t) match .{0,40}torch.{0,40}?(?P<cuda>\d+\.\d+))'
    cause: >-
      The installed torch was built with CUDA {cuda}, but the toolkit here is CUDA {toolkit}. An
      extension must be compiled with the same CUDA as its torch.
    fix: >-
      Install the CUDA {cuda} toolkit and set `CUDA_HOME` to it, or install a torch that was built
      with CUDA {toolkit}.

  - kind: cuda-toolkit-not-found
    signs:
      - error: 'CUDA_HOME (?:environment variable )?(?:is not set|does not exist)|CUDA was not found on the system|nvcc not found at'
      - error: "No such file or directory: '\\S*nvcc'|command '\\S*nvcc' failed: No such file|unable to execute '\\S*nvcc'"
      - {error: 'nvcc: (?:(?:command )?not found|No such file)', near: 'TORCH_EXTENSION_NAME|cpp_extension'}
    cause: >-
      The package compiles CUDA code, but found no CUDA toolkit. torch's wheel has CUDA's libraries,
      but not its compiler, nvcc. A torch for the CPU gives this error too.
    fix: >-
      Check that `torch.version.cuda` names a version. Install the toolkit of that version, and set
      `CUDA_HOME` to the one folder that holds its bin/nvcc.

  - kind: torch-cmake-package-not-found
    signs:
      - error: 'package configuration file provided by "Torch"'
    cause: >-
      CMake cannot find torch's TorchConfig.cmake, because torch's folder is not on its search path.
    fix: >-
      Give CMake `-DCMAKE_PREFIX_PATH=` with the folder that `python -c "import torch;
      print(torch.utils.cmake_prefix_path)"` prints, or with the absolute path of libtorch.

  - kind: compiler-missing
    signs:
      - error:
          - '(?<![\w.+])(?:g\+\+|gcc|c\+\+|cc|clang(?:\+\+)?)(?:-\d+)?: (?:command )?not found'
          - "(?:command|execute) '\\S*(?:g\\+\\+|gcc|c\\+\\+|clang(?:\\+\\+)?)'(?: failed)?: No such file|(?:cannot execute|trying to exec) 'cc1plus'"
          - 'No CMAKE_(?:C|CXX)_COMPILER could be found|No working C\+\+ compiler found|Failed to find C compiler|invalid active developer path'
    cause: The C or C++ compiler that the build asks for is not installed, or not on PATH.
    fix: >-
      Install one: `apt-get install build-essential`, or `xcode-select --install` on a Mac. If `CC`
      or `CXX` is set, check that it names a program that exists.

  - kind: ninja-missing
    signs:
      - error: "Ninja is required to load|No such file or directory: 'ninja'|unable to find a build program corresponding to \"Ninja\""
    cause: The build needs the program ninja, which is not on PATH.
    fix: Run `pip install ninja`, and activate the environment so that its bin folder is on PATH.
    fix_for:
      relight: Add ninja to `requires:`.

  - kind: torch-needs-newer-cxx
    signs:
      - error: '(?i:c)\+\+ ?(?P<standard>\d\d) or (?:later|newer|higher) compatible compiler is required'
      - error: 'You need C\+\+(?P<standard>\d\d) to compile PyTorch'
      - error: '-packages/torch/include/.*only available with .?-std=(?:c|gnu)\+\+(?P<standard>\d\d)'
      - {sort: undeclared, clash: standards, error: '^\S*torch/include/'}
      - {error: 'requires at least .?/std:c\+\+(?P<standard>\d\d)', near: 'torch.include'}
    cause: >-
      This torch's headers need C++{standard}, but the file is compiled for an older standard.
      Usually the package sets its own -std option, which overrides torch's.
    fix: >-
      In the package's setup.py or CMakeLists.txt, change the standard to -std=c++{standard}
      (CXX_STANDARD {standard}) for both the C++ compiler and nvcc, or remove the option. If it is
      set already, the compiler is too old for it.
    fix_for:
      relight: >-
        Take any older -std out of `flags:`, or add a patch to `patches:` that changes the project's
        own to -std=c++{standard}.

  - kind: compiler-too-old-for-torch
    signs:
      - error: 'build PyTorch with a too old version of|is less than the minimum required version by CUDA|GCC-[\d.]+ or newer is required to compile PyTorch'
    cause: The C++ compiler is older than this torch or its CUDA toolkit accepts.
    fix: Install a version that the error allows, and set `CC` and `CXX` to it.
    fix_for:
      relight: Install a version that the error allows, and set `CC` and `CXX` to it in `flags:`.

  - kind: nvcc-drops-typename
    signs:
      # The source has the keyword: torch's header does, and elsewhere the quoted line shows it.
      - error: "List_inl\\.h\\S* error: (?:need|missing) 'typename'|need 'typename' before 'decltype ?\\(.*c10::List<"
      - {error: "need 'typename' before 'decltype", near: '\| .*typename decltype'}
    cause: >-
      A bug in nvcc 13.3 drops the `typename` before a decltype when it passes the code to the C++
      compiler. The source is correct; torch 2.11's List_inl.h has such a line.
    fix: >-
      Give nvcc -std=c++20 in place of -std=c++17 in the package's build files, since C++20 does not
      need the keyword there. Or use another CUDA 13 toolkit, or torch 2.13 or newer.
    fix_for:
      relight: Set `CUDA_HOME` in `flags:` to another toolkit, or choose a `ref:` of 2.13 or newer.

  - kind: dispatch-on-type
    signs:
      - error:
          - '(?:conver\w+|initiali[sz]\w+) .{0,80}DeprecatedTypeProperties.{0,80}ScalarType'
          - '(?:conver\w+|initiali[sz]\w+) .{0,80}ScalarType.{0,80}DeprecatedTypeProperties'
          - "no matching function for call to 'scalar_type.*DeprecatedTypeProperties"
    cause: >-
      The source passes `tensor.type()` where torch wants a ScalarType, usually to an AT_DISPATCH
      macro. Newer versions of torch no longer accept that.
    fix: >-
      Write `tensor.scalar_type()` in place of `tensor.type()` in each AT_DISPATCH call of the
      package's source, or get a newer version of the package.

  - kind: torch-removed-name
    signs:
      - {sort: [undeclared, missing-header], replaced: true, owner: torch}
    cause: The source was written for an older torch, and uses {name}, which torch has removed.
    fix: >-
      Replace it with {replacement}, or use the version of torch that the package was written for.
