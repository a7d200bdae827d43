"""Each route against the sweep, on jobs that both can run."""

import pickle
from fractions import Fraction as F

import pytest
import sympy

from regret_exact import Bandit, Enclosure, InputError, TooLarge, analyze
from regret_exact import policies as P
from regret_exact.engine import job
from regret_exact.engine.routes import choice, levels
from regret_exact.engine.routes.result import Routed
from tests.policies.cases import TWO

THREE = Bandit.bernoulli([0.6, 0.9, 0.6])
UNEVEN = Bandit.finite([-1, "1/2", 2], [[0.2, 0.3, 0.5], [0.1, 0.6, 0.3], [0, 1, 0]])
TEN = Bandit.bernoulli([F(25 + 5 * arm, 100) for arm in range(10)])
INDEPENDENT = [
    "Uniform",
    "RoundRobin",
    "Fixed([0.2, 0, 0.8])",
    "Schedule([A, C, C, B, A, A, B, C, C])",
    "Mixed(RoundRobin, '1/t')",
    "BurnIn(Uniform, 1)",
    *(f"ExploreThenCommit(2, ties={ties})" for ties in ("uniform", "first", "last")),
    "ExploreThenCommit(2, order=blocks)",
    "ExploreThenCommit(4, order=blocks)",
    "ExploreThenCommit(4)",
]


def slow(*case):
    return pytest.param(*case, marks=pytest.mark.slow)


@pytest.fixture
def routed(monkeypatch):
    """`analyze` by a route whatever the size, with no sweep to fall back on."""

    def run(*problem, **options):
        with monkeypatch.context() as patch:
            patch.setattr(choice, "INDEPENDENCE_FROM", 1)
            patch.setattr(choice, "LEVELS_FROM", 1)
            result = analyze(*problem, **options)
        assert isinstance(result, Routed)
        monkeypatch.setattr(Routed, "_by_sweep", None)
        return result

    return run


def moments(result):
    laws = result.pseudo_regret, result.realized_regret, result.total_reward, result.count(1)
    found = [x for law in laws for x in (law.mean, law.variance)]
    return [*found, *result.expected_counts, *result.contributions]


@pytest.mark.parametrize("bandit", [slow(THREE), UNEVEN])
@pytest.mark.parametrize("policy", INDEPENDENT)
def test_independence_equals_the_sweep(bandit, policy, routed):
    swept, result = analyze(bandit, policy, 9), routed(bandit, policy, 9)
    assert type(swept) is not Routed
    assert moments(result) == moments(swept)
    assert result.rounds == swept.rounds
    assert result.joint_counts == swept.joint_counts
    assert result.joint_regret == swept.joint_regret
    assert result.count("B").values == swept.count("B").values
    assert result.total_reward == swept.total_reward
    assert pickle.loads(pickle.dumps(result)).realized_regret == swept.realized_regret


@pytest.mark.parametrize("policy", ["Uniform", "ExploreThenCommit(2)", "BiasedCoin(2/3)"])
def test_symbols_and_enclosures_on_a_route(policy, routed):
    symbolic = Bandit.bernoulli(["p", "q"])
    assert moments(routed(symbolic, policy, 6)) == moments(analyze(symbolic, policy, 6))
    exact, bounds = analyze(TWO, policy, 7), routed(TWO, policy, 7, arithmetic="bounds")
    assert all(x in enclosure for x, enclosure in zip(moments(exact), moments(bounds)))
    assert all(p in bounds.pseudo_regret.pmf[x] for x, p in exact.pseudo_regret.pmf.items())
    assert exact.rounds.cumulative_regret[-2] in bounds.rounds.cumulative_regret[-2]


@pytest.mark.parametrize(
    "policy",
    [
        "Uniform",
        "RoundRobin",
        "Fixed([0.2, 0, 0.8])",
        "ExploreThenCommit(2)",
        "ExploreThenCommit(2, order=blocks)",
    ],
)
def test_a_formula_in_the_horizon_holds_at_every_horizon(policy):
    formulas = moments(analyze(THREE, policy, "T"))
    for horizon in (0, 1, 4, 6, 8):
        at_horizon = [sympy.S(formula).subs("T", horizon) for formula in formulas]
        assert at_horizon == moments(analyze(THREE, policy, horizon))


def test_regret_as_a_formula():
    p, q, n = sympy.symbols("p q n")
    result = analyze(Bandit.bernoulli(["p", "q"], best="A"), "Uniform", "n")
    assert result.pseudo_regret.mean == (n * (p - q) / 2).expand()
    assert result.horizon == n
    assert not result.gives("laws")
    with pytest.raises(InputError, match="means and variances alone"):
        result.pseudo_regret.cdf(0)
    with pytest.raises(InputError, match="name of its own"):
        analyze(result.bandit, "Uniform", "p")
    with pytest.raises(InputError, match="needs a whole number for the horizon"):
        analyze(TWO, "Mixed(RoundRobin, '1/t')", "T")


def test_ten_arms_need_no_sweep(monkeypatch):
    monkeypatch.delattr(job, "sweep")
    for policy in ("Uniform", "RoundRobin"):
        assert analyze(TEN, policy, 1000).pseudo_regret.mean == 225
    committing = analyze(TEN, "ExploreThenCommit(10)", 1000)
    assert committing.pseudo_regret.mean == committing.realized_regret.mean
    assert committing.count("J").values == (10, 910)
    assert committing.gives("laws")
    assert not analyze(TEN, "Uniform", 10**6).gives("laws")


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
