# A pinned compiler and sysroot for Linux. Any machine builds the same wheels with it, and they run
# on glibc 2.28 and newer. docs/contributing/toolchains.md has the reasons.
format: 1
supports: {host: [linux-x86_64]}
needs: [linux-libraries, python-linux-x86_64]
packages:
  - url: conda-forge:linux-64/ccache-4.14-h420ae53_0.conda
    sha256: adace394e3f21541d1740b64f8f683cb6f6b9693fe419f49d4460a076090675d
    license: GPL-3.0-only
    take: {bin/ccache: host/bin/ccache}
  # The libraries that the tools themselves run with.
  - url: conda-forge:linux-64/libstdcxx-16.2.0-h934c35e_7.conda
    sha256: fa7018298629fc429971fffd6ecba3d27a7b02e4e890d6a93ea01ffebe8cb745
    license: GPL-3.0-only WITH GCC-exception-3.1
    take: {lib/libstdc++.so.6*: host/lib}
  - url: conda-forge:linux-64/libgcc-16.2.0-ha9f2e26_7.conda
    sha256: e031634c3a928f9594eba868bc46ef5230d6571a364a0c63215b06c4563bfcea
    license: GPL-3.0-only WITH GCC-exception-3.1
    take: {lib/libgcc_s.so.1: host/lib/libgcc_s.so.1}
  - url: conda-forge:linux-64/zstd-1.5.7-hb78ec9c_7.conda
    sha256: 47d682b9f6d6ec9eb1a6e6c3e75ea6273e899e78fb7fc59f81d39745009fbc60
    license: BSD-3-Clause
    take: &runtime {lib/lib*.so.*: host/lib}
  - url: conda-forge:linux-64/libhiredis-1.3.0-h5888daf_1.conda
    sha256: 5638e321719590b00826d218431d5028d1a22a76f281532ce621d9a40d5e0f42
    license: BSD-3-Clause
    take: *runtime
  - url: conda-forge:linux-64/xxhash-0.8.3-hec8ed23_1.conda
    sha256: 540cf88e742b381244cbfdd2918cd5ed7523c1b0cc2945f3bb63620095c10e50
    license: BSD-2-Clause
    take: *runtime
links:
  bin/ccache: ../host/bin/ccache
  host/lib/libz.so.1: ../../lib/libz.so.1
# A compiler that the variant or the shell names is used instead, with the system's C library.
choices:
  - when: {device: [cpu], unset: [CC, CXX]}
    needs: [manylinux-clang]
  - when: {device: [cuda], unset: [CC, CXX, CUDAHOSTCXX]}
    needs: [manylinux-clang]
