# The compiler of manylinux.yaml: clang and lld in host/, and what they compile against in sysroot/.
format: 1
supports: {host: [linux-x86_64]}
packages:
  - url: conda-forge:linux-64/clang-22-22.1.6-default_h99862b1_1.conda
    sha256: c0a92dc4a8b0502ae3526e8912ab69df3eb42a5baae3f5860f85490fb62e8e7c
    license: Apache-2.0 WITH LLVM-exception
    take: {bin/clang-22: host/bin/clang-22, lib/clang/22/include: host/lib/clang/22/include}
  - url: conda-forge:linux-64/libclang-cpp22.1-22.1.6-default_h99862b1_1.conda
    sha256: 0567c126b7b1f8a198a70e5aa97aa05886cf87c2eb325299fbed7fcbad5142e8
    license: Apache-2.0 WITH LLVM-exception
    take: &runtime {lib/lib*.so.*: host/lib}
  - url: conda-forge:linux-64/libllvm22-22.1.6-hf7376ad_0.conda
    sha256: c883814c109f6f1d3b159d6366a5d39dd1e160ce1cf48b27b6d7c4ee8d804232
    license: Apache-2.0 WITH LLVM-exception
    take: {lib/libLLVM.so.*: host/lib}
  - url: conda-forge:linux-64/lld-22.1.6-hef48ded_0.conda
    sha256: 9d70f486ee21c56f3ee8eea86e9edc92c12da4ea216d6ea88a2161092336e5bd
    license: Apache-2.0 WITH LLVM-exception
    take: {bin/lld: host/bin/lld}
  - url: conda-forge:linux-64/llvm-tools-22-22.1.6-h3b15d91_0.conda
    sha256: 0ff7d6e795a0a465f1115340a6ff39700f7163a50c269a4051e8a50413592a5c
    license: Apache-2.0 WITH LLVM-exception
    take:
      bin/llvm-ar-22: host/bin/llvm-ar
      bin/llvm-nm-22: host/bin/llvm-nm
      bin/llvm-objcopy-22: host/bin/llvm-objcopy
      bin/llvm-objdump-22: host/bin/llvm-objdump
      bin/llvm-readobj-22: host/bin/llvm-readobj
  - url: conda-forge:linux-64/libxml2-16-2.15.4-hbdfff7e_1.conda
    sha256: 642d5d650a5f877a13ca60b720ae88643a145a30fb7a1065fd96c370595a5e2c
    license: MIT
    take: *runtime
  - url: conda-forge:linux-64/libiconv-1.18-h0cb94f2_3.conda
    sha256: f943117edb9cd4d9c61cc972eee5a34291dc55ea7a6e9e38da104995841cbcb6
    license: LGPL-2.1-only
    take: *runtime
  # libiomp5.so is a link to libomp.so, so MKL shares torch's threads.
  - url: conda-forge:linux-64/llvm-openmp-22.1.8-h3206bd6_1.conda
    sha256: cf74ea3b6c8f0c01ae3cea10ff9451e4475eb39ee99a2c0f1f1627630ef888e5
    license: Apache-2.0 WITH LLVM-exception
    shipped: true
    take: {include/omp.h: host/include/omp.h, lib/libomp.so*: lib, lib/libiomp5.so*: lib}
  - url: conda-forge:noarch/sysroot_linux-64-2.28-h4ee821c_9.conda
    sha256: c47299fe37aebb0fcf674b3be588e67e4afb86225be4b0d452c7eb75c086b851
    license: LGPL-2.0-or-later AND GPL-2.0-or-later
    take:
      x86_64-conda-linux-gnu/sysroot/lib64: sysroot/lib64
      x86_64-conda-linux-gnu/sysroot/usr/include: sysroot/usr/include
      x86_64-conda-linux-gnu/sysroot/usr/lib64/*.so: sysroot/usr/lib64
      x86_64-conda-linux-gnu/sysroot/usr/lib64/*.o: sysroot/usr/lib64
      x86_64-conda-linux-gnu/sysroot/usr/lib64/*_nonshared.a: sysroot/usr/lib64
  - url: conda-forge:noarch/kernel-headers_linux-64-4.18.0-he073ed8_9.conda
    sha256: 41557eeadf641de6aeae49486cef30d02a6912d8da98585d687894afd65b356a
    license: LGPL-2.0-or-later AND GPL-2.0-or-later
    take: {x86_64-conda-linux-gnu/sysroot/usr/include: sysroot/usr/include}
  # manylinux_2_28 allows the symbols of gcc 7's runtime, and PyTorch needs gcc 11's headers.
  # make-libstdc++.sh bridges the two.
  - url: conda-forge:linux-64/libstdcxx-ng-7.5.0-h6de172a_20.tar.bz2
    sha256: dd55cecc089a9e3901f9ad8c9ef968ca95c7fdb045694e1e296ccc5087d94d96
    license: GPL-3.0-only WITH GCC-exception-3.1
    take: {lib/libstdc++.so.6.0.24: sysroot/usr/lib64/libstdc++.so.6}
  - url: conda-forge:linux-64/libgcc-ng-7.5.0-h2828fa1_20.tar.bz2
    sha256: df247e40b32a113cfaf20c352e1cf58ac24b5e34174e64f6c569784eb032ab44
    license: GPL-3.0-only WITH GCC-exception-3.1
    take: {lib/libgcc_s.so.1: sysroot/usr/lib64/libgcc_s.so.1}
  - url: conda-forge:noarch/libstdcxx-devel_linux-64-11.4.0-h8f596e0_113.conda
    sha256: 3bb19ec8f159db05b94e15905eeb7e9be6400567a210213480cd33cb59afb69a
    license: GPL-3.0-only WITH GCC-exception-3.1
    take:
      lib/gcc/x86_64-conda-linux-gnu/11.4.0/include/c++: sysroot/usr/include/c++/11
      lib/gcc/x86_64-conda-linux-gnu/11.4.0/libstdc++.a: libstdc++/libstdc++.a
  # Linked statically. gcc 11's lacks the 16-bit float conversions that clang calls.
  - url: conda-forge:noarch/libgcc-devel_linux-64-14.3.0-hf649bbc_120.conda
    sha256: 9e2a3e7de26fc149707f9ff3988dc3e6a0b9534aea1bedcaa6ec9ba93dfdd013
    license: GPL-3.0-only WITH GCC-exception-3.1
    take:
      lib/gcc/x86_64-conda-linux-gnu/14.3.0/crt*.o: &gcc sysroot/usr/lib64/gcc/x86_64-conda-linux-gnu/11
      lib/gcc/x86_64-conda-linux-gnu/14.3.0/libgcc*.a: *gcc
files:
  # clang reads this file by itself, so every caller gets the sysroot.
  host/bin/x86_64-conda-linux-gnu.cfg: |
    --sysroot=<CFGDIR>/../../sysroot
    --gcc-install-dir=<CFGDIR>/../../sysroot/usr/lib64/gcc/x86_64-conda-linux-gnu/11
    -idirafter <CFGDIR>/../../include
    -fuse-ld=lld
    -L<CFGDIR>/../../lib
  sysroot/usr/lib64/libgcc_s.so: "GROUP(libgcc_s.so.1 -lgcc)\n"
  sysroot/usr/lib64/libstdc++.so: "INPUT(libstdc++.so.6 libstdc++_nonshared.a)\n"
  make-libstdc++.sh: |
    #!/bin/sh -e
    # What gcc 11's headers call and gcc 7's library lacks is linked statically, as Red Hat's
    # toolsets do. Members that hold the process's state (locales, the standard streams, the
    # terminate handler) are left out: a second copy of those would split that state.
    cd libstdc++
    ../bin/ar x libstdc++.a \
      eh_ptr.o functexcept.o snprintf_lite.o futex.o shared_ptr.o cow-stdexcept.o sso_string.o \
      string-inst.o wstring-inst.o lt4-string-inst.o lt2-cow-string-inst.o \
      sstream-inst.o lt5-sstream-inst.o cow-sstream-inst.o istream.o lt3-ostream-inst.o \
      fs_dir.o fs_ops.o fs_path.o cow-fs_dir.o cow-fs_ops.o cow-fs_path.o \
      floating_from_chars.o floating_to_chars.o memory_resource.o
    # These two would otherwise bring their own terminate handler and pool of locks.
    ../bin/objcopy --redefine-sym _ZN10__cxxabiv111__terminateEPFvvE=_ZSt9terminatev eh_ptr.o
    ../bin/objcopy --wildcard --localize-symbol '_ZNSt10_Sp_locker*' shared_ptr.o
    export LC_ALL=C
    for member in *.o; do  # Hidden, so that no other library in the process binds to them.
      ../bin/nm --defined-only --extern-only --just-symbol-name "$member" > names
      ../bin/objcopy --strip-debug --set-symbols-visibility names=hidden "$member"
    done
    ../bin/ar rcsD ../sysroot/usr/lib64/libstdc++_nonshared.a *.o
    cd ..
    rm -r libstdc++
  toolchain.cmake: |
    # Libraries, headers and packages come from the artifact folder, never from this machine.
    # The exception is a CUDA toolkit or cuDNN that preflight took from it.
    get_filename_component(artifact_folder "${CMAKE_CURRENT_LIST_DIR}" DIRECTORY)
    set(CMAKE_FIND_ROOT_PATH "${artifact_folder}" "${CMAKE_CURRENT_LIST_DIR}/sysroot"
      $ENV{CUDA_HOME} $ENV{CUDNN_INCLUDE_DIR} $ENV{CUDNN_LIBRARY})
    set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
    foreach(kind LIBRARY INCLUDE PACKAGE)
      set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
    endforeach()
    foreach(tool AR NM OBJCOPY OBJDUMP RANLIB READELF STRIP)
      string(TOLOWER "${tool}" name)
      set(CMAKE_${tool} "${CMAKE_CURRENT_LIST_DIR}/bin/${name}" CACHE FILEPATH "")
    endforeach()
    set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

    # torch writes the compiler's path into a header. The bare name is the same in any folder.
    if(NOT COMMAND _configure_file)
      function(configure_file template)
        if(template MATCHES "\\.h\\.in$")
          get_filename_component(CMAKE_CXX_COMPILER "${CMAKE_CXX_COMPILER}" NAME)
        endif()
        _configure_file(${ARGV})
      endfunction()
    endif()
links:
  bin/clang: ../host/bin/clang-22
  bin/clang++: ../host/bin/clang-22
  bin/ld.lld: ../host/bin/lld
  bin/ar: ../host/bin/llvm-ar
  bin/ranlib: ../host/bin/llvm-ar
  bin/nm: ../host/bin/llvm-nm
  bin/objcopy: ../host/bin/llvm-objcopy
  bin/strip: ../host/bin/llvm-objcopy
  bin/objdump: ../host/bin/llvm-objdump
  bin/readelf: ../host/bin/llvm-readobj
  host/bin/ld.lld: lld
  host/bin/llvm-ranlib: llvm-ar
  sysroot/usr/lib: lib64  # On a Debian host, CMake does not look in lib64.
commands:
  - [./make-libstdc++.sh]
flags:
  CC: clang
  CXX: clang++
  CMAKE_TOOLCHAIN_FILE: "{toolchain}/toolchain.cmake"
  PKG_CONFIG_LIBDIR: "{prefix}/lib/pkgconfig"
  AUDITWHEEL_PLAT: manylinux_2_28_x86_64  # The wheels' tag, named as in the manylinux images.
