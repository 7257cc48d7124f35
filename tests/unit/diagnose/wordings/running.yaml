# Model-written logs, by the kind that each must be given, in the words of tools that are not here.
wheel-not-supported:
  - "torch-1.9.1-cp39-cp39-macosx_11_0_x86_64.whl is not a supported wheel on this platform."
  - |
    error: Failed to determine installation plan
      Caused by: A path dependency is incompatible with the current platform: torch-2.6.0-cp310-cp310-linux_x86_64.whl

imported-from-source-folder:
  - |
    ImportError: Failed to load PyTorch C extensions:
        It appears that PyTorch has loaded the `torch/_C` folder
  - |
    File "/home/u/pytorch/torch/torch_version.py", line 4, in <module>
    ModuleNotFoundError: No module named 'torch.version'
  - |
    File "torch/__init__.py", line 45, in <module>
    ImportError: No module named _C
  - |
    File "/home/u/pytorch/torch/__init__.py", line 140, in _load_global_deps
    OSError: /home/u/pytorch/torch/lib/libtorch_global_deps.so: cannot open shared object file: No such file or directory

companion-mismatch:
  - "RuntimeError: No such operator torchvision::nms"
  - "RuntimeError: Couldn't load custom C++ ops. This can happen if your PyTorch and torchvision versions are incompatible"
  - "OSError: /env/torchaudio/lib/libtorchaudio.so: undefined symbol: _ZN2at4_ops9fft_irfft4callERKNS_6TensorE"
  - "OSError: dlopen(/env/torchtext/lib/libtorchtext.so, 0x0006): Symbol not found: __ZN3c105ErrorC1ENS_14SourceLocationE"
  - "AttributeError: partially initialized module 'torchvision' has no attribute 'extension' (most likely due to a circular import)"
  - "/env/torchvision/io/image.py:13: UserWarning: Failed to load image Python extension: '/env/torchvision/image.so: undefined symbol: _ZN3c104cuda9SetDeviceEi'"

libstdcxx-too-old:
  - "ImportError: /opt/conda/lib/libstdc++.so.6: version `CXXABI_1.3.15' not found (required by libtorch_python.so)"
  - "./bin/protoc: /lib64/libstdc++.so.6: version `GLIBCXX_3.4.29' not found (required by ./bin/protoc)"
  - "/usr/bin/ld: lib/libtorch_cpu.so: undefined reference to `std::condition_variable::wait(std::unique_lock<std::mutex>&)@GLIBCXX_3.4.30'"

glibc-too-old:
  - "OSError: /lib64/libm.so.6: version `GLIBC_2.29' not found (required by libtorch_cpu.so)"

mkl-not-bundled:
  - |
    OSError: dlopen(/env/torch/lib/libtorch_global_deps.dylib, 0x000A): Library not loaded: '@rpath/libmkl_intel_lp64.2.dylib'
      Reason: image not found
  - "Intel MKL FATAL ERROR: Cannot load libmkl_avx2.so.2 or libmkl_def.so.2."
  - "INTEL oneMKL ERROR: /env/lib/libmkl_def.so.2: cannot open shared object file: No such file or directory."
  - "python: error while loading shared libraries: libmkl_core.so.1: cannot open shared object file: No such file or directory"

cuda-library-name-on-macos:
  - "RuntimeError: Error in dlopen or dlsym: dlopen(libnvrtc.so.10.1, 6): image not found"
  - "RuntimeError: Error in dlopen: dlopen(libcuda.so.1, 0x0006): tried: 'libcuda.so.1' (no such file)"

duplicate-rpath:
  - |
    ImportError: dlopen(/env/torch/_C.so, 0x0002): Library not loaded: @rpath/libtorch_cpu.dylib
      Reason: tried: '/env/torch/lib/libtorch_cpu.dylib' (duplicate LC_RPATH '@loader_path')

shared-library-missing:
  - "OSError: libsleef.so.3: cannot open shared object file: No such file or directory"
  - "dyld: Library not loaded: /usr/local/opt/libomp/lib/libomp.dylib"

duplicate-openmp:
  - "OMP: Error #15: Initializing libiomp5.so, but found libomp.so already initialized."
  - "Error: mkl-service + Intel(R) MKL: MKL_THREADING_LAYER=INTEL is incompatible with libgomp.so.1 library."

numpy-abi-mismatch:
  - "/env/torch/nn/modules/transformer.py:20: UserWarning: Failed to initialize NumPy: _ARRAY_API not found (Triggered internally at tensor_numpy.cpp:84.)"
  - "RuntimeError: module compiled against API version 0x10 but this version of numpy is 0xe"
  - "ValueError: numpy.dtype size changed, may indicate binary incompatibility. Expected 96 from C header, got 88 from PyObject"
  - |
    Successfully installed numpy-2.1.0 torch-2.2.2
    RuntimeError: Numpy is not available

no-kernel-image:
  - "RuntimeError: cuda runtime error (48) : no kernel image is available for execution on the device at THCTensorMath.cu:35"
  - "torch.AcceleratorError: CUDA error: no kernel image is available for execution on the device"
  - "THCudaCheck FAIL file=THCGeneral.cpp line=50 error=8 : invalid device function"
  - "NVIDIA GeForce GT 710 with CUDA capability sm_35 is not compatible with the current PyTorch installation."

illegal-instruction:
  - "subprocess.CalledProcessError: Command '['./protoc']' died with <Signals.SIGILL: 4>."
  - "subprocess.CalledProcessError: Command 'python -c pass' returned non-zero exit status 132."
  - "fish: Job 1, 'python' terminated by signal SIGILL (Illegal instruction)"
  - "RuntimeError: DataLoader worker (pid 41) is killed by signal: Illegal instruction."
  - "worker-1 exited with code 132"
  - "  exitcode  : -4 (pid: 4211)"
  - "make[2]: *** [onnx.pb.cc] Error 132"
  - "qemu: uncaught target signal 4 (Illegal instruction) - core dumped"
  - "Mar  1 10:00:00 box kernel: traps: python3[4211] trap invalid opcode ip:7f3a"
  - "Ungültiger Maschinenbefehl (Speicherabzug geschrieben)"
  - "Illegal instruction (core dumped)"
  - "Illegal instruction: 4"
  - "zsh: illegal hardware instruction  python -c 'import torch'"
  - "run.sh: line 3:  4211 Illegal instruction     (core dumped) python train.py"
  - "Fatal Python error: Illegal instruction"
  - "Exception Type:        EXC_BAD_INSTRUCTION (SIGILL)"
  - 'Thread 1 "python" received signal SIGILL, Illegal instruction.'
  - "Process finished with exit code 132 (interrupted by signal 4: SIGILL)"
  - "[ 812.113] traps: python[4211] trap invalid opcode ip:7f3a sp:7ffd error:0 in libtorch_cpu.so[7f30+9000]"

mps-wrong-result:
  - "tensor(-9223372036854775808, device='mps:0')"
  - |
    >>> token = torch.multinomial(weights.to("mps"), 1)
    IndexError: index -9223372036854775808 is out of bounds for dimension 0 with size 50257

no-intel-mac-wheel:
  - "ERROR: Could not find a version that satisfies the requirement torch>=2.6 (from versions: 2.1.2, 2.2.0, 2.2.2)"
  - "ERROR: Could not find a version that satisfies the requirement torchvision==0.21.0 (from versions: 0.1.6, 0.17.2)"
  - |
    Using cached numpy-2.3.1-cp313-cp313-macosx_14_0_x86_64.whl
    ERROR: Could not find a version that satisfies the requirement torch (from versions: none)
  - |
    × No solution found when resolving dependencies:
    ╰─▶ Because torch>=2.4.0 has no wheels with a matching platform tag (e.g.,
        `macosx_13_0_x86_64`), your requirements are unsatisfiable.
  - |
    error: Distribution `torchaudio==2.8.0 @ registry+https://example.com` can't be installed because it doesn't have a source distribution or wheel for the current platform
    hint: You're on macOS (`macosx_12_0_x86_64`), but it has no wheel for that

no-torch-wheel:
  - "    | Unable to find installation candidates for torch (2.0.1)\n    | at /usr/local/Cellar/poetry"
  - "ERROR: Could not find a version that satisfies the requirement torch (from versions: none)"
  - "  RuntimeError\n\n  Unable to find installation candidates for torch (2.7.0+cpu)"
  - |
    error: Distribution `torch==2.1.0 @ registry+https://example.com` can't be installed because it doesn't have a source distribution or wheel for the current platform
    hint: You're on Linux (`manylinux_2_36_riscv64`), but it only has wheels for: `macosx_10_9_x86_64`

python-3-13-8:
  - |
    File "/env/lib/python3.13/site-packages/torch/_sources.py", line 127, in parse_def
    IndentationError: expected an indented block after function definition on line 5
  - |
    /env/torch/_jit_internal.py:1010: in _check_overload_body
    E   IndentationError: expected an indented block after function definition on line 4

older-nccl-loaded:
  - "ImportError: /env/torch/lib/libtorch_cuda.so: undefined symbol: ncclGroupSimulateEnd"
  - "(Worker pid=7) ERROR 03-01 10:00:00 [core.py:9] ImportError: /env/torch/lib/libtorch_cuda.so: undefined symbol: ncclMemAlloc"

mac-cuda-older-than-wheel:
  - |
    OSError: dlopen(/env/torch/lib/libtorch.dylib, 10): Symbol not found: _cublasLtMatmul
      Referenced from: /env/torch/lib/libtorch_cuda.dylib
      Expected in: /Developer/NVIDIA/CUDA-10.1/lib/libcublas.10.dylib

nvidia-library-mismatch:
  - "OSError: /env/lib/libcublas.so.11: symbol cublasLtGetStatusString version libcublasLt.so.11 not defined in file libcublasLt.so.11 with link time reference"
  - "ImportError: /env/nvidia/cusparse/lib/libcusparse.so.12: undefined symbol: __nvJitLinkAddData_12_1, version libnvJitLink.so.12"
  - "RuntimeError: cuDNN version incompatibility: PyTorch was compiled against (9, 1, 0) but found runtime version (8, 9, 7)."

mkl-too-new:
  - "ImportError: /env/torch/lib/libtorch_cpu.so: undefined symbol: iJIT_NotifyEvent"

driver-too-old:
  - "/env/torch/cuda/__init__.py:9: UserWarning: CUDA initialization: The NVIDIA driver on your system is too old (found version 11040)."
  - "RuntimeError: CUDA error: CUDA driver version is insufficient for CUDA runtime version"

driver-missing:
  - "RuntimeError: Found no NVIDIA driver on your system."

nvidia-package-missing:
  - |
    File "/env/site-packages/torch/__init__.py", line 9, in <module>
    ImportError: libcudnn.so.9: cannot open shared object file: No such file or directory

built-for-another-cuda:
  - |
    File "/env/site-packages/torchaudio/_extension/utils.py", line 56, in _load_lib
    OSError: libcudart.so.13: cannot open shared object file: No such file or directory
  - "    from fastops import _C\nImportError: libcudart.so.11.0: cannot open shared object file: No such file or directory"
  - "OSError: libtorch_cuda.so: cannot open shared object file: No such file or directory"

torch-not-imported-first:
  - "ImportError: libc10.so: cannot open shared object file: No such file or directory"

wrong-mac-architecture:
  - "ImportError: dlopen(/env/torch/_C.so, 0x0002): tried: '/env/torch/_C.so' (mach-o file, but is an incompatible architecture (have 'x86_64', need 'arm64'))"

torch-without-cuda:
  - "AssertionError: Torch not compiled with CUDA enabled"
  - |
    ERROR: the optional upscaler is missing
    Traceback (most recent call last):
      File "main.py", line 9, in <module>
    AssertionError: Torch not compiled with CUDA enabled

torch-removed-module:
  - "ModuleNotFoundError: No module named 'torch._six'"
  - "AttributeError: module 'torchaudio' has no attribute 'list_audio_backends'"

torchcodec-does-not-load:
  - "RuntimeError: Could not load libtorchcodec.\n  OSError: libavutil.so.59: cannot open shared object file: No such file"

torchcodec-missing:
  - "ImportError: TorchCodec is required for load_with_torchcodec."

built-for-another-python:
  - "ImportError: /env/torch/lib/libtorch_python.so: undefined symbol: PyObject_GET_WEAKREFS_LISTPTR"

built-for-newer-macos:
  - |
    ImportError: dlopen(/env/torch/_C.so, 2): Symbol not found: ____chkstk_darwin
      Referenced from: /env/torch/lib/libtorch_cpu.dylib (which was built for Mac OS X 10.15)
