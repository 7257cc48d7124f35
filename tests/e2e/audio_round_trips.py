"""Save and load audio in each way that programs do. The argument is a folder to write in."""

import io
import os
import sys
import types
import unittest
import wave

import soundfile
import torch
import torchaudio
from torch.testing import assert_close

os.chdir(sys.argv[1])
RATE = 16000
seconds = torch.arange(RATE) / RATE
stereo = torch.stack([0.5 * torch.sin(2000 * seconds), 0.25 * torch.sin(900 * seconds)])
raises = unittest.TestCase().assertRaisesRegex

# Python's own module is the reference for what a WAV file holds.
torchaudio.save("a.wav", stereo, RATE)
with wave.open("a.wav") as written:
    assert written.getparams()[:4] == (2, 2, RATE, RATE)
    frames = torch.frombuffer(bytearray(written.readframes(RATE)), dtype=torch.int16)
exact = frames.view(-1, 2).t() / 32768
assert_close(exact, stereo, atol=2**-15, rtol=0)
assert_close(torchaudio.load("a.wav"), (exact, RATE), atol=0, rtol=0)

assert_close(torchaudio.load("a.wav", 100, 50, channels_first=False)[0], exact[:, 100:150].t())
assert torchaudio.load("a.wav", frame_offset=2 * RATE)[0].shape == (2, 0)
assert torchaudio.load("a.wav", num_frames=0)[0].shape == (2, 0)

for suffix, tolerance in {"FLAC": 1e-4, "ogg": 0.01, "opus": 0.02, "mp3": 0.01}.items():
    torchaudio.save(f"a.{suffix}", stereo, RATE)
    loaded, rate = torchaudio.load(f"a.{suffix}")
    assert (loaded.shape, rate) == (stereo.shape, RATE), suffix
    assert (loaded - stereo).abs().mean() < tolerance, suffix

memory = io.BytesIO()
torchaudio.save(memory, stereo.t(), RATE, channels_first=False, format="wav", encoding="PCM_F")
unseekable = types.SimpleNamespace(read=io.BytesIO(memory.getvalue()).read)
assert_close(torchaudio.load(unseekable)[0], stereo, atol=0, rtol=0)

torchaudio.save("b.wav", stereo, RATE, bits_per_sample=24)
assert soundfile.info("b.wav").subtype == "PCM_24"
torchaudio.save("b.wav", frames.view(-1, 2).t(), RATE)
assert_close(torchaudio.load("b.wav")[0], exact, atol=0, rtol=0)
torchaudio.save("b.wav", torch.tensor([2.0, -2.0], requires_grad=True), RATE)
assert_close(torchaudio.load("b.wav")[0], torch.tensor([[1.0, -1.0]]), atol=1e-4, rtol=0)

with raises(RuntimeError, "no such file"):
    torchaudio.load("absent.wav")
with raises(RuntimeError, "'m4a' is not known"):
    torchaudio.save("a.m4a", stereo, RATE)
with raises(RuntimeError, "sample rate"):
    torchaudio.save("a.opus", stereo, 44100)
assert torchaudio.load("a.opus")[1] == RATE  # The failure left the earlier file.
print("Passed.")
