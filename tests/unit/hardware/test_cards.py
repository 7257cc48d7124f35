import pytest

from relight.hardware.cards import find_card, known_cards
from relight.system.errors import UsageError


@pytest.mark.parametrize(
    ("typed", "name", "generation", "capability"),
    [
        ("GTX 1080", "GTX 1080", "Pascal", "6.1"),
        ("GeForce gtx1080ti", "GTX 1080 Ti", "Pascal", "6.1"),
        ("1080\xa0Ti", "GTX 1080 Ti", "Pascal", "6.1"),
        ("NVIDIA® GeForce GTX 1060 6GB", "GTX 1060", "Pascal", "6.1"),
        ("GeForce GTX 1070 with Max-Q Design", "GTX 1070", "Pascal", "6.1"),
        ("P40", "Tesla P40", "Pascal", "6.1"),
        ("Tesla V100-SXM2-16GB", "Tesla V100", "Volta", "7.0"),
        ("NVIDIA H100 80GB HBM3", "H100", "Hopper", "9.0"),
        ("GTX TITAN X", "GTX Titan X", "Maxwell", "5.2"),
        ("TITAN X (Pascal)", "Titan X Pascal", "Pascal", "6.1"),
        ("gt750m", "GT 750M", "Kepler", "3.0"),
        ("Nvidia 820m", "GeForce 820M", "Fermi", "2.1"),
        ("GeForce GTX 670M", "GTX 670M", "Fermi", "2.1"),
        ("GTX 670MX", "GTX 670MX", "Kepler", "3.0"),
        ("GeForce GTX 780M Mac Edition", "GTX 780M", "Kepler", "3.0"),
        ("Quadro 2000M", "Quadro 2000M", "Fermi", "2.1"),
        ("NVS 5400M", "Quadro NVS 5400M", "Fermi", "2.1"),
        ("Quadro K610M", "Quadro K610M", "Kepler", "3.5"),
        ("GT 940MX", "GeForce 940MX", "Maxwell", "5.0"),
        ("EVGA GTX 2080", "RTX 2080", "Turing", "7.5"),
        ("Quadro RTX A3000 Laptop GPU", "RTX A3000", "Ampere", "8.6"),
        ("NVIDIA Corporation GF108 [GeForce GT 730] (rev a1)", "GT 730", "Fermi", "2.1"),
        ("NVIDIA Corporation GK208B [GeForce GT 730] (rev a1)", "GT 730", "Kepler", "3.5"),
        ("sm_61", "sm_61", "Pascal", "6.1"),
        ("5.3", "sm_53", "Maxwell", "5.3"),
        ("RX 580", "RX 580", "Polaris", None),
        ("AMD Radeon Pro 5500M", "Pro 5500M", "RDNA", None),
        ("radeon vii", "Radeon VII", "Vega", None),
        ("Apple M4", "M4", "Apple Silicon", None),
        ("Intel(R) UHD Graphics 630", "UHD 630", "integrated", None),
    ],
)
def test_a_card_as_people_type_it(typed, name, generation, capability):
    card = find_card(typed)
    assert (card.name, card.generation, card.capability) == (name, generation, capability)


def test_every_card_is_found_by_its_own_name():
    assert [c for c in known_cards() if find_card(f"{c.vendor} {c.name}") != c] == []


@pytest.mark.parametrize(
    ("typed", "told"),
    [
        ("580", '"GTX 580" or "RX 580"'),
        ("Titan X", '"GTX Titan X" or "Titan X Pascal"'),
        ("M4", '"Tesla M4" or "Apple M4"'),
        ("GTX 1081", "Did you mean GTX 1080"),
        ("Radeon 1080", "is not known"),
        ("GeForce 600", "is not known"),
        ("GeForce", "gpu=6.1"),
        ("4.0", "is not known"),
    ],
)
def test_a_name_that_is_unknown_or_ambiguous(typed, told):
    with pytest.raises(UsageError) as caught:
        find_card(typed)
    assert told in str(caught.value)


def test_only_a_name_with_several_chips_has_a_warning():
    assert "for GF108, give gpu=2.1" in find_card("GT 730").warning
    assert find_card("GK208B [GeForce GT 730]").warning == find_card("GTX 1080").warning == ""
