import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from relight.variant.merging import split_requirement

BASE = {
    "base.yaml": """\
requires: [cmake==3.31.10, "NumPy>=2,<2.3", "tomli; python_version < '3.11'"]
libraries: [zstd, ccache]
cuda: {versions: [11.8, 12]}
torch: {url: /torch, ref: v1, patches: [old/a.patch, old/b.patch]}
""",
    **dict.fromkeys(["old/a.patch", "old/b.patch", "c.patch"], ""),
}


@pytest.fixture
def extended(load):
    return lambda text, **more: load(f"extends: base\n{text}\n", {**BASE, **more})


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("patches+: [c.patch]", "abc"),
        ("+patches: [c.patch]", "cab"),
        ("patches+: [old/a.patch, c.patch, c.patch]", "abc"),
        ("patches+: null", "ab"),
        ("patches-: [a.patch]", "b"),
        ("patches-: [old/b.patch, ./old/a.patch]", ""),
        ("patches+: [old/a.patch], patches-: [a.patch]", "ba"),
        ("patches+: [old/a.patch, old/b.patch], patches: [c.patch]", "cab"),
    ],
)
def test_patches_are_added_and_removed(extended, text, names):
    variant = extended(f"torch: {{{text}}}")
    assert "".join(patch.stem for patch in variant.torch.patches) == names
    assert variant.warnings == ()


def test_every_list_can_be_changed(extended):
    variant = extended("libraries-: [zstd]\npythons+: [3.10]\ncuda: {+versions: [12.6]}")
    assert (variant.libraries, variant.pythons) == (("ccache",), ("3.10",))
    assert variant.cuda.versions == ("12.6", "11.8", "12")


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("requires+: [six]", ["cmake==3.31.10", "NumPy>=2,<2.3", "six"]),
        ("requires+: [numpy<2]", ["cmake==3.31.10", "numpy<2"]),
        ("requires+: [numpy<2, numpy>1]", ["cmake==3.31.10", "numpy<2", "numpy>1"]),
        ("requires+: [cmake]", ["cmake==3.31.10", "NumPy>=2,<2.3"]),
        ("requires+: ['cmake[test]']", ["cmake==3.31.10", "NumPy>=2,<2.3", "cmake[test]"]),
        ("requires-: [numpy]", ["cmake==3.31.10"]),
    ],
)
def test_a_requirement_goes_by_its_package(extended, text, wanted):
    assert [each for each in extended(text).requires if "tomli" not in each] == wanted


@pytest.mark.parametrize(
    ("value", "lost"),
    [("[c.patch]", "a.patch, b.patch"), ("[old/b.patch]", "a.patch"), ("null", "a.patch, b.patch")],
)
def test_a_plain_list_says_which_patches_it_drops(extended, value, lost):
    (warning,) = extended(f"torch:\n  patches: {value}").warnings
    assert "mine.yaml:3: torch.patches replaces" in warning
    assert f"drops {lost}. " in warning


def test_a_parents_plain_list_is_told_of_until_the_patches_are_back(load):
    files = {**BASE, "middle.yaml": "extends: base\ntorch: {patches: [old/a.patch]}\n"}
    assert "middle.yaml:2: " in load("extends: middle\n", files).warnings[0]
    assert load("extends: middle\ntorch: {patches+: [old/b.patch]}\n", files).warnings == ()


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("torch: {patches-: [aa.patch]}", "Did you mean a.patch?"),
        ("probes-: [a.py]", "not in the inherited list"),
        ("torch: {patches+: [d.patch]}", "the file d.patch is missing"),
        ("torch: {pathces+: [c.patch]}", "Did you mean patches?"),
        ("torch: {patches +: [c.patch]}", "Write `patches+:`"),
        ("requires+: six", "Give a list"),
        ("requires-: [[six]]", "Give a list"),
        ("flags+: {A: 1}", "merges with the inherited one by itself"),
        ("pythons+: [three]", "a Python version"),
    ],
)
def test_a_mistake_is_named_with_its_line(refusal, text, told):
    said = refusal(f"extends: base\n{text}\n", BASE)
    assert "mine.yaml:2: " in said
    assert told in said


def test_an_inherited_entry_keeps_its_own_line(refusal):
    base = {"base.yaml": "torch: {url: /torch, ref: v1}\npythons:\n- three\n"}
    assert "base.yaml:3: " in refusal("extends: base\n+pythons: [3.12]\n", base)


@pytest.mark.parametrize("name", ["numpy", "Typing_Extensions", " ruamel.yaml", "a--b"])
@pytest.mark.parametrize("extras", ["", "[x]", " [x, y] "])
@pytest.mark.parametrize("wanted", ["", "==1.*", " >= 1, <2", "(~=1.2)", " @ file:///a;b.whl "])
@pytest.mark.parametrize("marker", ["", "; python_version < '3.11'", ';python_version<"3.11"'])
def test_a_requirement_is_split_as_packaging_parses_it(name, extras, wanted, marker):
    text = name + extras + wanted + marker
    parsed, parts = Requirement(text), split_requirement(text)
    assert parts[0] == canonicalize_name(parsed.name)
    assert bool(parts[1]) == bool(parsed.extras or parsed.specifier or parsed.url)
    assert parts[1].endswith("]") == bool(parsed.extras and not wanted)
    assert parts[2] == ("python_version<3.11" if parsed.marker else "")


@pytest.mark.parametrize("text", ["git+https://example.com/a", "./a", "wheels/a.whl", "a b"])
def test_what_is_no_requirement_names_no_package(text):
    assert split_requirement(text) == (text, "", "")


def test_a_long_run_of_spaces_does_not_hang():
    text = "a" + " " * 100_000 + "b"
    assert split_requirement(text) == (text, "", "")
