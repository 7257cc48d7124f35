# nvcc's host compiler beside manylinux, whose clang is too new for nvcc. It compiles against the
# same C and C++ headers, and leaves linking to clang.
format: 1
supports: {host: [linux-x86_64]}
needs: [manylinux]
packages:
  - url: conda-forge:linux-64/gcc_impl_linux-64-11.4.0-h00c12a0_13.conda
    sha256: 92d19dcacde45abe3011d559d34db72f5d038ad2e78b5d6ea54ff3819a26f244
    license: GPL-3.0-only WITH GCC-exception-3.1
    take:
      bin/x86_64-conda-linux-gnu-gcc: gcc/bin/x86_64-conda-linux-gnu-gcc
      lib/gcc/x86_64-conda-linux-gnu/11.4.0/include*: gcc/lib/gcc/x86_64-conda-linux-gnu/11.4.0
      libexec/gcc/x86_64-conda-linux-gnu/11.4.0/cc1: gcc/libexec/gcc/x86_64-conda-linux-gnu/11.4.0/cc1
  - url: conda-forge:linux-64/gxx_impl_linux-64-11.4.0-h634f3ee_13.conda
    sha256: ba6cd472e28268a6de1d4af74bafd9034789c132b15c38e727900fe6b85ebdb7
    license: GPL-3.0-only WITH GCC-exception-3.1
    take: {bin: gcc/bin, libexec: gcc/libexec}
  - url: conda-forge:linux-64/binutils_impl_linux-64-2.46.1-default_hfdba357_103.conda
    sha256: 98f9ddc6dc5d56a824b7eaea5bab6ad4bb47642288fc70d6b1b4024ac39d5595
    license: GPL-3.0-only
    take: {bin/x86_64-conda-linux-gnu-as: gcc/x86_64-conda-linux-gnu/bin/as}
files:
  gcc/bin/g++: |
    #!/bin/sh
    case " $* " in
      *" -c "* | *" -E "* | " --version ") exec "${0%/*}/x86_64-conda-linux-gnu-g++" "$@" ;;
    esac
    exec "${0%/*}/../../bin/clang++" -Qunused-arguments "$@"
links:
  gcc/lib/gcc/x86_64-conda-linux-gnu/11.4.0/include/c++: ../../../../../../sysroot/usr/include/c++/11
  gcc/x86_64-conda-linux-gnu/sysroot: ../../sysroot
  gcc/x86_64-conda-linux-gnu/lib/libzstd.so.1: ../../../host/lib/libzstd.so.1
flags:
  # torch's extension builder would hold clang's version against nvcc's limits.
  TORCH_DONT_CHECK_COMPILER_ABI: 1
