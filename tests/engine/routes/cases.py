from fractions import Fraction as F

import pytest

from regret_exact import Bandit

THREE = Bandit.bernoulli([0.6, 0.9, 0.6])
UNEVEN = Bandit.finite([-1, "1/2", 2], [[0.2, 0.3, 0.5], [0.1, 0.6, 0.3], [0, 1, 0]])
TEN = Bandit.bernoulli([F(25 + 5 * arm, 100) for arm in range(10)])


def slow(*case):
    return pytest.param(*case, marks=pytest.mark.slow)
