# Known faults of particular GPUs. An entry gives a failure a name; the check still fails.
# `gpu` is searched for in the GPU's name and `cases` is matched at the start of a case's name.
# Another case has the fault too if it passes once one of `ops` is replaced by its equivalent.
format: 1
faults:
  linear:
    summary: F.linear and torch.mv return wrong values at small batches, without an error.
    reported_on: a Radeon RX 6900 XT from 256 input features; an AMD eGPU since macOS 15.7.8
    links:
      - https://github.com/pytorch/pytorch/issues/178697
      - https://github.com/lllyasviel/Fooocus/issues/4219
    device: mps
    gpu: &amd AMD|Radeon
    cases: '(linear|mv) '
    ops: [linear, mv]

  argmax:
    summary: argmax returns zeros or -9223372036854775808.
    reported_on: Radeon Pro 5700 XT, RX 6800 and RX 6900 XT, macOS 12.7 to 13.5
    links:
      - https://github.com/pytorch/pytorch/issues/92311
      - https://github.com/pytorch/pytorch/issues/112186
    device: mps
    gpu: *amd
    cases: 'argmax '
    ops: [argmax]

  multinomial:
    summary: multinomial returns -9223372036854775808 for one sample.
    reported_on: a Radeon Pro 5700 XT, macOS 13.3
    links:
      - https://github.com/pytorch/pytorch/issues/92752
      - https://github.com/pytorch/pytorch/issues/98612
    device: mps
    gpu: *amd
    cases: 'multinomial '

  int64:
    summary: int64 arithmetic is cut to 32 bits.
    reported_on: a MacBook Pro with an AMD GPU, before macOS 13
    links: [https://github.com/pytorch/pytorch/issues/78848]
    device: mps
    gpu: *amd
    cases: '\w+ above 2\*\*32 '

  occasional-nan:
    summary: conv1d and mm return NaN in a few runs of a hundred.
    reported_on: an Intel iMac, macOS 12.5
    links: [https://github.com/pytorch/pytorch/issues/84138]
    device: mps
    gpu: *amd
    cases: '(conv1d|mm) .*100 times'

  layer-norm:
    summary: layer_norm gives NaN or infinity in long sequences, and can crash in float16.
    reported_on: a Radeon Pro 5700 XT, macOS 13.5; a Vega 20, macOS 13.3
    links:
      - https://github.com/pytorch/pytorch/issues/107294
      - https://github.com/AUTOMATIC1111/stable-diffusion-webui/pull/10201
    device: mps
    gpu: *amd
    cases: 'layer_norm (9x1024|.* float16)'
    ends: [wrong, crashed]

  nearest:
    summary: Nearest-neighbour upsampling corrupts the image.
    reported_on: a Radeon RX 6900 XT, macOS 12
    links: [https://github.com/Comfy-Org/ComfyUI/issues/4127]
    device: mps
    gpu: *amd
    cases: interpolate nearest

  simd-group-matrices:
    summary: Cholesky and the large int8 product use matrix instructions that only Apple's GPUs have.
    reported_on: no card yet; it follows from the kernels in torch 2.7 and 2.11
    device: mps
    gpu: &not-apples AMD|Radeon|Intel
    cases: '(cholesky|_weight_int8pack_mm) '
    ends: [crashed, wrong]

  shuffle-and-fill:
    summary: cummax, cummin and logcumsumexp use a SIMD shuffle that only Apple's GPUs have.
    reported_on: a Radeon RX 6900 XT, for that instruction in another program; torch 2.11 uses it
    links: [https://github.com/WebODM/OpenSplat/issues/152]
    device: mps
    gpu: *not-apples
    cases: '(cummax|cummin|logcumsumexp) '
    ends: [crashed, wrong]

  rms-norm:
    summary: rms_norm assumes 32 lanes, and Polaris and Vega have 64.
    reported_on: no card yet; it follows from the kernels in torch 2.7
    device: mps
    gpu: *amd
    cases: 'rms_norm \d'
