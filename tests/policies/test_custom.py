"""Nothing that a user's code answers is taken on trust."""

import itertools
import random
from fractions import Fraction as F

import numpy as np
import pytest

from regret_exact import Counts, History, InputError, analyze, tree
from regret_exact import policies as P
from regret_exact.oracle import distinguish, simulate
from tests.policies.cases import TWO

EVERY_USE = pytest.mark.parametrize(
    "use",
    [
        lambda policy: analyze(TWO, policy, 4).pseudo_regret,
        lambda policy: analyze(TWO, policy, 4, arithmetic="bounds").pseudo_regret,
        lambda policy: analyze(TWO, P.Mixed(policy, 0.5), 4).pseudo_regret,
        lambda policy: tree(TWO, policy, 4),
        lambda policy: simulate(TWO, policy, 4, runs=3),
        lambda policy: distinguish(policy, "uniform", arms=2),
        lambda policy: P.as_policy(policy).probabilities([(0, 1)]),
    ],
    ids=["analyze", "bounds", "wrapped", "tree", "simulate", "distinguish", "probabilities"],
)


@EVERY_USE
def test_a_subclass_whose_probabilities_do_not_add_to_one(use):
    class Leaky(P.Policy):
        def rule(self, counts, memory, setting):
            return F(1, 2), F(2, 5)

    with pytest.raises(InputError, match=r"Policy Leaky, after .* add to 9/10"):
        use(Leaky())


class Tally:
    pulls = 0


def in_place(memory, arm, reward):
    memory.pulls += 1
    return memory


def while_choosing(counts, memory):
    memory.pulls += 1
    return 0


@EVERY_USE
@pytest.mark.parametrize(
    "make",
    [
        lambda: lambda counts: random.randrange(2),
        lambda: lambda history: int(np.random.random() < 0.02),
        lambda: lambda counts, own=random.Random(1): own.randrange(2),  # noqa: B008
        lambda: lambda counts, calls=itertools.count(): next(calls) % 2,  # noqa: B008
        lambda: lambda counts, calls=itertools.count(): int(next(calls) > 5),  # noqa: B008
        lambda: P.WithMemory(lambda counts, memory: [0.5, 0.5], in_place, Tally()),
        lambda: P.WithMemory(while_choosing, lambda memory, *_: memory, Tally()),
        lambda: P.WithMemory(lambda counts, memory: [0.5, 0.5], lambda *_: random.random()),
    ],
)
def test_a_function_that_is_not_pure(use, make):
    with pytest.raises(InputError, match="return probabilities"):
        use(make())


def test_a_schedule_that_is_not_pure():
    with pytest.raises(InputError, match="two different values"):
        analyze(TWO, P.EpsilonGreedy(lambda t: F(random.randrange(10**9), 10**9)), 4)


@pytest.mark.parametrize(
    "function",
    [
        lambda counts: counts.index(min(counts)),
        lambda counts: int(np.argmin(counts)),
        lambda counts: int(counts[0] > counts[1]),
    ],
)
def test_counts_are_not_a_list(function):
    with pytest.raises(InputError, match=r"counts\.pulls"):
        analyze(TWO, function, 3)


def test_a_parameter_must_say_what_it_takes():
    def by_counts(state: Counts):
        return state.pulls.index(min(state.pulls))

    def by_history(state: History):
        return len(state) % 2

    with pytest.raises(InputError, match=r"Name it counts, .* or history"):
        analyze(TWO, lambda state: 0, 3)
    for function in (by_counts, by_history, lambda h: len(h) % 2):
        assert analyze(TWO, function, 3).expected_counts == (2, 1)


def test_the_mean_of_an_unpulled_arm_is_not_zero():
    def greedy(counts):
        return counts.means.index(max(counts.means))

    with pytest.raises(InputError, match=r"counts\.means\[.\] is undefined"):
        analyze(TWO, greedy, 3)
    opened = analyze(TWO, P.BurnIn(greedy, 1), 6)
    assert opened.joint_regret == analyze(TWO, P.Greedy(ties="first"), 6).joint_regret
    assert simulate(TWO, opened.policy, 6, runs=20).arms[:, :2].tolist() == [[0, 1]] * 20


def test_a_float_in_a_function_is_read_as_typed():
    def by_counts(threshold):
        return lambda counts: int(counts.pulls[0] >= 5 and counts.means[0] <= threshold)

    def by_history(history):
        rewards = [reward for arm, reward in history if arm == 0]
        return int(len(rewards) >= 5 and sum(rewards) / len(rewards) <= 0.6)

    for function in (by_counts(F(3, 5)), by_counts(0.6), by_history):
        assert analyze(TWO, function, 7).pseudo_regret.mean == F(3108, 15625)
