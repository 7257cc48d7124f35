import pytest

from run_time import paired_ratio


def test_neither_a_busy_spell_nor_one_disturbed_call_moves_the_ratio():
    quiet = [(1.1, 1), (1.1, 1), (1.1, 1)]
    busy = [(3.3, 3), (2.2, 2), (9, 1)]
    assert paired_ratio([quiet, busy]) == pytest.approx((1.1, 0))


def test_rounds_that_disagree_give_an_error_and_favour_neither_side():
    ratio, error = paired_ratio([[(1.02, 1)], [(1, 1.02)]])
    assert (ratio, error) == pytest.approx((1, 0.02), abs=0.001)
