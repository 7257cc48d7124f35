import pytest

from relight.variant.loading import load_variant

SUM = "a" * 64
SCATTER = "companions:\n  torch-scatter: {sdist: torch-scatter==2.1.2}\n"


def test_a_fork_with_a_patch_and_a_companion_in_six_lines(load, tmp_path):
    text = "extends: amd-mps\ntorch:\n  url: https://example.com/fork\n  patches+: [mine.patch]\n"
    variant, parent = load(text + SCATTER, {"mine.patch": ""}), load_variant("amd-mps")
    assert list(variant.projects) == ["torch", "torchvision", "torchaudio", "torch-scatter"]
    assert variant.torch.patches == (*parent.torch.patches, tmp_path / "mine.patch")
    scatter = variant.projects["torch-scatter"]
    assert (scatter.sdist, scatter.url, variant.warnings) == ("torch-scatter==2.1.2", "", ())


@pytest.mark.parametrize("parent", ["torchtext: %s", "companions: {torchtext: %s}"])
@pytest.mark.parametrize("child", ["torchtext: %s", "companions: {torchtext: %s}"])
def test_both_spellings_are_one_companion(load, parent, child):
    base = {"base.yaml": "extends: demo\n" + parent % "{url: /text, ref: v1, version: 1}"}
    text = load("extends: base\n" + child % "{ref: v2}", base).projects["torchtext"]
    assert (text.url, text.ref, text.version) == ("/text", "v2", None)
    assert list(load("extends: base\n" + child % "null", base).companions) == ["torchvision"]


def test_null_removes_every_inherited_companion(load):
    assert list(load("extends: amd-mps\ncompanions: null\n").projects) == ["torch"]
    text = "extends: amd-mps\ncompanions: null\ntorchtext: {url: /text, ref: v1}\n"
    assert list(load(text).projects) == ["torch", "torchtext"]


def test_a_projects_requirements_and_probes_join_the_variants(load, tmp_path):
    own = "requires: [pybind11], runtime_requires: [scipy], probes: [a.py]"
    base = {"base.yaml": f"extends: demo\ncompanions: {{a: {{sdist: a==1, {own}}}}}", "a.py": ""}
    variant, demo = load("extends: base\n", base), load_variant("demo")
    assert variant.requires == (*demo.requires, "pybind11")
    assert (variant.runtime_requires, variant.probes) == (("scipy",), (tmp_path / "a.py",))
    assert load("extends: base\ncompanions: {a: null}\n", base).requires == demo.requires


def test_an_sdist_takes_the_place_of_git_and_back(load, tmp_path):
    base = {"base.yaml": "extends: amd-mps\ntorchvision: {sdist: v.tar.gz}", "v.tar.gz": ""}
    vision = load("extends: base\n", base).projects["torchvision"]
    assert vision.sdist == str(tmp_path / "v.tar.gz")
    assert (vision.url, vision.ref, vision.commit, vision.version) == ("", None, None, None)
    again = load("extends: base\ntorchvision: {url: /v, ref: v1}\n", base).projects["torchvision"]
    assert (again.sdist, again.url) == (None, "/v")


def test_an_sdist_by_url(load):
    text = f"extends: demo\ncompanions: {{a: {{sdist: 'https://a.example/a.zip', sha256: {SUM}}}}}"
    assert load(text).projects["a"].sha256 == SUM


@pytest.mark.parametrize("given", ["torch == 2.6.0+cpu", "torch-2.6.0-py3-none-any.whl"])
def test_a_wheel_drops_the_inherited_source(load, given, tmp_path):
    variant = load(f"extends: amd-mps\ntorch:\n  wheel: {given}\n", {given: ""})
    torch = variant.torch
    assert torch.wheel == ("torch==2.6.0+cpu" if "=" in given else str(tmp_path / given))
    assert (torch.url, torch.ref, torch.commit, torch.patches) == ("", None, None, ())
    assert variant.warnings == ()


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("companions: {a: {sdist: 'https://a.example/a.zip'}}", "Add `sha256:`"),
        ("companions: {a: {sdist: a>=1}}", "name==1.2.3"),
        ("companions: {a: {sdist: a}}", "name==1.2.3"),
        ("companions: {a: {sdist: a.tar.gz}}", "the file a.tar.gz is missing"),
        ("companions: {a: {sdist: a==1, ref: v1}}", "`ref` would do nothing"),
        ("companions: {a: {wheel: a==1}}", "only torch can come from a wheel"),
        ("companions: {a: {ref: v1}}", "a.url is missing"),
        ("companions: {a: {url: /a}}", "a has no ref or commit"),
        ("companions: {a: {url: /a, rfe: v1}}", "Did you mean ref?"),
        (f"companions: {{a: {{url: /a, ref: v1, sha256: {SUM}}}}}", "Pin it with `commit:`"),
        ("companions: {a/b: {sdist: a==1}}", "the name of a Python package"),
        ("companions: {a-b: {sdist: a==1}, A_b: {sdist: a==1}}", "are one package"),
        ("companions: {torch: {sdist: a==1}}", "torch is not a companion"),
        ("companions: {torchvison: null}", "Did you mean torchvision?"),
        ("companions: [torch-scatter]", "Give each a name"),
        ("torchtext: null\ncompanions: {torchtext: null}", "torchtext is given twice"),
        ("torchvison: null", "Did you mean torchvision?"),
        ("xformers: {url: /a, ref: v1}", "Put it under `companions:`"),
        ("torch: {wheel: torch}", "torch==2.6.0"),
        ("torch: {wheel: torch==1, patches+: [demo/mean-of-each-row.patch]}", "would do nothing"),
    ],
)
def test_a_mistake_is_named_with_its_line(refusal, text, told):
    said = refusal(f"extends: demo\n{text}\n")
    assert "mine.yaml:2: " in said
    assert told in said


def test_a_wheel_alone_brings_what_companions_are_built_with(load):
    variant = load("torch: {wheel: torch==2.6.0}\nrequires+: [pybind11]\n" + SCATTER)
    assert {"ninja==1.13.2", "wheel", "pybind11"} <= set(variant.requires)
