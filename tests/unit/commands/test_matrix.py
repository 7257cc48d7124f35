import json

import pytest

from release_support import session_in
from relight.commands import matrix
from relight.system.errors import UsageError
from support import write_tree

TORCH = "torch: {url: 'assembled:torch', ref: v1}\n"
VARIANTS = {
    "mac.yaml": TORCH + "host: {runner: macos-15}\npython: 3.11\npythons: [3.10, 3.11]",
    "own.yaml": TORCH + "host: {runner: 'self-hosted, gpu'}\npython: 3.12\nsystem_packages: [a, b]",
    "none.yaml": TORCH + "python: 3.9",
}


@pytest.fixture
def variants(tmp_path, monkeypatch):
    folder = write_tree(tmp_path / "variants", VARIANTS)
    monkeypatch.setattr(matrix, "variant_files", lambda: dict(enumerate(sorted(folder.iterdir()))))
    return folder


def test_a_row_for_each_python_that_a_runner_can_build(variants, tmp_path, capsys):
    matrix.run(session_in(tmp_path))
    assert json.loads(capsys.readouterr().out) == {
        "include": [
            {"variant": "mac", "python": "3.11", "runner": "macos-15"},
            {"variant": "mac", "python": "3.10", "runner": "macos-15"},
            {"variant": "own", "python": "3.12", "runner": ["self-hosted", "gpu"]},
        ]
    }


@pytest.mark.parametrize(
    ("variables", "first", "rest"),
    [
        ({}, ["mac 3.11 ", "own 3.12 a b"], ["mac 3.10 "]),
        ({"python": "3.10"}, ["mac 3.10 "], []),
        ({"variant": "variants/own.yaml"}, ["own 3.12 a b"], []),
    ],
)
def test_one_python_of_each_variant_goes_first(variants, tmp_path, variables, first, rest):
    matrix.run(session_in(tmp_path, to="outputs", **variables))
    outputs = dict(line.split("=", 1) for line in (tmp_path / "outputs").read_text().splitlines())
    assert {
        wave: ["{variant} {python} {packages}".format(**row) for row in json.loads(rows)]
        for wave, rows in outputs.items()
    } == {"first": first, "rest": rest}


def test_only_experimental_and_unbuilt_variants_may_fail_in_a_release(variants, tmp_path):
    write_tree(variants, dict.fromkeys(("cuda-mac.yaml", "demo.yaml"), "extends: mac"))
    write_tree(variants, {"new.yaml": "extends: mac\nexperimental: true"})
    matrix.run(session_in(tmp_path, to="outputs"))
    first = json.loads((tmp_path / "outputs").read_text().splitlines()[0].removeprefix("first="))
    assert [row["variant"] for row in first if row["optional"]] == ["cuda-mac", "new"]


def test_a_broken_variant_stops_a_workflow_but_not_the_listing(variants, tmp_path, capsys):
    write_tree(variants, {"broken.yaml": "torch: ["})
    matrix.run(session_in(tmp_path))
    said = capsys.readouterr()
    assert len(json.loads(said.out)["include"]) == 3
    assert "broken.yaml" in said.err
    with pytest.raises(UsageError, match=r"broken\.yaml"):
        matrix.run(session_in(tmp_path, to="outputs"))


def test_a_workflow_with_nothing_to_build_says_so(variants, tmp_path):
    with pytest.raises(UsageError, match="No runner"):
        matrix.run(session_in(tmp_path, to="outputs", variant="variants/none.yaml"))
