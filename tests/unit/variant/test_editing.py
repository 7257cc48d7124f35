import pytest

from relight.system.errors import UsageError
from relight.variant.editing import with_patches

BASE = """\
torch: {url: /torch, ref: v1, patches: [inherited.patch]}
torchtext: {url: /text, ref: v1, patches: [inherited.patch]}
companions: {scatter: {sdist: scatter==1, patches: [inherited.patch]}}
"""
FILES = {"base.yaml": BASE, **dict.fromkeys(["inherited.patch", "a.patch", "new: 1.patch"], "")}


@pytest.mark.parametrize(
    ("project", "text"),
    [
        ("torch", ""),
        ("torch", "torch:  # mine\n  ref: v1\n"),
        ("torch", "torch: {}  # mine\n"),
        ("torch", "torch: {ref: v1, patches: [a.patch]}  # mine\n"),
        ("torch", "torch:\n  patches: []  # mine\n  ref: v1\n"),
        ("torch", "torch:\n  patches+:\n  ref: v1\n"),
        ("torch", "torch:\r\n  patches+:\r\n  - a.patch  # mine\r\n  ref: v1\r\n"),
        ("torch", "torch:\n  patches:\n    - a.patch  # mine"),
        ("torch", "torch: {patches: [inherited.patch], patches+: [a.patch]}"),
        ("torch", "torch: {+patches: [a.patch], patches-: [inherited.patch]}"),
        ("torchtext", "companions: {scatter: null}"),
        ("torchtext", "companions:\n  torchtext:\n    ref: v2\n"),
        ("scatter", ""),
        ("scatter", "companions:\n  other: {sdist: other==1}\n"),
        ("scatter", "companions:\n  scatter: {patches+: [a.patch]}\n"),
    ],
)
def test_a_patch_is_added_last_and_comments_stay(load, project, text):
    before = load(f"extends: base  # mine\n{text}", FILES)
    edited = with_patches(before.path, project, ["new: 1.patch"])
    *earlier, new = load(edited).projects[project].patches
    assert (tuple(earlier), new.name) == (before.projects[project].patches, "new: 1.patch")
    assert edited.count("# mine") == 1 + text.count("# mine")
    assert edited.count("inherited.patch") == text.count("inherited.patch")


def test_a_list_that_two_projects_share_is_left_to_its_author(load):
    text = "extends: base\ntorch: {patches+: &both [a.patch]}\ntorchtext: {patches+: *both}\n"
    with pytest.raises(UsageError, match="cannot safely edit"):
        with_patches(load(text, FILES).path, "torch", ["new: 1.patch"])
