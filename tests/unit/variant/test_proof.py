from relight.variant.loading import variant_files
from relight.variant.proof import proofs
from support import CHECKOUT


def test_every_shipped_variant_says_how_far_it_is_proven():
    assert set(proofs()) == set(variant_files())
    assert all(bool(proof.source) == (proof.level == "smoke") for proof in proofs().values())


def test_the_evidence_page_has_the_table_that_the_data_gives():
    named = {}
    for name, proof in proofs().items():
        named.setdefault(str(proof), []).append(f"`{name}`")
    rows = [f"| {words[0].upper()}{words[1:]} | {', '.join(named[words])} |" for words in named]
    page = (CHECKOUT / "docs/evidence.md").read_text(encoding="utf-8")
    table = page.partition("| Proven | Variants |\n|---|---|\n")[2].partition("\n\n")[0]
    assert sorted(table.splitlines()) == sorted(rows)
