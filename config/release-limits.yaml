# What a release of torch does on every device of a kind, however sound the build and the GPU.
#
# `cases` is matched at the start of a case's name, and `says` is searched for in its error.
# `kind` is one of:
#   refuses    an open refusal in unusual words: the case is unsupported
#   aborts     the process dies: the case is shown by name, and fails nothing
#   wrong      a wrong value: it gets this name, and fails until it is mended. Before torch 2.2
#              no wheel can be mended, so there it is shown by name and fails nothing
#   imprecise  upstream accepts more error than we do: the tolerance grows by `slack`
# `upstream` has the keys of upstream's own lists; tests/e2e/test_upstream_limits.py compares them.
format: 1
limits:
  half-index-gradient:
    summary: The gradient of x[index] and x[mask] exists only in float32.
    device: mps
    torch: <2.8
    cases: '(index|masked_select) .*float16.* \+backward'
    kind: refuses
    says: Expected scalar_type == ScalarType::Float
    upstream: [__getitem__]

  half-smooth-l1-gradient:
    summary: The gradient of smooth_l1_loss mixes a float32 constant into half types, and aborts.
    device: mps
    torch: <2.10
    cases: 'smooth_l1_loss .*float16.* \+backward'
    kind: aborts
    upstream: [nn.functional.smooth_l1_loss]

  half-convolution-gradient:
    summary: Metal aborts on the gradient of a convolution in a half type, wanting float32.
    device: mps
    cases: '(conv\w+|cnn|unet) .*float16.* \+backward'
    kind: aborts
    upstream:
      - nn.functional.conv1d
      - nn.functional.conv2d
      - nn.functional.conv3d
      - nn.functional.conv_transpose1d
      - nn.functional.conv_transpose2d

  conv3d:
    summary: conv3d does not work on an M1, and only in part on later GPUs.
    device: mps
    cases: 'conv3d '
    kind: aborts
    upstream: [nn.functional.conv3d]

  bfloat16-transposed-convolution:
    summary: conv_transpose2d in bfloat16 differs from the CPU's.
    device: mps
    cases: 'conv_transpose2d .*bfloat16'
    kind: wrong
    upstream: [nn.functional.conv_transpose2d]

  half-round:
    summary: round differs from the CPU's in the half types.
    device: mps
    torch: <2.13
    cases: 'round .*float16'
    kind: wrong
    upstream: [round]

  half-lstm:
    summary: Metal's LSTM can abort in a half type. Upstream tests it only in float32.
    device: mps
    cases: 'lstm .*float16'
    kind: aborts

  clamp-on-a-view:
    summary: clamp_ on a view that is not contiguous writes to the wrong places.
    device: mps
    torch: <2.7
    macos: <15
    cases: 'clamp_ '
    kind: wrong

  int64-reductions:
    summary: Sums and maxima of int64 are made in 32 bits, or refused.
    device: mps
    macos: <13.3
    cases: '(sum|max|cumsum) above 2\*\*32 '
    kind: wrong
    upstream: [cumsum]

  interpolate:
    summary: Upstream allows interpolate an error of 0.001.
    device: mps
    cases: 'interpolate bi.* float32'
    kind: imprecise
    slack: 32

  padded-average-pool-gradient:
    summary: >-
      The gradient of avg_pool2d ignores the padding of a channels-last input
      (https://github.com/pytorch/pytorch/issues/188344).
    device: cuda
    cases: 'avg_pool2d .* channels-last \+backward'
    kind: wrong

  oblong-adaptive-pool-gradient:
    summary: The gradient of adaptive_avg_pool2d is mis-scaled for channels-last, oblong windows.
    device: cpu
    torch: <2.2
    cases: 'adaptive_avg_pool2d .* channels-last \+backward'
    kind: wrong
