import re

import pytest

import simulated_hosts as hosts
from relight.commands import show, variants
from relight.pipeline.session import Session
from relight.variant.loading import load_variant, variant_files
from relight.variant.settings import read_settings
from support import write_tree


@pytest.fixture
def printed(tmp_path, capsys):
    def run(command, **variables):
        command.run(Session(read_settings({"artifacts": "artifacts", **variables}, {}, tmp_path)))
        return capsys.readouterr().out

    return run


@pytest.fixture
def debian(tmp_path, monkeypatch):
    return hosts.debian(tmp_path / "host", monkeypatch)


def test_the_advice_for_a_card_comes_before_the_table(printed, debian):
    assert re.match(r"(?s)Tesla P40 .*is linux-cuda-2.16.*\namd-mps ", printed(variants, gpu="P40"))


def test_without_gpu_it_is_about_this_machine(printed, debian):
    debian.cuda_driver(12060, 61)
    assert re.match(r"This machine's .*Pascal.*\n.*2\.14\.1", printed(variants))


def test_show_names_the_file_of_each_value(printed, tmp_path):
    text = (
        "extends: amd-mps\ntorch:\n  url: https://me:hunter2@example.com/fork\n"
        "  patches+:\n  - a.patch\ntorchvision:\n  flags: {BLAS: '[red] # x', A: hunter2}\n"
    )
    write_tree(tmp_path, {"mine.yaml": text, "a.patch": ""})
    shown = printed(show, variant="mine.yaml")
    for row in (
        r"/a\.patch +# mine\.yaml:5",
        r"choose-metal-device\.patch +# config/variants/bases/macos\.yaml:\d+",
        r"licences-in-order\.patch +# config/variants/bases/torch-2\.6\.yaml:\d+",
        r"mkl-static==2023\.2\.2 +# config/variants/amd-mps\.yaml:\d+",
        r'BLAS: "\[red\] # x" +# mine\.yaml:7',
    ):
        assert re.search(row, shown), row
    assert "hunter2" not in shown
    assert not (tmp_path / "artifacts").exists()


@pytest.mark.parametrize("name", variant_files())
def test_what_is_shown_is_the_same_variant(name, printed, tmp_path):
    write_tree(tmp_path, {f"{name}.yaml": printed(show, variant=name)})
    copy, original = load_variant(tmp_path / f"{name}.yaml"), load_variant(name)
    assert (copy.ancestors, original.warnings) == ((), ())
    files = {"path": original.path, "ancestors": original.ancestors}
    assert copy.model_copy(update=files) == original
