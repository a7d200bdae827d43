"""Enclosures hold whatever is dropped, so these tests drop far more than the engine would."""

from fractions import Fraction as F

import numpy as np
import pytest

from regret_exact import Bandit, Enclosure, analyze
from regret_exact import policies as P
from regret_exact.engine.job import Job
from regret_exact.engine.sweeping import dropping
from regret_exact.engine.sweeping.mass import FloatMass
from tests.policies.cases import TWO

THREE_POINT = Bandit.finite([-1, 0, 5], [[0.1, 0.8, 0.1], [0.05, 0.9, 0.05]])


@pytest.fixture
def drops_much(monkeypatch):
    monkeypatch.setattr(dropping, "DROPS_FROM", 0)
    monkeypatch.setattr(dropping, "ALLOWANCE", 0.1)


def assert_encloses(bounds, exact):
    assert set(exact.values) <= set(bounds.values)
    assert all(exact.pmf(x) in bounds.pmf[x] for x in bounds.values)


@pytest.mark.parametrize("compiled", [pytest.param(False, marks=pytest.mark.slow), True])
@pytest.mark.parametrize(
    ("bandit", "policy", "horizon"),
    [
        (TWO, P.UCB1(), 24),
        (TWO, P.Thompson(), 16),
        (TWO, P.PlayTheWinner(), 20),
        (THREE_POINT, P.EpsilonGreedy(0.1), 9),
        (Bandit.bernoulli([0.9, 0.2, "1/7"]), P.EpsilonGreedy(0.1), 10),
    ],
)
def test_every_query_holds_the_dropped_mass(bandit, policy, horizon, compiled, drops_much, kernels):
    kernels(compiled)
    exact, bounds = (analyze(bandit, policy, horizon, arithmetic=x) for x in ("exact", "bounds"))
    assert 1e-5 < bounds.states().unplaced < 0.1
    assert bounds.states().layer.size < exact.states().layer.size
    for name in ("pseudo_regret", "realized_regret", "joint_counts", "joint_regret"):
        assert_encloses(getattr(bounds, name), getattr(exact, name))
    assert_encloses(bounds.count(1), exact.count(1))
    for query in (
        lambda result: result.realized_regret.variance,
        lambda result: result.joint_regret.covariance,
        lambda result: result.total_reward.expectation(lambda total: F(3) ** int(total)),
        lambda result: result.total_reward.cdf(exact.total_reward.values[0]),
        lambda result: result.total_reward.quantile(1),
        lambda result: result.contributions[1],
        lambda result: result.rounds.cumulative_regret[-1],
        lambda result: result.rounds.arm_probabilities[-1][0],
        lambda result: result.law(lambda counts: F(9) ** -int(counts.sums[0])).mean,
    ):
        assert query(exact) in Enclosure.of(query(bounds))


def test_a_count_that_no_path_has_is_not_listed(monkeypatch, drops_much):
    assert 0 not in analyze(TWO, "ucb1", 24, arithmetic="bounds").count("B").values


def test_the_allowance_is_kept_and_spent(monkeypatch):
    monkeypatch.setattr(dropping, "DROPS_FROM", 0)
    count = analyze(TWO, "ucb1", 150, arithmetic="bounds").expected_counts[1]
    assert dropping.ALLOWANCE / 2 < count.width < 2.2 * dropping.ALLOWANCE


def test_a_small_job_keeps_its_tails():
    lowest = analyze(TWO, "ucb1", 100, arithmetic="bounds").total_reward.pmf(0)
    assert 0 < lowest.width < lowest.lower * F(1, 10**12) < 1e-40


@pytest.mark.parametrize("policy", ["EpsilonGreedy(0.1)", "Thompson"])
def test_the_count_of_roundings_covers_the_worst_that_each_operation_can_do(policy):
    """Every operation errs the same way by the most that it may, on numbers that are exact."""
    worst = 1 + F(1, 2**53)

    class Erring:
        def __init__(self, value):
            self.value = F(value)

        def __mul__(self, other):
            return Erring(self.value * other.value * worst)

        def __add__(self, other):
            return Erring((self.value + other.value) * worst)

        def __radd__(self, zero):
            return self

    def rounded(numbers, times=1):
        return np.array([Erring(x * worst**times) for x in numbers])

    job = Job.of(TWO, policy, 7, "bounds", None)
    chances = [p for arm in TWO.distributions for _, p in arm.possible]
    counted, compounded = FloatMass(chances), 1
    for layer, _, step in job.layers():
        if step is None:
            break
        if step.by_state:
            table, times = step.decision.as_floats(), step.decision.roundings + 1
        else:
            table, times = np.array(step.decision.table).T, 1
        table, ones = np.vectorize(F)(table), np.full(layer.size, F(1))
        exact = step.apply(ones, table, np.array(chances))
        weights = np.array([rounded(row, times) for row in table])
        erring = step.apply(rounded(ones, 0), weights, rounded(chances))
        before = counted.weights().roundings
        counted.advance(step)
        ratio = max(x.value / y for x, y in zip(erring, exact) if y)
        assert ratio <= worst ** (counted.weights().roundings - before)
        compounded *= ratio
    assert compounded - 1 <= counted.weights().scale(0, 0).relative_error
