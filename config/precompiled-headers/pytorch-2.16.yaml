# The companions of this torch use its stable ABI, under which ATen's headers are an #error.
extends: pytorch-onednn.yaml
batches: pytorch-2.16-batches.json
families:
  companions:
    objects: ["*/torchvision/csrc/*", "*/src/libtorchaudio/*"]
    seconds: 2
    headers: [torch/csrc/stable/library.h, torch/csrc/stable/ops.h, torch/csrc/stable/tensor.h]
