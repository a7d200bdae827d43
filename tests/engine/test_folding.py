"""Priors and grids in floats, past the horizon at which plain weights would overflow."""

from fractions import Fraction as F
from math import comb

import pytest

from regret_exact import Bandit, analyze, analyze_grid
from regret_exact.engine import job
from regret_exact.engine.folding import BINOMIAL_ROUNDINGS, binomial_chances
from tests.policies.cases import TWO, same_law

PRIORS = Bandit.bernoulli(["Beta(1,1)", "Beta(2,3)"])


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize("policy", ["ucb1", "thompson", "PlayTheWinner", lambda counts: [0.2, 0.8]])
def test_averaged_weights_give_the_same_laws(policy, compiled, kernels, monkeypatch):
    monkeypatch.setattr(job, "MAX_FLOAT_WEIGHT_HORIZON", 0)
    kernels(compiled)
    exact, bounds = (analyze(PRIORS, policy, 11, arithmetic=x) for x in ("exact", "bounds"))
    assert bounds.states().weights.averaged
    assert same_law(bounds.total_reward, exact.total_reward)
    assert exact.pseudo_regret.mean in bounds.pseudo_regret.mean
    assert bounds.pseudo_regret.mean.width < 1e-11
    fixed = job.Job.of(TWO, policy, 11, "bounds", None, any_means=True)
    law = fixed.law(*fixed.final(None))
    assert same_law(law.total_reward, analyze(TWO, policy, 11).total_reward)
    axes = [[0, 0.6, 1], [0.45, 1]]
    exact, bounds = (analyze_grid(axes, policy, 11, arithmetic=x) for x in ("exact", "bounds"))
    assert all(exact.regret(point) in bounds.regret(point) for point in exact.points)


@pytest.mark.slow
def test_a_prior_past_the_range_of_floats():
    total = analyze(PRIORS, "Fixed([1, 0])", 1200, arithmetic="bounds").total_reward
    assert all(F(1, 1201) in p and p.width < 1e-13 for p in total.pmf.values())


def test_binomial_chances_are_within_their_roundings():
    means, n = [F(0), F(1, 3), F(999, 1000), F(1)], 1500
    chances = binomial_chances(n, means)
    for column, p in enumerate(means):
        for s in (0, 1, 400, 500, 1490, 1500):
            exact = comb(n, s) * p**s * (1 - p) ** (n - s)
            error = exact * F(BINOMIAL_ROUNDINGS * n, 2**53) + F(1, 2**1000)
            assert abs(F(chances[s, column]) - exact) <= error
