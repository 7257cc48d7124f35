# PyTorch 2.6 with Metal, on a Mac with Apple's tools, python.org's Python and no Homebrew.
extends: torch-2.6
host: {os: macos, min_os: 13.0}
device: mps
openmp: llvm
resources: {disk_gb: 12}
libraries: [zstd, ccache, libomp, libjpeg-turbo, libpng]
flags:
  MACOSX_DEPLOYMENT_TARGET: 11.0
  LDFLAGS: -Wl,-headerpad_max_install_names  # Room for the rpaths that finishing a wheel adds.
  CPATH: "{prefix}/include"  # Our omp.h, ahead of any in /usr/local.
torch:
  +patches:
    - torch/2.6/no-is-arithmetic-specialisation.patch
    - torch/2.6/choose-metal-device.patch
    - torch/2.6/rpc-without-tensorpipe.patch
  flags:
    USE_MPS: 1
    # Homebrew's and MacPorts' libraries are built for one macOS only.
    CMAKE_IGNORE_PREFIX_PATH: /opt/homebrew;/opt/local;/usr/local
    # Training scripts call torch.distributed.is_initialized() unguarded. No transport is built.
    USE_DISTRIBUTED: 1
    USE_GLOO: 0
    USE_MPI: 0
    USE_TENSORPIPE: 0
    USE_FBGEMM: 0   # Built with -Werror, which several of Apple's compilers trip.
    USE_XNNPACK: 0  # Thousands of files, for mobile models only.
    USE_ITT: 0
    USE_NCCL: 0
torchvision:
  flags: {FORCE_MPS: 1, TORCHVISION_USE_WEBP: 0}
  expect: [jpeg, png, mps]
torchaudio:
  runtime_requires: [soundfile]  # For load and save.
