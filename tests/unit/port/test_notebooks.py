import json

import pytest

from port_support import MPS, notebook, port_text, sources_of
from relight.port.porter import port

HELPERS = port_text("x.cuda()")[0].removesuffix("_to_device(x)").strip()


def ported(text):
    return port_text(text, name="a.ipynb")


@pytest.mark.parametrize(
    "cell",
    [
        "%time y = x.cuda()",
        "%timeit -n 10 -q x.cuda()",
        "y = %time x.cuda()",
        "%time for x in xs: x.cuda()",
        "for x in xs:\n    %time x.cuda()\n    !echo it's \\\n  done\n",
        "%%time\nx.cuda()",
        "torch.cuda?\n??torch.cuda\nx.cuda()",
        "pip install tqdm\nfiles = !ls\n%matplotlib inline\nawait x.cuda()",
        "%cd ..\ny = (a\n%b, '''\n!pip install apex\n''', x.cuda())",
    ],
)
def test_code_among_ipythons_own_syntax_is_rewritten(cell):
    text, _, left = ported(notebook("import torch\n", cell))
    first, second = sources_of(text)
    assert first.strip() == f"import torch\n\n\n{HELPERS}"
    assert second == cell.replace("x.cuda()", "_to_device(x)")
    assert not left
    assert not ported(text)[1]


@pytest.mark.parametrize(
    ("cell", "keys"),
    [
        ("!pip install -q bitsandbytes flash-attn", ["flash-library", "bitsandbytes"]),
        ("%pip install triton cupy-cuda12x", ["library", "triton-library"]),
        ("!pip install torch --index-url $WHEELS/cu118", ["another-torch"]),
        ("pip install torch==2.1.0", ["another-torch"]),
        ("%%bash\nnvidia-smi\npython train.py --device cuda", ["nvidia-tool", "cuda-option"]),
        ("!pip install -U torchmetrics numpy", []),
        ("%%html\nx.cuda()", []),
    ],
)
def test_shell_lines_are_listed(cell, keys):
    text, _, left = ported(notebook(cell))
    assert (left, text) == (keys, notebook(cell))


def test_a_broken_cell_spoils_no_other(tmp_path):
    (tmp_path / "a.ipynb").write_text(notebook("import torch", "x = (", "", "x.cuda()"))
    (result,), ((_, problem),) = port([tmp_path / "a.ipynb"], MPS)
    assert sources_of(result.script.with_sources(result.rows))[1:] == ["x = (", "", "_to_device(x)"]
    assert problem.startswith("cell 2, line 1")


@pytest.mark.parametrize("command", ["!rm -r {device}", "%%bash -s $device\nrm -r $1"])
def test_a_device_that_a_shell_line_uses_is_left(command):
    text = notebook("import torch\ndevice = 'cuda'\nx.to(device)", command)
    assert ported(text) == (text, [], ["device"])


def test_a_cell_that_writes_a_script_gets_its_own_definitions():
    text, *_ = ported(notebook("import torch", "%%writefile train.py\nx.cuda()\n"))
    script = f"%%writefile train.py\n{HELPERS}\n\n\n_to_device(x)\n"
    assert sources_of(text) == ["import torch", script]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "layout", [{"indent": 1, "ensure_ascii": False}, {"indent": 2}, {"separators": (",", ":")}]
)
def test_only_the_changed_lines_of_the_json_change(layout, newline):
    def saved(*sources):
        text = notebook(*sources, **layout).replace("<", "\\u003c").replace("\n", newline)
        return text.replace("[]", '[{"source": [1.50]}]')

    text, *_ = ported(saved("import torch\n\n1 < 2", 'x.cuda()  # é\ny = \'a\' < "b" + ""'))
    after = (f"import torch\n\n\n{HELPERS}\n\n\n1 < 2", '_to_device(x)  # é\ny = \'a\' < "b" + ""')
    assert text == saved(*after)


def test_a_source_that_is_one_string_stays_one():
    cell = {"cell_type": "code", "source": "import torch\nx.cuda()"}
    text, *_ = ported(json.dumps({"cells": [cell]}))
    assert json.loads(text)["cells"][0]["source"].endswith("\n_to_device(x)")
