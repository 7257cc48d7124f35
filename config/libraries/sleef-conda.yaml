# conda-forge's build of sleef, for x86_64. Unlike Debian's, it runs on an old glibc.
format: 1
version: 3.6.1
license: BSL-1.0
archives:
  - url: conda-forge:linux-64/sleef-3.6.1-h1b44611_3.conda
    sha256: 06f1f324fc01481a85bcdf3e62e944101c60c31faa7920ebac6b8d153c2fef11
