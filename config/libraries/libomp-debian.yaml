# The same release, out of Debian's archive of all of LLVM.
extends: libomp
archives:
  - url: debian:llvm-toolchain-19/llvm-toolchain-19_19.1.7.orig.tar.xz
    sha256: ae498f3bc58ae2d9f64ef5f0c035c4240152bf015a5b7738b15c22e93bdc97ce
    only:
      - llvm-toolchain-19_19.1.7/LICENSE.TXT
      - llvm-toolchain-19_19.1.7/cmake
      - llvm-toolchain-19_19.1.7/openmp
source_dir: source/openmp
