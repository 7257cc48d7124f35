# docs/contributing/variants.md has the steps that made it.
description: PyTorch 2.8 with Metal for Intel Macs with an AMD GPU
extends: amd-mps
experimental: true
requires+: [six]
runtime_requires+: ["sympy>=1.13.3"]
torch:
  ref: v2.8.0
  commit: ba56102387ef21a3b04b357e5b183d48f0afefc7
  version: 2.8.0
  patches+: [torch/2.7/routes-for-amd-gpus.patch]
  patches-: [no-is-arithmetic-specialisation.patch, licences-in-order.patch]
torchvision:
  ref: v0.23.0
  commit: 824e8c8726b65fd9d5abdc9702f81c2b0c4c0dc8
  version: 0.23.0
torchaudio: null
