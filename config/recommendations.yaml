# What `doit variants` recommends. The first entry that fits wins.
# `official` is the newest of PyTorch's own wheels that runs today's programs on the machine.
# uv knows where PyTorch keeps the builds that are not its default.
# `because` says what compiling gains over it, and is left out when that is nothing.
format: 1

recommendations:
  # NVIDIA. Capabilities are those of each official wheel's torch.cuda.get_arch_list().
  - where: on Linux
    when: {os: linux, vendor: nvidia, capability: ">=7.5"}
    official:
      wheel: torch 2.16.0 with CUDA 13.2, for Python 3.11 or newer and driver 580 or newer
      command: pip install torch torchvision
    variant: linux-cuda-2.16
  - where: on Linux
    when: {os: linux, vendor: nvidia, capability: ">=5"}
    official:
      wheel: torch 2.14.1 with CUDA 12.6
      command: pip install uv && uv pip install torch==2.14.1 torchvision==0.29.1 --torch-backend=cu126
    variant: linux-cuda-2.16
    because: from 2.15 the official wheels drop Maxwell, Pascal and Volta. Compile only if you need
      a newer torch than 2.14.
  - where: on Linux
    when: {os: linux, vendor: nvidia, capability: "==3.7"}
    official:
      wheel: torch 2.6.0 with CUDA 11.8
      command: pip install uv && uv pip install torch==2.6.0 torchvision==0.21.0 --torch-backend=cu118
    variant: linux-cuda
  - where: on Linux
    when: {os: linux, vendor: nvidia, capability: "==3.5"}
    variant: linux-cuda
    python: 3.12
    because: no official torch 2 has kernels for this card, and it needs CUDA 11, which 2.6 accepts.
  - where: on Linux
    when: {os: linux, vendor: nvidia, unidentified: true}
    variant: linux-cuda
    python: 3.12
    because: it takes any card from the GTX 780 on. But no driver says which card this is, and an
      official wheel may do. Name the card first, as in `doit variants gpu="GTX 1080"`.
  - where: in a Mac with macOS 10.13
    when: {os: macos, vendor: nvidia, capability: ">=3,<7"}
    variant: cuda-mac
    because: &cuda_mac no official Mac wheel has CUDA, and 10.13 is the last macOS with NVIDIA's
      driver. Its torch 1.9 is too old for today's transformers, diffusers and ComfyUI.
  - where: in a Mac with macOS 10.13
    when: {os: macos, vendor: nvidia, unidentified: true}
    variant: cuda-mac
    because: *cuda_mac

  # Metal
  - where: in an Intel Mac with macOS 14 or newer
    when: {os: macos, vendor: amd, generations: [RDNA, RDNA 2]}
    note: &last_for_intel The last official torch for Intel Macs, 2.2.2, is too old for today's
      transformers, diffusers and ComfyUI.
    variant: amd-mps-2.11
    because: 2.11 is the last torch that can drive an AMD card.
  - where: in an Intel Mac with macOS 13 or newer
    when: {os: macos, vendor: amd}
    note: *last_for_intel
    variant: amd-mps-2.7
    because: it is the newest for any AMD card. From 2.8 some Metal kernels assume RDNA's 32 lanes,
      and from 2.9 MPS needs macOS 14.
  - where: with macOS 14 or newer
    when: {os: macos, vendor: apple, macos: ">=14"}
    official:
      wheel: torch 2.16.0 with Metal, for Python 3.11 or newer
      command: pip install torch torchvision
    variant: apple-mps
  - where: with macOS 13
    when: {os: macos, vendor: apple}
    official:
      wheel: torch 2.8.0, the last whose Metal code runs on macOS 13
      command: pip install torch==2.8.0 torchvision==0.23.0
    variant: apple-mps

  # No GPU that torch can use
  - where: of an Intel Mac with macOS 14 or newer
    when: {os: macos}
    note: *last_for_intel
    variant: intel-mac-cpu-2.16
    because: it is the newest torch.
  - where: of an Intel Mac with macOS 13
    when: {os: macos}
    note: *last_for_intel
    variant: amd-mps-2.7
    because: it is the newest for macOS 13, and runs on the CPU too. Give device=cpu to verify it there.
  - where: of an Intel Mac with macOS 11 or 12
    when: {os: macos}
    note: *last_for_intel
    variant: intel-mac-cpu
    python: 3.12
    because: it is the newest for macOS 11 and 12.
  - where: on Linux
    when: {os: linux}
    official:
      wheel: torch 2.16.0, for Python 3.11 or newer
      command: pip install uv && uv pip install torch torchvision --torch-backend=cpu
    variant: linux-cpu

# Why no variant drives a card on a system. The first entry that fits wins.
unsupported:
  - when: {vendor: nvidia, capability: "<3"}
    because: torch needs compute capability 3.0 or more, and CUDA dropped Fermi in version 9.
  - when: {os: linux, vendor: nvidia, capability: "<3.5"}
    because: torch 2 needs CUDA 11 or newer, which has dropped compute capability 3.0.
  - when: {os: macos, vendor: nvidia, capability: ">=7"}
    because: NVIDIA's last driver for macOS ends with Pascal.
  - when: {os: macos, vendor: nvidia}
    because: CUDA needs macOS 10.13, and a card that NVIDIA's driver for it knows.
  - when: {os: linux, vendor: amd}
    because: there an AMD card needs ROCm, which relight does not build.
  - when: {os: macos, vendor: amd}
    because: torch needs macOS 13 or newer, and a Metal driver for the card.
  - when: {vendor: intel}
    because: torch does not use Intel's integrated GPUs.
