# Model-written logs, by the kind that each must be given, in the words of tools that are not here.
disk-full:
  - "/tmp/cc3fQ.s: Fatal error: can't write 3920 bytes to section .text of Ops.cpp.o: 'No space left on device'"
  - "fatal error: error in backend: IO failure on output stream: No space left on device"
  - "ld: can't write output file: lib/libtorch_cpu.dylib, errno=28 for architecture x86_64"
  - "ld: write() failed, errno=28 (No space left on device)"
  - "fatal: cannot create directory at 'third_party/eigen': Disk quota exceeded"
  - "ERROR: Could not install packages due to an OSError: [Errno 28] No space left on device"
  - "ar: lib/libdnnl.a: No space left on device"
  - "ptxas fatal   : Internal error: writing file"
  - "ld.lld: error: failed to write to the output file: No space left on device"
  - 'Reduce.cu(41): catastrophic error: error while writing generated C file: No space left on device'
  - |
    FAILED: lib/libtorch_cpu.so
    collect2: fatal error: ld terminated with signal 7 [Bus error]
    compilation terminated.
    ninja: error: WriteFile(.ninja_log): No space left on device

out-of-memory:
  - "g++-7: internal compiler error: Killed (program cc1plus)"
  - "x86_64-conda-linux-gnu-c++: fatal error: Killed signal terminated program cc1plus"
  - |
    clang: error: unable to execute command: Killed: 9
    clang: error: clang frontend command failed due to signal (use -v to see invocation)
  - "nvcc error   : 'cicc' died due to signal 9 (Kill signal)"
  - "cc1plus: out of memory allocating 65536 bytes after a total of 3221225472 bytes"
  - "virtual memory exhausted: Cannot allocate memory"
  - "collect2: fatal error: ld terminated with signal 9 [Killed]"
  - "/usr/bin/ld: final link failed: memory exhausted"
  - "LLVM ERROR: out of memory"
  - "make[2]: *** [caffe2/CMakeFiles/torch_cpu.dir/Ops.cpp.o] Killed"
  - "ptxas fatal   : Memory allocation failure"
  - "relight: error: out of memory on RegisterCPU.cpp, even alone"
  - "##[error]Process completed with exit code 137."
  - |
    FAILED: caffe2/CMakeFiles/torch_cuda.dir/Sort.cu.o
    /usr/local/cuda/bin/nvcc -c Sort.cu
    Killed
    ninja: build stopped: subcommand failed.
  - |
    FAILED: [code=137] caffe2/CMakeFiles/torch_cuda.dir/Sort.cu.o
    /usr/local/cuda/bin/nvcc -c Sort.cu
    ninja: build stopped: subcommand failed.
  - "subprocess.CalledProcessError: Command '['ninja', 'install']' died with <Signals.SIGKILL: 9>."

repository-gone:
  - "fatal: could not read Username for 'https://example.com': terminal prompts disabled"
  - "fatal: could not read Username for 'https://example.com': Device not configured"
  - |
    ERROR: Repository not found.
    fatal: Could not read from remote repository.
  - "fatal: unable to access 'https://example.com/nervanagpu.git/': The requested URL returned error: 404"
  - |
    remote: The project you were looking for could not be found or you don't have permission to view it.
    fatal: repository 'https://example.com/libeigen/old.git/' not found
  - |
    remote: Invalid username or password.
    fatal: Authentication failed for 'https://example.com/eigen.git/'

commit-not-served:
  - "fatal: remote error: upload-pack: not our ref 0123456789012345678901234567890123456789"
  - "error: Server does not allow request for unadvertised object 0123456789012345678901234567890123456789"
  - "fatal: reference is not a tree: 0123456789012345678901234567890123456789"

network-failure:
  - |
    error: RPC failed; curl 92 HTTP/2 stream 5 was not closed cleanly: CANCEL (err 8)
    error: 6120 bytes of body are still expected
    fatal: early EOF
  - "error: RPC failed; curl 56 LibreSSL SSL_read: SSL_ERROR_SYSCALL, errno 54"
  - "fatal: unable to access 'https://example.com/gloo/': Could not resolve host: example.com"
  - "fatal: unable to access 'https://example.com/gloo/': gnutls_handshake() failed: The TLS connection was non-properly terminated."
  - "fatal: unable to access 'https://example.com/gloo/': Error in the HTTP2 framing layer"
  - "fatal: unable to access 'https://example.com/gloo/': SSL connection timeout"
  - "fatal: unable to access 'https://example.com/gloo/': Operation too slow. Less than 1000 bytes/sec transferred the last 60 seconds"
  - |
    fetch-pack: unexpected disconnect while reading sideband packet
    fatal: early EOF
    fatal: fetch-pack: invalid index-pack output
  - "ssh: connect to host example.com port 22: Connection timed out"
  - "urllib.error.URLError: <urlopen error [Errno 8] nodename nor servname provided, or not known>"

submodule-missing:
  - |
    Could not find /home/u/pytorch/third_party/gloo/CMakeLists.txt
    Did you run 'git submodule update --init --recursive'?
  - |
    Could not find /home/u/pytorch/torch/lib/gloo/CMakeLists.txt
    Did you run 'git submodule update --init'?
  - "RuntimeError: Could not find any of CMakeLists.txt, Makefile, setup.py in /src/third_party/cpuinfo"
  - |
    CMake Error at cmake/Dependencies.cmake:90 (add_subdirectory):
      The source directory

        /Users/u/my work/pytorch/third_party/FP16

      does not contain a CMakeLists.txt file.
  - "ninja: error: '../third_party/miniz/miniz.c', needed by 'miniz.c.o', missing and no known rule to make it"
  - "make[2]: *** No rule to make target '../third_party/fmt/src/os.cc', needed by 'os.cc.o'.  Stop."

patch-does-not-apply:
  - "error: corrupt patch at line 18"
  - |
    patching file 'cmake/Dependencies.cmake'
    1 out of 2 hunks failed--saving rejects to 'cmake/Dependencies.cmake.rej'
  - "patch: **** malformed patch at line 12: endif()"
  - |
    Checking patch setup.py...
    error: while searching for:
    import os
  - |
    $ git apply mps.patch
    error: aten/src/ATen/mps/MPSDevice.mm: No such file or directory
  - |
    Applying: Use the dylib name
    error: sha1 information is lacking or useless (setup.py).
    error: could not build fake ancestor
    Patch failed at 0001 Use the dylib name
  - "No file to patch.  Skipping patch."

cmake-too-new:
  - |
    CMake Error at third_party/psimd/CMakeLists.txt:1 (CMAKE_MINIMUM_REQUIRED):
      Compatibility with CMake < 3.5 has been
      removed from CMake.
  - |
    CMake Deprecation Warning at CMakeLists.txt:1 (cmake_minimum_required):
      Compatibility with CMake < 3.10 will be removed from a future version of CMake.
    CMake Error at CMakeLists.txt:8 (cmake_policy):
      Policy CMP0025 may not be set to OLD behavior because this version of CMake
      no longer supports it.

cmake-too-old:
  - "RuntimeError: no cmake or cmake3 with version >= 3.18.0 found"

nvtx3-missing:
  - "profiler/stubs/cuda.cpp:4:10: fatal error: nvtx3/nvtx3.hpp: No such file or directory"
  - 'nvtx.cu(2): catastrophic error: cannot open source file "nvtx3/nvToolsExt.h"'

stray-nvcc:
  - "ptxas /tmp/a.ptx, line 9; fatal   : Unsupported .version 7.8; current version is '7.5'"
  - "cccl/cuda_toolkit.h:39:6: error: #error CUDA compiler and CUDA toolkit headers are incompatible"
  - |
    CMake Error at cmake/public/cuda.cmake:64 (message):
      Found two conflicting CUDA installs:
  - |
    -- Found CUDA: /opt/cuda (found version "12.1")
    -- The CUDA compiler identification is NVIDIA 10.1.243
    nvcc fatal   : Unsupported gpu architecture 'compute_86'
  - |
    FAILED: Sort.cu.o
    /usr/bin/nvcc -isystem /usr/local/cuda/include -std=c++17 -c Sort.cu
    nvcc fatal   : Value 'c++17' is not defined for option 'std'

stale-cmake-cache:
  - "CMake Error: Error: generator toolset: v1\nDoes not match the toolset used previously: v2"
  - "You have changed variables that require your cache to be deleted.\nConfigure will be re-run."
  - "make: /tmp/pip-build-env-x/bin/cmake: No such file or directory\nmake: *** [Makefile:9: cmake_check_build_system] Error 127"
  - "ninja: error: '/usr/share/cmake-3.22/Modules/FindThreads.cmake', needed by 'build.ninja', missing and no known rule to make it"
  - "CMake Error: The current CMakeCache.txt directory /new/build/CMakeCache.txt is different than the directory /old/build where CMakeCache.txt was created."
  - 'CMake Error: The source "/new/CMakeLists.txt" does not match the source "/old/CMakeLists.txt" used to generate cache.'

pkg-resources-removed:
  - "ImportError: cannot import name 'packaging' from 'pkg_resources' (/env/lib/python3.10/site-packages/pkg_resources/__init__.py)"
  - "ImportError: No module named pkg_resources"

setup-py-removed:
  - "error: `python setup.py clean` is deprecated: PyTorch is built with"
  - "RuntimeError: python setup.py develop is no longer supported. PyTorch is built with scikit-build-core."

python-build-requirement-missing:
  - |
    FAILED: aten/src/ATen/ops/abs.h
    ModuleNotFoundError: No module named 'yaml'
  - |
    File "tools/autograd/gen_autograd.py", line 27, in <module>
    ImportError: No module named yaml
  - |
    Missing build dependency: Unable to `import yaml`.
    Please install it via `conda install pyyaml` or `pip install pyyaml`
  - "error: invalid command 'bdist_wheel'"
  - |
    File "/src/torchgen/model.py", line 9, in <module>
    ImportError: cannot import name 'assert_never' from 'typing_extensions' (/env/typing_extensions.py)

cuda-silently-off:
  - |
    cmake -GNinja -DBUILD_PYTHON=True -DUSE_CUDA=1 /src
    -- Could NOT find CUDA (missing: CUDA_TOOLKIT_ROOT_DIR CUDA_NVCC_EXECUTABLE)
    --   USE_CUDA              : OFF
    -- Configuring done
  - |
    $ USE_CUDA=ON python setup.py bdist_wheel
    CMake Warning at cmake/Dependencies.cmake:76 (message):
      Not compiling with CUDA.  Suppress this warning with -DUSE_CUDA=OFF.
  - |
    CMake Warning at cmake/public/cuda.cmake:31 (message):
      Caffe2: CUDA cannot be found.  Depending on whether you are building Caffe2
    -- Configuring done
    $ python -c 'import torch; torch.ones(1).cuda()'
    AssertionError: Torch not compiled with CUDA enabled
  - |
    CMake Error at cmake/public/cuda.cmake:47 (enable_language):
      No CMAKE_CUDA_COMPILER could be found.

nvtoolsext-missing:
  - "make[2]: *** No rule to make target `/usr/local/cuda/lib/libnvToolsExt.dylib', needed by `lib/libtorch.dylib'.  Stop."
  - "clang: error: no such file or directory: '/usr/local/cuda/lib/libnvToolsExt.dylib'"
  - "/usr/bin/ld: cannot find -lnvToolsExt: No such file or directory"
  - "ld: library not found for -lnvToolsExt"
  - |
    CMake Error at cmake/public/cuda.cmake:70 (message):
      Failed to find nvToolsExt
  - |
    CMake Error at cmake/public/cuda.cmake:186 (set_property):
      The link interface of target "torch::nvtoolsext" contains:

        CUDA::nvToolsExt

      but the target was not found.  Possible reasons include:
deadline-reached:
  - |
    FAILED: [code=75] c10/CMakeFiles/c10.dir/core/Device.cpp.o
    tools/launch --inputs=0 c++ -o c10/CMakeFiles/c10.dir/core/Device.cpp.o -c Device.cpp
    relight: not started, because the deadline has passed
    ninja: build stopped: subcommand failed.
