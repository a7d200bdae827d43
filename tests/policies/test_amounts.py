"""Numeric parameters."""

from fractions import Fraction as F

import pytest
from sympy import Symbol

from regret_exact import Bandit, InputError, analyze
from regret_exact import policies as P
from regret_exact.oracle import simulate
from tests.policies.cases import TWO


def test_an_irrational_constant_is_taken_exactly():
    policy = P.UCB1(c="sqrt(2)^2")
    assert analyze(TWO, policy, 12).pseudo_regret == analyze(TWO, "ucb1", 12).pseudo_regret


def test_a_name_that_was_a_symbol_stays_one():
    assert analyze(TWO, "EpsilonGreedy(t)", 3).pseudo_regret.mean.free_symbols == {Symbol("t")}
    assert P.Fixed(["T", "1 - T"]).symbolic_parameters == (Symbol("T"), 1 - Symbol("T"))
    shared = analyze(Bandit.bernoulli(["t", 0]), "EpsilonGreedy(t/4)", 3)
    assert shared.policy.symbolic_parameters == (Symbol("t") / 4,)
    assert P.EpsilonGreedy("t/4").probabilities([(0, 1), (1, 0)]) == (F(5, 8), F(3, 8))


def test_a_prior_may_be_a_formula_of_the_horizon():
    assert (
        analyze(TWO, "BayesUCB(alpha=T/4)", 8).joint_regret
        == analyze(TWO, "BayesUCB(2)", 8).joint_regret
    )


def test_symbols_in_a_list_cannot_be_simulated():
    with pytest.raises(InputError, match="symbolic"):
        simulate(TWO, P.EpsilonGreedy(["e"] * 4), 4, runs=3)
