import ast
import re
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from port_support import MPS, port_text
from relight.port.idioms import rules
from relight.port.target import Target
from relight.variant.loading import load_variant
from verify_support import record_of

TRIED = {"autocast float16": True, "GradScaler": True, "repeatable seeding": False}
START = "import torch\nSTART = 0\n"
SHELL_ONLY = {"another-torch", "cuda-option", "triton-library"}  # See test_notebooks.py.


def target_named(name):
    if name.startswith("mps"):
        return MPS if name == "mps" else Target(record=record_of(usable=TRIED))
    variant = load_variant(name)
    return Target(variant.device, variant)


def read_examples():
    target = None
    for block in Path(__file__).with_name("examples.txt").read_text("utf-8").split("\n\n"):
        lines = [line for line in block.splitlines() if not line.startswith("#")]
        if block.startswith("=="):
            target = target_named(block[3:])
        elif lines:
            before, after, left = (
                "".join(f"{line[1:]}\n" for line in lines if line[0] in marks)
                for marks in ("- ", "+ ", "!")
            )
            yield pytest.param(target, before, after, left.split(), id=lines[0][1:40].strip())


EXAMPLES = list(read_examples())


def without_helpers(text):
    names = "|".join(rules().helpers)
    definition = (
        rf"(?m)^(?:(?:def|class) (?:{names})\b.*\n(?:\s.*\n|\n)*?(?=^\S)|(?:{names}) = .*\n)"
    )
    return re.sub(r"\n\n+", "\n", re.sub(definition, "", text))


@pytest.mark.parametrize(("target", "before", "after", "left"), EXAMPLES)
def test_each_example_is_rewritten_once(target, before, after, left):
    text, ported = port_text(START + before, target)
    assert without_helpers(text) == START + after
    assert [note.key for note in ported.left] == left
    again, second = port_text(text, target)
    assert (again, second.rewritten) == (text, [])
    assert [note.key for note in second.left] == left


def test_every_idiom_is_among_the_examples():
    results = [port_text(START + each.values[1], each.values[0])[1] for each in EXAMPLES]
    found = {note.key for ported in results for note in ported.rewritten + ported.left}
    assert set(rules().idioms) - found <= SHELL_ONLY


@settings(max_examples=15, derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.sampled_from([each.values[1] for each in EXAMPLES]), min_size=2, max_size=4),
    st.sampled_from(["\n", "\r\n", "\r"]),
)
def test_any_mixture_keeps_its_comments_and_line_ends_and_is_rewritten_once(parts, newline):
    before = (START + "".join(parts)).replace("\n", newline)
    text, _ = port_text(before)
    assert set(re.findall(r"\r\n|\r|\n", text)) == {newline}
    assert re.findall("#[^\r\n]*", text) == re.findall("#[^\r\n]*", before)
    assert port_text(text)[0] == text


@pytest.mark.parametrize(
    "before",
    [
        "x.cuda()",
        '#!/usr/bin/env python\n"""Doc."""\nfrom __future__ import annotations\nx.cuda()\n',
        "import torch; x.cuda()\n",
        "@decorated\ndef f():\n    import torch\n    return x.cuda()\nimport torch\n",
        "from torch import nn\nclass Net(nn.Module):\n    device = 'cuda'\n",
        "import torch as T\nif True:\n    x.cuda()\n",
    ],
)
def test_the_device_is_defined_before_its_first_use(before):
    text, _ = port_text(before)
    compile(text, "train.py", "exec")
    order = [ast.unparse(statement) for statement in ast.parse(text).body]
    definition = next(n for n, each in enumerate(order) if "DEVICE" in each)
    assert order[definition].startswith("DEVICE = ")
    assert "import torch" in order[:definition]
    assert ast.get_docstring(ast.parse(text)) == ast.get_docstring(ast.parse(before))


def test_the_scripts_own_names_are_left_to_it():
    text, _ = port_text("from config import *\nimport torch\nx.cuda(device_for).to(DEVICE)\n")
    assert text.endswith("x.to(ported_device_for(device_for)).to(DEVICE)\n")
    assert "else PORTED_DEVICE\n" in text
    assert port_text(text)[0] == text


def test_code_that_is_added_later_uses_the_same_definitions():
    text, _ = port_text(port_text("import torch\nx.cuda()\n")[0] + "y.cuda(1)\n")
    assert text.count("DEVICE = ") == 1
    assert text.endswith("y.to(device_for(1))\n")


def test_an_f_string_that_has_used_both_quotes_is_listed():
    before = "import torch\nprint(f'{torch.cuda.get_device_name()}' \"!\")\n"
    text, ported = port_text(before)
    assert (text, [note.key for note in ported.left]) == (before, ["card-name"])


SHAPES = {
    "statements": lambda n: "x = x.cuda()\n" * n,
    "early returns": lambda n: "def f():\n" + "    if a.is_cuda: return b.cuda()\n" * n,
    "flags": lambda n: "gpu = torch.cuda.is_available()\nif gpu: x.cuda()\n" * n,
    "a table": lambda n: "table = {" + "'é': 'cuda', 'pin_memory': True, " * n + "}\n",
    "arguments": lambda n: "f(" + "torch.float64, 'cuda', " * n + ")\n",
    "tests": lambda n: "y = " + " or ".join(["x.cuda()"] * n) + "\n",
    "arrays": lambda n: "import numpy\na = numpy.ones(1)\n" + "a = a + 1; torch.tensor(a)\n" * n,
}


@pytest.mark.parametrize("shape", SHAPES)
def test_the_work_grows_no_faster_than_the_script(shape):
    def calls(size):
        made = 0

        def count(*_):
            nonlocal made
            made += 1

        sys.setprofile(count)
        try:
            port_text(START + SHAPES[shape](size))
        finally:
            sys.setprofile(None)
        return made

    port_text(START + SHAPES[shape](60))  # What is cached costs neither of them.
    small, middle, large = map(calls, (20, 40, 60))
    assert large - middle < 1.05 * (middle - small)
