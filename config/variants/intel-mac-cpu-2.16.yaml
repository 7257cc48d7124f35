description: PyTorch 2.16 for the CPU of an Intel Mac with macOS 14, built there, on Apple Silicon or on Linux
extends: amd-mps-2.11
host: {os: null, runner: ubuntu-24.04}
target: {os: macos}
toolchain+: [protoc-3.21, open-macos-sdk-cxx20]
device: cpu
precompiled_headers: precompiled-headers/pytorch-2.16.yaml
requires+: [filelock, "packaging>=24.2", "scikit-build-core>=1.1.1,<2", "typing-extensions>=4.15"]
runtime_requires+: ["setuptools>=77.0.3", "typing-extensions>=4.15"]
# Each commit is the one that the official wheel was built from, which need not be the tag's.
torch:
  ref: null
  commit: 3136e671b6655d0fc6b0ac390914ce030fdb473c
  version: 2.16.0
  patches-:
    - choose-metal-device.patch
    - licences-in-order.patch
    - metal-4-needs-its-gpu.patch
    - routes-for-amd-gpus.patch
  flags: {USE_MPS: 0, OBJCXXFLAGS: null}
  vouch: [USE_NNPACK]  # NNPACK is no longer a submodule, and its option may have gone too.
torchvision:
  ref: null
  commit: f12281517f1b2f6255904639b027c9436f3e5008
  version: 0.29.2
  flags: {FORCE_MPS: null}
  expect-: [mps]
torchaudio:
  ref: null
  commit: 455331b1b3bb4aabfe3228f6f911fc3f11ae93b1
  version: 2.11.1
