import subprocess
import sys
from fractions import Fraction
from functools import partial
from itertools import product

import numpy as np
import pytest

from regret_exact import InputError
from regret_exact import policies as p
from regret_exact.oracle import check_policy
from tests.oracle import float_agents as a


def case(agent, policy, options=None, **parameters):
    return pytest.param(partial(agent, **parameters), policy, options or {}, id=repr(policy)[:60])


def follow_the_last_winner(history):
    return next((arm for arm, reward in reversed(history) if reward), len(history) % history.arms)


class LastWinner(a.Agent):
    winner = None

    def choose(self):
        return self.played % len(self.arms) if self.winner is None else self.winner

    def update(self, arm, reward):
        self.played += 1
        self.winner = arm if reward else self.winner


CORRECT = [
    case(a.Fixed, p.Fixed([0.7, 0.29, 0.01, 0]), probabilities=[0.7, 0.29, 0.01, 0]),
    case(a.Uniform, p.Uniform()),
    case(a.RoundRobin, p.RoundRobin()),
    case(a.Schedule, p.Schedule([1, 0, 0, 1]), order=[1, 0, 0, 1]),
    case(a.Greedy, p.Greedy()),
    case(a.Greedy, p.Greedy(ties="last", opening="none"), ties="last", opening="none"),
    case(a.Greedy, p.Greedy(ties="first"), {"rewards": [-1, 0.1, 0.2, 0.3]}, ties="first"),
    case(a.EpsilonGreedy, p.EpsilonGreedy(0.1, opening="random"), opening="random"),
    case(a.EpsilonGreedy, p.EpsilonGreedy(0.5, ties="first"), epsilon=0.5, ties="first"),
    case(a.EpsilonGreedy, p.EpsilonGreedy(lambda t: Fraction(1, t)), epsilon=lambda t: 1 / t),
    case(a.EpsilonGreedy, p.EpsilonGreedy([0.2] * 30), epsilon=0.2),
    case(a.ExploreThenCommit, p.ExploreThenCommit(3)),
    case(a.ExploreThenCommit, p.ExploreThenCommit(7, ties="first"), m=7, ties="first"),
    case(a.UCB1, p.UCB1()),
    case(a.UCB1, p.UCB1(opening="random"), {"arms": 5}, opening="random"),
    case(a.UCB1, p.UCB1(clock="horizon"), {"horizon": 50}, clock=lambda: 50),
    case(a.SinglePrecisionUCB1, p.UCB1(ties="first"), ties="first"),
    case(a.KLUCB, p.KLUCB()),
    case(a.Thompson, p.Thompson()),
    case(a.Thompson, p.Thompson(0.5, 0.5), {"arms": 4}, alpha=0.5, beta=0.5),
    case(a.Softmax, p.Softmax(0.05), temperature=0.05),
    case(a.Exp3, p.Exp3(0.3), {"rewards": [0, "1/3", 1]}, gamma=0.3),
    case(a.PlayTheWinner, p.PlayTheWinner()),
    case(a.RandomizedPlayTheWinner, p.RandomizedPlayTheWinner()),
    case(a.BiasedCoin, p.BiasedCoin(0.75)),
    case(a.BayesOptimal, p.BayesOptimal(), {"horizon": 8}),
    case(a.BayesOptimal, p.BayesOptimal(ties="first"), {"horizon": 12}, ties="first", horizon=12),
    case(LastWinner, p.FromHistory(follow_the_last_winner)),
]


@pytest.mark.parametrize(("factory", "policy", "options"), CORRECT)
def test_correct_float_agents_pass(factory, policy, options):
    check_policy(factory, policy, samples=8000, long_run=500, **options).assert_passed()


@pytest.mark.slow
@pytest.mark.parametrize(("factory", "policy", "options"), CORRECT)
def test_they_pass_over_many_seeds(factory, policy, options):
    for seed in range(1, 11):
        effort = {} if seed == 1 else {"samples": 8000, "long_run": 1000}
        check_policy(factory, policy, seed=seed, **effort, **options).assert_passed()


def test_a_wider_tolerance_admits_a_coarser_bisection():
    coarse = partial(a.KLUCB, precision=0.005)
    assert not check_policy(coarse, "klucb", 2)
    assert check_policy(coarse, "klucb", 2, tolerance=0.005, long_run=2000)


def test_every_reward_sequence_is_run_with_a_new_agent_and_seed():
    agents = []

    class Recording(a.RoundRobin):
        def __init__(self, arms, seed):
            super().__init__(arms, seed, seed_given=seed, rewards=[])
            agents.append(self)

        def update(self, arm, reward):
            super().update(arm, reward)
            self.rewards.append(reward)

    options = {"horizon": 5, "rewards": [0, 0.5, 2], "samples": 0, "long_run": 0}
    report = check_policy(Recording, "round-robin", 2, **options)
    assert sorted(tuple(x.rewards[:4]) for x in agents) == list(product([0, 0.5, 2], repeat=4))
    seeds = {agent.seed_given for agent in agents}
    assert len(seeds) == 81
    assert all(type(seed) is int and 0 <= seed < 2**32 for seed in seeds)
    ((coverage,), verdict) = report.coverage, report.verdict
    assert (verdict, coverage.depth, coverage.runs, coverage.choices) == ("passed", 5, 81, 405)


def test_a_pass_says_what_was_covered():
    report = check_policy(a.UCB1, p.UCB1())
    assert [(part.arms, part.depth) for part in report.coverage] == [(2, 10), (3, 10)]
    assert 0 < report.detectable < 0.15
    assert "every reward sequence up to round 10" in str(report)
    # At 50 microseconds a choice, this leaves most of a second out of three.
    assert sum(part.choices for part in report.coverage) < 45_000
    assert repr(report) == repr(check_policy(a.UCB1, p.UCB1()))


@pytest.mark.parametrize(
    ("factory", "policy", "horizon", "advice"),
    [(a.Thompson, "thompson", 4, "raise samples"), (a.UCB1, "ucb1", 2, "raise long_run")],
)
def test_too_little_evidence_is_no_pass(factory, policy, horizon, advice):
    report = check_policy(factory, policy, horizon=horizon, samples=0, long_run=0)
    assert (report.verdict, bool(report), report.exit_status) == ("inconclusive", False, 3)
    with pytest.raises(AssertionError, match=advice.replace(" ", r"\s+")):
        report.assert_passed()


def test_an_error_of_the_stated_size_is_found():
    options = {"horizon": 6, "samples": 1000, "long_run": 0}
    size = check_policy(a.Uniform, p.Uniform(), 2, **options).detectable
    shifted = partial(a.Fixed, probabilities=[0.5 + size, 0.5 - size])
    found = [not check_policy(shifted, p.Uniform(), 2, seed=s, **options) for s in range(40)]
    assert size < 0.2
    assert sum(found) >= 38


@pytest.mark.slow
@pytest.mark.parametrize(
    ("factory", "policy"),
    [
        (a.EpsilonGreedy, p.EpsilonGreedy(0.1)),
        (a.Thompson, p.Thompson()),
        (a.Softmax, p.Softmax(1)),
        (a.Exp3, p.Exp3(0.1)),
        (a.UCB1, p.UCB1()),
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)
def test_the_false_alarm_rate(factory, policy):
    options = {"horizon": 7, "samples": 3000, "long_run": 300, "false_alarm_rate": 0.05}
    verdicts = [check_policy(factory, policy, seed=seed, **options).verdict for seed in range(30)]
    print(f"{policy!r}: {verdicts.count('failed')} false alarms in {len(verdicts)} checks")
    assert verdicts.count("failed") <= 0.05 * len(verdicts)
    assert "inconclusive" not in verdicts


@pytest.mark.parametrize("choice", [-1, 2, 1.0, None, "0", [0], np.array([0, 1])])
def test_a_choice_that_is_no_arm_fails(choice):
    report = check_policy(partial(a.Agent, choose=lambda: choice), "uniform")
    assert "an arm is an integer from 0 to 1" in report.fault.observed


def test_numpy_integers_are_arms():
    agent = partial(a.Agent, choose=lambda: np.argmax([0, 1]))
    assert check_policy(agent, p.Fixed([0, 1]), samples=0, long_run=0)


def test_exceptions_in_the_factory_and_in_update_fail():
    def update(arm, reward):
        return 1 / (1 - reward)

    fault = check_policy(partial(a.Schedule, order=[0] * 9, update=update), "Fixed([1, 0])").fault
    assert fault.history == ((0, 1),)
    assert "update() raised ZeroDivisionError" in fault.observed
    fault = check_policy(lambda arms, seed: [a.Uniform(2, seed)][arms - 2], "uniform").fault
    assert (fault.arms, fault.observed[:29]) == (3, "the factory raised IndexError")


@pytest.mark.parametrize(
    ("factory", "policy", "options", "message"),
    [
        (a.UCB1(2, 0), "ucb1", {}, "factory must be a function"),
        (lambda arms: None, "ucb1", {}, r"called as factory\(n_arms, seed\)"),
        (lambda arms, seed: None, "ucb1", {}, r"an agent has choose\(\)"),
        (a.UCB1, "ucb11", {}, "Did you mean UCB1"),
        (a.UCB1, "ucb1", {"arms": 0}, "arms must be a whole number"),
        (a.UCB1, "ucb1", {"arms": []}, "arms is empty"),
        (a.UCB1, "ucb1", {"horizon": 100}, "up to a horizon of 21"),
        (a.UCB1, "ucb1", {"rewards": [1, 1]}, "different values"),
        (a.UCB1, "ucb1", {"rewards": [0, "1e400"]}, "Rescale"),
        (a.UCB1, "ucb1", {"samples": -1}, "samples must be"),
        (a.UCB1, "ucb1", {"false_alarm_rate": 1.0}, "strictly between"),
        (a.Thompson, "thompson", {"rewards": [0, 2]}, "rewards of 0 or 1"),
        (a.PlayTheWinner, "play-the-winner", {"arms": 3}, "needs 2 arms"),
        (a.BayesOptimal, "bayes-optimal", {}, "Pass horizon"),
        (a.EpsilonGreedy, "EpsilonGreedy(x)", {}, "symbolic"),
        (a.Uniform, lambda history: 7, {}, "Policy <lambda>"),
    ],
)
def test_bad_input_is_explained(factory, policy, options, message):
    with pytest.raises(InputError, match=message):
        check_policy(factory, policy, **options)


def test_importing_the_oracle_is_light():
    heavy = "{'scipy', 'numba', 'sympy', 'polars'}"
    code = f"import sys, regret_exact.oracle; print({heavy} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def greedy_first(counts):
    return counts.pulls.index(0) if 0 in counts.pulls else counts.means.index(max(counts.means))


def test_floats_may_split_the_ties_of_a_users_function():
    check_policy(partial(a.Greedy, ties="first"), greedy_first, long_run=500).assert_passed()
    assert check_policy(partial(a.Greedy, ties="last"), greedy_first).verdict == "failed"


@pytest.mark.slow
def test_a_tie_after_a_long_exploration_is_judged():
    policy = p.ExploreThenCommit(200)
    check_policy(partial(a.ExploreThenCommit, m=200), policy, 2).assert_passed()
    assert (
        check_policy(partial(a.ExploreThenCommit, m=200, ties="first"), policy).verdict == "failed"
    )


@pytest.mark.slow
def test_a_tie_rule_that_seldom_matters_is_found():
    agent = partial(a.EpsilonGreedy, epsilon=0.9, ties="first")
    assert check_policy(agent, p.EpsilonGreedy(0.9)).verdict == "failed"


def test_one_arm():
    assert "1 arm " in str(check_policy(a.UCB1, "ucb1", 1, long_run=50))
