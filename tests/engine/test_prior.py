"""Priors, and the Bayes-optimal induction."""

import pytest
import sympy

from regret_exact import Bandit, Beta, InputError, TooLarge, analyze
from regret_exact import policies as P
from tests.policies import textbook as book
from tests.policies.cases import agree, same_law


@pytest.mark.parametrize("policy", ["ucb1", "EpsilonGreedy(0.2)", "PlayTheWinner"])
def test_prior_averages_equal_the_integral_of_the_symbolic_result(policy):
    p, q = sympy.symbols("p q")
    density = 2 * p * 3 * (1 - q) ** 2
    fixed = analyze(Bandit.bernoulli([p, q]), policy, 4)

    def average(polynomial, low, high):
        inner = sympy.Poly(polynomial * density, q).integrate()
        return sympy.Poly(inner(high) - inner(low), p).integrate()(1)

    bandit = Bandit.bernoulli([Beta(2, 1), "beta(1, 3)"])
    result, bounds = (analyze(bandit, policy, 4, arithmetic=a) for a in ("exact", "bounds"))
    first, second = fixed.expected_counts
    assert result.contributions == (average((q - p) * first, p, 1), average((p - q) * second, 0, p))
    assert result.gaps == (average(q - p, p, 1), average(p - q, 0, p))
    assert result.total_reward.pmf(3) == average(fixed.total_reward.pmf(3), 0, 1)
    assert result.pseudo_regret.mean == result.realized_regret.mean
    assert result.pseudo_regret.mean == result.rounds.cumulative_regret[-1]
    assert all(map(agree, bounds.contributions, result.contributions))
    assert same_law(bounds.total_reward, result.total_reward)
    with pytest.raises(InputError, match="only its mean"):
        result.pseudo_regret.cdf(0)


@pytest.mark.parametrize("priors", [["Beta(0.5,0.5)", "Beta(1,2)"], ["Beta(1,2)"] * 3])
def test_both_bayes_regrets_agree(priors):
    result = analyze(Bandit.bernoulli(priors), "thompson", 5)
    assert result.is_exact == (len(priors) == 3)
    assert agree(result.pseudo_regret.mean, result.realized_regret.mean)


def test_no_policy_beats_bayes_optimal_under_its_prior():
    bandit = Bandit.bernoulli(["Beta(2,1)", "Beta(1,1)", "Beta(1,1)"])
    best = P.BayesOptimal([2, 1, 1], 1)
    assert best.value(7) == max(book.arm_values(((2, 1), (1, 1), (1, 1)), 7))
    assert best.value(7) == analyze(bandit, best, 7).total_reward.mean
    for other in ("thompson", "greedy", "klucb", "bayesoptimal"):
        assert analyze(bandit, other, 7).total_reward.mean < best.value(7)


def test_a_doubt_that_cannot_be_settled_stops_the_job():
    policy = P.BayesOptimal(["1", "1." + "0" * 24 + "1"], 1)
    with pytest.raises(TooLarge, match="floats cannot tell"):
        policy.probabilities([], 2, horizon=290)


def test_an_induction_out_of_reach_is_refused():
    with pytest.raises(TooLarge, match=r"reaches \d+ rounds"):
        P.BayesOptimal().value(500)
