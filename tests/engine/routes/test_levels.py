"""The descent through the levels of a score against the sweep, on jobs that both can run."""

import pickle

import pytest

from regret_exact import Bandit, Enclosure, TooLarge, analyze
from regret_exact import policies as P
from regret_exact.engine.routes import choice, levels
from tests.engine.routes.cases import TEN, THREE, UNEVEN, slow


@pytest.mark.parametrize("ties", ["uniform", slow("first"), slow("last")])
@pytest.mark.parametrize(
    ("bandit", "policy", "horizon"),
    [
        slow(THREE, P.Greedy(), 11),
        (THREE, P.Greedy(), 7),
        (THREE, P.MOSS(opening="random"), 11),
        slow(THREE, P.Index("abs(average - 1/2)", opening=2), 12),
        slow(THREE, P.Gittins(0.5), 8),
        (UNEVEN, P.Greedy(opening="none", unpulled=1), 8),
        (Bandit.bernoulli([0.6, 0.5, 1, 0.6, 0]), P.UCB1(0.5, clock="horizon"), 11),
    ],
)
def test_levels_enclose_the_sweep_tightly(bandit, policy, horizon, ties, routed):
    policy = policy.changed(ties=ties)
    exact = analyze(bandit, policy, horizon)
    bounds = routed(bandit, policy, horizon, arithmetic="bounds")

    def answers(result):
        means = result.pseudo_regret.mean, result.realized_regret.mean, result.total_reward.mean
        chances = (p for vector in result.rounds.arm_probabilities for p in vector)
        laws = (result.count(arm).pmf(n) for arm in (0, 2) for n in range(horizon + 1))
        return [*means, *result.contributions, result.count(0).variance, *chances, *laws]

    for value, enclosure in zip(answers(exact), map(Enclosure.of, answers(bounds))):
        assert value in enclosure
        assert enclosure.width < 1e-6


def test_what_levels_leave_out_is_in_the_enclosures(routed, monkeypatch):
    monkeypatch.setattr(levels, "NEGLIGIBLE_MASS", 1e-3)
    monkeypatch.setattr(levels, "NEGLIGIBLE_PULLS", 1e-4)
    exact, bounds = analyze(THREE, "MOSS", 14), routed(THREE, "MOSS", 14, arithmetic="bounds")
    assert bounds.pseudo_regret.mean.width > 1e-5
    assert exact.pseudo_regret.mean in bounds.pseudo_regret.mean
    assert exact.count(0).variance in bounds.count(0).variance
    assert exact.count(0).cdf(3) in bounds.count(0).cdf(3)


@pytest.mark.parametrize("ties", ["uniform", "first"])
def test_an_arm_left_out_of_a_tie_moves_no_pull_to_a_later_round(ties, routed, monkeypatch):
    monkeypatch.setattr(levels, "NEGLIGIBLE_PULLS", 1e-2)
    problem = Bandit.bernoulli([0.9, 0.002, 0.6]), P.MOSS(ties=ties), 5
    exact, bounds = analyze(*problem).rounds, routed(*problem, arithmetic="bounds").rounds
    for chances, enclosures in zip(exact.arm_probabilities, bounds.arm_probabilities):
        assert all(x in enclosure for x, enclosure in zip(chances, enclosures))


def test_ten_arms_by_levels():
    policy = P.UCB1(0.5, clock="horizon", ties="first")
    result = analyze(TEN, policy, 60, arithmetic="bounds")
    assert abs(float(result.value("E(pseudo_regret)")) - 10.154692659650) < 1e-9
    assert not result.gives("variances")
    assert pickle.loads(pickle.dumps(result)).count("J") == result.count("J")


@pytest.mark.slow
def test_ten_arms_over_many_rounds():
    policy = P.UCB1(0.5, clock="horizon", ties="first")
    result = analyze(TEN, policy, 500, arithmetic="bounds", budget=120)
    assert abs(float(result.pseudo_regret.mean) - 48.59782043) < 1e-8
    with pytest.raises(TooLarge, match="needs the joint law"):
        _ = result.pseudo_regret.variance


def test_a_score_that_is_undefined_out_of_reach_is_left_to_the_sweep(monkeypatch):
    monkeypatch.setattr(choice, "INDEPENDENCE_FROM", 1)
    monkeypatch.setattr(choice, "LEVELS_FROM", 1)
    result = analyze(THREE, P.Index("1/n + 0/(n - 5)"), 9, arithmetic="bounds")
    assert 3 in result.expected_counts[0]
