"""The scripts beyond 0 and 1, and checks that could not have failed."""

from functools import partial

import pytest

from regret_exact.oracle import check_policy
from tests.oracle import float_agents as a

check = partial(check_policy, arms=2, horizon=6, samples=3000, long_run=100)
STUCK = "UCB1(opening=none, unpulled=0, ties=first)"


class StartsFromZero(a.Greedy):
    def pick(self):
        best, top = 0, 0
        for arm in self.arms:
            if self.means[arm] > top:
                best, top = arm, self.means[arm]
        return best


class Truncates(a.Greedy):
    def update(self, arm, reward):
        super().update(arm, int(reward))


class Bounded(a.Greedy):
    def update(self, arm, reward):
        if not 0 <= reward <= 1:
            raise ValueError("out of range")
        super().update(arm, reward)


@pytest.mark.parametrize(("agent", "shown"), [(StartsFromZero, "-2"), (Truncates, "3/4")])
def test_faults_that_zero_and_one_hide(agent, shown):
    factory = partial(agent, ties="first")
    report = check(factory, "Greedy(ties=first)")
    assert (report.verdict, len(report.fault.history)) == ("failed", 2)
    assert shown in [str(reward) for _, reward in report.fault.history]
    assert "No fault showed with rewards of 0 and 1" in str(report)
    assert check(factory, "Greedy(ties=first)", rewards=(0, 1))


def test_an_agent_may_decline_rewards_that_were_not_asked_for():
    report = check(Bounded, "greedy")
    fractions, negatives = report.notes
    assert (report.verdict, fractions.startswith("Also")) == ("passed", True)
    assert negatives.startswith("The agent declined rewards of -3, -2 and 2")
    assert check(Bounded, "greedy", rewards=(-1, 1)).verdict == "failed"


def test_a_policy_gets_only_rewards_that_it_takes():
    assert check(a.Thompson, "thompson").notes == ()

    def alternate(history):
        assert all(reward in (0, 1) for _, reward in history)
        return len(history) % 2

    report = check(a.RoundRobin, alternate)
    assert report.verdict == "passed"
    assert [note[:24] for note in report.notes] == ["The policy does not take"] * 2


def test_a_policy_that_never_leaves_one_arm_passes_nobody():
    always = partial(a.Agent, choose=lambda: 0)
    report = check(always, STUCK, rewards=(0, 1))
    assert report.verdict == "inconclusive"
    assert "never leaves arm 0" in " ".join(str(report).split())
    assert check(always, STUCK).verdict == "failed"
    assert check(partial(a.UCB1, opening="none", unpulled=0, ties="first"), STUCK)
