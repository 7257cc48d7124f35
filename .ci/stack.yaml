# The programs that .ci/stack resolves. docs/recipes.md tells users how to install each.
# `at_least` catches a resolver that succeeds only by going back to an old release.
Hugging Face:
  oldest_torch: "2.6"
  requires: [transformers, diffusers, accelerate, peft, datasets]
  at_least: {transformers: "5.27", diffusers: "0.44", accelerate: "1.16"}
Whisper:
  oldest_torch: "2.6"
  requires: [openai-whisper]
  pure_python_sdists: [openai-whisper]
  at_least: {openai-whisper: "20250625", numba: "0.62"}
common helpers:
  oldest_torch: "2.6"
  requires: [cryptography, librosa, opencv-python, opencv-python-headless]
# What ComfyUI 0.46 requires. It pins its own comfy packages anew in each release; here they are free.
ComfyUI:
  oldest_torch: "2.7"
  requires: [aiohttp>=3.11.8, alembic, av>=17, blake3, comfy-aimdo, comfy-angle, comfy-kitchen,
    comfyui-embedded-docs, comfyui-frontend-package, comfyui-workflow-templates, einops, filelock,
    kornia>=0.7.1, numpy>=1.25, pillow>=10.1, psutil, pydantic~=2.0, pydantic-settings~=2.0,
    pyopengl>=3.1.8, pyyaml, requests, safetensors>=0.4.2, scipy, sentencepiece, simpleeval>=1,
    spandrel, sqlalchemy>=2, tokenizers>=0.13.3, torch, torchsde, torchvision, tqdm,
    transformers>=4.50.3, yarl>=1.18]
  left_out_on: {macos-x86_64: [comfy-angle]}
  at_least: {comfy-aimdo: "0.6", comfy-kitchen: "0.2.41"}
