# Model-written logs, by the kind that each must be given, in the words of tools that are not here.
host-compiler-too-new:
  - "nvcc fatal   : The version ('10.0') of the host compiler ('Apple clang') is not supported"
  - "/usr/local/cuda/include/host_config.h:119:2: error: #error -- unsupported GNU version! gcc 4.9 and up are not supported!"
  - "/usr/local/cuda/include/crt/host_config.h:147:2: error: -- unsupported clang version! clang version must be less than 16 and greater than 3.2"
  - "RuntimeError: The current installed version of g++ (13.2.0) is greater than the maximum required version by CUDA 11.8."
  - '/usr/include/stdlib.h(141): error: identifier "_Float32" is undefined'
  - |
    CMake Error at /usr/share/cmake/Modules/CMakeDetermineCompilerId.cmake:780 (message):
      Compiling the CUDA compiler identification source file
      "CMakeCUDACompilerId.cu" failed.

      Compiler: /usr/local/cuda/bin/nvcc

      The output was:

      1

      In file included from /usr/local/cuda/include/cuda_runtime.h:83,

      /usr/local/cuda/include/crt/host_config.h:132:2: error: #error --
      unsupported GNU version! gcc versions later than 11 are not supported!

no-gpu-architecture:
  - |
    Traceback (most recent call last):
      File "/env/torch/utils/cpp_extension.py", line 883, in unix_cuda_flags
        cflags + _get_cuda_arch_flags(cflags))
                 ^^^^^^^^^^^^^^^^^^^^^^^^^^^^
      File "/env/torch/utils/cpp_extension.py", line 2727, in _get_cuda_arch_flags
        arch_list[-1] += '+PTX'
        ~~~~~~~~~^^^^
    IndexError: list index out of range

unsupported-gpu-architecture:
  - |
    -- Found CUDA: /usr/local/cuda-12.4 (found version "12.4")
    -- The CUDA compiler identification is NVIDIA 12.4.131
    /usr/bin/nvcc -arch=sm_35 -c Sort.cu
    nvcc fatal   : Unsupported gpu architecture 'compute_35'
  - "nvcc fatal   : Value 'sm_35' is not defined for option 'gpu-architecture'"
  - "ptxas fatal   : Value 'sm_90a' is not defined for option 'gpu-name'"
  - "clang++: error: unsupported CUDA gpu architecture: sm_20"
  - "ValueError: Unknown CUDA arch (3.0) or GPU not supported"
  - |
    CMake Error at cmake/select_compute_arch.cmake:225 (message):
      Unknown CUDA Architecture Name 8.9 in CUDA_SELECT_NVCC_ARCH_FLAGS

gpu-too-old-for-source:
  - "Pool.cu:40:12: error: use of undeclared identifier '__ldg'"
  - "ptxas /tmp/x.ptx, line 81; error   : Feature 'shf' requires .target sm_32 or higher"
  - 'Conv.cu(88): error: no instance of overloaded function "__ldg" matches the argument list'

libnop-template-keyword:
  - "nop/types/variant.h:265:26: error: a template argument list is expected after a name prefixed by the template keyword"

libcxx-forbids-specialisation:
  - "c10/util/strong_type.h:1608:8: error: 'is_arithmetic' cannot be specialized: Users are not allowed to specialize this standard library entity [-Winvalid-specialization]"
  - "c10/util/strong_type.h:1608:8: error: 'is_arithmetic' cannot be specialized"

fbgemm-werror:
  - "/src/third_party/fbgemm/src/QuantUtils.cc:88:12: error: variable length arrays in C++ are a Clang extension [-Werror,-Wvla-cxx-extension]"
  - |
    FAILED: third_party/fbgemm/CMakeFiles/fbgemm_avx512.dir/src/UtilsAvx512.cc.o
    /usr/lib/gcc/x86_64-pc-linux-gnu/14/include/avx512fintrin.h:206:11: error: '__Y' is used uninitialized [-Werror=uninitialized]
  - |
    [ 12%] Building CXX object third_party/fbgemm/CMakeFiles/fbgemm_avx2.dir/src/Utils.cc.o
    /usr/include/c++/13/bits/stl_algobase.h:437:30: error: 'memmove' writing 8 bytes [-Werror=stringop-overflow=]
    cc1plus: all warnings being treated as errors
    make[2]: *** [third_party/fbgemm/CMakeFiles/fbgemm_avx2.dir/src/Utils.cc.o] Error 1
  - |
    FAILED: third_party/fbgemm/CMakeFiles/fbgemm_generic.dir/src/Utils.cc.o
    error: unknown warning option '-Wno-maybe-uninitialized' [-Werror,-Wunknown-warning-option]

fbgemm-inline-assembly:
  - |
    FAILED: third_party/fbgemm/CMakeFiles/fbgemm_avx512.dir/src/FbgemmFP16UKernelsAvx512.cc.o
    <inline asm>:2:18: error: unknown token in expression
  - "/src/third_party/fbgemm/src/FbgemmFP16UKernelsAvx512_256.cc:18:8: error: invalid operand for instruction"

missing-cstdint:
  - "kineto/src/Config.h:40:3: error: 'uint32_t' was not declared in this scope"
  - "tensorpipe/common/memory.h:22:8: error: 'uint64_t' in namespace 'std' does not name a type; did you mean 'wint_t'?"
  - "gloo/types.h:66:11: error: unknown type name 'uint8_t'"
  - 'gloo/types.h(66): error: identifier "uint8_t" is undefined'
  - "c10/core/Device.h:20:7: error: 'int8_t' does not name a type; did you mean 'u_int8_t'?"
  - |
    c10/core/Layout.h:9:19: error: found ':' in nested-name-specifier, expected '::'
        9 | enum class Layout : uint8_t { Strided };
          |                   ^

openmp-header-missing:
  - "ATen/ParallelOpenMP.h:11:10: fatal error: omp.h: No such file or directory"
  - "clang: error: unsupported option '-fopenmp'"
  - 'ParallelOpenMP.h(11): catastrophic error: cannot open source file "omp.h"'

protobuf-mismatch:
  - "caffe2/proto/caffe2.pb.h:12:2: error: #error This file was generated by a newer version of protoc which is"
  - 'onnx/onnx-ml.pb.h:13:2: error: "Protobuf C++ gencode is built with an incompatible version of"'
  - "onnx/onnx.pb.h:23:10: fatal error: google/protobuf/generated_message_table_driven.h: No such file or directory"
  - "onnx/onnx.pb.cc:315:5: error: 'OnShutdownDestroyMessage' is not a member of 'google::protobuf::internal'"
  - "onnx/onnx-ml.pb.h:47:1: error: unknown type name 'PROTOBUF_NAMESPACE_OPEN'"
  - '/opt/homebrew/include/google/protobuf/port_def.inc:205:1: error: static_assert failed "Protobuf only supports C++14 and newer."'
  - |
    onnx/onnx-ml.pb.h:5120:18: error: no matching member function for call to 'Mutable'
      return name_.Mutable(&Empty(), GetArena());
             ~~~~~~^~~~~~~
    /usr/local/include/google/protobuf/arenastring.h:238:16: note: candidate function not viable

protobuf-constinit:
  - "onnx/onnx_onnx_torch-ml.pb.cc:53:97: error: variable does not have a constant initializer"
  - "onnx/onnx-ml.pb.cc:53:97: error: 'constinit' variable 'onnx::_AttributeProto_default_instance_' does not have a constant initializer"

numpy2-headers:
  - "torch/csrc/utils/tensor_numpy.cpp:404:35: error: 'PyArray_Descr' {aka 'struct _PyArray_Descr'} has no member named 'elsize'"
  - "tensor_numpy.cpp:404:35: error: 'PyArray_Descr {aka struct _PyArray_Descr}' has no member named 'elsize'"

python-too-new:
  - "pybind11/cast.h:446:36: error: member access into incomplete type 'PyFrameObject' (aka '_frame')"
  - "python_tracer.cpp:90:20: error: 'PyThreadState' {aka 'struct _ts'} has no member named 'frame'; did you mean 'cframe'?"
  - "eval_frame.c:31:16: error: no member named 'cframe' in 'struct _ts'"
  - "eval_frame.c:12:9: error: invalid use of incomplete typedef 'PyFrameObject' {aka 'struct _frame'}"
  - "torch/csrc/Size.cpp:190:1: error: cannot convert 'std::nullptr_t' to 'Py_ssize_t {aka long int}' in initialization"
  - "python_numbers.h:33:11: error: '_PyLong_Sign' was not declared in this scope"
  - "ModuleNotFoundError: No module named 'distutils'"
  - |
    torch/csrc/autograd/init.cpp:60:22: error: expression is not assignable
      Py_TYPE(&Meta) = &PyType_Type;
      ~~~~~~~~~~~~~~ ^

metal-toolchain-too-old:
  - "error: invalid value 'metal3.1' in '-std=metal3.1'"
  - "aten/src/ATen/native/mps/kernels/Gamma.metal:40:12: error: unknown type name 'bfloat'; did you mean 'float'?"
  - "kernels/Attention.metal:3:10: fatal error: 'metal_tensor' file not found"
  - |
    [ 60%] Compiling Linear.metal to Linear_40.air
    c10/metal/matmul.h:31:9: error: no template named 'matmul2d' in namespace 'mpp::tensor_ops'
    make[2]: *** [caffe2/aten/src/ATen/Linear_40.air] Error 1

metal-compiler-missing:
  - 'xcrun: error: unable to find utility "metal", not a developer tool or in PATH'
  - "error: cannot execute tool 'metal' due to missing Metal Toolchain; use: xcodebuild -downloadComponent MetalToolchain"

ffmpeg-mismatch:
  - "decoder/stream.cpp:68:42: error: use of undeclared identifier 'AV_CODEC_CAP_INTRA_ONLY'"
  - "decoder/video_stream.cpp:125:32: error: 'AVFrame' {aka 'struct AVFrame'} has no member named 'key_frame'"
  - "decoder/audio_stream.cpp:14:36: error: no member named 'channels' in 'AVCodecContext'"
  - "decoder/decoder.cpp:21:36: error: use of enum 'AVLockOp' without previous declaration"
  - "decoder/decoder.cpp:21:36: error: ISO C++ forbids forward references to 'enum' types\nint lock(void** m, enum AVLockOp op) {\n                        ^"
  - "decoder/stream.cpp:32:30: error: invalid conversion from 'const AVCodec*' to 'AVCodec*' [-fpermissive]"
  - "decoder/stream.cpp:32:10: error: cannot initialize return object of type 'AVCodec *' with an rvalue of type 'const AVCodec *'"

pybind11-headers-missing:
  - "torch/csrc/Exceptions.h:12:10: fatal error: pybind11/pybind11.h: No such file or directory"
  - "torch/csrc/Exceptions.h:12:10: fatal error: 'pybind11/pybind11.h' file not found"

submodule-stale:
  - "ProcessGroupGloo.cpp:90:11: error: no member named 'setTimeout' in 'gloo::AllreduceOptions'"
  - "kineto_shim.cpp:20:30: error: 'CUDA_SYNC' is not a member of 'libkineto::ActivityType'"
  - "qlinear.cpp:77:9: error: no matching function for call to 'fbgemm::PackBMatrix<signed char>::PackBMatrix(int)'"
  - "qembeddingbag.cpp:40:13: error: no member named 'GenerateEmbeddingSpMDMNBit' in namespace 'fbgemm'"
  - "xnnpack/Linear.cpp:31:5: error: too many arguments to function 'xnn_status xnn_create_fully_connected_nc_f32(size_t)'"
  - "third_party/ideep/include/ideep/computations.hpp:42:7: error: unknown type name 'mkldnn_shuffle_desc_t'"
  - "mkl-dnn/src/common/dnnl_thread.hpp:115:12: error: 'DNNL_THR_SYNC' was not declared in this scope"
  - "adagrad_op.h:50:9: error: no matching function for call to object of type 'typename fbgemm::SparseAdaGradSignature<int>::Type'"

nnpack-object-rejected:
  - "ld: in lib/libnnpack.a(2d-fourier-8x8.py.o), section __TEXT/__const address out of range for architecture x86_64"
  - "ld: malformed mach-o: section __TEXT/__const extends beyond its segment in 'lib/libnnpack.a[12](softmax.py.o)'"

relocation-overflow:
  - "crtstuff.c:(.text+0x3): relocation truncated to fit: R_X86_64_PC32 against `.tm_clone_table'"
  - "ld.lld: error: Sort.cu.o:(function f: .text+0x7): relocation R_X86_64_PC32 out of range: 2254857830 is not in [-2147483648, 2147483647]"
  - "/usr/bin/ld.gold: error: Sort.cu.o: relocation overflow: reference to local symbol 7"
  - "ld: 32-bit RIP relative reference out of range (2303459120 max is +/-2GB)"
  - "crti.o: in function `_init':\n(.init+0xb): relocation truncated to fit: R_X86_64_REX_GOTPCRELX against undefined symbol `__gmon_start__'"

openmp-runtime-mismatch:
  - "ImportError: /env/torch/lib/libtorch_cpu.so: undefined symbol: __kmpc_fork_call"
  - "ld.lld: error: undefined symbol: __kmpc_global_thread_num"
  - |
    Undefined symbols for architecture x86_64:
      "___kmpc_barrier", referenced from:
  - "ImportError: dlopen(/env/torch/_C.so, 0x0002): symbol not found in flat namespace '___kmpc_fork_call'"
  - "lib/libtorch_cpu.so: undefined reference to `GOMP_parallel'"

library-not-found:
  - "ld.lld: error: unable to find library -lsleef"
  - "ld: library not found for -lsleef"
  - "ld: library 'sleef' not found"
  - "mold: fatal: library not found: sleef"
