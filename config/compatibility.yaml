# What goes together. docs/contributing/checks.md describes each key.
format: 1

# From torch's RELEASE.md and the companions' own tables. A companion that is absent has no release.
releases:
  1.6: {python: ">=3.6,<3.9", torchvision: 0.7, torchaudio: 0.6, torchtext: 0.7}
  1.7: {python: ">=3.6,<3.10", torchvision: 0.8, torchaudio: 0.7, torchtext: 0.8}
  1.8: {python: ">=3.6,<3.10", torchvision: 0.9, torchaudio: 0.8, torchtext: 0.9}
  1.9: {python: ">=3.6,<3.10", torchvision: 0.10, torchaudio: 0.9, torchtext: 0.10}
  1.10: {python: ">=3.6,<3.10", torchvision: 0.11, torchaudio: 0.10, torchtext: 0.11}
  1.11: {python: ">=3.7,<3.11", torchvision: 0.12, torchaudio: 0.11, torchtext: 0.12}
  1.12: {python: ">=3.7,<3.11", torchvision: 0.13, torchaudio: 0.12, torchtext: 0.13}
  1.13: {python: ">=3.7,<3.11", torchvision: 0.14, torchaudio: 0.13, torchtext: 0.14}
  2.0: {python: ">=3.8,<3.12", torchvision: 0.15, torchaudio: 2.0, torchtext: 0.15}
  2.1: {python: ">=3.8,<3.12", torchvision: 0.16, torchaudio: 2.1, torchtext: 0.16}
  2.2: {python: ">=3.8,<3.13", torchvision: 0.17, torchaudio: 2.2, torchtext: 0.17}
  2.3: {python: ">=3.8,<3.13", torchvision: 0.18, torchaudio: 2.3, torchtext: 0.18}
  2.4: {python: ">=3.8,<3.13", torchvision: 0.19, torchaudio: 2.4}
  2.5: {python: ">=3.9,<3.14", torchvision: 0.20, torchaudio: 2.5}
  2.6: {python: ">=3.9,<3.14", torchvision: 0.21, torchaudio: 2.6}
  2.7: {python: ">=3.9", torchvision: 0.22, torchaudio: 2.7}
  2.8: {python: ">=3.9", torchvision: 0.23, torchaudio: 2.8}
  2.9: {python: ">=3.10", torchvision: 0.24, torchaudio: 2.9}
  2.10: {python: ">=3.10", torchvision: 0.25, torchaudio: 2.10}
  2.11: {python: ">=3.10", torchvision: 0.26, torchaudio: 2.11}
  2.12: {python: ">=3.10", torchvision: 0.27, torchaudio: 2.11}
  2.13: {python: ">=3.10", torchvision: 0.28, torchaudio: 2.11}
  2.14: {python: ">=3.10", torchvision: 0.29, torchaudio: 2.11}
  2.15: {python: ">=3.11", torchvision: 0.29, torchaudio: 2.11}
  2.16: {python: ">=3.11", torchvision: 0.29, torchaudio: 2.11}

# What a wheel for an older Python cannot be used with, and the Python to build for instead.
older_python: {before: 3.11, instead: 3.12,
               rules_out: "today's transformers, diffusers and accelerate, and torch from 2.15"}

# What `requires` must have, unless it has one of `or_else`.
build_requirements:
  - names: [cmake, ninja]
    because: needed by every build.
  - names: [setuptools]
    when: {versions: {python: ">=3.12"}}
    or_else: [scikit-build-core]
    because: it makes the wheels.
  - names: [setuptools]
    when: {versions: {python: "<3.12"}}
    or_else: [scikit-build-core, wheel]
    because: the one that comes with this Python cannot make wheels.
  - names: [setuptools]
    when: {versions: {torchvision: ">=0.7", python: ">=3.12"}}
    because: it builds torchvision.
  - names: [pyyaml, typing-extensions]
    when: {versions: {torch: ">=1.6"}}
    because: imported by torch's code generator.
  - names: [numpy]
    when: {versions: {torch: ">=1.6"}, flags: {USE_NUMPY: 1}}
    because: USE_NUMPY needs its headers.
  - names: [scikit-build-core]
    when: {versions: {torch: ">=2.14"}}
    because: it builds torch from 2.14.
  - names: [filelock]
    when: {versions: {torch: ">=2.14", torchvision: ">=0.29"}}
    because: imported by torch's extension builder.

# How to ask a program on PATH for its version, when a rule needs it.
programs: {ffmpeg: [ffmpeg, -version]}

rules:
  # Build requirements
  - when: {versions: {torch: ">=1,<2.7"}}
    needs: {cmake: "<4"}
    unless: {flags: {CMAKE_POLICY_VERSION_MINIMUM: .+}}
    because: CMake 4 rejects its protobuf, FP16 and psimd submodules.
    fix: Put "cmake<4" in the variant's `requires`.
  - when: {versions: {torch: ">=2.6"}}
    needs: {cmake: ">=3.18"}
    because: its CMakeLists.txt says so.
    fix: &newer_cmake Put a newer cmake in the variant's `requires`.
  - when: {versions: {torch: ">=2.6"}, device: mps}
    needs: {cmake: ">=3.20"}
    because: the rules for Metal shaders call cmake_path.
    fix: *newer_cmake
  - when: {versions: {torch: ">=2.9"}}
    needs: {cmake: ">=3.27"}
    because: its CMakeLists.txt says so.
    fix: *newer_cmake
  - when: {versions: {torch: ">=2.14"}}
    needs: {scikit-build-core: ">=1"}
    because: its pyproject.toml says so.
    fix: Put "scikit-build-core>=1" in the variant's `requires`.
  - when: {versions: {torch: ">=2.16"}}
    needs: {scikit-build-core: ">=1.1.1"}
    because: its pyproject.toml says so.
    fix: Put "scikit-build-core>=1.1.1" in the variant's `requires`.
  - when: {versions: {torch: ">=1,<2.3"}}
    needs: {numpy: "<2"}
    unless: {flags: {USE_NUMPY: 0}}
    because: it does not compile against NumPy 2's headers.
    fix: Put "numpy<2" in the variant's `requires`.
  - when: {versions: {torchvision: ">=0.7,<0.26"}}
    needs: {setuptools: "<82"}
    because: its setup.py imports pkg_resources, which setuptools 82 removed.
    fix: Put "setuptools<82" in the variant's `requires`.
  - when: {versions: {torch: ">=1.11,<2.1"}}
    even_as_wheel: true
    needs: {setuptools: "<70"}
    warning: true
    because: its extension builder imports pkg_resources.packaging, which setuptools 70 removed.
    fix: Put "setuptools<70" in the variant's `requires`.
  - when: {versions: {macos: "<10.14"}}
    needs: {pip: "!=24.2.*"}
    because: that pip crashes there.
    fix: Put "pip>=24.3" in the variant's `requires`.

  # Compilers
  - when: {versions: {torch: ">=2.6"}}
    needs: {gcc: ">=9.3"}
    because: its CMakeLists.txt refuses older ones.
    fix: Set CC and CXX to a newer gcc, or to clang.
  - when: {versions: {torch: ">=2.12"}}
    needs: {gcc: ">=11.3"}
    because: it is written in C++20.
    fix: Set CC and CXX to a newer gcc, or to clang.
  - when: {versions: {torch: ">=2.16"}}
    needs: {clang: ">=16"}
    because: its CMakeLists.txt refuses older ones.
    fix: Set CC and CXX to a newer clang.
  - when: {versions: {torch: ">=1,<2.8"}}
    needs: {gcc: "<15"}
    unless:
      flags: {USE_DISTRIBUTED: 0, USE_GLOO: 0, CXXFLAGS: .*-include ?cstdint.*}
      patched: gloo/types.h
    because: its Gloo does not include <cstdint>, and gcc 15 no longer does it on the side.
    fix: "Set CC and CXX to an older gcc, or add the flag `USE_GLOO: 0`."
  - when: {versions: {torch: ">=1.6,<2.7"}, os: linux}
    needs: {clang: "<19"}
    <<: &libnop
      unless:
        flags:
          USE_DISTRIBUTED: 0
          USE_TENSORPIPE: 0
          CXXFLAGS: .*-Wno-(error=)?missing-template-arg-list-after-template-kw.*
        patched: nop/types/variant.h
      because: newer ones reject the libnop inside its TensorPipe.
      fix: "Add the flag `USE_TENSORPIPE: 0`, or add
        -Wno-missing-template-arg-list-after-template-kw to the flag CXXFLAGS."
  - when: {versions: {torch: ">=1.6,<2.7"}, flags: {USE_DISTRIBUTED: 1}}
    needs: {apple-clang: "<17"}
    <<: *libnop
  - when: {versions: {torch: ">=1.6,<1.12"}, arch: x86_64}
    needs: {apple-clang: "<13.1.6"}
    unless: {flags: {USE_NNPACK: 0}}
    because: from Xcode 13.3 on, the linker rejects the objects that NNPACK's assembler writes.
    fix: "Add the flag `USE_NNPACK: 0`."
  - when: {versions: {torch: ">=1.6,<2.1"}, arch: x86_64}
    needs: {apple-clang: "<14"}
    unless: {flags: {USE_FBGEMM: 0}}
    warning: true
    because: newer ones have rejected the inline assembly of its fbgemm.
    fix: "Add the flag `USE_FBGEMM: 0`."
  - when: {versions: {torch: ">=1.6,<2.8"}, arch: x86_64}
    needs: {gcc: "!=12.1.*,!=12.2.*"}
    unless: {flags: {USE_FBGEMM: 0, CXXFLAGS: .*-Wno-(error=)?maybe-uninitialized.*}}
    warning: true
    because: fbgemm is built with -Werror, and these warn about their own AVX-512 headers.
    fix: "Add -Wno-error=maybe-uninitialized to the flag CXXFLAGS, or add `USE_FBGEMM: 0`."
  - when: {versions: {torch: ">=1.6,<2.8"}, arch: x86_64}
    needs: {clang: "<18", apple-clang: "<17"}
    unless: {flags: {USE_FBGEMM: 0, CXXFLAGS: .*-Wno-error=vla-cxx-extension.*}}
    warning: true
    because: fbgemm is built with -Werror, and newer ones warn about its variable-length arrays.
    fix: "Add -Wno-error=vla-cxx-extension to the flag CXXFLAGS, or add `USE_FBGEMM: 0`."

  # Metal
  - when: {versions: {torch: ">=1,<1.12"}, device: mps}
    because: MPS came with torch 1.12.
    fix: Choose a newer torch.
  - when: {versions: {torch: ">=1.12"}, device: mps}
    needs: {sdk: ">=12.3"}
    because: CMake turns MPS off without a word otherwise.
    fix: Update the Command Line Tools, or choose a newer Xcode with `sudo xcode-select --switch`.
  - when: {versions: {torch: ">=2.10"}}
    needs: {sdk: ">=14.5"}
    warning: true
    because: conda-forge builds it with SDK 14.5, and older ones may lack what it calls.
    fix: Update the Command Line Tools, or choose a newer Xcode with `sudo xcode-select --switch`.
  - when: {versions: {torch: ">=2.5,<2.9"}, device: mps}
    needs: {macos: ">=13"}
    <<: &mps_at_run_time
      warning: true
      because: the wheel builds on an older one, but MPS is not available there.
      fix: Update macOS, or choose an older torch.
  - when: {versions: {torch: ">=2.9"}, device: mps}
    needs: {macos: ">=14"}
    <<: *mps_at_run_time

  # CUDA
  - when: {versions: {torch: ">=1"}, os: macos}
    needs: {cuda: ">=10.1"}
    because: relight supports no older toolkit on macOS.
    fix: Install the CUDA 10.1 toolkit.
  - when: {versions: {torch: ">=1.10,<2"}}
    needs: {cuda: ">=10.2"}
    unless: {patched: cmake/public/cuda.cmake}
    because: its CMake refuses older ones.
    fix: Install CUDA 10.2, or add a patch that lowers the limit, as cuda-mac-1.13 does.
  - when: {versions: {torch: ">=2.6"}}
    needs: {cuda: ">=11.0", cudnn: ">=8.5"}
    unless: {patched: cmake/public/cuda.cmake}
    because: its CMake refuses older ones.
    fix: Install a newer one, or choose an older torch.
  - when: {versions: {torch: ">=2.9,<2.14"}}
    needs: {cuda: ">=12"}
    unless: {patched: cmake/public/cuda.cmake}
    because: its CMake refuses older ones.
    fix: Install CUDA 12, or choose torch 2.8 or older.
  - when: {versions: {torch: ">=2.14"}}
    needs: {cuda: ">=12.6"}
    unless: {patched: cmake/public/cuda.cmake}
    because: its CMake refuses older ones.
    fix: Install CUDA 12.6, or choose an older torch.
  - when: {versions: {torch: ">=1,<2.9"}}
    needs: {cuda: "<13"}
    warning: true
    because: it is older than that toolkit.
    fix: Install CUDA 12 or older.
  - when: {versions: {torch: ">=1,<1.8"}}
    needs: {cuda-architecture: ">=3.5"}
    unless: {flags: {BUILD_CAFFE2: 0, BUILD_CAFFE2_OPS: 0}}
    because: Caffe2's operators call __ldg, which older cards lack.
    fix: "Add the flag `BUILD_CAFFE2_OPS: 0`, or choose torch 1.8 or newer."
  - when: {versions: {torch: ">=1.8"}}
    needs: {cuda-architecture: ">=3.5"}
    warning: true
    because: upstream never built for older cards, so a kernel may not compile for them.
    fix: "If __ldg is undefined, add the flag `BUILD_CAFFE2: 0`."
  - when: {versions: {cuda-architecture: "<5"}}
    needs: {cudnn: "<9"}
    because: cuDNN 9 has no kernels for Kepler.
    fix: "Set CUDNN_ROOT to a cuDNN 8, or add the flag `USE_CUDNN: 0`."
  - when: {versions: {cuda-architecture: ">=5,<7.5"}}
    needs: {cudnn: "<9.11"}
    because: later ones have no kernels for Maxwell, Pascal or Volta.
    fix: "Set CUDNN_ROOT to cuDNN 9.10 or older, or add the flag `USE_CUDNN: 0`."

  # What else is on the machine, or cannot be reached from it
  - when: {versions: {torchvision: ">=0.8,<0.16.1"}, os: linux}
    needs: {ffmpeg: "<6"}
    unless: {flags: {TORCHVISION_USE_FFMPEG: 0}}
    because: it builds a video decoder against the FFmpeg on PATH, with macros that 6 dropped.
    fix: "Add `TORCHVISION_USE_FFMPEG: 0` to `torchvision.flags`, or take ffmpeg off PATH."
  - when: {versions: {torch: ">=1"}, os: macos, exists: usr/local/include/google/protobuf}
    warning: true
    because: the protobuf headers in /usr/local/include can be found before its own.
    fix: Run `brew unlink protobuf` for the time of the build.
  - when: {versions: {torch: ">=1.6,<2.11"}, unmirrored: "https://gitlab.com/libeigen/eigen.git"}
    warning: true
    because: its Eigen submodule is on gitlab.com, which mirror= does not redirect.
    fix: If gitlab.com cannot be reached, add https://gitlab.com/=TO to mirror=.
  - when: {versions: {torch: ">=1,<2.16"}, offline: true}
    unless: {flags: {USE_NNPACK: 0}}
    warning: true
    because: NNPACK downloads Python packages while it configures, and offline=1 forbids that.
    fix: "Add the flag `USE_NNPACK: 0`."

# Names that the artifact folder's path cannot hold.
folders:
  - holds: '[\x00-\x1f\x7f"$;<>\\^`|]'
    because: CMake and ninja do not quote it.
  - holds: '[\udc80-\udcff]'
    because: CMake and Python's packaging tools take paths for UTF-8.
  - holds: ':'
    because: it separates the entries of PATH.
  - holds: ','
    because: it separates the linker's options.
  - holds: '='
    because: it ends the compiler option that keeps this path out of the wheels.
  - holds: '[][*?]'
    because: CMake finds the sources by patterns that begin with this path.
  - holds: '[{}]'
    because: setuptools takes it for a placeholder when it packs the wheel.
  - holds: '#'
    when: {versions: {cmake: "<3.31"}}
    because: this CMake refuses it in the name of a generated file.
  - holds: "[&'()]"
    when: &pytorch {versions: {torch: ">=1"}}
    because: PyTorch's code generators are given their paths unquoted.
  - holds: ' '
    when: {<<: *pytorch, os: macos}
    unless: {flags: {USE_OPENMP: 0}}
    because: PyTorch's FindOpenMP.cmake and setup.py split the path of omp.h at spaces.
  - holds: ' '
    when: {<<: *pytorch, os: linux, device: cuda}
    unless: {flags: {USE_NCCL: 0, USE_SYSTEM_NCCL: 1}}
    because: PyTorch builds NCCL with make, which splits paths at spaces.
  - holds: '-I'
    when: {versions: {torchvision: ">=0.8"}, library: libpng}
    because: torchvision cuts the path of libpng's headers there.

# The first and the last toolkit that compile for each architecture.
first_toolkits: {6.0: 8.0, 6.1: 8.0, 6.2: 8.0, 7.0: 9.0, 7.2: 10.0, 7.5: 10.0, 8.0: 11.0, 8.6: 11.1,
                 8.7: 11.4, 8.9: 11.8, 9.0: 11.8, 10.0: 12.8,
                 10.3: 12.9, 11.0: 13.0, 12.0: 12.8, 12.1: 12.9}
last_toolkits: {2.0: 8, 2.1: 8, 3.0: 10, 3.2: 10, 3.5: 11, 3.7: 11, 5.0: 12, 5.2: 12, 5.3: 12,
                6.0: 12, 6.1: 12, 6.2: 12, 7.0: 12, 7.2: 12}
most_architectures: 8
# An Xcode that each toolkit is known to work with.
xcodes: {10.1: 10.1, 10.2: 10.1}
cuda_libraries:
  - torch: ">=1"
    names: [cublas, cufft, curand, cusolver, cusparse, nvrtc]
    fix: Install the whole toolkit, not only its compiler.
  - torch: ">=1,<2.5"
    names: [nvToolsExt]
    fix: Use CUDA 10.1 on macOS, or copy libnvToolsExt* from its installer into the toolkit's lib.
      On Linux, install the toolkit's NVTX package.
