# What `install` tells pip and uv, so that other packages install beside the wheels.
# .ci/stack checks it against the programs of docs/recipes.md.
format: 1

rules:
  # Projects stop making wheels for Intel Macs one by one. Left alone, pip takes the newest release
  # and compiles it, which needs LLVM or Rust, or takes hours.
  - marker: sys_platform == 'darwin' and platform_machine == 'x86_64'
    prefer_wheels: true
    # uv cannot prefer wheels in general, so it needs the names.
    wheels_only: [cryptography, llvmlite, numba, opencv-python, opencv-python-headless, pyarrow,
                  sentencepiece]

  # openai-whisper brings triton on Linux. torch imports it if it is there, and works only with the
  # release that its official wheel requires.
  - {marker: sys_platform == 'linux', torch: "==2.6.*", constraints: [triton==3.2.*]}
  - {marker: sys_platform == 'linux', torch: "==2.16.*", constraints: [triton==3.9.*]}
