# Model-written logs that resemble a known failure, and are none.
unknown:
  - "aten/src/ATen/Utils.cpp:10:3: error: expected ';' after expression"
  - |
    c10/core/Allocator.cpp:20:3: error: 'Oops' was not declared in this scope
       20 |   Oops("Out of memory: No space left on device");
          |   ^~~~
  - |
    c10/core/Allocator.cpp:20:3: error: use of undeclared identifier 'Oops'
      Oops("Illegal instruction");
      ^
  - |
    Ops.cpp:3:1: error: expected expression
    variant.h:241:30: warning: a template argument list is expected after a name prefixed by the template keyword
  - "torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB"
  - "RuntimeError: MPS backend out of memory (MPS allocated: 3.2 GB)"
  - "RuntimeError: CUDA error: an illegal instruction was encountered"
  - "Ops.mm:9:3: error: unknown type name 'MPSStream'"
  - "Ops.mm:9:3: error: use of undeclared identifier 'MPSGraphCache'"
  - 'Ops.cu(9): error: identifier "CUDA_KERNEL_ASSERT" is undefined'
  - "Ops.cpp:9:3: error: 'cudaStream_t' does not name a type"
  - "Ops.cpp:9:3: error: 'current_stream' was not declared in this scope"
  - "Ops.cpp:9:3: error: 'vector' was not declared in this scope; did you mean 'std::vector'?"
  - "Ops.cpp:9:3: error: 'isnan' was not declared in this scope; did you mean 'std::isnan'?"
  - "Ops.cpp:9:3: error: no member named 'optional' in namespace 'c10'"
  - "Ops.cpp:9:3: error: no member named 'vectr' in namespace 'std'"
  - "Ops.cpp:9:3: error: 'class std::vector<int>' has no member named 'sort'"
  - "Ops.cpp:9:3: error: no member named 'free' in '(anonymous namespace)::Pool'"
  - "/usr/bin/ld: a.o: undefined reference to `cublasSgemm_v2'"
  - "/Library/Developer/CommandLineTools/usr/include/c++/v1/cmath:313:9: error: no member named 'signbit' in the global namespace"
  - |
    c++ -I/out/aten/src -I/b/aten/src -I/out/caffe2/aten/src -I/a/torch/include -c /b/aten/src/ATen/Context.cpp
    /b/aten/src/ATen/Context.cpp:2:19: error: no member named 'typo' in 'at::Context'
  - "kernel.S:12: Error: no such instruction: `mvo %rax,%rbx'"
  - "/usr/bin/ld: a.o: undefined reference to `at::native::helper(long)'"
  - "ImportError: /env/other/_ext.so: undefined symbol: helper"
  - |
    Undefined symbols for architecture x86_64:
      "at::native::helper(long long, std::__1::vector<long, std::__1::allocator<long> >)", referenced from:
  - |
    /Users/u/Ops.cpp:9:3: error: no matching function for call to 'resize'
    /Users/u/Ops.h:2:6: note: candidate function not viable: no known conversion from 'long' to 'IntArrayRef' (aka 'ArrayRef<long long>')
  - |
    c++ -I/env/site-packages/torch/include -c /src/vision/torchvision/csrc/ops/nms.cpp
    /src/vision/torchvision/csrc/ops/nms.cpp:9:3: error: no matching function for call to 'at::empty()'
    /env/site-packages/torch/include/ATen/ops/empty.h:36:19: note: candidate: 'at::Tensor at::empty(int)'
    /env/site-packages/torch/include/torch/csrc/api/include/torch/types.h:9:1: note: declared here
  - |
    In file included from /src/pytorch/aten/src/ATen/Ops.cpp:1:
    /src/pytorch/c10/core/Device.h:9:3: error: no member named 'x' in 'at::Tensor'
    /scratch/out/aten/src/ATen/core/TensorBody.h:92:7: note: declared here
    /src/pytorch/build/../third_party/fmt/include/fmt/core.h:9:1: note: declared here
    ../torch/csrc/api/include/torch/types.h:9:1: note: declared here
  - "third_party/fbgemm/src/Utils.cc:10:3: error: invalid operands to binary expression ('int' and 'S')"
  - "third_party/fbgemm/src/Utils.cc:10:3: error: invalid operands of types 'int' and 'S' to binary 'operator+'"
  - "Utils.cpp:4:8: error: invalid use of incomplete type 'class std::bad_alloc'"
  - "Utils.cpp:4:8: error: 'uint8_tt' does not name a type"
  - "Utils.cpp:4:10: fatal error: 'decomp.h' file not found"
  - "ModuleNotFoundError: No module named 'transformers'"
  - "Segmentation fault (core dumped)"
  - "fatal: unable to access 'https://example.com/x.git/': SSL certificate problem: certificate has expired"
  - |
    File "/env/lib/python3.10/site-packages/torch/__init__.py", line 46, in <module>
    ModuleNotFoundError: No module named 'torch._C'
  - |
    Traceback (most recent call last):
    ModuleNotFoundError: No module named 'numpy'
    -- Could NOT find NumPy
    CMake Error at CMakeLists.txt:40 (message):
      This option needs another.
  - |
    -- OpenMP try_compile log:
    Run Build Command(s): /usr/bin/ninja cmTC_4f2a1
    FAILED: CMakeFiles/cmTC_4f2a1.dir/OpenMPTryFlag.c.o
    clang: error: unsupported option '-fopenmp'
    ninja: build stopped: subcommand failed.
    CMake Error at CMakeLists.txt:40 (message):
      This option needs another.
  - |
    /usr/bin/ld: warning: conv1x1.py.o: missing .note.GNU-stack section implies executable stack
    /usr/bin/ld: NOTE: This behaviour is deprecated and will be removed in a future version of the linker
    make: *** [Makefile:146: all] Error 2
  - "RuntimeError:\nThe model has no weights."
  - "Traceback (most recent call last):\n  File \"a.py\", line 1, in <module>\nKeyboardInterrupt"
  - "[rank1]: Traceback (most recent call last):\n[rank1]:   File \"a.py\", line 1\n[rank1]: socket.timeout: timed out"
  - "Traceback (most recent call last):\n  File \"a.py\", line 1, in <module>"
  - "ModuleNotFoundError: No module named 'torch_scatter'"
  - "ERROR: Could not find a version that satisfies the requirement torch-sparse (from versions: none)"
  - "ERROR: Could not find a version that satisfies the requirement torch==9 (from versions: 2.2.2, 2.3.0)"
  - "ImportError: /env/ext/_C.so: undefined symbol: ncclAllReduce"
  - "ImportError: /env/ext/_C.so: undefined symbol: cuModuleLoad"
  - "list.h:85:1: error: need 'typename' before 'T::iterator' because 'T' is a dependent scope"
  - "ninja: error: 'gen/ops.h', needed by 'a.o', missing and no known rule to make it"
  - "CMake Error at FindPython.cmake:9 (message):\n  Could NOT find Python3 (missing: Python3_NumPy_INCLUDE_DIRS NumPy)"
  - |
    File "/env/torch/amp/autocast_mode.py", line 25
    IndentationError: expected an indented block after function definition on line 24
  - |
    File "/env/lib/python3.11/site-packages/torch/_sources.py", line 127, in parse_def
    IndentationError: expected an indented block after function definition on line 1
  - |
    k.cu(9): error: no instance of overloaded function "atomicAdd" matches the argument list
                argument types are: (int64_t *, int64_t)
  - |
    nvcc -gencode=arch=compute_86,code=sm_86 -c k.cu
    k.cu(9): error: no instance of overloaded function "atomicAdd" matches the argument list
                argument types are: (__half *, float2)
  - |
    nvcc -DTORCH_EXTENSION_NAME=_C -c gemm.cu
    gemm.cu(9): error: namespace "cutlass" has no member "float_e2m1_t"
  - |
    /usr/local/cuda-13.1/bin/nvcc -c scan.cu
    scan.cu(9): error: namespace "cub" has no member "Forgotten"
  - |
    ImportError: dlopen(/env/torch/_C.so, 9): Library not loaded: @rpath/libc10.dylib
      Reason: Incompatible library version: it requires version 2.0.0 or later

successful:
  - ""
  - |
    fatal: not a git repository (or any of the parent directories): .git
    Building wheel torch-2.6.0
    -- Performing Test HAS_WERROR_FORMAT - Failed
    -- Could NOT find MKL (missing: MKL_INCLUDE_DIR)
    -- Could NOT find CUDA (missing: CUDA_NVCC_EXECUTABLE)
    CMake Warning at cmake/public/cuda.cmake:31 (message):
      Caffe2: CUDA cannot be found.
    CMake Deprecation Warning at third_party/FP16/CMakeLists.txt:1 (cmake_minimum_required):
      Compatibility with CMake < 3.5 will be removed from a future version of CMake.
    --   USE_CUDA              : OFF
    -- Configuring done
    [7/90] Building CXX object c10/CMakeFiles/c10.dir/util/Error.cpp.o
    avx512fintrin.h:2388:52: warning: '__Y' may be used uninitialized [-Wmaybe-uninitialized]
    Error.cpp:9:3: warning: unused variable 'text'
        9 |   auto text = "fatal error: No space left on device";
    nvcc warning : The 'compute_35' architecture is deprecated
    Sort.cu(10): warning #177-D: variable "error" was declared but never referenced
    ld: warning: duplicate -rpath '@loader_path' ignored
    /usr/bin/ld: NOTE: This behaviour is deprecated and will be removed in a future version of the linker
    /usr/bin/ranlib: file: libonnx.a(error.cc.o) has no symbols
    SetuptoolsDeprecationWarning: setup.py install is deprecated.
    copying torch/include/c10/util/Exception.h -> build/lib/torch/include/c10/util
  - |
    -- Machine can not compile metal shaders, fails with
    xcrun: error: unable to find utility "metal", not a developer tool or in PATH
    -- Configuring done (41.0s)
  - |
    Run Build Command(s):/usr/bin/make -f Makefile cmTC_9be01/fast
    src.c:2:10: fatal error: 'omp.h' file not found
    make[1]: *** [CMakeFiles/cmTC_9be01.dir/src.c.o] Error 1
    make: *** [cmTC_9be01/fast] Error 2
    -- Could NOT find OpenMP_C
  - |
    fatal: unable to access 'https://example.com/gloo/': Connection timed out
    fatal: clone of 'https://example.com/gloo' into submodule path 'third_party/gloo' failed
    Failed to clone 'third_party/gloo'. Retry scheduled
    Submodule path 'third_party/gloo': checked out '0123456789012345678901234567890123456789'
  - |
    $ ninja -j8 install
    FAILED: Ops.cpp.o
    c++: fatal error: Killed signal terminated program cc1plus
    ninja: build stopped: subcommand failed.
    $ ninja -j1 install
    [1/1] Building CXX object Ops.cpp.o
  - |
    byte-compiling build/torch/testing/new_syntax.py
    SyntaxError: invalid syntax
    Finished processing dependencies for torch==1.9.1
  - |
    ERROR: pip's dependency resolver does not currently take into account all the packages that are installed.
    Successfully installed numpy-1.26.4
  - "HEAD is now at 1eba9b3 Fix an illegal instruction on old CPUs"
  - "Limits.h:12:20: warning: integer constant -9223372036854775808 is so large that it is unsigned"
  - |
    Hunk #1 succeeded at 12 with fuzz 1 (offset 2 lines).
    100% tests passed, 0 tests failed out of 12
    0 errors generated.
