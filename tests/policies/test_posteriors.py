"""Thompson sampling and the Bayes-optimal policy."""

from fractions import Fraction as F

import pytest

from regret_exact import Bandit, analyze, tree
from regret_exact import policies as P
from tests.policies import textbook as book
from tests.policies.cases import matches, same_law

UNIFORM_PRIORS = Bandit.bernoulli(["Beta(1,1)", "Beta(1,1)"])


def test_thompson_with_jeffreys_prior():
    # With x = sin^2 u, Beta(1/2, 1/2) has the CDF 2u/pi and Beta(3/2, 1/2) the density
    # (4/pi) sin^2 u, so the first arm is best with probability 1/2 + 2/pi^2.
    first, second = P.Thompson(0.5, 0.5).probabilities([(0, 1)])
    assert matches(first, 0.5 + 2 / book.mp.pi**2)
    assert matches(second, 0.5 - 2 / book.mp.pi**2)


@pytest.mark.parametrize("means", [[0.6, 0.45], [1, 0.3], [0.2, 0.5, 0.7]])
def test_fractional_priors_on_layers_match_the_series_state_by_state(means):
    bandit, policy = Bandit.bernoulli(means), P.Thompson([0.5, 2.25, 1][: len(means)], "1/3")
    horizon = 12 // len(means) - 1
    assert same_law(
        analyze(bandit, policy, horizon).pseudo_regret, tree(bandit, policy, horizon).pseudo_regret
    )


def test_thompson_with_many_arms_or_strong_priors():
    assert P.Thompson().probabilities([], arms=70) == (F(1, 70),) * 70
    assert P.Thompson(90, 2000).probabilities() == (F(1, 2), F(1, 2))


def test_bayes_optimal_matches_binarybandit():
    # From the README of PeterJacko/BinaryBandit, which computes in floats.
    successes = analyze(UNIFORM_PRIORS, P.BayesOptimal(), 60).total_reward.mean
    assert float(successes) == pytest.approx(38.562343246635564, abs=1e-12)
    assert successes == P.BayesOptimal().value(60)
    assert successes in P.BayesOptimal().value(60, arithmetic="bounds")
    law = analyze(Bandit.bernoulli([0.3, 0.5]), P.BayesOptimal(), 60).total_reward
    assert float(law.mean) == pytest.approx(27.667781619675154, abs=1e-12)
    assert float(law.variance) == pytest.approx(23.650456467947016, abs=1e-12)


def test_bayes_optimal_in_rationals():
    assert analyze(UNIFORM_PRIORS, P.BayesOptimal(), 10).total_reward.mean == F(16861, 2800)
