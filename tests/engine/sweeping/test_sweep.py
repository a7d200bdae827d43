"""The sweep against the tree, and each of its fast paths against the plain one."""

import pickle
from concurrent.futures import ProcessPoolExecutor
from copy import copy
from dataclasses import replace
from fractions import Fraction as F
from functools import partial
from multiprocessing import get_context
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from regret_exact import Bandit, Distribution, Enclosure, InputError, analyze, compare, tree
from regret_exact import policies as P
from regret_exact.engine.counts_law import CountsLaw
from regret_exact.engine.sweeping.weights import Weights
from regret_exact.policies.setting import Setting
from tests.policies.cases import BANDITS, POLICIES, TWO, agree, runs_on, same_law

EVERY_POLICY = pytest.mark.parametrize(
    "policy", [p for p, _ in POLICIES], ids=lambda p: repr(p)[:30]
)


def assert_matches_tree(result, walked):
    assert same_law(result.pseudo_regret, walked.pseudo_regret)
    assert same_law(result.realized_regret, walked.realized_regret)
    assert same_law(result.joint_regret, walked.law(lambda p: (p.pseudo_regret, p.realized_regret)))
    assert same_law(result.count(0), walked.law(lambda path: path.counts[0]))
    assert same_law(
        result.law(lambda counts: counts.sums[0]),
        walked.law(lambda path: sum(y for a, y in zip(path.assignments, path.rewards) if a == 0)),
    )


@EVERY_POLICY
def test_the_sweep_equals_the_tree(policy, kernels):
    for bandit, horizon in BANDITS.values():
        # Means a billion sigmas large cancel in floats, which leaves the enclosures wide.
        cancels = "sigma" in policy.parameters and max(bandit.outcomes) > 1e9
        if runs_on(policy, bandit, horizon) and not cancels:
            walked = tree(bandit, policy, horizon - (horizon > 3 and not policy.traits.is_rational))
            for arithmetic, compiled in (("exact", False), ("bounds", True)):
                kernels(compiled)
                result = analyze(bandit, policy, walked.horizon, arithmetic=arithmetic)
                assert result.is_exact == (arithmetic == "exact" and policy.traits.is_rational)
                assert_matches_tree(result, walked)


@EVERY_POLICY
def test_arrays_and_kernels_equal_the_rule_asked_state_by_state(policy, kernels):
    asked = copy(policy)
    vars(asked).update(
        traits=replace(policy.traits, on_arrays=False), decide_in_sweep=policy.decide
    )
    three = BANDITS["three outcomes"][0]
    for bandit, horizon in ((TWO, 14), (Bandit.bernoulli([0.2, 0.7, 0.5]), 7), (three, 7)):
        if runs_on(policy, bandit, horizon):
            horizon //= 1 if policy.traits.is_rational else 2
            horizon = (
                min(horizon, 8 if policy.traits.is_rational else 4)
                if policy.traits.has_memory
                else horizon
            )
            kernels(False)
            expected = analyze(bandit, asked, horizon).joint_regret
            assert same_law(
                analyze(bandit, policy, horizon, arithmetic="bounds").joint_regret, expected
            )
            kernels(True)
            assert same_law(analyze(bandit, policy, horizon).joint_regret, expected)


@pytest.mark.parametrize(
    "policy",
    [
        P.Thompson(),
        P.EpsilonGreedy(0.1),
        P.EpsilonGreedy(lambda t: F(1, 3 ** (t % 23))),
        P.RandomizedPlayTheWinner("1e-9", 1),
        P.RandomizedPlayTheWinner("1e-30", 1),
        P.PlayTheWinner(),
    ],
)
def test_long_integers_in_words_equal_gmp_as_the_weights_grow_and_shrink(policy, kernels):
    kernels(False)
    expected = analyze(TWO, policy, 30).joint_regret
    rounds = analyze(TWO, policy, 30).rounds
    kernels(True)
    assert analyze(TWO, policy, 30).joint_regret == expected
    assert analyze(TWO, policy, 30).rounds == rounds
    assert rounds.cumulative_regret[-1] == expected.expectation(lambda pair: pair[1])
    assert same_law(analyze(TWO, policy, 30, arithmetic="bounds").joint_regret, expected)


def chances(generator, size):
    weights = [generator.choice([0, 0, 1, 2, 5]) for _ in range(size)]
    weights[generator.randrange(size)] += 1
    return [F(weight, sum(weights)) for weight in weights]


@st.composite
def bandits(draw):
    outcomes = st.lists(st.fractions(-2, 2, max_denominator=3), min_size=1, max_size=3, unique=True)
    arms = draw(st.lists(outcomes, min_size=1, max_size=3))
    generator = Random(draw(st.integers(0, 999)))
    return Bandit.finite(arms, [chances(generator, len(arm)) for arm in arms])


@settings(max_examples=60)
@given(bandits(), st.integers(0, 4), st.integers(0, 999), st.integers(0, 2))
def test_identities_hold_for_random_bandits_and_policies(bandit, horizon, seed, kind):
    def choose(*seen):
        return chances(Random(f"{seed} {seen}"), len(bandit.arms))

    policy = [
        P.FromHistory(choose),
        P.FromCounts(choose),
        P.WithMemory(choose, lambda memory, arm, reward: (arm, reward > 0)),
    ][kind]
    result, walked = analyze(bandit, policy, horizon), tree(bandit, policy, horizon)
    assert_matches_tree(result, walked)
    assert sum(leaf.probability for leaf in walked.leaves) == 1
    for path in (leaf.path for leaf in walked.leaves):
        assert path.realized_regret == path.pseudo_regret + path.reward_noise
    assert result.pseudo_regret.mean == result.realized_regret.mean == sum(result.contributions)
    assert sum(result.expected_counts) == horizon
    for t, (arms, regret) in enumerate(zip(result.rounds.arm_probabilities, result.rounds.regret)):
        assigned = walked.law(lambda path, t=t: path.assignments[t])
        assert arms == tuple(map(assigned.pmf, range(len(arms))))
        assert regret == assigned.expectation(bandit.gaps.__getitem__)


@pytest.mark.parametrize("seed", range(12))
def test_kernels_and_pooling_equal_plain_arrays_on_random_rewards(seed, kernels, monkeypatch):
    random = Random(seed)
    gap, arms = random.choice([1, 2, F(1, 3)]), random.choice([1, 2, 2, 3])
    sizes = [random.choice([1, 2, 2, 2, 3]) for _ in range(arms - 1)] + [2 + (seed % 4 == 3)]
    lows = [random.randint(-3, 3) for _ in sizes]
    outcomes = [[low + step * gap for step in range(size)] for low, size in zip(lows, sizes)]
    bandit = Bandit.finite(outcomes, [[F(n, sum(x)) for n in x] for x in map(odds, sizes, lows)])
    policy = random.choice(["EpsilonGreedy(1/7)", "Index(average + (-1)^floor(S)/n)", "UCB1(c=90)"])

    def laws():
        result = analyze(bandit, policy, 36 // arms)
        return result.pseudo_regret, result.realized_regret, result.joint_regret

    kernels(False)
    pooled = laws()
    kernels(True)
    compiled = laws()
    kernels(False)
    monkeypatch.setattr(CountsLaw, "_pooled", property(lambda law: law))
    assert pooled == compiled == laws()


def odds(size, start):
    return range(abs(start) + 1, abs(start) + 1 + 2 * size, 2)


def test_a_score_is_needed_only_at_sums_that_can_occur():
    bandit = Bandit.finite([0, 1, 3], [[0.5, 0.25, 0.25], [0.1, 0.8, 0.1]])
    policy = P.Index("1/(S - 2*n)^2")
    result = analyze(bandit, policy, 3, rounds=True)
    assert_matches_tree(result, tree(bandit, policy, 3))
    assert result.rounds.cumulative_regret[-1] == result.pseudo_regret.mean
    with pytest.raises(InputError, match="n = 2 and S = 4"):
        analyze(bandit, policy, 4)


def test_floats_that_can_certify_nothing_are_refused():
    with pytest.raises(InputError, match="similar scale"):
        Weights(np.ones(1), roundings=2**53).scale(0, 0)
    with pytest.raises(InputError, match="too narrow"):
        _ = analyze(TWO, "GaussianThompson(sigma=1e-15)", 6).expected_counts
    with pytest.raises(InputError, match="Rescale"):
        analyze(Bandit.finite([0, 10**400], [[0.5, 0.5]] * 2), "GaussianThompson", 3)


def test_many_arms_overflow_no_key():
    bandit = Bandit.bernoulli([F(arm, 70) for arm in range(1, 70)])
    result = analyze(bandit, P.EpsilonGreedy(0.5, opening="none"), 2)
    assert result.pseudo_regret.mean == result.realized_regret.mean
    first = sum(bandit.means) / 69
    after_success = sum(p * (p + first) / 2 for p in bandit.means) / 69
    assert result.total_reward.pmf(2) == after_success


def test_enclosures_survive_underflow():
    bandit = Bandit.bernoulli(["1e-30", "1e-40"])
    exact = analyze(bandit, P.EpsilonGreedy("1e-20"), 30)
    bounds = analyze(bandit, P.EpsilonGreedy("1e-20"), 30, arithmetic="bounds")
    assert 0 < exact.total_reward.pmf(30) < F(1, 2**1074)
    assert bounds.total_reward.values == exact.total_reward.values
    for total, probability in exact.total_reward.pmf.items():
        assert probability in bounds.total_reward.pmf(total)
    assert exact.total_reward.mean in bounds.total_reward.mean
    assert exact.pseudo_regret.variance in bounds.pseudo_regret.variance


def test_enclosures_list_no_impossible_value():
    bandit = Bandit.finite([0, 1, 3], [[0.2, 0.3, 0.5]] * 2)
    assert 14 not in analyze(bandit, "ucb1", 5, arithmetic="bounds").total_reward.values


def test_a_plain_function_sees_the_history_or_the_counts():
    def on_history(history):
        return 0 if not history else history[-1][0] ^ (history[-1][1] == 0)

    def on_counts(counts):
        return sum(counts.failures) % 2

    assert analyze(TWO, on_history, 8).joint_regret == analyze(TWO, on_counts, 8).joint_regret
    assert isinstance(analyze(TWO, on_counts, 60).policy, P.FromCounts)


@pytest.mark.parametrize("run", [analyze, tree])
@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ([0.5, 0.4], "add to 9/10"),
        ([1.5, -0.5], "between 0 and 1"),
        ([1], "1 probabilities for 2 arms"),
        ([1 / 3, 2 / 3], '"1/3"'),
        (2, "no arm 2"),
        (None, "must be a list"),
    ],
)
def test_bad_probabilities_show_the_history(run, answer, message):
    with pytest.raises(InputError, match=r"history \[\(0, 1\), \(0, 0\)\]: .*" + message):
        run(TWO, lambda history: answer if history == ((0, 1), (0, 0)) else 0, 4)


def test_pseudo_regret_can_have_the_larger_variance():
    def hedge(history):
        return 0 if not history else 1 if history[0][1] else 2

    result = analyze(Bandit.bernoulli([0.5, 0, 1]), hedge, 2)
    assert result.realized_regret == Distribution.of({1: 1})
    assert result.pseudo_regret.variance == F(1, 4)


def test_results_are_fractions_and_travel_between_processes():
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        (result,) = pool.map(partial(analyze, TWO, P.UCB1()), [9])
    assert type(result.pseudo_regret.mean) is F
    assert type(result.pseudo_regret.mean.numerator) is int
    assert result.pseudo_regret.mean == analyze(TWO, "ucb1", 9).realized_regret.mean
    assert pickle.loads(pickle.dumps(result)).pseudo_regret == result.pseudo_regret
    with pytest.raises(AttributeError):
        result.horizon = 1


def test_policies_side_by_side():
    results = compare(TWO, {"even": "uniform", "soft": P.Softmax(1)}, 10)
    with pytest.raises(InputError, match="spelled alike"):
        compare(TWO, [lambda history: 0, lambda history: 1], 1)
    assert results["even"].pseudo_regret.mean == F(3, 4)
    assert isinstance(results["soft"].pseudo_regret.mean, Enclosure)
    assert results.value("P(count(B) = 0)")["even"] == F(1, 1024)
    assert agree(results["soft"].pseudo_regret.mean, results["soft"].realized_regret.mean)


def test_thompson_on_sure_arms_takes_only_the_states_reached():
    result, setting = analyze(Bandit.bernoulli([1, 0]), "thompson", 40), Setting.of(TWO, 40)
    by_rule = analyze(result.bandit, lambda counts: P.Thompson().rule(counts, None, setting), 40)
    assert result.pseudo_regret == by_rule.pseudo_regret
