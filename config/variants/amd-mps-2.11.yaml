description: PyTorch 2.11 with Metal for Intel Macs with an RDNA GPU and macOS 14
extends: amd-mps-2.7
host: {min_os: 14.0}
requires+: [six]
runtime_requires+: ["fsspec>=0.8.5", "networkx>=2.5.1", setuptools<82]
flags:
  MACOSX_DEPLOYMENT_TARGET: 14.0  # Its Metal code calls macOS 14 without checking for it.
  # From macOS 12 the linker writes chained fixups, which cannot hold MKL's unaligned pointers.
  LDFLAGS: -Wl,-headerpad_max_install_names -Wl,-no_fixup_chains
torch:
  ref: v2.11.0
  commit: 70d99e998b4955e0049d13a98d77ae1b14db1f45
  version: 2.11.0
  patches-:
    - licences-in-order.patch
    # Upstream has fixed these.
    - no-is-arithmetic-specialisation.patch
    - no-nccl-clone.patch
    - rpc-without-tensorpipe.patch
  patches+:
    - torch/2.11/licences-in-order.patch
    - torch/2.11/host-protoc-is-executable.patch
    - torch/2.11/metal-4-needs-its-gpu.patch
torchvision:
  ref: v0.26.0
  commit: 336d36e8db990a905498c73933e35231876e28bc
  version: 0.26.0
  flags: {TORCHVISION_USE_FFMPEG: null, TORCHVISION_USE_VIDEO_CODEC: null}
torchaudio:
  ref: v2.11.0
  commit: 34c52a67e8941bbd8e6adaca0eb0b9eabec11d78
  version: 2.11.0
  patches: [torchaudio/2.11/soundfile-without-torchcodec.patch]
  flags: {BUILD_SOX: null, USE_FFMPEG: null}
