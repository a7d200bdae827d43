import itertools
import math
from collections import Counter

import numpy as np
import pytest

from regret_exact import Bandit, analyze, tree
from regret_exact.oracle.evidence.laws import FloatLaw, against_best_draws, binomial_tail
from regret_exact.oracle.evidence.noise import COIN
from tests.oracle.evidence.test_noise import pmf_of


def test_the_third_law_against_enumeration():
    bandit = Bandit.finite([0, "1/2", 2], [[0.5, 0.3, 0.2], [0.1, 0.3, 0.6], [0.9, 0, 0.1]])
    expected = Counter()
    for leaf in tree(bandit, "EpsilonGreedy(0.5, opening='none')", 3).leaves:
        for draws in itertools.product(bandit.rewards[1].possible, repeat=3):
            steps = zip(leaf.path.assignments, leaf.path.rewards, draws)
            regret = sum(draw - reward for arm, reward, (draw, _) in steps if arm != 1)
            expected[regret] += leaf.probability * math.prod(p for _, p in draws)
    analysis = analyze(bandit, "EpsilonGreedy(0.5, opening='none')", 3)
    law = against_best_draws(analysis)
    assert dict(zip(law.values, law.chances)) == pytest.approx(dict(expected))
    assert law.mean == pytest.approx(analysis.pseudo_regret.mean)


@pytest.mark.parametrize("size", [1, 10, 1000])
@pytest.mark.parametrize("chance", [0.001, 0.3, 0.5])
def test_the_bounds_hold_at_every_size(size, chance):
    hits = np.arange(size + 1)
    pmf = pmf_of(size, chance)
    assert pmf @ np.exp(COIN.surprise(hits, size * chance, size).clip(max=600)) <= 1 + 1e-9
    low, high = FloatLaw(np.array([0, 1]), np.array([1 - chance, chance])).mean_limits(size, 0.05)
    assert pmf[(hits < low * size) | (hits > high * size)].sum() <= 0.05
    assert size < 1000 or high - low < 0.1


@pytest.mark.parametrize(("hits", "size", "chance"), [(0, 5, 0.5), (5, 5, 0.1), (400, 1000, 0.3)])
def test_the_binomial_tail(hits, size, chance):
    exact = pmf_of(size, chance)[hits:].sum()
    assert exact <= binomial_tail(hits, size, chance) <= exact * 1.0001
