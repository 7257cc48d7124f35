"""Runs programs before and after `port` on simulated machines, and compares output and files.

PORT_PROGRAMS=N generates more programs. TORCH_DEVICE=cuda adds this machine's own GPU.
"""

import json
import os
import random
import re
import shutil
import textwrap
from pathlib import Path

import pytest

from port_support import MPS, PASCAL, port_folder
from support import write_tree
from torch_support import DEVICE, PYTHON, REAL_TORCH, output_of

pytestmark = REAL_TORCH
FOLDER = Path(__file__).with_name("porting")
REAL = ["real"] if DEVICE == "cuda" else []
RUNS = {
    "before": ["cpu", "mac", "pascal", "ampere", *REAL],
    "for-mac": ["cpu", "mac", "ampere", *REAL],
    "for-pascal": ["cpu", "pascal", "ampere", *REAL],
}

CHOICES = [
    '"cuda"',
    'torch.device("cuda:0")',
    '"cuda" if torch.cuda.is_available() else "cpu"',
    'torch.device("cpu" if not torch.cuda.is_available() else "cuda")',
    'torch.device("cuda") if gpu else torch.device("cpu")',
    '"cuda" if gpu and len(sys.argv) == 1 else "cpu"',
    'os.environ.get("WHERE", "cuda")',
]
ROUTES = [
    "where = chosen",
    "where, steps = chosen, 3",
    "def same(value):\n    return value\nwhere = same(chosen)",
    "class Run:\n    def __init__(self, device):\n        self.device = device\n"
    "where = Run(chosen).device",
    'where = {"device": chosen}["device"]',
    "where = [chosen][0]",
    "where = (lambda: chosen)()",
    "(where := chosen)",
]
MOVES = [
    "x = x.to(where)",
    "x = x.to(device=where, non_blocking=True)",
    "x = torch.tensor(x.tolist(), device=where)",
    "x = x.cuda() if gpu else x",
    "if gpu:\n    x = x.cuda()",
    "if gpu:\n    x = x.cuda()\n    print('moved' * 0, end='')",
    "if gpu:\n    x = x.cuda() * 1",
    "if net.weight.is_cuda:\n    x = x.cuda()",
    "if str(where).startswith('cuda'):\n    x = x.cuda()",
    "x = (gpu and x.cuda(),)[0] if gpu else x",
]
EXTRAS = [
    "pass",
    "open('with-cuda' if gpu else 'without', 'w').close()",
    "gpu and os.mkdir('made')",
    "if gpu or os.path.exists('absent'):\n    open('log', 'w').close()",
    "os.mkdir(str(chosen)[:4])",
    "open(f'{where}'[:4] + '.txt', 'w').close()",
    "os.mkdir('cuda-%s' % torch.device(where).type)",
    "print(x.double().sum().item())",
    "print(x.cpu().double().sum().item())",
    "if gpu:\n    torch.cuda.synchronize()",
    "if gpu:\n    torch.cuda.mem_get_info()",
    "assert str(where)[:3] in ('cud', 'cpu')",
    "print(sum(1 for where in range(3) if where))",
    "print((x.cpu() if x.is_cuda else x).numpy())",
    "print(torch.nn.functional.adaptive_avg_pool2d(x[None, None], 3).shape)",
]


def written_programs():
    for block in re.split(r"(?m)^== ", (FOLDER / "corpus.txt").read_text())[1:]:
        title, _, text = block.partition("\n")
        parts = ["main.py", *re.split(r"(?m)^-- (\S+)\n", text)]
        yield title, dict(zip(parts[::2], parts[1::2], strict=True))


def generated_programs():
    for seed in range(int(os.environ.get("PORT_PROGRAMS", 60))):
        choose = random.Random(seed).choice
        head = f"gpu = torch.cuda.is_available()\nchosen = {choose(CHOICES)}\n"
        body = (
            f"{choose(ROUTES)}\nnet, x = torch.nn.Linear(2, 1).to(where), torch.ones(2, 2)\n"
            f"{choose(MOVES)}\n{choose(EXTRAS)}\nprint(round(net(x).sum().item(), 4))\n"
            f"{choose(EXTRAS[:2] + EXTRAS[7:])}\n"
        )
        if choose([True, False]):
            body = f"def main():\n{textwrap.indent(body, '    ')}main()\n"
        imports = choose(["", "from settings import *\n", "from settings import chosen, gpu\n"])
        files = {"main.py": imports + body, "settings.py": head}
        yield f"any: generated {seed}", files if imports else {"main.py": head + body}


PROGRAMS = dict([*written_programs(), *generated_programs()])


def with_imports(name, text):
    needs_them = name.endswith(".py") and not text.startswith("# bare")
    return "import os, shutil, sys, torch\n" * needs_them + text


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    """For each program: the result of each run, and what `port` did for each target."""
    work, jobs, found = tmp_path_factory.mktemp("port"), {}, {}
    for number, (title, files) in enumerate(PROGRAMS.items()):
        folder, found[title] = work / str(number), {}
        write_tree(folder / "before", {name: with_imports(name, it) for name, it in files.items()})
        for version, target in (("for-mac", MPS), ("for-pascal", PASCAL)):
            shutil.copytree(folder / "before", folder / version)
            found[title][version] = port_folder(folder / version, target)
            found[title][version, "again"] = port_folder(folder / version, target)
        for version, machines in RUNS.items():
            is_changed = version == "before" or found[title][version][0]
            for machine in machines:
                source = folder / (version if is_changed else "before")
                jobs[title, version, machine] = (str(source), machine)
    unique = list(dict.fromkeys(jobs.values()))
    (work / "jobs.json").write_text(json.dumps(unique))
    hidden = {} if REAL else {"CUDA_VISIBLE_DEVICES": ""}
    output_of(PYTHON, FOLDER / "machines.py", work / "jobs.json", work / "results.json", **hidden)
    results = dict(zip(unique, json.loads((work / "results.json").read_text()), strict=True))
    for (title, version, machine), job in jobs.items():
        found[title][version, machine] = results[job]
    return found


def effects(run):
    return run["output"], run["files"], run["error"]


@pytest.mark.parametrize("title", PROGRAMS)
def test_a_ported_program_does_what_it_did_or_what_it_does_on_cuda(outcomes, title):
    runs = outcomes[title]
    on_cuda = runs["before", "ampere"]
    for version in ("for-mac", "for-pascal"):
        for machine in RUNS[version]:
            before, after = runs["before", machine], runs[version, machine]
            if not before["error"] or machine in ("ampere", "real"):
                assert effects(after) == effects(before), (version, machine)
            elif not title.startswith("any"):
                # It failed here. It now runs as it does on CUDA, or fails having done no more.
                assert after["files"] in (before["files"], on_cuda["files"]), (version, machine)
                assert after["error"] or after["output"] == on_cuda["output"], (version, machine)
    for version, machine in (("for-mac", "mac"), ("for-pascal", "pascal")):
        error, listed = runs[version, machine]["error"], runs[version][1]
        assert not runs[version, "again"][0], "a second run rewrote more"
        assert not error or on_cuda["error"] or listed, f"nothing is listed for {machine}: {error}"


@pytest.mark.parametrize("title", [it for it in PROGRAMS if not it.startswith("any")])
def test_port_goes_as_far_as_it_can_prove(outcomes, title):
    (rewritten, listed), on_mac = outcomes[title]["for-mac"], outcomes[title]["for-mac", "mac"]
    expected = title.partition(":")[0]
    if expected == "listed":
        assert listed
    elif expected == "same":
        assert (rewritten, on_mac["error"]) == ([], "")
    else:
        assert (on_mac["error"], on_mac["used_gpu"]) == ("", expected == "mps")
        assert expected == "cpu" or not listed


def test_torch_compile_can_trace_the_helpers(tmp_path):
    files = PROGRAMS["mps: a whole graph that moves a tensor"]
    write_tree(tmp_path / "code", {"main.py": with_imports("main.py", files["main.py"])})
    assert port_folder(tmp_path / "code")[0]
    assert output_of(PYTHON, tmp_path / "code/main.py") == "[3.0, 3.0]"
