import pytest

from relight.wheels.binary.scanning import Hit, scan

BLOCK = 1 << 22


@pytest.mark.parametrize("offset", [BLOCK - 6, BLOCK - 3, BLOCK, BLOCK + 3])
def test_a_needle_near_the_edge_of_a_block_is_found_once(tmp_path, offset):
    path = tmp_path / "large"
    path.write_bytes(b"a" * offset + b"needle" + b"z" * 300)
    expected = Hit(offset, b"a" * 256, b"needle", b"z" * 256)
    assert list(scan(path, [b"needle", b"absent"])) == [expected]
