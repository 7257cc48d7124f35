# How hard each part of PyTorch is compiled. docs/contributing/speed.md explains each key.
extends: onednn-headers.yaml
batches: pytorch-2.6-batches.json
skip_unlinked: true
harmless_macros+: [copysign]  # The generated Python bindings undefine it, for Windows.

families:
  cuda:
    objects: ["*/torch_cuda*.dir/*"]
    headers:
      - ATen/core/Tensor.h
      - ATen/core/dispatch/Dispatcher.h
      - ATen/Context.h
      - ATen/Dispatch.h
      - ATen/ExpandUtils.h
      - ATen/TensorIterator.h
      - ATen/TensorUtils.h
      - ATen/WrapDimUtils.h
      - ATen/cuda/CUDAContext.h
      - ATen/native/Resize.h
      - c10/cuda/CUDAGuard.h
      - torch/library.h
      - c10/util/irange.h
  onednn-graph-backend:
    objects: ["*/dnnl_graph_backend_dnnl.dir/*"]
    seconds: 7
    headers:
      - graph/interface/graph.hpp
      - graph/utils/pm/pbuilder.hpp
      - graph/backend/dnnl/common.hpp
      - graph/backend/dnnl/dnnl_partition_impl.hpp
      - graph/backend/dnnl/op_executable.hpp
      - graph/backend/dnnl/passes/utils.hpp
  onednn-graph:
    objects: ["*/dnnl_graph_*.dir/*"]
    seconds: 7
    headers: [graph/interface/graph.hpp, graph/interface/op.hpp]

# Not optimised. A profile cannot cover every operator, so nothing here computes on tensors for
# eager PyTorch or TorchScript's interpreter.
cold:
  - "*/torch/csrc/jit/*"
  - "*/torch_python.dir/csrc/jit/*"
  - "*/csrc/api/*"
  - "*/csrc/distributed/*"
  - "*/csrc/lazy/*"
  - "*/csrc/onnx/*"
  - "*/csrc/monitor/*"
  - "*/torch/nativert/*"
  - "*/autograd/generated/TraceType_*"
  - "*/ATen/RegisterFunctionalization_*"
  - "*/ATen/RegisterMeta*"
  - "*/ATen/nnapi/*"
  - "*/nnapi_backend.dir/*"
  - "*/onnx.dir/*"
  - "*/onnx_proto.dir/*"
  - "*/libprotobuf*.dir/*"
  - "*/libprotoc.dir/*"
  - "*/dnnl_graph_*.dir/*"
  # Primitives and types of oneDNN that torch's operators never ask for.
  - "*/dnnl_cpu*.dir/*resampling*"
  - "*/dnnl_cpu*.dir/*lrn*"
  - "*/dnnl_cpu*.dir/*shuffle*"
  - "*/dnnl_cpu*.dir/*group_normalization*"
  - "*/dnnl_cpu.dir/reorder/*_s4.*"
  - "*/dnnl_cpu.dir/reorder/*_u4.*"

# Exceptions to `cold`.
hot:
  # Seen in profiles of training, inference, TorchScript, torch.ops and `import torch`.
  - "*/jit/api/function_impl.*"
  - "*/jit/api/module.*"
  - "*/jit/api/object.*"
  - "*/jit/frontend/error_report.*"
  - "*/jit/frontend/function_schema_parser.*"
  - "*/jit/frontend/lexer.*"
  - "*/jit/frontend/schema_type_parser.*"
  - "*/jit/frontend/source_range.*"
  - "*/jit/frontend/strtod.*"
  - "*/jit/frontend/tracer.*"
  - "*/jit/ir/ir.*"
  - "*/jit/jit_log.*"
  - "*/jit/mobile/promoted_prim_ops.*"
  - "*/jit/python/init.*"
  - "*/jit/python/pybind_utils.*"
  - "*/jit/runtime/*graph_executor*"
  - "*/jit/runtime/interpreter.*"
  - "*/jit/runtime/operator.*"
  - "*/jit/runtime/register_*"
  - "*/jit/runtime/vararg_functions.*"
  # Each step passes through these with a GPU's fuser, a frozen model or several processes.
  - "*/torch_cuda*.dir/*"
  - "*/jit/passes/frozen_ops_to_mkldnn.*"
  - "*/jit/passes/tensorexpr_fuser.*"
  - "*/jit/tensorexpr/kernel.*"
  - "*/distributed/c10d/Ops.*"
  - "*/distributed/c10d/ProcessGroupGloo*"
  - "*/distributed/c10d/reducer.*"

# On an older card these raise an error at once. They are the heaviest files of a CUDA build.
newer_cards:
  "*/cuda/RowwiseScaledMM.cu.o": 8.0
  "*/cuda/ScaledGroupMM.cu.o": 8.0
  "*/cuda/GroupMM.cu.o": 8.0
  "*/cuda/MixedDtypesLinear.cu.o": 8.0
  "*/cuda/SparseSemiStructuredLinear.cu.o": 8.0
  "*/cuda/SparseSemiStructuredOps.cu.o": 8.0
  "*/cudnn/MHA.cpp.o": 8.0

cpus:
  baseline:
    omit: [AVX2, AVX512]
    cold: &onednn-avx512 ["*/dnnl_cpu_x64.dir/*avx512*", "*/dnnl_cpu_x64.dir/*amx*"]
  avx2:
    omit: [AVX512]
    cold: *onednn-avx512
    # Not cold, because the linker gives AVX2's kernels these objects' inline functions.
    light: &default-kernels ["*/torch_cpu.dir/*.DEFAULT.cpp.o"]
  avx512:
    light: *default-kernels
