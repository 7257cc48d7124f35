# What relight can fetch for a CUDA build, and which of NVIDIA's wheels its own then require.
format: 1

# The first that suits the cards and the release is taken. Each has two recipes in toolchains/:
# cuda-VERSION, and cuda-VERSION-libraries. Beside it is what its nvcc can compile with.
toolkits:
  12.6: {gcc: "<14", clang: ">=7,<19", glibc: "<2.41"}
  13.0: {gcc: "<16", clang: ">=7,<21", glibc: "<2.42"}
# The recipe cudnn-VERSION, for each major version of CUDA.
cudnns: {11: 8.5, 12: 9.10, 13: 9.19}
# The recipe nccl-cuMAJOR, for each major version of CUDA, and the code that its library holds.
nccls:
  11: 3.5;5.0;6.0;6.1;7.0;8.0+PTX
  12: 5.0;6.0;6.1;7.0;8.0;9.0+PTX
# nvcc's host compiler: beside the manylinux toolchain, and where nvcc refuses the system's.
host_compiler: {for_manylinux: manylinux-gcc, recipe: gcc-11, program: gcc/bin/g++, since: 11.5}

# The CUDA of a torch from PyPI, whose version does not say.
on_pypi: {">=2.11": 13, ">=2.1": 12, ">=1.13": 11}

# The extras of NVIDIA's cuda-toolkit wheel, which begins with this version.
first_with_wheels: 11.8
extras:
  cudart: {library: libcudart.*, folder: cuda_runtime}
  cublas: {library: libcublas*, folder: cublas}
  cufft: {library: libcufft*, folder: cufft}
  curand: {library: libcurand.*, folder: curand}
  cusolver: {library: libcusolver*, folder: cusolver}
  cusparse: {library: libcusparse.*, folder: cusparse}
  nvjitlink: {library: libcusparse.*, folder: nvjitlink, since: 12}  # cuSPARSE loads it.
  nvrtc: {library: libnvrtc*, folder: cuda_nvrtc}
  nvtx: {library: libnvToolsExt.*, folder: nvtx}
  cupti: {library: libcupti.*, folder: cuda_cupti}
  cufile: {library: libcufile*, folder: cufile, since: 12.6}
  # torch does not load these, so a companion that does must ask for them.
  nvjpeg: {library: libnvjpeg.*, folder: nvjpeg, for_companions: true}
  npp: {library: libnpp*, folder: npp, for_companions: true}
