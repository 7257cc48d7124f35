# What `doit port` looks for, and how it rewrites it. tasks/relight/port/rules.py describes the keys.
format: 1
assumed_torch: 2.6  # Where neither a variant nor verify.json gives the version.

# The libraries whose `device=` and `.to()` are torch's.
libraries: [torch, torchvision, torchaudio, torchtext, torchmetrics, torch_geometric, timm, transformers,
  diffusers, peft, trl, accelerate, safetensors, sentence_transformers, lightning, pytorch_lightning]

# A program that mentions none of these stays on the CPU, so nothing in it is looked for.
gpu_words: (?i)cuda|gpu|\bmps|device|\.to\(|accelerat|trainer|pin_memory|autocast|distributed|formers|diffusers|_attn|sdpa?_|triton|apex|cupy|deepspeed|bitsandbytes|nvidia

# What the proofs know about functions. `.name` is a method, and `:x` a keyword or a position.
functions:
  printing: builtins\.(print|\w*(Error|Exception|Exit))|(warnings|logging|pprint)\..*|sys\.exit|\.(debug|info|warning|error|print)
  pure: >-
    (?x) builtins\.(bool|int|float|str|len|min|max|round|isinstance|hasattr|getattr) | port\..*
    | os\.(path\.\w+|getenv|environ\.get) | torch\.(device|is_tensor|(cuda|backends|distributed)\.(\w+\.)?(get_|is_|device_|current_|\w*memory_)\w+)
    | \.(format|get_device|size|startswith|lower)
  settings: torch\.(cuda|backends)\.(?!\w+Tensor).*
  asking: torch\.(cuda\..*|(amp\.(\w+\.)?)?(autocast|GradScaler))|builtins\.isinstance|port\._(as_cuda|autocast_type|synchronize)
  placing: \.(to|cuda):(0|device)|\.new_\w+:device|torch\.(Generator|set_default_device):0|torch\.(jit\.)?load:1
  moving: \.(cuda|cpu)|port\._(to_)?device|torch\.set_default_tensor_type
  sharing: \.detach|torch\.(from_numpy|as_tensor)

# `compute` is the least NVIDIA compute capability that has the feature, `devices` are those that
# have it whatever the card, and `vendors` the makers whose GPUs all do. `flags` turn it off in a
# build, and `rows` of verify.json's `training` try it.
features:
  CUDA: {devices: [cuda]}
  MPS: {devices: [mps]}
  float64: {devices: [cpu, cuda], rows: [float64]}
  bfloat16: {compute: 8, devices: [cpu], vendors: [apple], rows: [bfloat16]}
  Ampere: {compute: 8}
  Triton: {compute: 7, devices: [cpu]}
  bitsandbytes: {compute: 6}
  mixed precision: {devices: [cuda], rows: [autocast float16, GradScaler]}
  pinned memory: {devices: [cuda], rows: [pinned memory]}
  repeatable seeding: {devices: [cpu, cuda, mps], rows: [repeatable seeding]}
  NCCL: {flags: [USE_DISTRIBUTED, USE_NCCL]}
  Gloo: {devices: [cpu, cuda], flags: [USE_DISTRIBUTED, USE_GLOO], rows: [torch.distributed]}
  Lightning's GPUs: {devices: [cpu, cuda], vendors: [apple]}

# Added after a script's imports when a rewrite calls them. Each may call those above it. A later
# run recognises a helper by its name and docstring, so changing either makes it the user's code.
helpers:
  _is_compiling: |
    def _is_compiling():
        """Whether torch.compile is tracing this code, which it never does for MPS."""
        import torch
        return getattr(getattr(torch, "compiler", None), "is_compiling", bool)()
  # Unlike is_available(), device_count() does not start CUDA, so the script can still set
  # CUDA_VISIBLE_DEVICES or fork. But torch.compile cannot trace it.
  _on_cuda: |
    def _on_cuda():
        """Whether this machine has CUDA."""
        import torch
        return torch.cuda.is_available() if _is_compiling() else torch.cuda.device_count() > 0
  _on_mps: |
    def _on_mps():
        """Whether this machine has MPS, and no CUDA."""
        import torch
        may_have = hasattr(torch.backends, "mps") and not _is_compiling()
        return may_have and not _on_cuda() and torch.backends.mps.is_available()
  _device: |
    def _device(cuda="cuda"):
        """That CUDA device or, without CUDA, the device that takes its place."""
        if _on_cuda():
            return cuda
        return "mps" if _on_mps() else "cpu"
  _has_gpu: |
    def _has_gpu():
        """Whether this machine has CUDA or MPS."""
        import torch
        return torch.cuda.is_available() or _on_mps()
  _as_cuda: |
    def _as_cuda(value, stand_in="mps"):
        """Lets a device that stands in for CUDA, or a tensor there, pass a test for CUDA."""
        if str(getattr(value, "device", value)).partition(":")[0] != stand_in:
            return value
        return type("OnCuda", (), {"is_cuda": True}) if hasattr(value, "device") else type(value)("cuda")
  _to_device: |
    def _to_device(value, *args, **options):
        """value.cuda(), except that without CUDA a tensor or a module goes to its stand-in."""
        from sys import modules
        torch, method = modules.get("torch"), getattr(type(value), "cuda", None)
        types = (torch.Tensor, torch.nn.Module, torch.nn.utils.rnn.PackedSequence) if torch else ()
        if all(method is not each.cuda for each in types) or _on_cuda():
            return value.cuda(*args, **options)
        return value.to(_device(), **{key: options[key] for key in options.keys() & {"memory_format"}})
  _pinned: |
    def _pinned(value, *args, **options):
        """value.pin_memory(), except that without CUDA a tensor stays as it is."""
        from sys import modules
        is_tensor = "torch" in modules and modules["torch"].is_tensor(value)
        return value if is_tensor and not _on_cuda() else value.pin_memory(*args, **options)
  _from_cuda: |
    def _from_cuda():
        """A map_location that sends tensors saved from CUDA to its stand-in."""
        return None if _on_cuda() else {f"cuda:{index}": _device() for index in range(16)}
  _synchronize: |
    def _synchronize(device=None):
        """Waits for the GPU, if there is one."""
        import torch
        if _on_cuda():
            torch.cuda.synchronize(device)
        elif _on_mps():
            torch.mps.synchronize()
  _fork_rng: |
    def _fork_rng(devices=None, enabled=True):
        """torch.random.fork_rng, for the GPU that this machine has."""
        import torch
        if _on_mps():
            return torch.random.fork_rng(["mps"], enabled, device_type="mps")
        return torch.random.fork_rng(devices if _on_cuda() else [], enabled)
  _has_card: |
    def _has_card(major):
        """Whether there is a CUDA card of at least that compute capability."""
        import torch
        return _on_cuda() and torch.cuda.get_device_capability()[0] >= major
  _autocast_type: |
    def _autocast_type(dtype):
        """float32 in place of bfloat16 on a card before Ampere, which only emulates it."""
        import torch
        return torch.float32 if dtype is torch.bfloat16 and _on_cuda() and not _has_card(8) else dtype
  _can_compile: |
    def _can_compile():
        """On CUDA torch.compile needs Triton and a card from Volta on. It does not serve MPS."""
        from importlib.util import find_spec
        return _has_card(7) and bool(find_spec("triton")) if _on_cuda() else not _on_mps()
  _compile: |
    def _compile(model=None, **options):
        """torch.compile where it works. Elsewhere the model runs uncompiled, with the same keys."""
        import torch
        if not hasattr(torch, "compile"):
            return (lambda function: function) if model is None else model
        if _can_compile() or options.get("disable"):
            return torch.compile(model, **options)
        from torch._dynamo import disable
        return disable(model)
  _backend: |
    def _backend(name):
        """Gloo in place of NCCL, where there is no NCCL."""
        import torch.distributed
        has_nccl = _on_cuda() and torch.distributed.is_nccl_available()
        return "gloo" if "nccl" in str(name).lower() and not has_nccl else name
  _cpu_if_refused: |
    def _cpu_if_refused(function, *args, **options):
        """Calls the function, on the CPU if MPS refuses its arguments."""
        try:
            return function(*args, **options)
        except RuntimeError:
            if not any(getattr(each, "is_mps", False) for each in args):
                raise
        return function(*[each.cpu() if hasattr(each, "cpu") else each for each in args], **options).to("mps")
  _any_size: |
    def _any_size(op):
        """The function or the layer, run on the CPU if MPS refuses its arguments."""
        from functools import partial
        if _on_mps() and hasattr(op, "forward"):
            op.forward = partial(_cpu_if_refused, op.forward)
        return op if hasattr(op, "forward") else partial(_cpu_if_refused, op)

# The first rule that matches, of those that concern the target, names the finding.
rules:
  # Choosing the device
  gpu-test:
    harm: slow
    problem: This looks for CUDA alone, so any other GPU goes unused.
    advice: Choose the device once, with torch.backends.mps.is_available() too, and move data with .to(device).
    given: MPS
    chooses: true
    works_on_cpu: true
  requires-cuda:
    problem: This stops the script wherever CUDA is missing.
    advice: Remove the test.
  cuda-only-branch:
    problem: This test becomes true on MPS, but here it decides something meant for CUDA alone.
    advice: Test torch.cuda.is_available() here.
    given: MPS
  unknown-device:
    problem: What this does depends on the device's name, and it was written for CUDA and the CPU.
    advice: Provide for "mps" too, and test torch.backends.mps.is_available() where the device is chosen.
    given: MPS
  device: &device
    problem: This names CUDA, and raises without it.
    advice: &choose Choose the device once, in a variable of its own, and pass that on.
    chooses: true
    argument: {of: 'torch\.(?!cuda).*|\.(to|new_\w+)|(\w*transformers|diffusers)\..*', name: device(_map)?, value: \d+}
    becomes: _device($it)
  card-number: {<<: *device, argument: {of: &movers '\.to|torch\.(device|set_default_device)', name: '0', value: \d+}}
  card-variable:
    problem: If this is the number of a CUDA card, it raises without one.
    advice: *choose
    argument: {of: *movers, name: 0|device, value: '<((local_)?rank|gpu|(gpu|cuda|device)_?(id|idx|index|num))>'}
  device-ids:
    problem: These are numbers of CUDA cards.
    advice: Give None without CUDA.
    argument: {of: 'torch\..*DistributedDataParallel', name: device_ids|output_device, value: '(?!None).*'}
    becomes: $it if _on_cuda() else None
  cuda-call:
    problem: This moves to CUDA, and raises without it.
    advice: Use .to(device).
    chooses: true
    calls: \.cuda
    method: _to_device
  shared-memory:
    harm: wrong
    problem: On the CPU this move makes no copy, so a change in place reaches both tensors.
    advice: Add .clone() if they must stay apart.
  tensor-type:
    problem: This tensor type exists only on CUDA.
    advice: Pass dtype= and device= in its place.
    names: torch\.cuda\.\w+Tensor
    texts: torch\.cuda\.\w+Tensor
  type-of-type:
    problem: On MPS, .type() gives a name that .type(name) refuses.
    advice: Use .to(device=x.device, dtype=x.dtype).
    given: MPS
    argument: {of: \.type, name: '0', value: '<\.type\(\)>'}
  load: &load
    problem: Tensors that were saved from CUDA are loaded onto CUDA, which raises without it.
    advice: Give map_location.
    calls: torch\.load
    unless: [map_location, 1]
    adds: map_location=_from_cuda()
  jit-load: {<<: *load, calls: torch\.jit\.load, adds: ""}

  # Copying
  pin-memory:
    problem: &pinning Pinning memory can crash the process on a discrete AMD GPU, and only CUDA gains by it.
    advice: &only-on-cuda Turn it on only where the device is CUDA.
    needs: pinned memory
    argument: {of: '(torch\w*|transformers|trl|timm)\..*', name: (dataloader_)?pin_memory, distinctive: true}
    works: _on_cuda()
  pin-call:
    problem: *pinning
    advice: Call it only where the device is CUDA.
    calls: \.pin_memory
    method: _pinned
  non-blocking:
    harm: wrong
    problem: A non-blocking copy to or from MPS can read its source too late, and give random values.
    advice: *only-on-cuda
    given: MPS
    works_on_cpu: true
    argument: {of: \.(to|copy_|type), name: non_blocking}
    works: _on_cuda()

  # Types. Lowering a precision changes results, so only an autocast is ever rewritten.
  autocast-device:
    harm: wrong
    problem: Off CUDA this could compute in float16 with no loss scaling, so it stays CUDA's, and is off there.
    advice: Pass enabled=False on other devices, and train in float32 there.
    works_on_cpu: true
    argument: {of: 'torch\.(amp\.(\w+\.)?)?(autocast|GradScaler)', name: 0|device(_type)?}
    becomes: _as_cuda($it)
  autocast-type:
    problem: &no-bfloat16 This GPU lacks bfloat16, or emulates it slowly.
    advice: Use torch.float32.
    needs: bfloat16
    given: CUDA
    argument:
      of: torch\.((cuda\.)?amp\.(\w+\.)?)?autocast
      name: dtype|1
      value: (?!<torch\.(float16|half|float32)>).*
    becomes: _autocast_type($it)
  float64:
    problem: There is no float64 on {device}.
    advice: Use float32 or, where the precision matters, .cpu().double().
    needs: float64
    names: torch\.(float64|double|complex128|cdouble|DoubleTensor)
    calls: \.c?double
    texts: torch\.DoubleTensor
    argument: {of: torch\..*|\.(to|type|new_\w+), name: dtype|0, value: <builtins\.float>}
  numpy-float64:
    problem: NumPy makes float64 by default, and there is none on {device}.
    advice: Give the array's type, as in .astype("float32"), or follow this with .float().
    needs: float64
    calls: torch\.(from_numpy|tensor|as_tensor)
    unless: [dtype]
  bfloat16:
    problem: *no-bfloat16
    advice: Use float32 on this machine. float16 needs loss scaling.
    needs: bfloat16
    names: torch\.bfloat16
    calls: \.bfloat16
    argument: {of: '(transformers|diffusers|accelerate|\w*lightning)\..*', name: \w*(dtype|precision), value: "'bf(loat)?16.*'"}
  bfloat16-test:
    problem: Older versions of torch raise here without CUDA.
    advice: Test torch.cuda.is_available() first.
    calls: torch\.cuda\.is_bf16_supported
    becomes: _on_cuda() and $it

  # Attention, compiling and several processes
  flash-only:
    problem: This turns off the only attention kernel that runs on every GPU.
    advice: Allow the math kernel too, except on a card from Ampere on.
    needs: Ampere
    argument: {of: torch\.backends\.cuda\.(sdp_kernel|enable_math_sdp), name: 'enable_math|[01]|enabled', value: 'False'}
    becomes: not _has_card(8)
  flash-library:
    problem: &flash FlashAttention needs an NVIDIA card from Ampere on.
    advice: Use torch's scaled_dot_product_attention, and allow its MATH kernel too.
    imports: flash_attn.*
    commands: (?=.*\binstall\s).*\s["']?flash[-_]attn\b.*
    needs: Ampere
    argument: {of: torch\.nn\.attention\.sdpa_kernel, name: 0|backends, value: '(?!.*MATH>).*'}
  xformers:
    problem: xFormers runs only on CUDA.
    advice: Call it only on CUDA. torch's own attention takes its place.
    calls: \.enable_xformers_memory_efficient_attention
    becomes: $it if _on_cuda() else None
  compile:
    problem: &compiling torch.compile needs Triton on CUDA and a card from Volta on, and does not serve MPS.
    advice: Leave it out.
    needs: Triton
    names: torch\.compile
    becomes: _compile
  compile-method:
    problem: *compiling
    advice: If this compiles a torch module, leave it out.
    argument: {name: torch_compile, value: 'True'}
    needs: Triton
    calls: \.compile
    unless: [0, optimizer, loss, disable]  # The first three are Keras's and re's.
  nccl:
    problem: This torch is built without NCCL.
    advice: Use the "gloo" backend.
    needs: NCCL
    given: Gloo
    argument: {of: &group 'torch\.distributed\.(init_process|new)_group', name: backend|0, value: '(?i).*nccl.*|<.*>'}
    becomes: _backend($it)
  distributed-on-cuda:
    problem: &distributed torch.distributed does not work on {device} with this torch.
    advice: &one-process Run one process, without torchrun, and skip init_process_group and DistributedDataParallel.
    needs: Gloo
    calls: *group
    having: {name: backend|0, value: '(?i).*nccl.*'}
  distributed: {problem: *distributed, advice: *one-process, needs: Gloo, calls: *group, works_on_cpu: true}

  # Options of optimisers, transformers, Accelerate and Lightning
  fused:
    problem: This form of the optimiser is written for CUDA.
    advice: *only-on-cuda
    given: MPS
    argument: {of: torch\.optim\..*, name: fused, distinctive: true}
    works: not _on_mps()
  ampere-switch:
    problem: This option needs an NVIDIA card from Ampere on.
    advice: Turn it off.
    needs: Ampere
    argument:
      of: &configs (transformers|trl|sentence_transformers|diffusers)\..*
      name: bf16(_full_eval)?|tf32|use_flash_attention_2
      distinctive: true
    unless: [use_cpu, no_cuda]
    works: _has_card(8)
  fp16-switch:
    problem: This option needs CUDA.
    advice: *only-on-cuda
    argument: {of: *configs, name: fp16(_full_eval)?, distinctive: true}
    works: _on_cuda()
  flash-attention:
    problem: *flash
    advice: Leave attn_implementation out.
    needs: Ampere
    argument: {of: *configs, name: _?attn_implementation, value: "'flash_attention_.'", distinctive: true}
    becomes: $it if _has_card(8) else None
  lightning-gpus:
    problem: This asks for CUDA cards, and raises without them.
    advice: Use accelerator="auto", devices=1 and precision=32.
    argument: {of: &lightning '(pytorch_)?lightning\.(\w+\.)?(Trainer|Fabric)', name: accelerator|gpus, value: "'(gpu|cuda)'|[-1-9\\[<].*"}
  lightning:
    harm: slow
    problem: Lightning uses MPS only on Apple Silicon, so on an Intel Mac it trains on the CPU.
    advice: Pass an accelerator of your own, an MPSAccelerator whose is_available() says yes.
    needs: Lightning's GPUs
    calls: *lightning

  # Ops that MPS refuses, by torch 2.6's source
  refused-mode:
    problem: &refused MPS refuses pooling and area interpolation to sizes that do not divide, and border padding in grid_sample.
    advice: &pool-on-cpu Choose sizes that divide, or run it on the CPU.
    given: MPS
    calls: torch\.nn\.functional\.(grid_sample|interpolate)
    having: {name: (padding_)?mode|3, value: "'(border|area)'"}
    callee: _any_size($it)
  adaptive-pool: &pool
    problem: *refused
    advice: *pool-on-cpu
    given: MPS
    calls: torch\.nn\.functional\.adaptive_avg_pool[12]d
    having: {name: output_size|1, value: &not-one '(?!\W*((1|None)\W*)+$).*'}
    callee: _any_size($it)
  adaptive-layer:
    <<: *pool
    calls: torch\.nn\.AdaptiveAvgPool[12]d
    having: {name: output_size|0, value: *not-one}
    becomes: _any_size($it)
  adaptive-max-pool:
    harm: wrong
    problem: On MPS, adaptive max pooling takes other windows unless the sizes divide.
    advice: *pool-on-cpu
    given: MPS
    works_on_cpu: true
    calls: torch\.nn\.(AdaptiveMaxPool|functional\.adaptive_max_pool)[12]d
    having: {name: 'output_size|[01]', value: '(?!\W*(1\W*)+$)[\d\W]+'}
  missing-op:
    problem: MPS has no kernel for this op in this version of torch.
    advice: Set PYTORCH_ENABLE_MPS_FALLBACK=1, which runs it on the CPU.
    given: MPS
    torch: <2.7
    calls: >-
      (?x) torch\.(linalg\.)?(cholesky\w*|det|slogdet|eig\w*|lstsq|qr|matrix_exp|kthvalue|cummax|cummin
      |logcumsumexp|nanmedian|poisson|vdot)
      | torch\.nn\.(CTCLoss|EmbeddingBag|(Adaptive)?(Avg|Max)Pool3d|MaxUnpool\dd|FractionalMaxPool\dd)
      | torch\.nn\.functional\.(ctc_loss|embedding_bag|(adaptive_)?(avg|max)_pool3d|max_unpool\dd|pdist)

  # What an old torch does not have yet
  before-1.10: &too-new
    problem: This is newer than this variant's torch.
    advice: Use its counterpart in torch.cuda.amp, or write it with older ops.
    needs: ""
    given: CUDA
    torch: <1.10
    names: torch\.autocast
  before-1.12: {<<: *too-new, torch: <1.12, names: 'torch\.(set_float32_matmul_precision|amp\.autocast)'}
  before-2.0: {<<: *too-new, torch: <2, names: 'torch\.(set_default_device|func\..*|nn\.functional\.scaled_dot_product_attention)'}
  before-2.3: {<<: *too-new, torch: <2.3, names: 'torch\.(amp\.)?(GradScaler|custom_[fb]wd)'}

  # The rest of torch.cuda
  seeding:
    harm: wrong
    problem: This seeds CUDA only, so runs on another device differ.
    advice: Use torch.manual_seed(seed), which seeds every device.
    calls: torch\.cuda\.(random\.)?manual_seed(_all)?
  unrepeatable:
    harm: wrong
    problem: verify found that the same seed gives different numbers on {device}.
    advice: Draw random numbers on the CPU.
    needs: repeatable seeding
    calls: torch\.manual_seed
  fork-rng:
    problem: This reads CUDA's random state, and raises without it.
    advice: Pass device_type, or no devices.
    calls: torch\.random\.fork_rng
    having: {name: devices|0}
    unless: [device_type, 2, _caller]
    callee: _fork_rng
  synchronize:
    problem: This waits for CUDA only, and raises without it.
    advice: Use getattr(torch, device).synchronize().
    names: torch\.cuda\.synchronize
    becomes: _synchronize
  memory:
    harm: wrong
    problem: This asks CUDA's allocator, and gives 0 on any other device.
    advice: Use torch.mps.current_allocated_memory() or driver_allocated_memory().
    given: MPS
    calls: torch\.cuda\.(memory\.)?(max_)?memory_(allocated|reserved|cached)
  card-name:
    problem: This asks about a CUDA card, and raises without one.
    advice: &keep-on-cuda Keep it under a test for CUDA.
    calls: torch\.cuda\.(get_device_name|(memory\.)?memory_summary)
    becomes: $it if _on_cuda() else _device()
  card-count:
    harm: wrong
    problem: Without CUDA this count is 0, and so is whatever it scales.
    advice: Use max(1, count).
    calls: torch\.cuda\.device_count
  cuda-context:
    problem: This block is set up for CUDA, and raises without it.
    advice: *keep-on-cuda
    argument: {of: torch\.cuda\.device, name: 0|device}
    becomes: $it if _on_cuda() else -1
  cuda-setting:
    problem: This sets up CUDA, and raises without it.
    advice: *keep-on-cuda
    calls: torch\.cuda\.(\w+\.)?(init|set_device|set_per_process\w+|reset_\w+|ipc_collect|range_push|range_pop)
    becomes: $it if _on_cuda() else None
  cuda-api:
    problem: This is part of torch.cuda, and raises without it.
    advice: *keep-on-cuda
    calls: >-
      (?x) torch\.cuda\.(?!(is_\w+|device(_count)?|synchronize|amp\..*|\w+Tensor
      |.*(empty_cache|memory_(allocated|reserved|cached)))$).+
    names: torch\.(Tensor|nn\.Module)\.cuda

  # Other programs
  library:
    problem: This package runs only on CUDA.
    advice: &import-on-cuda Import it only where it works, and use torch's own ops elsewhere.
    imports: (apex|cudf|cuml|cupy|deepspeed|numba\.cuda|nvidia|pycuda|pynvml|tensorrt|unsloth|vllm|xformers)(\..*)?
    commands: (?=.*\binstall\s).*\s["']?(apex|cudf|cupy|deepspeed|pycuda|tensorrt|unsloth|vllm|xformers)\b.*
  triton-library:
    problem: Triton needs an NVIDIA card from Volta on.
    advice: *import-on-cuda
    needs: Triton
    imports: (triton)(\..*)?
    commands: (?=.*\binstall\s).*\s["']?triton\b.*
  bitsandbytes:
    problem: This needs bitsandbytes, and an NVIDIA card from Pascal on.
    advice: Load the model in float16, which takes two to four times the memory, and train with torch's own optimiser.
    argument: {of: *configs, name: 'load_in_[48]bit|optim', value: 'True|.*bit.', distinctive: true}
    needs: bitsandbytes
    imports: (bitsandbytes)(\..*)?
    commands: (?=.*\binstall\s).*\s["']?bitsandbytes\b.*
  another-torch:
    problem: This can replace the torch that was built for this machine.
    advice: Take torch, torchvision and torchaudio out of the command.
    needs: ""
    commands: (?=.*\binstall\s)(?=.*\s["']?(py)?torch(vision|audio)?(?![\w-])).*(torch\w{0,6}\s?[=<>~]|\bcu\d\d|cuda|\s-U\b|--upgrade|--force).*
  nvidia-tool:
    problem: This program comes with NVIDIA's driver or toolkit.
    advice: Leave it out.
    texts: (nvidia-smi|nvcc)(\s+-.*)?
    commands: (nvidia-smi|nvcc)\b.*
  cuda-option:
    problem: This passes CUDA to another program.
    advice: Pass {device}, and port that program too.
    commands: .*device[= ]["']?cuda\b.*
