# The wheels' Python. Its headers are compiled into them, so a machine's own would change their
# bytes. Only the libraries that building and verifying use are here: there is no Tk or readline.
format: 1
supports: {host: [linux-x86_64], python: [3.9, 3.10, 3.11, 3.12, 3.13, 3.14]}
needs: [linux-libraries]
packages:
  - url: conda-forge:linux-64/openssl-3.6.5-h781a0a9_0.conda
    sha256: 9c1533f1cf784f0e250919c0c9762d0b0e6bc727a79290ffb7cea1ceca1d038c
    license: Apache-2.0
    take: &runtime {lib/lib*.so.*: python/lib}
  - url: conda-forge:linux-64/bzip2-1.0.8-hda65f42_10.conda
    sha256: 1a0d382c515ebf55f8ee1f38c8b81bc95af5c2acc42ad53b66bc5df932032f96
    license: bzip2-1.0.6
    take: *runtime
  - url: conda-forge:linux-64/libexpat-2.8.5-hd2095e1_0.conda
    sha256: 6de73033a7c5f712c9c5a54124e4581e025691029835e5bceaf10a333a7e7bc0
    license: MIT
    take: *runtime
  - url: conda-forge:linux-64/libffi-3.7.0-h81df57d_1.conda
    sha256: c8c7583ef063bc3c430f1d48298e5ad24f796a35c22ed5b14183325825a61106
    license: MIT
    take: *runtime
  - url: conda-forge:linux-64/liblzma-5.8.3-hb03c661_1.conda
    sha256: 9787df8c22a59c9a70d3e5a10db9ad663485e75e9ccc3f09bd092cb7b95e0dab
    license: 0BSD
    take: *runtime
  - url: conda-forge:linux-64/libmpdec-4.0.0-hb03c661_2.conda
    sha256: 46820b4a835e175940ae20bec00fdddaff804cda27a1408ab1b95e77a2196437
    license: BSD-2-Clause
    take: *runtime
  - url: conda-forge:linux-64/libsqlite-3.54.1-h0737f62_100.conda
    sha256: 107ba2f9134b45a6fdaf8d2485f432e3a643fdfaf711a325d0c9139b580b3523
    license: blessing
    take: *runtime
  - url: conda-forge:linux-64/libuuid-2.42.4-hcfc3c73_0.conda
    sha256: f34b8d1de9a2bf62476d8608057d9b8a918d97444236dc53a47128f2fae79041
    license: BSD-3-Clause
    take: *runtime
  - url: conda-forge:linux-64/libxcrypt-4.4.38-h280c20c_0.conda
    sha256: f7e9292dd219a6435bbb1223da9586c3e70d66d169c5a92f08db3f2127df04e9
    license: LGPL-2.1-or-later
    take: *runtime
links:
  python/lib/libz.so.1: ../../lib/libz.so.1
choices:
  - when: {python: [3.9]}
    packages:
      - url: conda-forge:linux-64/python-3.9.23-hc30ae73_0_cpython.conda
        sha256: dcfc417424b21ffca70dddf7a86ef69270b3e8d2040c748b7356a615470d5298
        license: Python-2.0
        take:
          bin/python3.9: python/bin/python3.9
          include/python3.9: python/include/python3.9
          lib/python3.9: python/lib/python3.9
  - when: {python: [3.10]}
    packages:
      - url: conda-forge:linux-64/python-3.10.22-h267e890_0_cpython.conda
        sha256: 819fa140a71ab005c448bf164eb182f91610b50f0bffca5b0b94cb6773c5e2f4
        license: Python-2.0
        take:
          bin/python3.10: python/bin/python3.10
          include/python3.10: python/include/python3.10
          lib/python3.10: python/lib/python3.10
  - when: {python: [3.11]}
    packages:
      - url: conda-forge:linux-64/python-3.11.17-h5f976f7_2_cpython.conda
        sha256: 4429baf50718406938c256b8b65bc4fbbaeb9b1513ba161f618908f302cc03e3
        license: Python-2.0
        take:
          bin/python3.11: python/bin/python3.11
          include/python3.11: python/include/python3.11
          lib/python3.11: python/lib/python3.11
  - when: {python: [3.12]}
    packages:
      - url: conda-forge:linux-64/python-3.12.15-h5f976f7_2_cpython.conda
        sha256: f8a38c33f627c68e35d02cc5a11eff25eadb853791ac40bf9cc569315d25bc54
        license: Python-2.0
        take:
          bin/python3.12: python/bin/python3.12
          include/python3.12: python/include/python3.12
          lib/python3.12: python/lib/python3.12
  - when: {python: [3.13]}
    packages:
      - url: conda-forge:linux-64/python-3.13.16-hf47f18c_102_cp313.conda
        sha256: 38d9b47548304992a6bcdc9bc5472730a77178047ecee142381acf626984c5d2
        license: Python-2.0
        take:
          bin/python3.13: python/bin/python3.13
          include/python3.13: python/include/python3.13
          lib/python3.13: python/lib/python3.13
  - when: {python: [3.14]}
    packages:
      - url: conda-forge:linux-64/python-3.14.8-hcd007b5_102_cp314.conda
        sha256: 32a39d6b85fd55d9949ea48d63887bef0dc61dca46d9844d4b409eb993460617
        license: Python-2.0
        take:
          bin/python3.14: python/bin/python3.14
          include/python3.14: python/include/python3.14
          lib/python3.14: python/lib/python3.14
