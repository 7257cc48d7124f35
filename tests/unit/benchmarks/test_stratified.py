from itertools import combinations
from statistics import fmean, pvariance

import pytest

import stratified

SECONDS = [0.1, 2, 3, 5, 8, 13, 90]


def test_over_every_possible_sample_the_total_and_its_error_are_right():
    found = [stratified.total([(7, sample), (1, [4])]) for sample in combinations(SECONDS, 3)]
    totals = [each.value for each in found]
    assert fmean(totals) == pytest.approx(sum(SECONDS) + 4)
    assert fmean(each.standard_error**2 for each in found) == pytest.approx(pvariance(totals))


def test_values_in_proportion_to_their_sizes_give_the_total_with_no_error():
    assert stratified.by_ratio(SECONDS, [(2, 6), (5, 15)]).value == pytest.approx(3 * sum(SECONDS))
    assert stratified.by_ratio(SECONDS, [(2, 6), (5, 15)]).standard_error == 0
    assert stratified.by_ratio(SECONDS, [(2, 9), (5, 12)]).standard_error > 10


def test_the_shares_reach_the_wanted_size_and_leave_no_stratum_with_too_few():
    sizes = [stratified.sample_size(members, 1000, 80) for members in (1, 9, 330, 660)]
    assert sizes == [1, 3, 27, 53]
