# Families of PyTorch's sources, and the headers precompiled for each. docs/contributing/speed.md has the rules.
format: 1

# Made before anything else, because another tool, or Python's or NumPy's headers, can make them fail.
first: ["*.air", "*.pb.cc.o", "*/cuda/Sleep.cu.o", "*/cudnn/Conv_v8.cpp.o", "*/RowwiseScaledMM.cu.o",
        "*/utils/tensor_numpy.cpp.o"]

# A file that sets any other macro before an #include is compiled the stock way.
# These only turn on checks of a file's own includes, or mean nothing to the headers below.
harmless_macros:
  - TORCH_ASSERT_NO_OPERATORS
  - TORCH_ASSERT_ONLY_METHOD_OPERATORS
  - __STDC_FORMAT_MACROS
  - _USE_MATH_DEFINES
  - WIN32_LEAN_AND_MEAN
  - RESTRICT

# Seconds, on the scale of the families' below. These few objects are nearly half of the compile.
# The first pattern that matches wins.
slow:
  "*.c.o": 1
  # These register few kernels or none for AVX-512, so the compiler drops most of their code.
  "*/SortingKernel.cpp.AVX512*": 10
  "*/GridSamplerKernel.cpp.AVX512*": 6
  "*/BinaryOpsKernel.cpp.AVX512*": 25
  "*/FlashAttentionKernel.cpp.*": 190
  "*/VariableType_*": 85
  "*/CopyKernel.cpp.*": 110
  "*/SortingKernel.cpp.*": 100
  "*/GridSamplerKernel.cpp.*": 90
  "*/TraceType_*": 70
  "*/BinaryOpsKernel.cpp.*": 80
  "*/autograd/generated/Functions.cpp.o": 75
  "*/LazyNativeFunctions.cpp.o": 75
  "*/ATen/Operators_*": 70
  "*/ATen/RegisterCPU.cpp.o": 95
  "*/ATen/RegisterCPU_*": 30
  "*/ATen/RegisterMeta*": 70
  "*/ATen/RegisterComposite*Autograd.cpp.o": 65
  "*/ATen/RegisterComposite*Autograd_*": 85
  "*/ATen/RegisterComposite*NonFunctional*": 60
  "*/ATen/RegisterFunctionalization_*": 50
  "*/UnaryOpsKernel.cpp.*": 60
  "*/ADInplaceOrViewType_*": 45
  "*/static/generated_ops.cpp.o": 75
  "*/distributed/c10d/init.cpp.o": 75
  "*/jit/python/*init.cpp.o": 65
  "*.cu.o": 60  # For one architecture.
  "*/cudnn/MHA.cpp.o": 150
  "*/cudnn/Conv_v8.cpp.o": 80
  "*/torch_cuda*.dir/*": 12
  # In no family, where an object would count as 1.
  "*/tensorpipe.dir/*": 4
  "*/gloo.dir/*": 2

# The first family with a pattern that matches the object's path wins. `seconds` is a typical
# file's cost, for a first build's ETA. Keep caffe2/core/macros.h out of every list: it holds
# the commit and the flags, so a whole family would miss the cache after any change.
families:
  alone:
    objects:
      # Flags of their own, so nothing to share a header with.
      - "*/native/mkl/SpectralOps.*"
      - "*.c.o"
      - "*.cu.o"
      - "*.mm.o"
      - "*/perfkernels/*"
      # clang rejects these after their family's header, and ccache keeps no failure.
      - "*/jit/frontend/tracer.cpp.o"
      - "*/utils/object_ptr.cpp.o"
    seconds: 6

  python:
    objects: ["*/torch_python.dir/*"]
    seconds: 11
    headers:
      - torch/csrc/python_headers.h
      - ATen/ATen.h
      - torch/csrc/utils/pybind.h
      - torch/csrc/Exceptions.h
      - torch/csrc/DynamicTypes.h
      - torch/csrc/autograd/python_variable.h
      - torch/csrc/utils/python_arg_parser.h
      - torch/csrc/utils/python_strings.h
      - torch/csrc/autograd/utils/wrap_outputs.h
      - torch/csrc/autograd/generated/variable_factories.h
      - torch/csrc/jit/frontend/tracer.h
      - torch/csrc/jit/python/pybind_utils.h
      - torch/csrc/jit/jit_log.h

  kernels:  # Precompiled once for each CPU level, whose flags differ.
    objects: ["*/torch_cpu.dir/*.DEFAULT.cpp.o", "*/torch_cpu.dir/*.AVX*.cpp.o"]
    seconds: 7.5
    headers:
      - ATen/core/Tensor.h
      - ATen/Context.h
      - ATen/Dispatch.h
      - ATen/OpMathType.h
      - ATen/Parallel.h
      - ATen/TensorIterator.h
      - ATen/native/DispatchStub.h
      - ATen/cpu/vec/vec.h
      - ATen/cpu/vec/functional.h
      - ATen/native/cpu/Loops.h
      - c10/util/irange.h

  aten-core:  # Built with a flag that forbids the operator headers.
    objects:
      - "*/torch_cpu.dir/__/aten/src/ATen/core/*"
      - "*/torch_cpu.dir/*/jit/frontend/error_report.*"
      - "*/torch_cpu.dir/*/jit/frontend/function_schema_parser.*"
      - "*/torch_cpu.dir/*/jit/frontend/lexer.*"
      - "*/torch_cpu.dir/*/jit/frontend/schema_type_parser.*"
      - "*/torch_cpu.dir/*/jit/frontend/source_range.*"
      - "*/torch_cpu.dir/*/jit/frontend/strtod.*"
    seconds: 3
    headers: &aten
      - ATen/core/Tensor.h
      - ATen/core/ivalue.h
      - ATen/core/jit_type.h
      - ATen/core/dispatch/Dispatcher.h
      - ATen/Context.h
      - ATen/Dispatch.h
      - ATen/ExpandUtils.h
      - ATen/NamedTensorUtils.h
      - ATen/Parallel.h
      - ATen/TensorIterator.h
      - ATen/TensorMeta.h
      - ATen/TensorUtils.h
      - ATen/WrapDimUtils.h
      - ATen/native/DispatchStub.h
      - torch/library.h
      - c10/util/irange.h

  autograd:
    objects:
      - "*/torch_cpu.dir/*/ATen/functorch/*"
      - "*/torch_cpu.dir/*/torch/csrc/autograd/*"
      - "*/torch_cpu.dir/*/torch/csrc/inductor/*"
      - "*/torch_cpu.dir/*/torch/csrc/lazy/*"
      - "*/torch_cpu.dir/*/torch/csrc/profiler/*"
      - "*/torch_cpu.dir/*/torch/csrc/utils/*"
    seconds: 7
    serial: true
    headers:
      - ATen/ATen.h
      - ATen/core/dispatch/Dispatcher.h
      - ATen/Parallel.h
      - ATen/TensorIterator.h
      - torch/library.h
      - torch/csrc/autograd/function.h
      - torch/csrc/autograd/variable.h

  registrations:  # Mostly generated, each with one function that names hundreds of operators.
    objects:
      - "*/torch_cpu.dir/__/aten/src/ATen/Register*"
      - "*/torch_cpu.dir/__/aten/src/ATen/Operators_*"
    seconds: 9
    serial: true
    headers: *aten
    wider: {ATen/ATen.h: autograd}

  aten:
    objects: ["*/torch_cpu.dir/*aten/src/ATen/*"]
    seconds: 3
    headers: *aten
    wider: {ATen/ATen.h: autograd}

  api:
    objects: ["*/torch_cpu.dir/*/torch/csrc/api/*"]
    seconds: 3.5
    serial: true
    headers:
      - torch/types.h
      - torch/utils.h
      - torch/nn/cloneable.h
      - torch/nn/functional.h
      - torch/nn/init.h
      - torch/nn/module.h
      - torch/nn/pimpl.h
      - torch/serialize/archive.h

  tensorexpr:
    objects: ["*/torch_cpu.dir/*/torch/csrc/jit/tensorexpr/*"]
    seconds: 10
    serial: true
    headers:
      - ATen/ATen.h
      - torch/csrc/jit/ir/ir.h
      - torch/csrc/jit/jit_log.h
      - torch/csrc/jit/tensorexpr/ir.h
      - torch/csrc/jit/tensorexpr/ir_simplifier.h
      - torch/csrc/jit/tensorexpr/tensor.h

  distributed:
    objects: ["*/torch_cpu.dir/*/torch/csrc/distributed/*"]
    seconds: 4.5
    serial: true
    headers:
      - ATen/ATen.h
      - fmt/format.h
      - torch/library.h
      - torch/types.h
      - torch/csrc/distributed/c10d/ProcessGroup.hpp
      - torch/csrc/distributed/rpc/rpc_agent.h
      - torch/csrc/jit/serialization/pickle.h

  jit:
    objects: ["*/torch_cpu.dir/*/torch/csrc/jit/*"]
    seconds: 4.5
    serial: true
    headers:
      - ATen/ATen.h
      - torch/library.h
      - torch/custom_class.h
      - torch/csrc/autograd/function.h
      - torch/csrc/jit/api/function_impl.h
      - torch/csrc/jit/api/module.h
      - torch/csrc/jit/ir/alias_analysis.h
      - torch/csrc/jit/ir/ir.h
      - torch/csrc/jit/jit_log.h
      - torch/csrc/jit/runtime/custom_operator.h
      - torch/csrc/jit/runtime/graph_executor.h
      - torch/csrc/jit/serialization/pickle.h

  c10:
    objects: ["*/c10.dir/*"]
    seconds: 1
    headers: [c10/util/Exception.h, c10/util/irange.h, c10/core/TensorImpl.h]

  onnx:
    objects: ["*/onnx.dir/*"]
    seconds: 4
    headers: [onnx/defs/schema.h, onnx/defs/function.h]

  protoc:
    objects: ["*/libprotoc.dir/*"]
    seconds: 1.5
    headers:
      - google/protobuf/descriptor.h
      - google/protobuf/descriptor.pb.h
      - google/protobuf/io/printer.h
      - google/protobuf/stubs/strutil.h
      - google/protobuf/wire_format.h

  protobuf:  # Its files order their own includes around macros; only the standard library is safe.
    objects: ["*/libprotobuf*.dir/*"]
    seconds: 2
    headers: [algorithm, atomic, functional, iostream, map, memory, mutex, set, sstream, string,
              unordered_map, unordered_set, vector]

  companions:
    objects: ["*/torchvision/csrc/*", "*/libtorchaudio.dir/*"]
    seconds: 3
    headers: [ATen/ATen.h, torch/types.h, torch/library.h, torch/autograd.h]
