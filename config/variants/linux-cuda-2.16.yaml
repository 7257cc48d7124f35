description: PyTorch 2.16 with CUDA 12 for Linux and a Maxwell, Pascal or Volta GPU
extends: linux-cuda
python: 3.12
pythons-: [3.10]
cuda:
  versions: [12.6, 12.8, 12.9]  # Upstream still compiles with 12.6, and accepts nothing older.
  cudnn: 9.0
precompiled_headers: precompiled-headers/pytorch-2.16.yaml
requires+: [filelock, "packaging>=24.2", "scikit-build-core>=1.1.1,<2", six,
            "typing-extensions>=4.15"]
runtime_requires+: ["fsspec>=0.8.5", "networkx>=2.5.1", "setuptools>=77.0.3", "sympy>=1.13.3",
                    "typing-extensions>=4.15"]
# Each commit is the one that the official wheel was built from, which need not be the tag's.
torch:
  ref: null
  commit: 3136e671b6655d0fc6b0ac390914ce030fdb473c
  version: 2.16.0
  patches-: [licences-in-order.patch]
  flags: {USE_CUFILE: 0, USE_MSLK: 0, USE_NVSHMEM: 0}  # For data-centre storage and newer cards.
  vouch: [USE_NNPACK]  # NNPACK is no longer a submodule, and its option may have gone too.
torchvision:
  ref: null
  commit: f12281517f1b2f6255904639b027c9436f3e5008
  version: 0.29.2
  flags: {TORCHVISION_USE_FFMPEG: null, TORCHVISION_USE_VIDEO_CODEC: null}
torchaudio:
  url: https://github.com/pytorch/audio
  commit: 455331b1b3bb4aabfe3228f6f911fc3f11ae93b1
  version: 2.11.1
  patches: [torchaudio/2.11/soundfile-without-torchcodec.patch]
  runtime_requires: [soundfile]  # For load and save.
  flags: {USE_CUDA: 0}  # Its few kernels are for RNN-T and CTC, and the CPU has the rest.
