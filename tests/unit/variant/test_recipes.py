import pytest

from relight.inputs.libraries import recipes_of
from relight.system.errors import UsageError
from support import write_tree

ARCHIVE = "archives: [{url: a.tar.gz, sha256: %s}]\n" % ("0" * 64)
BASE = f"format: 1\nversion: 1\n{ARCHIVE}cmake: {{A: 1, B: 2}}\n"
TORCH = "torch: {url: /nowhere, ref: v1}\nlibraries: [z]\n"


@pytest.fixture
def library(make_build, tmp_path):
    def load(files, variant=TORCH):
        write_tree(tmp_path, files)
        return dict(recipes_of(make_build(variant)))["z"]

    return load


def test_the_nearest_ancestors_recipe_wins(library):
    files = {
        "old/grandparent.yaml": TORCH,
        "old/libraries/z.yaml": BASE,
        "new/parent.yaml": "extends: ../old/grandparent.yaml\n",
        "new/libraries/z.yaml": "extends: z\nversion: 2\n",
    }
    found = library(files, "extends: new/parent.yaml\n")
    assert (found.version, found.cmake) == ("2", {"A": "1", "B": "2"})


def test_a_recipe_merges_as_a_variant_does(library):
    own = "extends: base\ncmake: {A: null, C: 3}\n"
    found = library({"libraries/base.yaml": BASE, "libraries/z.yaml": own})
    assert found.cmake == {"B": "2", "C": "3"}


def test_a_recipe_can_extend_a_shipped_one(library):
    found = library({"libraries/z.yaml": "extends: libpng\nversion: 9\n"})
    assert (found.version, found.cmake["PNG_TESTS"]) == ("9", "OFF")


def test_a_stored_recipe_with_like_means_what_it_meant(library):
    found = library({"libraries/base.yaml": BASE, "libraries/z.yaml": "like: base\ncmake: {C: 3}"})
    assert (found.version, found.cmake) == ("1", {"C": "3"})


@pytest.mark.parametrize(
    ("other", "message"), [("extends: z", "cycle"), ("extends: bsae", "Did you mean base?")]
)
def test_a_wrong_parent_is_named_with_its_line(library, other, message):
    files = {"base": BASE, "z": "extends: other", "other": other}
    with pytest.raises(UsageError) as refusal:
        library({f"libraries/{name}.yaml": text for name, text in files.items()})
    assert "other.yaml:1" in str(refusal.value)
    assert message in str(refusal.value)
