"""Sums and generating polynomials against the sweep, on jobs that both can run."""

import pickle

import pytest
import sympy

from regret_exact import Bandit, InputError, analyze
from regret_exact.engine import job
from regret_exact.engine.routes.result import Routed
from tests.engine.routes.cases import TEN, THREE, UNEVEN, slow
from tests.policies.cases import TWO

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
