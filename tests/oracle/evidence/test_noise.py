import math
from fractions import Fraction

import numpy as np
import pytest

from regret_exact.oracle.evidence.noise import COIN, Noise


def pmf_of(size, chance):
    p = Fraction(str(chance))
    return np.array(
        [math.comb(size, k) * p**k * (1 - p) ** (size - k) for k in range(size + 1)], float
    )


def test_the_bound_holds_when_the_terms_depend_on_the_past():
    def expectation(rounds, total, expected, terms):
        if not rounds or total > expected + 1:
            return math.exp(COIN.surprise(total, expected, terms))
        chance = 0.9 if total < expected else 0.2
        after = (expectation(rounds - 1, total + x, expected + chance, terms + 1) for x in (1, 0))
        return chance * next(after) + (1 - chance) * next(after)

    assert 0.5 < expectation(9, 0, 0, 0) <= 1


def test_the_stated_margin_is_the_one_that_fails():
    for noise in (Noise(4, -1), Noise(2, None)):
        margin = noise.margin(1, 500, 15, 2000)
        for shift, is_found in ((margin, True), (0.95 * margin, False)):
            surprise = noise.surprise(500 * (1 + shift), 500, 500, 2000 + 500 * shift**2)
            assert (surprise >= 15) == is_found


@pytest.mark.parametrize("size", [1, 30, 1000])
@pytest.mark.parametrize("chance", [0.0001, 0.01, 0.5])
def test_an_sd_limits_skewed_rewards_too(size, chance):
    hits, noise = np.arange(size + 1), Noise(math.sqrt(chance * (1 - chance)), None)
    squares = hits * (1 - chance) ** 2 + (size - hits) * chance**2
    surprise = noise.surprise(hits, size * chance, size, squares)
    assert pmf_of(size, chance) @ np.exp(surprise.clip(max=600)) <= 1
