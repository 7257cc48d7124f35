description: PyTorch 2.6 for the CPU of an Intel Mac, built there, on Apple Silicon or on Linux
extends: amd-mps
host: {os: null, min_os: 11.0, runner: ubuntu-24.04}
target: {os: macos}
toolchain+: [protoc-3.13]
device: cpu
torch:
  patches+: [torch/2.6/no-unused-onednn-graph.patch]
  flags: {USE_MPS: 0}
torchvision:
  flags: {FORCE_MPS: null}
  expect-: [mps]
