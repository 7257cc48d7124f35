# The static MKL that the official 2.6 wheels for Linux link.
format: 1
supports: {host: [linux-x86_64]}
packages:
  - url: pypi:mkl-include/mkl_include-2024.2.0-py2.py3-none-manylinux1_x86_64.whl
    sha256: 63ed16ece64d9420e9fe1d5e1b55e0680632b61ad1c0e5f207b17f85233fcc09
    license: LicenseRef-Intel-Simplified-Software-License
    take: {mkl_include-2024.2.0.data/data/include: mkl/include}
  - url: pypi:mkl-static/mkl_static-2024.2.0-py2.py3-none-manylinux1_x86_64.whl
    sha256: 8c2a6c6a144c5619f1df75fd550b32730f3e0632b55a15a42a95516e142ccf47
    license: LicenseRef-Intel-Simplified-Software-License
    shipped: true
    take:
      mkl_static-2024.2.0.data/data/lib/libmkl_core.a: mkl/lib/intel64/libmkl_core.a
      mkl_static-2024.2.0.data/data/lib/libmkl_intel_lp64.a: mkl/lib/intel64/libmkl_intel_lp64.a
      mkl_static-2024.2.0.data/data/lib/libmkl_intel_thread.a: mkl/lib/intel64/libmkl_intel_thread.a
flags: {INTEL_MKL_DIR: "{toolchain}/mkl"}
