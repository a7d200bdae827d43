from fractions import Fraction as F

import pytest

from regret_exact import Bandit, InputError, analyze
from regret_exact import policies as P
from regret_exact.engine import job
from regret_exact.engine.analysis import analyses
from tests.policies.cases import TWO


@pytest.mark.parametrize("arithmetic", ["exact", "bounds"])
def test_the_curves_are_those_of_the_first_run(arithmetic, monkeypatch):
    chance = [F(1, 10)]
    first = analyze(TWO, lambda counts: [1 - chance[0], chance[0]], 10, arithmetic=arithmetic)
    chance[0] = F(1, 2)
    monkeypatch.delattr(job, "sweep")
    assert abs(float(first.rounds.cumulative_regret[-1]) - 3 / 20) < 1e-14


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize("means", [[0.6, 0.45], ["p", "q"], ["Beta(1,1)", "Beta(2,1)"]])
def test_curves_that_are_asked_for_at_once_take_one_sweep(means, compiled, kernels, monkeypatch):
    kernels(compiled)
    bandit = Bandit.bernoulli(means, best=0 if "p" in means else None)
    late, early = (analyze(bandit, "EpsilonGreedy(0.1)", 7, rounds=x) for x in (False, True))
    expected = late.rounds
    monkeypatch.delattr(job, "sweep")
    assert (early.rounds, early.total_reward) == (expected, late.total_reward)
    assert early.rounds.cumulative_regret[-1] == late.realized_regret.mean


@pytest.mark.parametrize("means", [["p", "q"], ["Beta(1,1)", "Beta(2,1)"]])
def test_a_function_that_is_asked_again_must_answer_alike(means):
    arms = [0, 1, 1]
    kept, changed = (
        analyze(Bandit.bernoulli(means), lambda counts: arms[counts.round - 1], 3) for _ in "ab"
    )
    assert kept.rounds.arm_probabilities == ((1, 0), (0, 1), (0, 1))
    arms[1:] = 0, 1
    with pytest.raises(InputError, match="differently in round 2"):
        _ = changed.rounds


@pytest.mark.parametrize("policy", [P.UCB1(), P.UCB1(clock="horizon"), P.BayesOptimal()])
@pytest.mark.parametrize("arithmetic", ["exact", "bounds"])
def test_many_horizons_at_once(policy, arithmetic, kernels):
    kernels(True)
    results = list(analyses(TWO, policy, [12, 0, 7, 8], arithmetic=arithmetic))
    assert [result.horizon for result in results] == [0, 7, 8, 12]
    for result in results:
        alone = analyze(TWO, policy, result.horizon, arithmetic=arithmetic)
        assert (result.joint_regret, result.rounds) == (alone.joint_regret, alone.rounds)


@pytest.mark.parametrize(
    "function",
    [
        lambda counts: counts.means[0],
        lambda counts: (1, counts.means[0]),
        lambda counts: counts.means[0] - 0.6,
        lambda counts: counts.means[0] > 0.5,
        lambda counts: counts.sums[0] / counts.pulls[0],
    ],
)
def test_an_undefined_value_is_reported_with_its_probability(function):
    with pytest.raises(InputError, match=r"probability 1/4.*count\(A\) > 0"):
        analyze(TWO, "uniform", 2).law(function)


def test_the_law_of_the_counts_themselves():
    assert analyze(TWO, "uniform", 1).law(lambda counts: counts).pmf[(1, 0), (1, 0)] == F(3, 10)
