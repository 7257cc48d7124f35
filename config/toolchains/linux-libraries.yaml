# The image codecs, which the wheels bundle, and zlib, which every Linux has.
format: 1
supports: {host: [linux-x86_64]}
packages:
  - url: conda-forge:linux-64/libjpeg-turbo-3.2.0-hb03c661_1.conda
    sha256: bba8538e6538ed58a8479b332337b96986561f975d06cfa2039a016c2d246ee4
    license: IJG AND BSD-3-Clause AND Zlib
    shipped: true
    take: {include: include, lib/libjpeg.so*: lib}
  - url: conda-forge:linux-64/libpng-1.6.59-h922cc85_0.conda
    sha256: c7381be8ef713501f6cd2f5ad473e401f2edeaec3c46788296b8dbf0de165e15
    license: zlib-acknowledgement
    shipped: true
    take: {include: include, lib/libpng*.so*: lib, bin/libpng*-config: bin}
  - url: conda-forge:linux-64/libwebp-base-1.6.0-hd42ef1d_1.conda
    sha256: 8415001414f488c85b72b9d8cc2071dfb3981a47bc3c8eb56ef91a57d12eae7f
    license: BSD-3-Clause
    shipped: true
    take: {include: include, lib/libwebp.so*: lib, lib/libsharpyuv.so*: lib}
  - url: conda-forge:linux-64/libzlib-1.3.2-h25fd6f3_3.conda
    sha256: eb8a0db0aa570124f7d2a93d7c7f596e3390df5e047818d873baad32985fc736
    license: Zlib
    take: {lib: lib}
  - url: conda-forge:linux-64/zlib-1.3.2-h25fd6f3_3.conda
    sha256: 16080a1c7724f7d25727cdc23c7658e0cec2db52448c1dc0c33467ee2c6e1c62
    license: Zlib
    take: {include: include, lib/libz.so: lib/libz.so}
flags:
  PATH: "{toolchain}/bin"
  CMAKE_PREFIX_PATH: "{toolchain}"
  TORCHVISION_INCLUDE: "{toolchain}/include"
  TORCHVISION_LIBRARY: "{toolchain}/lib"
