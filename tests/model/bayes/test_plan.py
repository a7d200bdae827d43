"""The induction in floats, against the one in integers. The policy's tests check the latter."""

import numpy as np
import pytest

from regret_exact import Bandit, Beta, TooLarge, analyze
from regret_exact import policies as P
from regret_exact.exact.budget import Budget
from regret_exact.model.bayes import plan
from regret_exact.model.bayes.induction import solve_exactly
from regret_exact.model.bayes.induction_compiled import solve_in_floats


@pytest.mark.parametrize(
    ("priors", "horizon"),
    [
        ([Beta(), Beta(2, 1)], 53),
        ([Beta()], 4),
        pytest.param([Beta()] * 9, 3, marks=pytest.mark.slow),
        ([Beta(0.5, 3), Beta(), Beta()], 9),
        ([Beta("1e-200", 1)] * 2, 8),
    ],
)
def test_float_induction_keeps_every_optimal_arm(priors, horizon):
    exact, floats = solve_exactly(priors, horizon), solve_in_floats(priors, horizon, True)
    assert exact.value in floats.value
    assert floats.value.width < 1e-12
    for played in range(horizon):
        states = np.union1d(exact.breaks[played], floats.breaks[played])
        optimal, candidates = (
            s.candidates[played][np.searchsorted(s.breaks[played], states, "right") - 1]
            for s in (exact, floats)
        )
        assert (optimal & candidates == optimal).all()
        assert (optimal == candidates).all() or priors[0].alpha < 1e-100


@pytest.mark.parametrize(
    ("policy", "means", "horizon"),
    [
        (P.BayesOptimal(), [0.3, 0.5], 24),
        (P.BayesOptimal(ties="first"), [0.3, 0.5, 1], 9),
        (P.BayesOptimal(["1", "1." + "0" * 24 + "1"], 1), [0.3, 0.5], 8),
    ],
)
def test_ties_left_by_floats_are_settled_exactly(policy, means, horizon, monkeypatch):
    def outcome():
        plan._solution.cache_clear()
        first = policy.probabilities([], len(means), horizon)
        return first, analyze(Bandit.bernoulli(means), policy, horizon).joint_regret

    expected = outcome()
    monkeypatch.setattr(plan, "FLOATS_PAY_FROM", 0)
    assert outcome() == expected


@pytest.mark.parametrize(
    ("budget", "floats", "horizon"),
    [(Budget(0.01), False, 200), (Budget(0.01), True, 400), (Budget(gigabytes=0.1), True, 900)],
)
def test_the_induction_keeps_to_the_budget(budget, floats, horizon):
    with pytest.raises(TooLarge, match="the budget is"), budget.enforced():
        plan.optimal_value((Beta(), Beta()), horizon, floats)
