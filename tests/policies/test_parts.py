"""Formulas, schedules and wrappers, against values from separate slow programs."""

from fractions import Fraction as F

import pytest
from sympy import Symbol

from regret_exact import Bandit, InputError, analyze, analyze_grid, tree
from regret_exact import policies as P
from regret_exact.policies.spelling import built_in
from tests.policies.cases import TWO, same_law


@pytest.mark.parametrize(
    ("policy", "means", "horizon", "regret"),
    [
        ("MOSS", [0.6, 0.45], 30, 1.7746707531),
        ("UCBTuned", [0.6, 0.45], 30, 1.4889087116),
        ("UCBV", [0.8, 0.9], 10, 0.498451668),
        ("UCBV", [0.8, 0.9], 20, 1.0080567527),
        ("BayesUCB", [0.6, 0.45], 20, 1.0488474811),
        ("BurnIn(Thompson(), m=3)", [0.6, 0.45], 16, 1.0053485429),
        ("Clipped(Thompson(), floor=0.2)", [0.6, 0.45], 16, 1.0172667474),
        ("Batched(Thompson(), size=3)", [0.6, 0.45], 7, 0.4845120107),
        ("Delayed(Thompson(), rounds=2)", [0.6, 0.45], 7, 0.495032375),
        ("Gittins(0.7)", [0.1, 0.3], 30, 9 - 7.6013332360),
        ("Whittle", [0.3, 0.5], 30, 15 - 13.4239569381),
    ],
)
@pytest.mark.parametrize("arithmetic", ["exact", "bounds"])
def test_expected_regret(policy, means, horizon, regret, arithmetic):
    result = analyze(Bandit.bernoulli(means), policy, horizon, arithmetic=arithmetic)
    assert float(result.pseudo_regret.mean) == pytest.approx(regret, abs=1e-10)


def test_tempering_that_grows_with_the_round():
    result = analyze(Bandit.bernoulli([0.3, 0.5]), P.Tempered("thompson", "t/(2*T)"), 40)
    assert float(result.total_reward.mean) == pytest.approx(16.782176, abs=1e-6)
    assert result.total_reward.mean.width < 1e-9


def test_a_typed_formula_is_the_named_policy():
    typed = P.Index("S/n + sqrt(width*ln(t - 1)/n)", width=2)
    assert analyze(TWO, typed, 25).joint_regret == analyze(TWO, "ucb1", 25).joint_regret


def test_true_ties_between_different_records():
    # 0 + 1/sqrt(1) = 1/2 + 1/sqrt(4)
    history = [(0, 0), (1, 1), (1, 1), (1, 0), (1, 0)]
    assert P.Index("average + 1/sqrt(n)").probabilities(history) == (F(1, 2), F(1, 2))
    assert P.Index("average + 1/sqrt(n + 1e-60)").probabilities(history) == (0, 1)


def test_an_irrational_constant_is_taken_exactly():
    policy = P.UCB1(c="sqrt(2)^2")
    assert analyze(TWO, policy, 12).pseudo_regret == analyze(TWO, "ucb1", 12).pseudo_regret


@pytest.mark.parametrize(
    "policy", ["Mixed(Thompson, e)", "Batched(EpsilonGreedy(e), 2)", "Delayed(Mixed(MOSS, e), 1)"]
)
def test_symbols_pass_through_wrappers(policy):
    symbolic = analyze(Bandit.bernoulli(["p", 0.45], best="A"), policy, 5).pseudo_regret
    numeric = P.as_policy(policy).subs({"e": F(1, 3)})
    assert symbolic.subs(p=0.6, e="1/3") == tree(TWO, numeric, 5).pseudo_regret


@pytest.mark.parametrize("policy", ["UCBV", "BurnIn(Batched(Thompson, 3), 1)", "Whittle"])
def test_grids_and_priors(policy):
    grid = analyze_grid([[0.6, 0.1], [0.45]], policy, 7)
    assert grid.regret([0.6, 0.45]) == analyze(TWO, policy, 7).pseudo_regret.mean
    uniform = Bandit.bernoulli(["Beta(1,1)"] * 2)
    assert analyze(uniform, policy, 7).total_reward.mean <= P.BayesOptimal().value(7)


def test_a_batch_too_large_to_draw_ahead():
    assert same_law(
        analyze(TWO, "Batched(Thompson, 5000)", 6).joint_regret,
        analyze(TWO, "Uniform", 6).joint_regret,
    )


def test_a_name_that_was_a_symbol_stays_one():
    assert analyze(TWO, "EpsilonGreedy(t)", 3).pseudo_regret.mean.free_symbols == {Symbol("t")}
    assert P.Fixed(["T", "1 - T"]).symbolic_parameters == (Symbol("T"), 1 - Symbol("T"))
    shared = analyze(Bandit.bernoulli(["t", 0]), "EpsilonGreedy(t/4)", 3)
    assert shared.policy.symbolic_parameters == (Symbol("t") / 4,)
    assert P.EpsilonGreedy("t/4").probabilities([(0, 1), (1, 0)]) == (F(5, 8), F(3, 8))


def test_parameters_reach_through_wrappers():
    policy = P.as_policy("BurnIn(Clipped(Index('average + c/n', c=2), floor=0.1), m=5)")
    assert policy.changed(c=3, m=1) == P.BurnIn(P.Clipped(P.Index("average+c/n", c=3), 0.1), 1)
    assert {"c": 2, "floor": F(1, 10), "m": 5}.items() <= policy.parameters.items()


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        ("Index(mean + 1/n)", "Write average"),
        ("Index(avrage)", "Did you mean average"),
        ("Index(average, tie=first)", "Did you mean ties"),
        ("Index(average + n, n=2)", "already has a meaning"),
        ("Index(n(C))", "no arm 'C'"),
        ("Index(1/S)", r"no score in round 3 for an arm with n = 1 and S = 0(.|\n)*\^"),
        ("Index(S, step=0.1)", "does not use"),
        ("average + 1/n", "as in Index"),
        ("Proportional(average)", "not all 0"),
        ("Proportional(average - 1/2)", "0 or more"),
        ("Proportional(1 + average, opening=none)", "unpulled="),
        ("EpsilonGreedy(5/t)", "epsilon in round 3 must lie between 0 and 1, not 5/3"),
        ("EpsilonGreedy(1/n)", "formula of t, T and K"),
        ("Softmax(3 - t)", "temperature in round 3 must be above 0"),
        ("Greedy(step=1/sqrt(t))", "step must be rational"),
        ("ExploreThenCommit(T/3)", "whole number"),
        ("Batched(Thompson, t)", "formula of T and K"),
        ("Clipped(Thompson, 0.6)", "between 0 and 1/2"),
        ("Tempered(EpsilonGreedy(e), 2)", "cannot be tempered"),
        ("Gittins(1)", "below 1"),
        ("SuccessiveElimination(-1)", "drops every arm"),
        ("Mixed(SuccessiveElimination(-1), 0.1)", "drops every arm"),
        ("Mixed(" * 40 + "Uniform" + ", 0.1)" * 40, "at most 30 deep"),
    ],
    ids=lambda text: text[:30],
)
@pytest.mark.parametrize("arithmetic", ["exact", "bounds"])
def test_errors_name_the_cause(policy, message, arithmetic):
    with pytest.raises(InputError, match=message):
        analyze(TWO, policy, 4, arithmetic=arithmetic).joint_regret  # noqa: B018


def test_the_list_of_policies(run):
    listing = run("policies").out
    assert all(f"{name}(" in listing for name in built_in())
    assert "MOSS(c=1)" in listing
    assert "average + sqrt(c*max(0, ln(T/(K*n)))/n)" in listing
    assert built_in().keys() <= {*P.__all__}
