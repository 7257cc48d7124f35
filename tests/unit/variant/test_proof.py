from relight.variant.loading import variant_files
from relight.variant.proof import proofs


def test_every_shipped_variant_says_how_far_it_is_proven():
    assert set(proofs()) == set(variant_files())
    assert all(bool(proof.source) == (proof.level == "smoke") for proof in proofs().values())
