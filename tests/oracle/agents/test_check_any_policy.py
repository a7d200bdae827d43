"""Formulas, schedules, step sizes and wrappers as references, against plain float agents."""

import math
import random
from functools import partial

import pytest

from regret_exact import Bandit
from regret_exact.oracle import audit, check_policy
from tests.oracle import float_agents as a


class Scored(a.Agent):
    """Keeps the variance by Welford's rule, and the average by a constant step if it has one."""

    step = None

    def __init__(self, *arguments, **parameters):
        super().__init__(*arguments, **parameters)
        self.spread = [0.0] * len(self.arms)

    def update(self, arm, reward):
        before = self.means[arm]
        super().update(arm, reward)
        self.spread[arm] += (reward - before) * (reward - self.means[arm])
        if self.step:
            self.means[arm] = before + self.step * (reward - before)

    def scores(self):
        if 0 in self.pulls:
            return None
        records = zip(self.means, self.spread, self.pulls)
        return [
            self.score(mean, spread / n, n, math.log(self.played)) for mean, spread, n in records
        ]

    def pick(self):
        return self.best(self.scores())


def ucbv(mean, variance, n, log, c=3):
    return mean + math.sqrt(2 * variance * log / n) + c * log / n


def tuned(mean, variance, n, log):
    return mean + math.sqrt(log / n * min(0.25, variance + math.sqrt(2 * log / n)))


class Decaying(a.EpsilonGreedy):
    def epsilon(self, t):
        return min(1, 5 * len(self.arms) / t)


class GaussianThompson(a.Agent):
    def choose(self):
        posteriors = zip(self.sums, self.pulls)
        return self.best([self.rng.gauss(s / (n + 1), (n + 1) ** -0.5) for s, n in posteriors])


class Gradient(a.Agent):
    preferences = None

    def probabilities(self):
        self.preferences = self.preferences or [0.0] * len(self.arms)
        weights = [math.exp(h - max(self.preferences)) for h in self.preferences]
        return [weight / sum(weights) for weight in weights]

    def choose(self):
        return self.draw(self.probabilities())

    def update(self, arm, reward):
        super().update(arm, reward)
        gain = 0.2 * (reward - sum(self.sums) / self.played)
        for other, chance in enumerate(self.probabilities()):
            self.preferences[other] += gain * ((other == arm) - chance)


class BurntInAndMixed(a.Thompson):
    def choose(self):
        if self.played < 3 * len(self.arms):
            return self.played % len(self.arms)
        return self.rng.choice(self.arms) if self.rng.random() < 0.2 else super().choose()


class Late(a.Thompson):
    """Takes in rewards `size` at a time, or each one `delay` rounds late."""

    size, delay, waiting = 1, 0, ()

    def update(self, arm, reward):
        self.waiting += ((arm, reward),)
        if len(self.waiting) == self.size + self.delay:
            for step in self.waiting[: self.size]:
                super().update(*step)
            self.waiting = self.waiting[self.size :]


class Elimination(a.Agent):
    due = active = ()

    def choose(self):
        if not self.due:
            self.active = self.active or self.arms
            radius = 1 / math.sqrt(3 * max(self.pulls)) if self.played else 0
            top = max(self.means[arm] for arm in self.active)
            self.due = self.active = [x for x in self.active if top - self.means[x] <= 2 * radius]
        arm, *self.due = self.due
        return arm


AGENTS = {
    "UCBV": partial(Scored, score=ucbv),
    "UCBTuned": partial(Scored, score=tuned),
    "Index('average + 1/sqrt(n)')": partial(Scored, score=lambda x, _, n, __: x + n**-0.5),
    "Greedy(step=0.1)": partial(Scored, step=0.1, score=lambda mean, *_: mean),
    "EpsilonGreedy('min(1, 5*K/t)')": Decaying,
    "GaussianThompson": GaussianThompson,
    "GradientBandit(0.2, baseline=current)": Gradient,
    "BurnIn(Mixed(Thompson(), 0.2), 3)": BurntInAndMixed,
    "Batched(Thompson(), 4)": partial(Late, size=4),
    "Delayed(Thompson(), 2)": partial(Late, delay=2),
    "SuccessiveElimination('1/sqrt(3*n)')": Elimination,
}
SEEDS = 20
check = partial(check_policy, arms=3, horizon=6, samples=3000, long_run=200)


def logged(factory, seed, runs, horizon, draw):
    rng, rows = random.Random(seed), []
    for run in range(runs):
        agent = factory(2, rng.randrange(2**31))
        for _ in range(horizon):
            agent.update(arm := agent.choose(), reward := draw(rng, (0.6, 0.45)[arm]))
            rows.append({"run": run, "arm": arm, "reward": reward})
    return rows


def skewed(rng, mean):
    """Exponential, with an sd of 1."""
    return mean - 1 + rng.expovariate(1)


def coin(rng, mean):
    return int(rng.random() < mean)


@pytest.mark.parametrize("policy", AGENTS)
def test_correct_agents_pass(policy):
    check(AGENTS[policy], policy, samples=4000).assert_passed()


@pytest.mark.slow
@pytest.mark.parametrize("policy", AGENTS)
def test_each_is_told_from_the_next(policy):
    names = list(AGENTS)
    other = AGENTS[names[names.index(policy) - 1]]
    assert check_policy(other, policy).verdict == "failed"


def test_scores_show_an_error_that_seldom_changes_a_choice():
    agent = partial(Scored, score=partial(ucbv, c=3.001))
    report = check(agent, "UCBV", compare="scores")
    assert (len(report.fault.history), report.fault.observed[:6]) == (3, "scores")
    assert report.fault.scores[0] == pytest.approx(3 * math.log(3), abs=1.0001)
    assert check(AGENTS["UCBV"], "UCBV", compare="scores").coverage[0].compared > 2000


def test_a_constant_step_agent_against_its_own_function_of_the_history():
    def policy(history):
        values = [0] * history.arms
        for arm, reward in history:
            values[arm] += (reward - values[arm]) / 2
        return len(history) if len(history) < history.arms else values.index(max(values))

    agent = partial(Scored, step=0.5, ties="first", score=lambda mean, *_: mean)
    check_policy(agent, policy, 2, horizon=5, samples=200, long_run=80).assert_passed()


@pytest.mark.slow
def test_the_false_alarm_rate():
    checks, audits, rate = [], [], {"false_alarm_rate": 0.05}
    for policy, factory in AGENTS.items():
        real = "Thompson()" not in policy
        bandit = (Bandit.from_means if real else Bandit.bernoulli)([0.6, 0.45])
        for seed in range(SEEDS):
            checks.append(check(factory, policy, arms=2, samples=2000, seed=seed, **rate).verdict)
            log = logged(factory, seed, 150, 12, skewed if real else coin)
            noise = {"reward_sd": 1} if real else {"budget": 0}
            audits.append(audit(log, bandit, policy, **noise, **rate).verdict)
    failures = checks.count("failed"), audits.count("failed")
    print(f"False alarms in {len(checks)}: check_policy {failures[0]}, audit {failures[1]}")
    assert max(failures) <= 0.05 * len(checks)
