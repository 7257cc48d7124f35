import re

import pytest

from relight.system.errors import UsageError
from relight.variant import schema as variant
from relight.variant.loading import load_variant, variant_files
from support import CHECKOUT, write_tree

BASE = f"""\
requires: [cmake, ninja]
flags: {{A: 1, B: 1}}
torch:
  url: https://example.com/pytorch
  ref: v2.6.0
  commit: {"a" * 40}
  version: 2.6.0
"""


def test_mappings_merge_lists_replace_and_null_removes(load):
    child = "extends: base\nrequires: [numpy]\nflags: {B: null, C: 1}\n"
    variant = load(child, {"base.yml": BASE})
    assert (variant.name, variant.requires) == ("mine", ("numpy",))
    assert variant.flags == {"A": "1", "C": "1"}
    assert variant.torch.commit == "a" * 40


def test_a_new_ref_inherits_neither_commit_nor_version(load):
    torch = load("extends: base.yaml\ntorch: {ref: v2.7.0}\n", {"base.yaml": BASE}).torch
    assert (torch.ref, torch.commit, torch.version) == ("v2.7.0", None, None)


def test_a_path_is_relative_to_the_file_that_gives_it(load, tmp_path):
    others = {
        "公用 files/base.yaml": BASE + "  patches: [a.patch]\n",
        "公用 files/a.patch": "",
        "a.patch": "",
    }
    variant = load("extends: 公用 files/base.yaml\ntorch: {url: ../fork}\n", others)
    assert variant.torch.patches == (tmp_path / "公用 files/a.patch",)
    assert variant.torch.url == str(tmp_path.parent / "fork")


def test_a_mistake_in_a_parent_names_the_parent(refusal):
    assert "base.yaml:8: " in refusal("extends: base\n", {"base.yaml": BASE + "device: gpu\n"})


def test_a_missing_patch(refusal):
    told = refusal(BASE + "  patches:\n    - rpath.patch\n    - rptah.patch\n", {"rpath.patch": ""})
    assert "mine.yaml:10: the file rptah.patch is missing" in told
    assert "Did you mean rpath.patch?" in told


def test_a_missing_parent(refusal):
    told = refusal("\nextends: bsae\n", {"base.yaml": BASE})
    assert "mine.yaml:2: " in told
    assert "Did you mean base?" in told


def test_a_cycle(refusal):
    told = refusal("extends: other\n", {"other.yaml": "\nextends: mine\n"})
    assert "other.yaml:2: " in told
    assert "mine.yaml -> other.yaml -> mine.yaml" in told
    assert "cycle" in refusal("extends: mine\n")


def test_a_chain_that_is_too_long(refusal):
    links = {f"v{number}.yaml": f"extends: v{number + 1}\n" for number in range(30)}
    assert "past 20 files" in refusal("extends: v0\n", links)


@pytest.mark.parametrize(
    "change",
    [
        "url: --depth=1",
        "url: 'helper::address'",
        "ref: --all",
        "ref: a..b",
        "submodules: {third_party/a: --depth=1}",
    ],
)
def test_a_url_or_ref_cannot_be_an_option(change, refusal):
    assert "mine.yaml:2: " in refusal(f"extends: base\ntorch: {{{change}}}\n", {"base.yaml": BASE})


def test_a_refused_url_is_shown_without_its_password(refusal):
    told = refusal(BASE.replace("https://", "-https://me:hunter2@"))
    assert "example.com" in told
    assert "hunter2" not in told


@pytest.mark.parametrize("name", ["...yaml", "-v.yaml", "my variant.yaml"])
def test_a_name_must_be_a_plain_folder_name(name, tmp_path):
    with pytest.raises(UsageError, match="rename the file"):
        load_variant(write_tree(tmp_path, {name: BASE}) / name)


def test_a_broken_variant_does_not_stop_its_neighbours(tmp_path):
    write_tree(tmp_path, {"bad.yaml": "\t:", "good.yml": BASE, ".#good.yml": "", "notes.txt": ""})
    found = variant_files(tmp_path)
    assert list(found) == ["bad", "good"]
    assert load_variant(found["good"]).name == "good"


def test_the_manual_describes_every_key():
    manual = (CHECKOUT / "docs/variant-files.md").read_text(encoding="utf-8")
    described = {
        name.rpartition(".")[2]
        for cell in re.findall(r"(?m)^\| ([^|]*)", manual)
        for name in re.findall("`([^`]*)`", cell)
    }
    models = (variant.Variant, variant.Project, variant.Host, variant.Resources, variant.Cuda)
    keys = {key for each in models for key in each.model_fields}
    not_typed = {"name", "path", "ancestors", "warnings", "kept_config"}
    assert keys - described - not_typed <= {"host", "resources", "cuda"}
