description: intel-mac-cpu from Debian's source packages, with no need for GitHub
extends: intel-mac-cpu
host: {os: linux, arch: x86_64, runner: null}
python: 3.12
sources: sources/debian-2.6-onednn.yaml
toolchain: [mkl-macos, sleef-generators, protoc-3.21]
libraries: [libomp-debian, libjpeg-turbo-debian, libpng-debian]
torch:
  url: assembled:pytorch
  ref: v2.6.0
  version: 2.6.0
  +patches:
    - torch/2.6/debian-flatbuffers.patch
    - torch/2.6/debian-ideep.patch
    - torch/2.6/debian-protobuf.patch
  # These need submodules that Debian's sources lack.
  flags: {USE_KINETO: 0, USE_PYTORCH_QNNPACK: 0}
torchvision: {url: "assembled:vision", ref: v0.21.0, version: 0.21.0}
torchaudio: {url: "assembled:audio", ref: v2.6.0, version: 2.6.0}
