"""Chains of operations, whose ends are moved only at the last, against fractions."""

import operator
import random
from fractions import Fraction as F

import numpy as np
import pytest

from regret_exact.exact.arrays import objects
from regret_exact.exact.reals.intervals import Intervals


@pytest.mark.parametrize("size", [1, 1e-80, 1e80])
@pytest.mark.parametrize("least", [0.5, -2])
def test_long_chains_hold_the_truth(size, least):
    rng, numbers = random.Random(0), np.random.default_rng(0)
    for _ in range(12):
        starts = [numbers.uniform(least, 2, 20) * size, *numbers.integers(1, 10**6, (2, 20))]
        pool = [(Intervals.of(x), objects(map(F, x.tolist()))) for x in starts]
        ends, truth = pool[0]
        for _ in range(12):
            operation = rng.choice([operator.add, operator.mul, operator.mul, operator.truediv])
            other, exactly = rng.choice(pool)
            pool.append((operation(ends, other), operation(truth, exactly)))
            ends, truth = pool[-1]
            del pool[4:]
        for lower, x, upper in zip(ends.lower.tolist(), truth, ends.upper.tolist()):
            assert not lower > x
            assert not upper < x
        assert size != 1 or (ends.upper - ends.lower <= 1e-9 * abs(ends.upper)).all()


def test_the_count_of_roundings_stays_small_enough_to_add_up():
    ends = Intervals.of(np.array([2**52 + 1])) / 2**52
    for _ in range(55):
        ends = ends * ends
    # (1 + 2^-52)^(2^55) is just under e^8.
    assert ends.lower < 2980.9 < 2981 < ends.upper


def test_a_whole_ratio_is_exact_even_when_taken_from_a_table():
    ratios = (Intervals.of(np.arange(7)) / 3)[np.array([0, 3, 4, 6])]
    assert (ratios.lower == ratios.upper).tolist() == [True, True, False, True]


def test_ends_move_outwards_at_the_edges_of_the_doubles():
    odd = Intervals.of(np.array([2**53 + 1, -(2**62) - 1]))
    assert odd.lower.tolist()[0] <= 2**53 + 1 <= odd.upper.tolist()[0]
    assert odd.lower.tolist()[1] <= -(2**62) - 1 <= odd.upper.tolist()[1]
    # Scaling by a power of 2 is exact, so it raises no flag, yet no relative step can follow it.
    third = (Intervals.of(np.array([3 * 2**52 - 1])) / 3) * 2.0**-1000 * 2.0**-126
    assert third.lower[0] < 5e-324 < third.upper[0]
