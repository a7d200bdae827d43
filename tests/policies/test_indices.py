"""Named and typed scores."""

from fractions import Fraction as F

import pytest

from regret_exact import Bandit, analyze
from regret_exact import policies as P
from tests.policies import textbook as book
from tests.policies.cases import TWO

UNIFORM_PRIORS = Bandit.bernoulli(["Beta(1,1)", "Beta(1,1)"])


def test_a_typed_formula_is_the_named_policy():
    typed = P.Index("S/n + sqrt(width*ln(t - 1)/n)", width=2)
    assert analyze(TWO, typed, 25).joint_regret == analyze(TWO, "ucb1", 25).joint_regret


def test_true_ties_between_different_records():
    # 0 + 1/sqrt(1) = 1/2 + 1/sqrt(4)
    history = [(0, 0), (1, 1), (1, 1), (1, 0), (1, 0)]
    assert P.Index("average + 1/sqrt(n)").probabilities(history) == (F(1, 2), F(1, 2))
    assert P.Index("average + 1/sqrt(n + 1e-60)").probabilities(history) == (0, 1)


def test_indices_closer_than_floats_can_tell_are_decided():
    # An arm with 4 pulls matches one with a single reward of 0 at the mean sqrt(2 ln 5) / 2.
    level = book.mp.sqrt(2 * book.mp.log(5)) / 2
    below = F(int(level * 10**40), 10**40)
    for mean, expected in ((below, (1, 0)), (below + F(1, 10**40), (0, 1))):
        assert P.UCB1().probabilities([(0, 0)] + [(1, mean)] * 4) == expected


def test_klucb_orders_indices_that_all_but_reach_one():
    near = 1 - F(1, 10**9)
    assert P.KLUCB().probabilities([(0, near), (1, near), (1, near)]) == (1, 0)
    assert P.KLUCB().probabilities([(0, near), (1, 1), (1, 1)]) == (0, 1)


def test_bayes_regret_of_ucb1_matches_a_published_simulation():
    # SebastianPilarski/optimal_Bernoulli_bandit, a million runs.
    regret = analyze(UNIFORM_PRIORS, P.UCB1(), 10).pseudo_regret.mean
    assert float(regret / 10) == pytest.approx(0.106462, abs=2e-4)


@pytest.mark.parametrize(("horizon", "pulls"), [(20, 7.702216740844966), (60, 19.35489207610248)])
def test_epsilon_greedy_matches_icepool_and_storm(horizon, pulls):
    result = analyze(TWO, P.EpsilonGreedy(0.1), horizon)
    assert float(result.expected_counts[1]) == pytest.approx(pulls, abs=1e-13)
