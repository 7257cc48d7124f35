"""Trains and then runs small, untrained models of varied architectures: all, or those named.

Under `verify program=`, a sound device must raise no alarm.
"""

import os
import sys

import torch
import transformers

DEVICE = os.environ["TORCH_DEVICE"]
TEXT = {"vocab_size": 211, "pad_token_id": 0, "bos_token_id": 1, "eos_token_id": 2}
DECODER = {
    **TEXT,
    "hidden_size": 64,
    "intermediate_size": 128,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
}
EXPERTS = {**DECODER, "num_experts_per_tok": 2, "moe_intermediate_size": 32}
TRANSLATOR = {
    **TEXT,
    "d_model": 64,
    "decoder_start_token_id": 1,
    **{
        f"{part}_{name}": size
        for part in ("encoder", "decoder")
        for name, size in (("layers", 1), ("attention_heads", 2), ("ffn_dim", 64))
    },
}
T5 = {**TEXT, "d_model": 64, "d_kv": 16, "d_ff": 64, "num_layers": 2, "decoder_start_token_id": 0}
CAUSAL = {
    "llama": DECODER,
    "gpt2": {**TEXT, "n_embd": 64, "n_layer": 2, "n_head": 4},
    "mixtral": {**DECODER, "num_local_experts": 4},
    "qwen3_moe": {**EXPERTS, "num_experts": 8, "head_dim": 16},
    "gemma2": {**DECODER, "head_dim": 16, "sliding_window": 8},
    "bloom": {**TEXT, "hidden_size": 64, "n_layer": 2, "n_head": 4},
    "gpt_neox": DECODER,
    "mamba": {**TEXT, "hidden_size": 32, "num_hidden_layers": 1, "state_size": 4},
}
SEQUENCE_TO_SEQUENCE = {"t5": T5, "bart": TRANSLATOR}
MASKED = {
    "bert": DECODER,
    "deberta-v2": {**DECODER, "relative_attention": True, "pos_att_type": ["p2c", "c2p"]},
}
IMAGE = {
    "resnet18": {},
    "efficientnet_b0": {},
    "mobilenetv3_small_050": {},
    "convnext_atto": {},
    "vit_tiny_patch16_224": {"img_size": 64, "depth": 2},
    "swin_tiny_patch4_window7_224": {"img_size": 64, "window_size": 4, "depths": (2, 2, 1, 1)},
    "nf_resnet26": {},
    "poolformer_s12": {},
}


def train(model, loss_of):
    """One step in float32, and one under autocast in each half type."""
    optimiser = torch.optim.AdamW(model.to(DEVICE).train().parameters())
    for dtype in (None, torch.bfloat16, torch.float16):
        with torch.autocast(DEVICE, dtype, enabled=bool(dtype)):
            loss = loss_of()
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
    model.eval()


def built(kind, name, sizes):
    return getattr(transformers, kind).from_config(transformers.AutoConfig.for_model(name, **sizes))


def text():
    tokens = torch.randint(3, 211, (3, 24), device=DEVICE)
    tokens[0, :5] = 0
    return {"input_ids": tokens, "attention_mask": tokens.ne(0).long()}


def generate(model, inputs):
    model.generate(**inputs, max_new_tokens=3)
    model.generate(**inputs, max_new_tokens=3, num_beams=3)
    sampling = {"do_sample": True, "top_k": 20, "top_p": 0.9, "repetition_penalty": 1.1}
    model.to(torch.bfloat16).generate(**inputs, max_new_tokens=3, **sampling)


def language_model(kind, name, sizes):
    model, inputs = built(kind, name, sizes), text()
    train(model, lambda: model(**inputs, labels=inputs["input_ids"]).loss)
    if kind == "AutoModelForMaskedLM":
        with torch.inference_mode():
            model(**inputs).logits.topk(5)
    else:
        generate(model, inputs)


def whisper():
    sizes = {**TRANSLATOR, "max_source_positions": 20, "begin_suppress_tokens": None}
    model = built("AutoModelForSpeechSeq2Seq", "whisper", sizes)
    sound, labels = torch.randn(3, 80, 40, device=DEVICE), text()["input_ids"]
    train(model, lambda: model(sound, labels=labels).loss)
    model.generate(sound, max_new_tokens=3)


def wav2vec2():
    front = {"conv_dim": (16, 16), "conv_stride": (5, 4), "conv_kernel": (10, 8)}
    model = built("AutoModelForCTC", "wav2vec2", {**DECODER, **front})
    sound, labels = torch.randn(3, 2000, device=DEVICE), text()["input_ids"][:, 5:]
    train(model, lambda: model(sound, labels=labels).loss)
    with torch.no_grad():
        model(sound).logits.argmax(-1).unique_consecutive()


def image_model(name):
    import timm

    model = timm.create_model(name, num_classes=10, **IMAGE[name])
    images, labels = torch.randn(4, 3, 64, 64, device=DEVICE), torch.arange(4, device=DEVICE)
    train(model, lambda: torch.nn.functional.cross_entropy(model(images), labels))
    with torch.no_grad():
        last = {"memory_format": torch.channels_last}
        model.to(**last)(images.to(**last)).softmax(1).topk(3)


def run(name):
    for kind, table in (
        ("AutoModelForCausalLM", CAUSAL),
        ("AutoModelForSeq2SeqLM", SEQUENCE_TO_SEQUENCE),
        ("AutoModelForMaskedLM", MASKED),
    ):
        if name in table:
            return language_model(kind, name, table[name])
    return (
        image_model(name) if name in IMAGE else {"whisper": whisper, "wav2vec2": wav2vec2}[name]()
    )


for each in sys.argv[1:] or [
    *CAUSAL,
    *SEQUENCE_TO_SEQUENCE,
    *MASKED,
    "whisper",
    "wav2vec2",
    *IMAGE,
]:
    torch.manual_seed(0)
    run(each)
    print(f"{each} ran")
