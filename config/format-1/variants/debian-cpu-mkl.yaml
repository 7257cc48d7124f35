toolchain: [mkl-linux]
system_packages: [clang-19, lld-19, libomp-19-dev, libjpeg-dev, libpng-dev, libwebp-dev]
libraries: [cpuinfo, sleef]
openmp: llvm
flags: {CC: clang-19, CXX: clang++-19, LDFLAGS: -fuse-ld=lld, CMAKE_PREFIX_PATH: /usr/lib/llvm-19}
torch:
  flags: {LDFLAGS: "-fuse-ld=lld -Wl,-z,noexecstack", USE_SYSTEM_CPUINFO: 1}
