import json

import pytest

from port_support import MPS, notebook, sources_of
from relight.port.porter import port
from relight.port.scripts import read_script

DEVICE = (
    'DEVICE = "cuda" if torch.cuda.device_count() else "mps" '
    'if torch.backends.mps.is_available() else "cpu"'
)


@pytest.fixture
def ported(tmp_path):
    def run(text):
        (tmp_path / "a.ipynb").write_bytes(text.encode())
        script = read_script(tmp_path / "a.ipynb")
        result = port(script, MPS)
        return script.with_sources(result.sources).decode(), result

    return run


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
def test_code_among_ipythons_own_syntax_is_rewritten(ported, cell):
    text, result = ported(notebook("import torch\n", cell))
    first, second = sources_of(text)
    assert first.strip() == f"import torch\n\n{DEVICE}"
    assert second == cell.replace(".cuda()", ".to(DEVICE)")
    assert not result.left + result.unread
    assert not ported(text)[1].rewritten


@pytest.mark.parametrize(
    ("cell", "keys"),
    [
        ("!pip install -q bitsandbytes flash-attn", ["flash-library", "quantising-library"]),
        ("%pip install triton cupy-cuda12x", ["library", "triton-library"]),
        ("!pip install torch --index-url https://example.invalid/whl/cu118", ["another-torch"]),
        ("pip install torch==2.1.0", ["another-torch"]),
        ("%%bash\nnvidia-smi\npython train.py --device cuda", ["nvidia-tool", "cuda-option"]),
        ("!pip install -U torchmetrics numpy", []),
        ("%%html\nx.cuda()", []),
    ],
)
def test_shell_lines_are_listed(ported, cell, keys):
    text, result = ported(notebook(cell))
    assert ([note.key for note in result.left], text) == (keys, notebook(cell))


def test_a_broken_cell_spoils_no_other(ported):
    text, result = ported(notebook("import torch", "x = (", "", "x.cuda()"))
    assert sources_of(text)[1:] == ["x = (", "", "x.to(DEVICE)"]
    assert result.unread[0].startswith("cell 2, line 1")


def test_a_cell_that_writes_a_script_gets_its_own_definitions(ported):
    text, _ = ported(notebook("import torch", "%%writefile train.py\nx.cuda()\n"))
    script = f"%%writefile train.py\nimport torch\n\n{DEVICE}\n\nx.to(DEVICE)\n"
    assert sources_of(text) == ["import torch", script]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "layout", [{"indent": 1, "ensure_ascii": False}, {"indent": 2}, {"separators": (",", ":")}]
)
def test_only_the_changed_lines_of_the_json_change(ported, layout, newline):
    def saved(*sources):
        text = notebook(*sources, **layout).replace("<", "\\u003c").replace("\n", newline)
        return text.replace("[]", '[{"source": [1.50]}]')

    text, _ = ported(saved("import torch\n\n1 < 2", 'x.cuda()  # é\ny = \'a\' < "b" + ""'))
    after = (f"import torch\n\n{DEVICE}\n\n1 < 2", 'x.to(DEVICE)  # é\ny = \'a\' < "b" + ""')
    assert text == saved(*after)


def test_a_source_that_is_one_string_stays_one(ported):
    cell = {"cell_type": "code", "source": "import torch\nx.cuda()"}
    text, _ = ported(json.dumps({"cells": [cell]}))
    assert json.loads(text)["cells"][0]["source"].endswith("\nx.to(DEVICE)")
