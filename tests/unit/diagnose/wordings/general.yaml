# Model-written logs, by the kind that each must be given, in the words of tools that are not here.
header-from-another-tree:
  - |
    clang++ -I/b/build/aten/src -I/a/aten/src -I/b/aten/src -c /b/aten/src/ATen/Context.cpp
    /b/aten/src/ATen/Context.cpp:2:19: error: out-of-line definition of 'newer' does not match any declaration in 'at::Context'
  - |
    c++ -I/env/lib/python3.10/site-packages/torch/include -I../aten/src -c ../aten/src/ATen/Context.cpp
    ../aten/src/ATen/Context.cpp:40:9: error: no member named 'newer' in 'at::Context'
  - |
    In file included from ../c10/core/Device.cpp:1:
    /usr/local/include/c10/core/Device.h:30:8: error: redefinition of 'Device'
    ../c10/core/Device.h:31:8: note: previous definition is here
  - |
    c++ -isystem /src/pytorch/third_party/pybind11/include -c /src/pytorch/torch/csrc/Module.cpp
    /src/pytorch/torch/csrc/Module.cpp:9:3: error: too many arguments to function 'void pybind11::f()'
    /opt/conda/include/pybind11/pybind11.h:70:6: note: declared here
  - |
    nvcc -c /home/u/new/aten/src/ATen/cuda/Sleep.cu
    /home/u/old/c10/cuda/CUDAStream.h(60): error: class "c10::Stream" has no member "pack3"

cxx-flag-on-c-file:
  - "error: invalid argument '-std=gnu++14' not allowed with 'C/ObjC'"
  - "cc1: error: command line option '-std=c++11' is valid for C++/ObjC++ but not for C [-Werror]"
  - "clang -Werror -stdlib=libc++ -c gif.c\nclang: error: argument unused during compilation: '-stdlib=libc++' [-Werror,-Wunused-command-line-argument]"

glibc-too-new-for-cuda:
  - '/usr/include/bits/mathcalls.h(206): error: exception specification is incompatible with that of previous function "rsqrt" (declared at line 629 of /opt/cuda/bin/../targets/x86_64-linux/include/crt/math_functions.h)'
  - '/usr/include/aarch64-linux-gnu/bits/math-vector.h(30): error: identifier "__Float32x4_t" is undefined'
  - |
    /usr/include/bits/mathcalls.h:81:1: error: exception specification in declaration does not match previous declaration
    /usr/local/cuda/include/crt/math_functions.h:2556:62: note: previous declaration is here

executable-stack:
  - "OSError: libtorch_cpu.so: cannot enable executable stack as shared object requires: Permission denied"
  - "./app: error while loading shared libraries: libc10.so: cannot enable executable stack as shared object requires"
  - "/usr/bin/ld: error: ittptmark64.S.o: is triggering the generation of an executable stack because it does not have a .note.GNU-stack section"

glibc-too-new:
  - "/usr/bin/ld: libmkl.a(pow.o): undefined reference to `__pow_finite'"
  - "mkldnn/cpu.c:9:10: fatal error: sys/sysctl.h: No such file or directory"
  - |
    breakpad/exception_handler.cc:141:49: error: no matching function for call to 'max(int, long int)'
      141 |   static const unsigned size = std::max(16384, SIGSTKSZ);

binutils-too-old:
  - "{standard input}:88: Error: no such instruction: `tileloadd (%rax,%rbx,1),%tmm0'"
  - "/tmp/cc1.s:40: Error: no such instruction: `shlx %rax,%rbx,%rcx'"
  - "/tmp/cc1.s:40: Error: bad register name `%zmm0'"
  - "/tmp/cc1.s:40: Error: unsupported instruction `vpdpbusd'"
  - "/tmp/cc1.s:40: Error: unknown mnemonic `bfmmla' -- `bfmmla v0.4s,v1.8h,v2.8h'"
  - "/tmp/cc1.s:7: Error: unknown pseudo-op: `.base64'"
  - "/usr/bin/ld: Ops.o: unrecognized relocation (0x2a) in section `.text'"
  - "/opt/conda/compiler_compat/ld: /lib/libm.so.6: unknown type [0x13] section `.relr.dyn'"

compiler-too-old:
  - "c++: error: unrecognized command line option '-std=c++17'"
  - "cc: error: unrecognized command-line option '-mavx512fp16'; did you mean '-mavx512bf16'?"

deployment-target-too-old:
  - "Files.cpp:9:20: error: 'path' is unavailable: introduced in macOS 10.15"

sdk-lacks-name:
  - "Resize.mm:2:4: error: expected a type\n- (MPSGraphResizeNearestRoundingMode)mode;\n   ^"
  - "Device.mm:30:9: error: use of undeclared identifier 'MTLLanguageVersion3_1'"
  - "Sort.mm:30:9: error: no visible @interface for 'MPSGraph' declares the selector 'argSortWithTensor:axis:name:'"
  - "Alloc.mm:30:9: error: property 'hasUnifiedMemory' not found on object of type 'id<MTLDevice>'"
  - "Undefined symbols for architecture x86_64:\n  \"_OBJC_CLASS_$_MPSGraphFFTDescriptor\", referenced from:"
  - "clang++ -isysroot /SDKs/MacOSX10.14.sdk -c a.cpp\na.cpp:3:9: error: no member named 'aligned_alloc' in namespace 'std'"

toolkit-dropped-name:
  - 'Module.cu(40): error: class "cudaDeviceProp" has no member "clockRate"'
  - "Scan.cu:40:9: error: no template named 'TransformInputIterator' in namespace 'cub'"

toolkit-lacks-name:
  - "Blas.cpp:40:9: error: 'CUBLAS_COMPUTE_32F' was not declared in this scope"
  - "Graph.cpp:40:9: error: unknown type name 'cudaGraphExec_t'"
  - "Graph.cpp:40:9: error: 'CUmemGenericAllocationHandle' does not name a type"
  - "Props.cpp:40:9: error: 'struct cudaDeviceProp' has no member named 'maxBlocksPerMultiProcessor'"
  - 'Sort.cu(40): error: identifier "CUDA_R_16BF" is undefined'
  - "BFloat16.h:9:10: fatal error: cuda_bf16.h: No such file or directory"
  - "/usr/bin/ld: libtorch_cuda.so: undefined reference to `cusparseSpSM_solve'"

cuda-library-lacks-name:
  - "Conv.cpp:40:9: error: 'CUDNN_DATA_BFLOAT16' was not declared in this scope"
  - "NCCL.cpp:40:9: error: use of undeclared identifier 'ncclCommSplit'"

cxx-standard-too-old:
  - |
    a.cpp:3:6: error: 'string_view' in namespace 'std' does not name a type
    a.cpp:3:1: note: 'std::string_view' is only available from C++17 onwards

missing-include:
  - "Math.h:9:20: error: 'numeric_limits' is not a member of 'std'"
  - "Log.cpp:9:20: error: no member named 'runtime_error' in namespace 'std'"
  - "Log.cpp:9:20: error: implicit instantiation of undefined template 'std::__1::basic_stringstream<char>'"
  - "Pool.cpp:9:20: error: 'sleep_for' is not a member of 'std::this_thread'"
  - "Shape.h:9:20: error: field 'sizes' has incomplete type 'std::array<long int, 2>'"
  - "Copy.cpp:9:3: error: there are no arguments to 'memcpy' that depend on a template parameter, so a declaration of 'memcpy' must be available [-fpermissive]"
  - "gif.c:9:3: error: 'INT_MAX' undeclared (first use in this function)"
  - "a.cpp:3:6: error: 'latch' is not a member of 'std'\na.cpp:1:1: note: 'std::latch' is defined in header '<latch>'"

int64-format:
  - "a.cpp:9:9: error: format '%lld' expects argument of type 'long long int', but argument 2 has type 'int64_t' {aka 'long int'} [-Werror=format=]"
  - "a.cpp:9:9: error: format specifies type 'unsigned long' but the argument has type 'uint64_t' (aka 'unsigned long long') [-Werror,-Wformat]"

long-against-int64:
  - "ld: Undefined symbols:\n  unsigned long at::Tensor::item<unsigned long>() const, referenced from:"
  - "Undefined symbols for architecture arm64:\n  \"long* at::TensorBase::data_ptr<long>() const\", referenced from:"
  - "ImportError: dlopen(/env/torchvision/_C.so, 2): Symbol not found: __ZNK2at6Tensor8data_ptrIlEEPT_v"
  - "ImportError: /env/ops.so: undefined symbol: _ZNK2at10TensorBase8data_ptrIxEEPT_v"
  - "/Users/u/Ops.cpp:9:3: error: conversion from 'long' to 'c10::IValue' is ambiguous"
  - "Ops.cpp:9:3: error: no viable conversion from 'vector<long>' to 'IntArrayRef' (aka 'ArrayRef<long long>')"
  - 'Ops.cu(9): error: argument of type "long *" is incompatible with parameter of type "long long *"'

implicit-declaration:
  - "Ops.c:9:3: error: implicit declaration of function 'helper' [-Werror=implicit-function-declaration]"

warning-made-error:
  - "a.cpp:3:1: error: redundant redeclaration of 'int f()' in same scope [-Werror=redundant-decls]"
  - "aten/src/ATen/Utils.cpp:10:3: error: unused variable 'x' [-Werror=unused-variable]"
  - "breakpad/a.cc:10:3: error: 'sprintf' is deprecated [-Werror,-Wdeprecated-declarations]"
  - "a.c:10:3: error: passing argument 1 of 'f' from incompatible pointer type [-Wincompatible-pointer-types]"
  - "a.h:1:1: error: \"X\" redefined [-Werror]"
  - "cc1plus: warnings being treated as errors\na.cc:3: warning: unused variable 'x'"
  - "ld: fatal warning(s) induced error (-fatal_warnings)"

compilers-mangle-differently:
  - "ImportError: /env/torch/lib/libtorch_cuda.so: undefined symbol: _ZNK2at10TensorBase14const_data_ptrIfLi0EEEPKT_v"

library-from-another-install:
  - "python: symbol lookup error: /env/torch/lib/libtorch_python.so: undefined symbol: _ZN3c104impl8GPUTrace13gpuTraceStateE"
  - "ImportError: /env/torch/_C.cpython-310-x86_64-linux-gnu.so: undefined symbol: _ZN5torch10initModuleEv"
  - |
    ImportError: dlopen(/env/torch/_C.so, 2): Symbol not found: __ZN3c105ErrorC1Ev
      Referenced from: /env/torch/lib/libtorch_cpu.dylib
      Expected in: /usr/local/lib/libc10.dylib
  - |
    c++ -o bin/torch_shm_manager manager.o /usr/local/lib/libc10.so
    /usr/bin/ld: lib/libtorch_cpu.so: undefined reference to `c10::SymInt::sym_eq(c10::SymInt const&) const'

extension-mismatch:
  - "RuntimeError: Failed to import the model because of the following error:\n/env/attn.so: undefined symbol: _ZN2at4_ops3add4callEv"
  - "ImportError: /env/flash_attn_2_cuda.so: undefined symbol: _ZN2at4_ops5zeros4callEN3c108ArrayRefINS2_6SymIntEEE"
  - "ImportError: /env/scatter.so: undefined symbol: _ZN2at5emptyEN3c108ArrayRefIlEERKNS0_13TensorOptionsE"
