"""A plain floating-point simulator that shares no code with the package.

Each step is a small method, so that a test can plant a fault by overriding one.
"""

import math
import random
from functools import cache


class Agent:
    """Running means, as most code keeps them. `chances` gives the probability of each arm."""

    def __init__(self, arms, rng, horizon):
        self.arms, self.rng, self.horizon = range(arms), rng, horizon
        self.pulls, self.sums, self.means = [0] * arms, [0.0] * arms, [0.0] * arms
        self.played = 0

    def chances(self):
        return self.evenly(self.arms)

    def choose(self):
        """The arm and its propensity."""
        chances = self.chances()
        arm = self.rng.choices(self.arms, chances)[0]
        return arm, chances[arm]

    def update(self, arm, reward):
        self.played += 1
        self.pulls[arm] += 1
        self.sums[arm] += reward
        self.means[arm] += (reward - self.means[arm]) / self.pulls[arm]

    def evenly(self, chosen):
        return [(arm in chosen) / len(chosen) for arm in self.arms]

    def leaders(self, scores):
        top = max(scores)
        return self.evenly([arm for arm in self.arms if scores[arm] == top])


class Opening(Agent):
    def chances(self):
        return self.evenly([self.played]) if self.played in self.arms else self.later()

    def later(self):
        return self.leaders([self.score(arm) for arm in self.arms])

    def score(self, arm):
        return self.means[arm]


class EpsilonGreedy(Opening):
    epsilon = 0.1

    def later(self):
        return [self.epsilon / len(self.arms) + (1 - self.epsilon) * p for p in super().later()]


class UCB1(Opening):
    def score(self, arm):
        return self.means[arm] + math.sqrt(2 * math.log(self.played) / self.pulls[arm])


class KLUCB(Opening):
    def score(self, arm):
        return bisected(self.sums[arm] / self.pulls[arm], math.log(self.played) / self.pulls[arm])


@cache
def bisected(mean, room):
    low, high = mean, 1.0
    while high - low > 1e-4:
        q = (low + high) / 2
        divergence = sum(a * math.log(a / b) for a, b in ((mean, q), (1 - mean, 1 - q)) if a > 0)
        low, high = (q, high) if divergence <= room else (low, q)
    return low


class Softmax(Opening):
    temperature = 0.2

    def later(self):
        weights = [math.exp(mean / self.temperature) for mean in self.means]
        return [weight / sum(weights) for weight in weights]


class Thompson(Agent):
    def draw(self, arm):
        return self.rng.betavariate(1 + self.sums[arm], 1 + self.pulls[arm] - self.sums[arm])

    def choose(self):
        return max(self.arms, key=self.draw), None


class Exp3(Agent):
    gamma = 0.2

    def __init__(self, arms, rng, horizon):
        super().__init__(arms, rng, horizon)
        self.weights = [1 / arms] * arms

    def chances(self):
        return [(1 - self.gamma) * w + self.gamma / len(self.arms) for w in self.weights]

    def update(self, arm, reward):
        self.weights[arm] *= math.exp(self.gamma * reward / self.chances()[arm] / len(self.arms))
        total = sum(self.weights)
        self.weights = [weight / total for weight in self.weights]


class ExploreThenCommit(Agent):
    last = None

    def chances(self):
        exploration = 3 * len(self.arms)
        if self.played == exploration:
            return self.leaders(self.means)
        return self.evenly(
            [self.last if self.played > exploration else self.played % len(self.arms)]
        )

    def update(self, arm, reward):
        super().update(arm, reward)
        self.last = arm


class RoundRobin(Agent):
    def chances(self):
        return self.evenly([self.played % len(self.arms)])


class Schedule(Agent):
    def chances(self):
        return self.evenly([int(self.played % 3 > 0)])


class Fixed(Agent):
    def chances(self):
        return [0.75, 0.25]


class BiasedCoin(Agent):
    def chances(self):
        first, second = self.pulls
        return [0.5, 0.5] if first == second else [0.8, 0.2] if first < second else [0.2, 0.8]


class PlayTheWinner(Agent):
    due = (0, 1)

    def chances(self):
        return self.evenly(self.due)

    def update(self, arm, reward):
        self.due = [arm if reward else 1 - arm]


class Urn(Agent):
    def chances(self):
        first = (1 + self.sums[0] + self.pulls[1] - self.sums[1]) / (2 + self.played)
        return [first, 1 - first]


class BayesOptimal(Agent):
    def chances(self):
        return self.leaders(
            prospects(tuple(zip(self.sums, self.pulls)), self.horizon - self.played)
        )


@cache
def prospects(state, left):
    def after(arm, reward):
        changed = (state[arm][0] + reward, state[arm][1] + 1)
        return max(prospects((*state[:arm], changed, *state[arm + 1 :]), left - 1))

    chances = [(wins + 1) / (pulls + 2) for wins, pulls in state]
    return [
        round(p * (1 + after(arm, 1)) + (1 - p) * after(arm, 0), 11) if left else 0
        for arm, p in enumerate(chances)
    ]


AGENTS = {
    "Uniform": Agent,
    "Fixed([0.75, 0.25])": Fixed,
    "RoundRobin": RoundRobin,
    f"Schedule([{', '.join('ABB' * 20)}])": Schedule,
    "Greedy": Opening,
    "EpsilonGreedy(0.1)": EpsilonGreedy,
    "ExploreThenCommit(3)": ExploreThenCommit,
    "UCB1": UCB1,
    "KLUCB": KLUCB,
    "Thompson": Thompson,
    "Softmax(0.2)": Softmax,
    "Exp3(0.2)": Exp3,
    "PlayTheWinner": PlayTheWinner,
    "RandomizedPlayTheWinner": Urn,
    "BiasedCoin(0.8)": BiasedCoin,
    "BayesOptimal": BayesOptimal,
}
"""By the package's name for the policy that each implements."""


class Simulator:
    def __init__(self, agent=EpsilonGreedy, means=(0.6, 0.45), horizon=30, runs=200, seed=0):
        self.agent, self.means, self.horizon, self.runs = agent, means, horizon, runs
        self.policy_rng, self.rng = random.Random(2 * seed), random.Random(2 * seed + 1)

    def start(self):
        self.pseudo = self.realized = 0.0
        return self.agent(len(self.means), self.policy_rng, self.horizon)

    def draw(self, arm):
        return int(self.rng.random() < self.means[arm])

    def play(self, agent):
        arm, propensity = agent.choose()
        reward = self.draw(arm)
        agent.update(arm, reward)
        return arm, reward, propensity

    def regrets(self, arm, reward):
        self.pseudo += max(self.means) - self.means[arm]
        self.realized += max(self.means) - reward
        return self.pseudo, self.realized

    def rows(self):
        for run in range(self.runs):
            self.run = run
            agent = self.start()
            for t in range(1, self.horizon + 1):
                self.t = t
                arm, reward, propensity = self.play(agent)
                yield self.run, self.t, arm, reward, propensity, *self.regrets(arm, reward)

    def log(self, style=None):
        """Columns by name. With a style such as ".3g", the last three are printed that way."""
        columns = list(zip(*self.rows()))
        if style:
            for index, spec in ((4, style.replace(".1f", ".2f")), (5, style), (6, style)):
                columns[index] = [x if x is None else format(x, spec) for x in columns[index]]
        names = "run t arm reward propensity pseudo_regret realized_regret"
        return dict(zip(names.split(), columns))

    def finals(self, column):
        return self.log()[column][self.horizon - 1 :: self.horizon]


def changed(base, **methods):
    """A subclass with some methods or settings replaced."""
    return type(base.__name__, (base,), methods)
