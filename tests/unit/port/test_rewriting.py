import re
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from port_support import MPS, port_folder, port_text
from relight.port.rules import rules
from relight.port.target import PortTarget
from relight.variant.loading import load_variant
from support import write_tree
from verify_support import record_of

TRIED = {"repeatable seeding": False}
START = "import torch\nSTART = 'device'\n"
SHELL_ONLY = {"another-torch", "cuda-option", "triton-library"}  # See test_notebooks.py.


def target_named(name):
    if name.startswith("mps"):
        return MPS if name == "mps" else PortTarget(record=record_of(usable=TRIED))
    variant = load_variant(name)
    return PortTarget(variant.device, variant)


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
    return re.sub(r"\n\n+", "\n", re.sub(r"(?m)^def _\w+\(.*\n(\s.*\n|\n)*?(?=^\S)", "", text))


@pytest.mark.parametrize(("target", "before", "after", "left"), EXAMPLES)
def test_each_example_is_rewritten_once(target, before, after, left):
    text, _, listed = port_text(START + before, target)
    assert (without_helpers(text), listed) == (START + after, left)
    assert port_text(text, target) == (text, [], left)


def test_every_rule_is_among_the_examples():
    results = [port_text(START + each.values[1], each.values[0]) for each in EXAMPLES]
    found = {key for _, rewritten, left in results for key in rewritten + left}
    assert set(rules().rules) - found <= SHELL_ONLY


@settings(max_examples=15, derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.sampled_from([each.values[1] for each in EXAMPLES]), min_size=2, max_size=4),
    st.sampled_from(["\n", "\r\n", "\r"]),
)
def test_any_mixture_keeps_its_comments_and_line_ends_and_is_rewritten_once(parts, newline):
    before = (START + "".join(parts)).replace("\n", newline)
    text = port_text(before)[0]
    assert set(re.findall(r"\r\n|\r|\n", text)) == {newline}
    assert re.findall("#[^\r\n]*", text) == re.findall("#[^\r\n]*", before)
    assert port_text(text)[0] == text


@pytest.mark.parametrize(
    "before",
    [
        "y = x.cuda()",
        '#!/usr/bin/env python\n"""Doc."""\nfrom __future__ import annotations\ny = x.cuda()\n',
        "import os; y = x.cuda()\n",
        "@staticmethod\ndef f():\n    return x.cuda()\nimport os\ny = f()\n",
        "class Net:\n    y = (x  # a.b\n        .cuda(\n    ))\ny = Net.y\n",
    ],
)
def test_helpers_are_defined_in_time_and_import_nothing_until_they_are_needed(before):
    class Other:
        def cuda(self):
            return "its own"

    text, variables = port_text(before)[0], {"x": Other()}
    exec(text, variables)
    assert "_to_device(x" in text
    assert (variables["y"], "torch" in sys.modules) == ("its own", False)
    assert variables.get("__doc__") == ("Doc." if "Doc." in before else None)


def test_code_that_is_added_later_uses_the_same_helpers():
    text = port_text(port_text("import torch\nx.cuda()\n")[0] + "y.cuda(1)\n")[0]
    assert text.count("def _device(") == 1
    assert text.endswith("_to_device(y, 1)\n")


def test_a_program_moves_to_mps_once_what_kept_it_on_the_cpu_is_fixed():
    script = "import torch\nx.cuda().{}()\nif torch.cuda.is_available():\n    y.cuda()\n"
    held, _, left = port_text(script.format("double"))
    assert left == ["float64", "gpu-test"]
    assert 'return "cpu"' in held
    text, _, left = port_text(held.replace(".double()", ".float()"))
    assert not left
    assert '"mps" if _on_mps() else "cpu"' in text
    assert without_helpers(text) == without_helpers(port_text(script.format("float"))[0])


@pytest.mark.parametrize(
    "user",
    [
        "from pkg.config import NAME\nremove(NAME)",
        "from pkg.config import NAME as folder\nremove(folder)",
        "from pkg.config import *\nremove(NAME)",
        "from pkg import config\nremove(config.NAME)",
        "import pkg.config\nremove(pkg.config.NAME)",
        "import pkg.config as settings\nremove(getattr(settings, 'NAME'))",
        "from pkg.config import name\nremove(name())",
    ],
)
def test_a_value_that_a_nearby_module_uses_otherwise_is_left(tmp_path, user):
    config = "import torch\nNAME = 'cuda'\nx.to(NAME)\ndef name():\n    return NAME\n"
    write_tree(tmp_path, {"code/pkg/config.py": config, "code/tidy.py": user})
    assert port_folder(tmp_path / "code/pkg/config.py") == ([], ["device"])
    (tmp_path / "code/tidy.py").write_text(user.replace("remove", "print"))
    assert port_folder(tmp_path / "code/pkg/config.py") == (["device"], [])


def test_a_module_that_was_not_named_is_not_written_but_can_keep_the_program_on_the_cpu(tmp_path):
    choice = "import torch\nif torch.cuda.is_available():\n    x = x.cuda()\n"
    write_tree(tmp_path, {"code/train.py": f"import model\n{choice}", "code/model.py": choice})
    rewritten, left = port_folder(tmp_path / "code/train.py")
    assert (rewritten, left) == ([], ["gpu-test", "cuda-call", "gpu-test"])
    assert port_folder(tmp_path / "code")[1] == []


def test_an_f_string_that_prints_its_own_code_is_listed():
    before = "import torch\nprint(f'{torch.cuda.get_device_name()=}')\n"
    assert port_text(before) == (before, [], ["card-name"])


SHAPES = {
    "statements": lambda n: "x = x.cuda()\n" * n,
    "early returns": lambda n: "def f():\n" + "    if a.is_cuda: return b.cuda()\n" * n,
    "flags": lambda n: "gpu = torch.cuda.is_available()\nif gpu: x.cuda()\n" * n,
    "a table": lambda n: "table = {" + "'é': 'cuda', 'pin_memory': True, " * n + "}\n",
    "arguments": lambda n: "f(" + "torch.float64, 'cuda', " * n + ")\n",
    "tests": lambda n: "y = " + " or ".join(["x.cuda()"] * n) + "\n",
    "strings": lambda n: "d = 'cuda'\nx.to(d)\nprint(f'{d}')\n" * n,
    "attributes": lambda n: "a.device = 'cuda'\nif a.device == 'cuda': x = x.cuda()\n" * n,
    "functions": lambda n: "def f(d='cuda'):\n    return x.to(d)\nf('cuda')\n" * n,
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

    port_text(START + SHAPES[shape](100))  # What is cached costs neither of them.
    small, middle, large = map(calls, (40, 70, 100))
    assert large - middle < 1.05 * (middle - small)
