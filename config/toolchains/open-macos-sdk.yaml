# What LLVM on Linux needs in place of Apple's SDK, from openly licensed parts. It has no
# frameworks, and so no Metal. Nothing of it is bundled: a wheel uses the Mac's own libraries.
format: 1
supports: {host: [linux]}
system_packages: [clang-19, lld-19, llvm-19]
packages:
  # The C library's headers and the names that it exports, as Zig distributes them.
  - url: pypi:ziglang/ziglang-0.14.1-py3-none-manylinux_2_12_x86_64.manylinux2010_x86_64.musllinux_1_1_x86_64.whl
    sha256: 6eb9d4d759b292c83810dbee2e9e8e3fbfbf01d864e6e9811bae711fd74e1c2f
    license: MIT AND APSL-2.0
    take:
      ziglang/lib/libc/include/any-macos-any: sdk/usr/include
      ziglang/lib/libc/darwin/libSystem.tbd: sdk/usr/lib/libSystem.tbd
  # An old one, like Xcode 15's. Its headers refuse what the deployment target lacks.
  - url: conda-forge:osx-64/libcxx-16.0.6-hd57cbcb_0.conda
    sha256: 9063271847cf05f3a6cc6cae3e7f0ced032ab5f3a3c9d3f943f876f39c5c2549
    license: Apache-2.0 WITH LLVM-exception
    take: {include/c++: sdk/usr/include/c++, lib/libc++.1.0.dylib: sdk/usr/lib/libc++.dylib}
  # The version that macOS 10.13 to 13 have.
  - url: conda-forge:osx-64/zlib-1.2.11-h9173be1_1011.tar.bz2
    sha256: 537dec4135d180eae9e9b916f8f2f1898a426e20ef759018863f8e45ff52266d
    license: Zlib
    take: {include: sdk/usr/include, lib/libz.1.2.11.dylib: sdk/usr/lib/libz.dylib}
files:
  sdk/usr/include/sys/syscall.h: ""  # c10 includes it, and uses nothing of it on macOS.
  sdk/usr/include/endian.h: "#include <machine/endian.h>\n"  # The host's NumPy includes it.
  bin/install_name_tool: |
    #!/bin/sh
    exec llvm-install-name-tool-19 "$@"
  bin/otool: |
    #!/bin/sh
    exec llvm-otool-19 "$@"
  # With no answer CMake assumes Mac OS X 10.3, which has no rpaths and no deployment target.
  bin/sw_vers: |
    #!/bin/sh
    echo "$MACOSX_DEPLOYMENT_TARGET"
  cmake/llvm.cmake: |
    foreach(tool AR NM RANLIB STRIP)
      string(TOLOWER "llvm-${tool}-19" name)
      find_program(CMAKE_${tool} ${name} REQUIRED)
    endforeach()
    find_program(CMAKE_INSTALL_NAME_TOOL llvm-install-name-tool-19 REQUIRED)
links:
  sdk/usr/lib/libc.tbd: libSystem.tbd
  sdk/usr/lib/libdl.tbd: libSystem.tbd
  sdk/usr/lib/libm.tbd: libSystem.tbd
  sdk/usr/lib/libpthread.tbd: libSystem.tbd
commands:
  - [llvm-install-name-tool-19, -id, /usr/lib/libc++.1.dylib, sdk/usr/lib/libc++.dylib]
  - [llvm-install-name-tool-19, -id, /usr/lib/libz.1.dylib, sdk/usr/lib/libz.dylib]
flags:
  CC: &cc clang-19 --target=x86_64-apple-darwin -fuse-ld=lld -Qunused-arguments
  ASM: *cc
  # The last two keep out a libc++ that is installed for Linux.
  CXX: clang++-19 --target=x86_64-apple-darwin -fuse-ld=lld -Qunused-arguments
    -nostdinc++ -iwithsysroot/usr/include/c++/v1
  CC_FOR_BUILD: clang-19
  CXX_FOR_BUILD: clang++-19
  SDKROOT: "{toolchain}/sdk"
  CPPFLAGS: -isysroot "{toolchain}/sdk"  # For setuptools. The launcher makes a named path relative.
  PATH: "{toolchain}/bin"
