# setup.py and CMake.
format: 1
failures:
  - kind: cmake-too-new
    signs:
      - error: 'Compatibility with CMake < [\d.]+ has been removed|CMAKE_POLICY_VERSION_MINIMUM=|Policy CMP\d+ may not be set to OLD'
    cause: >-
      CMake 4 refuses vendored projects, such as protobuf, that declare a minimum version below 3.5.
    fix: Run `pip install "cmake<4"`, or set `CMAKE_POLICY_VERSION_MINIMUM=3.5` in the environment.
    fix_for:
      relight: >-
        Put "cmake<4" in `requires:`, or set `CMAKE_POLICY_VERSION_MINIMUM: 3.5` in `flags:`.

  - kind: cmake-too-old
    signs:
      - error: 'CMake [\d.]+ or higher is required|no cmake or cmake3 with version|Unknown CMake command "cmake_path"'
    cause: This CMake is older than the source needs.
    fix: >-
      Install a newer one, for example with `pip install "cmake>=3.27,<4"`, and put it first on
      PATH.
    fix_for:
      relight: Ask for a newer one in `requires:`, such as "cmake>=3.27,<4".

  - kind: stale-cmake-cache
    signs:
      - error:
          - '(?i:does not match the (?:\w+ ){1,2}used previously|remove the CMakeCache\.txt)'
          - 'CMakeCache\.txt.* (?:is different|differs)|does not match the source .* used to generate (?:the )?cache|where CMakeCache\.txt was created'
          - 'variables that require your cache to be deleted|could not (?:load|find CMAKE_PROJECT_NAME in) [Cc]ache'
          - "Running '/\\S+' '--version' failed with: (?i:no such file)|\\.cmake', needed by 'build\\.ninja', missing"
          - 'g?make(?:\[\d+\])?: /\S+/cmake: (?:No such file|Command not found)'
      # A first configure would have tried to identify the compiler.
      - error: 'CMAKE_\w+_COMPILER: /\S+ is not a full path to an existing compiler tool'
        unless: 'compiler identification is unknown'
      - error: '/cmake: (?:not found|No such file)|The source directory .* does not (?:exist|appear to contain)|rebuilding .build\.ninja.|cmake_check_build_system'
        near: '/cmake: (?:not found|No such file)|--regenerate-during-build[\s\S]*The source directory'
      - error: 'Generator: (?:execution of make|build tool execution) failed'
        near: '^(?i:no such file or directory)$'
      - error: "loading 'build\\.ninja': No such file"
        near: 'cmake\S* --build'
    cause: >-
      build/ holds a stale CMakeCache.txt, from an earlier configure with another generator,
      compiler or source folder, or with a tool that has since moved.
    fix: Delete build/CMakeCache.txt and build/CMakeFiles, and build again.
    fix_for:
      relight: Run `doit clean:configure-cmake` and build again.

  - kind: pkg-resources-removed
    signs:
      - error: "No module named '?pkg_resources|cannot import name '?packaging'? from '?pkg_resources"
    cause: >-
      The code imports pkg_resources, which setuptools 82 removed. Setuptools 70 had already removed
      `pkg_resources.packaging`.
    fix: >-
      Run `pip install "setuptools<82"`, or "setuptools<70" if it is `packaging` that is missing.
      For a build with pip, also give --no-build-isolation, or pip fetches the newest one.
    fix_for:
      relight: >-
        Put "setuptools<82" in `requires:`, or "setuptools<70" if it is `packaging` that is missing.

  - kind: setup-py-removed
    signs:
      - error: "setup\\.py \\w+'? is (?:deprecated|no longer supported|not supported)|built with scikit-build-core"
      - error: "can't open file .*setup\\.py|invalid command '(?:develop|build|install)'"
        near: 'scikit.build.core'
    cause: From 2.14, PyTorch builds with scikit-build-core, and setup.py no longer builds anything.
    fix: Install the build requirements, and run `python -m build --wheel --no-isolation`.
    fix_for:
      relight: >-
        Extend a variant for that release, such as `variant=linux-cuda-2.16`, or set `ref:` to a
        release before 2.14.

  - kind: python-headers-missing
    signs:
      - {sort: missing-header, name: '(?:\S*/)?(?:Python|pyconfig|patchlevel)\.h$'}
      - error:
          - 'Could NOT find Python\w* \(missing:[^)]*(?:INCLUDE_DIRS?\b(?<!NumPy_INCLUDE_DIRS)|Development(?:\.Module)?[ )])'
          - '(?i:python\S* (?:development |dev )(?:libraries|headers|files|package)\b.{0,30}(?:not|missing))'
          - '(?i:(?:cannot|could not|unable to) (?:find|locate) python\.h|python\.h (?:is |was )?(?:missing|not found))'
          - 'includes non-existent path "[^"]*/include/python3|file STRINGS file "[^"]*/patchlevel\.h" cannot be read'
      # Triton compiles a small module when it first runs, and may hide the compiler's output.
      - error: 'returned non-zero exit status'
        near: 'Python\.h: No such file'
    cause: >-
      The build cannot find Python's C headers (Python.h). Linux distributions ship them in a
      separate package.
    fix: >-
      Install the headers of this very Python: python3-dev or python3.X-dev on Debian and Ubuntu,
      python3-devel on Fedora. If they are installed, the build is using another Python, or lacks
      their folder on its include path.

  - kind: python-build-requirement-missing
    signs:
      - error: "Missing build dependency|invalid command 'bdist_wheel'"
      - error: "No module named '?(?:yaml|typing_extensions|typing|numpy|setuptools|wheel|packaging|requests|six|future|dataclasses|astunparse|jinja2|sympy|cffi|filelock|pybind11|mpmath|markupsafe|enum|opcodes)'?(?: |$)"
        near: 'setup\.py|CMake|cmake|ninja|make(?:\[\d+\])?: |FAILED:|torchgen|codegen|gen\w*\.py|/tools/|third_party/|build (?:wheel|editable)'
      - error: "cannot import name '\\w+' from 'typing_extensions'"
    cause: >-
      The Python that runs the build and its code generators lacks a build requirement, or has too
      old a version of it.
    fix: >-
      Install the package with the Python that builds (the module yaml is in pyyaml), and build
      again. For a build with pip, also give --no-build-isolation, so that it sees the package.
    fix_for:
      relight: >-
        Add the package to the variant's `requires:` (the module yaml is in pyyaml) and build again.

  - kind: stray-nvcc
    signs:
      - error:
          - 'Found two conflicting CUDA (?:versions|installs)|FindCUDA says CUDA version is'
          - 'CUDA compiler and CUDA toolkit headers are incompatible'
          - 'ptxas .*Unsupported \.version [\d.]+; current version is'
      # nvcc chose this architecture itself, so the ptxas that refuses it is not its own.
      - error: "ptxas fatal ?: Value 'sm_\\d+' is not defined"
        near: 'CMakeCUDACompilerId'
      - clash: toolkits
        error:
          - '(?:nvcc|ptxas) fatal|unsupported (?:GNU|clang) version|CUDA compiler identification source file'
          - 'requires CUDA [\d.]+ or above|requires the language dialect "CUDA'
      - {clash: toolkits, by: [nvcc, preprocessor], file: toolkit}
      - {clash: toolkits, by: nvcc, owner: toolkit}
    cause: >-
      Two CUDA toolkits are mixed: the nvcc that ran belongs to one, and the headers or tools to
      another. Usually the distribution's old /usr/bin/nvcc comes first on PATH.
    fix: >-
      Put the bin folder of the toolkit that you want first on PATH, set `CUDA_HOME` to that toolkit
      and `CUDACXX` to its nvcc; or remove the other one (the package nvidia-cuda-toolkit). Then
      delete the build folder and build again.
    fix_for:
      relight: >-
        Put the bin folder of the toolkit that you want first on PATH, set `CUDA_HOME` to that
        toolkit and `CUDACXX` to its nvcc; or remove the other one (the package
        nvidia-cuda-toolkit). Then run `doit clean:configure-cmake`.

  - kind: cuda-silently-off
    signs:
      - error: 'Could not find compiler "\S*nvcc"|explicitly requested \(USE_CUDA=\w+\) but'
      - error: 'CUDA cannot be found|Not compiling with CUDA|Could NOT find CUDA\b|USE_CUDA : (?:OFF|0)'
        near: "USE_CUDA=(?i:1|on|true|yes)\\b|Failed to execute '\\S*nvcc|nvcc: (?:command )?not found"
      - error: 'No CMAKE_CUDA_COMPILER could be found|Failed to find nvcc|Could not find .?nvcc|nvcc: (?:command )?not found'
      - error: 'Torch not compiled with CUDA enabled'
        near: 'USE_CUDA=(?i:1|on|true|yes)\b|CUDA cannot be found'
    cause: >-
      CUDA was asked for, but the build found no working nvcc. Most versions of PyTorch only warn
      about that, and go on to build for the CPU alone.
    fix: >-
      Install the CUDA toolkit, and set `CUDA_HOME` to the folder that holds bin/nvcc. Then delete
      the build folder and build again.
    fix_for:
      relight: >-
        Install the CUDA toolkit, set `CUDA_HOME` in `flags:` to the folder that holds bin/nvcc, and
        run `doit clean:configure-cmake` before building again.

  - kind: nvtx3-missing
    signs:
      - {sort: missing-header, name: 'nvtx3/'}
      - error: '(?i:could not find nvtx3)|nvtx3_dir'
    cause: torch needs the NVTX 3 headers, and neither third_party/NVTX nor this toolkit has them.
    fix: >-
      If third_party/NVTX is empty, run `git submodule update --init --recursive`. Or set
      `USE_SYSTEM_NVTX=1`, and `CMAKE_INCLUDE_PATH` to a folder that holds nvtx3/nvtx3.hpp; CUDA
      12.6 lacks that file, and 12.9 has it.
    fix_for:
      relight: >-
        Run `doit clean:sync-submodules` if third_party/NVTX is empty. Or, in `flags:`, set
        `USE_SYSTEM_NVTX: 1` and `CMAKE_INCLUDE_PATH` to a folder that holds nvtx3/nvtx3.hpp; CUDA
        12.6 lacks that file, and 12.9 has it.
      extension: >-
        Install the toolkit's NVTX package, or clone NVIDIA's NVTX, and add the folder that holds
        nvtx3/ to `CPATH`. CUDA 12.6 lacks nvtx3.hpp, and 12.9 has it.

  - kind: nvtoolsext-missing
    signs:
      - error:
          - "libnvToolsExt\\S*, needed by|No rule to make target '\\S*libnvToolsExt|Failed to find nvToolsExt"
          - '(?:not found for|cannot find|unable to find library) -lnvToolsExt|library .nvToolsExt. not found'
          - 'cannot open source file "nvToolsExt'
          - "[Nn]o such file or directory: '\\S*libnvToolsExt|nvToolsExt(?:\\.h|\\S*\\.dylib)'?:? (?:No such file|file not found)"
          - 'CUDA::nvToolsExt"? but the target was not found|NOTFOUND.* (?:LIBNVTOOLSEXT|CUDA_nvToolsExt_LIBRARY)'
          - 'Library not loaded: \S*libnvToolsExt|libnvToolsExt\S*: No such file|file not found: \S*libnvToolsExt'
    cause: >-
      torch links NVTX's libnvToolsExt, which this CUDA toolkit does not ship: 10.2 for macOS lacks
      it, as do the newest toolkits. From 2.5, torch does so only when it finds no NVTX 3 headers.
    fix: >-
      Use a toolkit that has the library (10.1 on macOS), or copy libnvToolsExt* from one into this
      toolkit's lib folder. From torch 2.5 you can instead restore third_party/NVTX, or set
      `USE_SYSTEM_NVTX=1` and `CMAKE_INCLUDE_PATH` to a folder that holds nvtx3/nvtx3.hpp.
    fix_for:
      relight: >-
        From torch 2.5, restore third_party/NVTX, or set `USE_SYSTEM_NVTX: 1` in `flags:` and
        `CMAKE_INCLUDE_PATH` to a folder that holds nvtx3/nvtx3.hpp. Before that, set `CUDA_HOME` to
        a toolkit that has the library (10.1 on macOS), or copy libnvToolsExt* from that toolkit's
        installer into this one's lib folder.
      extension: >-
        Install the toolkit's NVTX package (cuda-nvtx), or set `CUDA_HOME` to a toolkit that has the
        library.

  - kind: stale-build-files
    signs:
      - error: "rebuilding 'build\\.ninja': '(?P<path>[^']+)', needed by .* missing and no known rule"
      # setuptools writes a new build.ninja on each run, so an extension's is never stale.
      - error: &no_rule "(?:error: |No rule to make target )'(?P<path>(?:/|\\.\\./)[^']+)', needed by "
        unless: 'cpp_extension\.py|/temp\.\w+-|torch_extensions/'
    cause: >-
      The generated build files name {path}, which does not exist. Usually they are stale: the file
      was removed or moved after CMake ran, as when another version is checked out.
    fix: >-
      Configure again: delete build/CMakeCache.txt and build/build.ninja, or the whole build folder.
      If the file should exist, restore it (`git status` shows whether it was deleted).
    fix_for:
      relight: >-
        Run `doit clean:configure-cmake` and build again. If the file should exist, restore it.

  - kind: source-file-missing
    signs:
      - error: *no_rule
    cause: >-
      The package lists {path} as a source file, but this copy of it lacks that file. Usually a
      submodule was not cloned, or the source archive is incomplete.
    fix: Build from a git clone, after `git submodule update --init --recursive`.
