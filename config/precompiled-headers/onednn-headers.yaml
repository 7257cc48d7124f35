# The families of oneDNN's sources, after PyTorch's own.
extends: pytorch-headers.yaml
slow:
  "*/memory_zero_pad.cpp.o": 60  # Up to 260 for a Mac, as is the next.
  "*/simple_resampling.cpp.o": 60
  "*/ref_rnn.cpp.o": 120
  "*/cpu_convolution_list.cpp.o": 60
  "*/dnnl_graph_*.dir/*": 7
families:
  # Each is one function of thousands of calls, which runs once and writes a kernel. Inlining
  # those takes clang minutes, and -O0 would give the function a stack frame of 160 kB.
  onednn-generators:
    objects: ["*/dnnl_cpu_x64.dir/gemm/*_autogen.cpp.o"]
    seconds: 4
    headers: [cpu/x64/jit_generator.hpp]
    options: [-O1, -fno-inline]
  onednn-jit:
    objects: ["*/dnnl_cpu_x64.dir/*"]
    seconds: 8
    headers:
      - common/dnnl_thread.hpp
      - common/primitive.hpp
      - cpu/x64/jit_generator.hpp
  onednn:
    objects: ["*/dnnl_cpu.dir/*", "*/dnnl_common.dir/*"]
    seconds: 4
    headers: [common/dnnl_thread.hpp, common/type_helpers.hpp, common/primitive.hpp]
