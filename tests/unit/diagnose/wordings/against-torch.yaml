# Model-written logs of packages that are built against torch, by the kind that each must be given.
build-isolation-hides-torch:
  - |
    Getting requirements to build wheel ... error
    error: subprocess-exited-with-error
    × Getting requirements to build wheel did not run successfully.
    ╰─> [3 lines of output]
        Traceback (most recent call last):
        ModuleNotFoundError: No module named 'torch'
  - |
    error: Failed to download and build `warp==1.0`
      Caused by: Build backend failed to determine extra requires with exit status: 1
    Traceback (most recent call last):
      File "/home/u/.cache/uv/builds-v0/.tmp1/lib/python3.12/site-packages/setuptools/build_meta.py", line 9
    ModuleNotFoundError: No module named 'torch'
  - |2
      × Failed to build `warp==1.0`
      ╰─▶ Call to `setuptools.build_meta.build_wheel` failed (exit status: 1)
          [stdout]
          The kernels cannot be built: No
          module named 'torch'
  - "File \"/tmp/pip-build-env-x/overlay/a.py\", line 1\nAssertionError: Unable to import torch, so no op can be compiled"

torch-not-installed:
  - "ModuleNotFoundError: No module named 'torch'"
  - |
    $ pip install --no-build-isolation .
      File "/env/setuptools/build_meta.py", line 9, in get_requires_for_build_wheel
    ModuleNotFoundError: No module named 'torch'

build-isolation-other-torch:
  - |
    File "/tmp/pip-build-env-x/overlay/lib/python3.11/site-packages/torch/utils/cpp_extension.py", line 9
    RuntimeError: The detected CUDA version (11.8) mismatches the version that was used to compile PyTorch (13.0).

toolkit-differs-from-torch:
  - "Exception: Your CUDA version 11.4 does not match the one torch was built with, 12.4"
  - "RuntimeError:\nThe detected CUDA version (12.2) mismatches the version that was used to compile\nPyTorch (11.8). Please make sure to use the same CUDA versions."
  - "RuntimeError: ('The detected CUDA version (%s) mismatches the version that was used to compilePyTorch (%s).', '12.6', '13.0')"
  - |
    RuntimeError: Cuda extensions are being compiled with a version of Cuda that does not match the version used to compile Pytorch binaries.  Pytorch binaries were compiled with Cuda 11.7.
    Cuda compilation tools, release 12.1, V12.1.66

cuda-toolkit-not-found:
  - "OSError: CUDA_HOME environment variable is not set. Please set it to your CUDA install root."
  - "error: [Errno 2] No such file or directory: ':/usr/local/cuda/bin/nvcc'"
  - "FAILED: a.o\n/opt/cuda/bin/nvcc -DTORCH_EXTENSION_NAME=a -c a.cu\n/bin/sh: 1: /opt/cuda/bin/nvcc: not found"

torch-cmake-package-not-found:
  - "CMake Error at CMakeLists.txt:9 (find_package):\n  Could not find a package configuration file provided by \"Torch\""

compiler-missing:
  - "/bin/sh: 1: c++: not found"
  - "gcc: fatal error: cannot execute 'cc1plus': execvp: No such file or directory"
  - "error: command 'x86_64-linux-gnu-gcc' failed: No such file or directory"

ninja-missing:
  - "RuntimeError: Ninja is required to load C++ extensions"

torch-needs-newer-cxx:
  - '/env/torch/include/c10/util/intrusive_ptr.h(9): error: namespace "std" has no member "strong_ordering"'
  - '/env/torch/include/ATen/ATen.h:5:2: error: C++20 or later compatible compiler is required to use ATen.'
  - '/env/torch/include/c10/util/C++17.h:27:2: error: #error You need C++17 to compile PyTorch'
  - 'C:\env\torch\include\torch/all.h(5): fatal error C1189: #error:  C++20 or later compatible compiler is required to use PyTorch.'
  - |
    /env/site-packages/torch/include/c10/util/Half.h:9:1: error: 'concept' does not name a type
    /env/site-packages/torch/include/c10/util/Half.h:9:1: note: 'concept' only available with '-std=c++20' or '-fconcepts'

compiler-too-old-for-torch:
  - 'C++17.h:16:2: error: #error "You''re trying to build PyTorch with a too old version of GCC. We need GCC 9 or later."'

nvcc-too-old-for-standard:
  - "nvcc fatal   : Value 'c++17' is not defined for option 'std'"

nvcc-drops-typename:
  - "ATen/core/List_inl.h:201:50: error: need ‘typename’ before ‘decltype (x)::difference_type’ because ‘decltype (x)’ is a dependent scope [-Wtemplate-body]"
  - |
    grid.cu:7:11: error: need 'typename' before 'decltype (G<T>::cells)::size_type' because it is a dependent scope
        7 | using n = typename decltype(cells)::size_type;

dispatch-on-type:
  - "op.cpp:9:3: error: cannot convert ‘const at::DeprecatedTypeProperties’ to ‘c10::ScalarType’"
  - "op.cpp:9:3: error: no viable conversion from 'const at::DeprecatedTypeProperties' to 'at::ScalarType'"
  - "op.cpp(9): error C2664: 'c10::ScalarType detail::scalar_type(c10::ScalarType)': cannot convert argument 1 from 'const at::DeprecatedTypeProperties' to 'c10::ScalarType'"
  - |
    op.cpp:9:3: error: no matching function for call to 'scalar_type'
    Dispatch.h:80:23: note: candidate function not viable: no known conversion from 'const at::DeprecatedTypeProperties' to 'at::ScalarType'

torch-removed-name:
  - "roi.cu:5:10: fatal error: THC/THC.h: No such file or directory"
  - 'roi.cu(9): error: identifier "AT_CHECK" is undefined'

torch-lacks-architecture:
  - "ValueError: Unknown CUDA arch (8.9) or GPU not supported"
  - "CMake Error at select_compute_arch.cmake:225 (message):\n  Unknown CUDA Architecture Name 9.0a in CUDA_SELECT_NVCC_ARCH_FLAGS"

atomic-add-needs-newer-gpu:
  - "k.cu(9): error: no instance of overloaded function \"atomicAdd\" matches the argument list\n    argument types are: (__half *, const __half)"
  - "nvcc -arch=sm_52 -c k.cu\nk.cu(9): error: no instance of overloaded function \"atomicAdd\" matches the argument list\n    argument types are: (double *, double)"
  - "nvcc -arch=sm_75 -c k.cu\nk.cu(9): error: no instance of overloaded function \"atomicAdd\" matches the argument list\n    argument types are: (__nv_bfloat16 *, __nv_bfloat16)"

thrust-include-missing:
  - 'knn.cu(9): error: namespace "thrust" has no member "make_tuple"'

cuda-headers-missing:
  - "CUDAContext.h:6:10: fatal error: cusparse.h: No such file or directory"
  - "c++ -I/usr/local/cuda-13.0/include -c a.cpp\na.cpp:1:10: fatal error: cub/cub.cuh: No such file or directory"

compiler-crash:
  - "Sum.cpp:9:1: internal compiler error: in expand_insn, at optabs.cc:8208"
  - "aarch64-linux-gnu-g++-14: internal compiler error: Segmentation fault signal terminated program cc1plus"
  - "nvcc error   : 'cicc' died due to signal 11 (Invalid memory reference)"
  - "clang: error: unable to execute command: Illegal instruction: 4"
  - "clang++: error: clang frontend command failed with exit code 139 (use -v to see invocation)"
  - "FAILED: a.cu.o\n/usr/bin/nvcc -c a.cu\nSegmentation fault (core dumped)"

stale-build-files:
  - "ninja: error: rebuilding 'build.ninja': '../tools/old.py', needed by 'gen.cmake', missing and no known rule to make it"
  - "ninja: error: '/src/aten/Gone.cpp', needed by 'caffe2/CMakeFiles/Gone.cpp.o', missing and no known rule to make it"
  - "make[2]: *** No rule to make target '/usr/lib/libgone.so', needed by 'lib/libc10.so'.  Stop."

source-file-missing:
  - "ninja: error: '/src/vendor/fmt.cc', needed by '/src/build/temp.linux-x86_64-cpython-311/fmt.o', missing and no known rule to make it"

python-headers-missing:
  - "python_headers.h:12:10: fatal error: Python.h: No such file or directory"
  - "stub.c:1:10: fatal error: 'Python.h' file not found"
  - "stub.c:1:10: 致命错误：Python.h：没有那个文件或目录"
  - "CMake Error at FindPython.cmake:9 (message):\n  Could NOT find Python3 (missing: Python3_INCLUDE_DIRS\n  Development.Module) (found version \"3.12.3\")"
  - "CMake Error at Find.cmake:9 (message):\n  Could NOT find PythonLibs (missing: PYTHON_LIBRARIES PYTHON_INCLUDE_DIRS)"
