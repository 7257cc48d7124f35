import codecs

import pytest

from relight.compiler.tuning import tuning_of
from relight.variant.loading import load_variant

TORCH = "torch:\n  url: https://example.com/pytorch\n  ref: v2.6.0\n"
VARIANT = f"description: Café 显卡\npython: 3.10\nflags:\n  A: 1\n  B: two words\n{TORCH}"
SAVED = {
    "bom": VARIANT.encode("utf-8-sig"),
    "utf-16": VARIANT.encode("utf-16"),
    "utf-16 big-endian": codecs.BOM_UTF16_BE + VARIANT.encode("utf-16-be"),
    "notepad": VARIANT.replace("\n", "\r\n").encode("utf-16"),
    "crlf": VARIANT.replace("\n", "\r\n"),
    "cr": VARIANT.replace("\n", "\r"),
    "comments": "# mine\n" + VARIANT.replace("\n", "  # why\n\n"),
    "document marks": f"---\n{VARIANT}...\n",
    "key order": f"{TORCH}flags: {{B: two words, A: 1}}\npython: '3.10'\ndescription: Café 显卡",
    "anchors": VARIANT.replace("  A: 1", "  <<: &shared {A: 1}"),
}


@pytest.mark.parametrize("form", SAVED)
def test_how_a_file_was_saved_changes_nothing(form, load):
    assert load(SAVED[form]).model_dump_json() == load(VARIANT).model_dump_json()


@pytest.mark.parametrize("commit", ["0123456701" * 4, "1" * 40, "1e" + "2" * 38, "0b" + "1" * 38])
def test_a_commit_that_looks_like_a_number_is_a_commit(commit, load):
    assert load(f"{TORCH}  commit: {commit}\n").torch.commit == commit


def test_values_stay_as_typed(load):
    typed = {"MACOSX_DEPLOYMENT_TARGET": "10.10", "MODE": "0755", "AT": "12:30", "ON": "2025-01-01"}
    flags = "".join(f"  {name}: {value}\n" for name, value in typed.items())
    variant = load(f"python: 3.10\ncuda: {{architectures: [3.0, 3.50]}}\nflags:\n{flags}{TORCH}")
    assert variant.python == "3.10"
    assert variant.cuda.architectures == ("3.0", "3.50")
    assert variant.flags == typed


@pytest.mark.parametrize(
    ("words", "value"), [("1 on ON yes Yes true TRUE '1'", "1"), ("0 off OFF no false False", "0")]
)
def test_a_switch_has_one_value(words, value, load):
    for word in words.split():
        variant = load(f"tuning: {word}\nflags: {{USE_MPS: {word}}}\n{TORCH}")
        assert (variant.flags["USE_MPS"], variant.tuning) == (value, value == "1")


@pytest.mark.parametrize(
    ("mistake", "line", "fix"),
    [
        ("flags:\n\tA: 1", 5, "spaces, not tabs"),
        ("flags:\n  A: 1\n\tB: 1", 6, "spaces, not tabs"),
        ("flags:\n\xa0\xa0A: 1", 5, "plain spaces"),
        ("python:\xa03.10\ndevice: cpu", 4, "plain spaces"),
        ("flags:\n  CXXFLAGS: -O2\xa0-g", 5, "plain spaces"),
        ("```", 4, "Remove both"),
        ("python: \u201c3.10\u201d", 4, "plain spaces and quotes"),
        ("flags:\n  A: 1\n  A: 0", 6, "the one on line 5"),
        ("torch: {}", 4, "the one on line 1"),
        ("pyton: 3.10", 4, "Did you mean python?"),
        ("pyton: null", 4, "Did you mean python?"),
        ("  pathces: []", 4, "Did you mean patches?"),
        ("host:\n  arhc: arm64", 5, "Did you mean arch?"),
        ("name: other", 4, "named after its file"),
        ("requires: numpy", 4, "Give a list"),
        ("requires: [cmake>=3.20,<4]", 4, "in quotes"),
        ("flags: [USE_MPS]", 4, "Give a mapping"),
        ("flags:\n  USE_MPS=1", 4, "Give a mapping"),
        ("flags: {USE_MPS=1}", 4, "`key: value`"),
        ("flags:\n  A: [1, 2]", 5, "one value"),
        ("python: 3", 4, "such as 3.10"),
        ("device: gpu", 4, "'cpu', 'mps' or 'cuda'"),
        ("tuning: maybe", 4, "true or false"),
        ("resources: {disk_gb: 20GB}", 4, "without a unit"),
        ("  commit: 1eba9b3", 4, "all 40 digits"),
        ("torchvision: {ref: v0.21.0}", 4, "Add `url:`"),
        ("torchvision: {url: 'https://example.com/v'}", 4, "Add `ref:`"),
        ("description: Metal: for AMD", 4, "Quote text"),
        ("description: !!python/name:os.getcwd ''", 4, "Remove it"),
        ("description: \x1b[31m", 4, "Remove it"),
        ("---\npython: 3.10", 5, "no `---`"),
    ],
)
def test_a_mistake_gets_its_file_line_and_fix(mistake, line, fix, refusal):
    told = refusal(f"{TORCH}{mistake}\n")
    assert f"mine.yaml:{line}: " in told
    assert fix in told


def test_every_mistake_is_told_at_once(refusal):
    told = refusal(f"{TORCH}device: gpu\npyton: 3.10\n")
    assert "mine.yaml:4: " in told
    assert "mine.yaml:5: " in told


@pytest.mark.parametrize("content", ["", "# nothing yet\n", "- a list\n", "words"])
def test_a_file_that_is_no_mapping(content, refusal):
    assert "mine.yaml:1: " in refusal(content)


def test_another_encoding_is_refused_and_not_misread(refusal):
    assert "mine.yaml:4: not UTF-8" in refusal(f"{TORCH}description: Café\n".encode("cp1252"))
    assert "Save the file as UTF-8" in refusal(TORCH.encode("utf-16-le"))


def doubling_aliases(levels):
    rows = (f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}, *a{n - 1}, *a{n - 1}]\n" for n in range(1, levels))
    return "a0: &a0 [x]\n" + "".join(rows)


@pytest.mark.parametrize(
    ("content", "limit"),
    [
        (TORCH + "#" * (1 << 20), "1 MiB"),
        ("a: " + "[" * 100_000, "20 levels"),
        ("a: [" + "1," * 50_000 + "]", "50,000 values"),
        (doubling_aliases(15), "aliases expand"),
        (f"a: &a {'x' * 100_000}\nb: [{'*a,' * 20}]", "aliases expand"),
        ("a: &a [*a]", "aliases expand"),
        ("a: &a {<<: *a}", "aliases expand"),
    ],
    ids=["size", "nesting", "values", "many aliases", "long aliases", "own alias", "own merge"],
)
def test_limits(content, limit, refusal):
    assert limit in refusal(content)


def test_a_data_file_keeps_the_order_of_the_one_that_it_extends():
    older, newer = (tuning_of(load_variant(name)) for name in ("amd-mps", "linux-cuda-2.16"))
    assert list(newer.families) == list(older.families)
    changed = [name for name, family in newer.families.items() if family != older.families[name]]
    assert changed == ["companions"]
