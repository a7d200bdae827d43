"""The law of a final regret in floats, and exact tests of a sample against it."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from regret_exact.engine.analysis import Analysis, analyze
from regret_exact.exact.budget import Budget
from regret_exact.exact.distribution import Distribution
from regret_exact.exact.enclosure import Enclosure
from regret_exact.exact.errors import InputError, TooLarge, quoted
from regret_exact.exact.gate import rational
from regret_exact.exact.numbers import Floats
from regret_exact.exact.scale import over_common_denominator
from regret_exact.model.bandit import MAX_HORIZON, Bandit
from regret_exact.policies.policy import Policy

QUICK, HOPELESS = 5000, 10**15
"""Final states. Finding out by trying would use up the whole budget."""
SMALL_BUDGET = Budget(2, 0.3)
"""For an exact value that nobody asked for."""
MARGIN = 1e-9
"""Covers the relative error of the float arithmetic here; 1e-300 covers underflow."""


def require_numbers(bandit: object) -> Bandit:
    """A bandit that a simulator could have run."""
    if not isinstance(bandit, Bandit):
        raise InputError(f"Expected a bandit, as from Bandit.bernoulli, not {quoted(bandit)}.")
    if bandit.is_symbolic or bandit.priors is not None:
        raise InputError("This needs numbers as means. Give fixed means, not symbols or priors.")
    outcomes = (x for arm in bandit.rewards or () for x in arm.outcomes)
    sizes = (abs(rational(x, "a mean")) for x in (*bandit.means, *outcomes))
    if any(size > 1e50 or 0 < size < 1e-50 for size in sizes):
        raise InputError(
            "Means and rewards must be 0, or from 1e-50 to 1e50 in size. Rescale them."
        )
    return bandit


def affordable(bandit: Bandit, policy: Policy, horizon: int, budget: Budget) -> Analysis | None:
    """In fractions if that is quick, in enclosures if the budget allows, and else not at all."""
    states = final_states(bandit, horizon)
    if horizon > MAX_HORIZON or (states > HOPELESS and not policy.traits.ignores_outcomes):
        return None
    in_fractions = policy.traits.is_rational and states <= QUICK
    for arithmetic in ["exact"] * in_fractions + ["bounds"]:
        with suppress(TooLarge):
            return analyze(bandit, policy, horizon, arithmetic=arithmetic, budget=budget)
    return None


def final_states(bandit: Bandit, horizon: int) -> int:
    """At most so many."""
    return math.comb(horizon + sum(len(arm.possible) for arm in bandit.distributions) - 1, horizon)


@dataclass(frozen=True)
class FloatLaw:
    values: Floats
    """Distinct and increasing."""
    chances: Floats
    """Upper bounds, which keep every test valid."""

    @classmethod
    def of(cls, law: Distribution) -> FloatLaw:
        return cls.merged(np.array(law.values, float), np.array(_upper(law)))

    @classmethod
    def merged(cls, values: Floats, chances: Floats) -> FloatLaw:
        distinct, index = np.unique(values, return_inverse=True)
        return cls(distinct, np.bincount(index, chances) * (1 + MARGIN) + 1e-300)

    def map(self, function: Callable[[Floats], Floats]) -> FloatLaw:
        return self.merged(function(self.values), self.chances)

    @property
    def mean(self) -> float:
        return float(self.values @ self.chances / self.chances.sum())

    def loss(self, sample: Floats, tolerance: Floats) -> float:
        """Minus the logarithm of a rounded sample's likelihood, with a floor for each value."""
        below = np.append(0, self.chances.cumsum())
        low, high = (
            below[np.searchsorted(self.values, sample + x)] for x in (-tolerance, tolerance)
        )
        return float(-np.log(high - low + 1e-6).sum())

    def mean_limits(self, size: int, level: float) -> tuple[float, float]:
        """A sample's mean falls outside these with probability at most `level` (Chernoff)."""
        centred, logs = self.values - self.mean, np.log(self.chances)
        spread = max(math.sqrt(centred**2 @ self.chances), MARGIN * np.abs(self.values).max())
        slopes = np.geomspace(1e-4, 1e3, 80) / (spread or MARGIN)
        below, above = (
            min(
                (np.logaddexp.reduce(sign * slope * centred + logs) + math.log(2 / level) / size)
                / slope
                for slope in slopes
            )
            for sign in (-1, 1)
        )
        return self.mean - below, self.mean + above


def binomial_tail(hits: int, size: int, chance: float) -> float:
    """The probability of so many hits or more, for a chance strictly between 0 and 1."""
    k = np.arange(1, size + 1)
    steps = np.log((size - k + 1) / k) + math.log(chance) - math.log1p(-chance)
    logs = np.append(0, steps.cumsum()) + size * math.log1p(-chance)
    return float(np.exp(logs[hits:]).sum()) * (1 + MARGIN * size)


def against_best_draws(analysis: Analysis) -> FloatLaw:
    """The law of the sum over rounds of the best arm's own draw less the reward.

    A round on the best arm adds 0. In the others its draw is unseen, hence independent.
    """
    bandit = analysis.bandit
    best = bandit.gaps.index(0)
    _, unit = over_common_denominator(bandit.outcomes)
    draws = [(int(x * unit), float(p)) for x, p in bandit.distributions[best].possible]
    elsewhere = analysis.law(
        lambda c: (analysis.horizon - c.pulls[best], sum(c.sums) - c.sums[best])
    )
    by_rounds = defaultdict(list)
    for (rounds, earned), chance in zip(elsewhere.values, _upper(elsewhere)):
        by_rounds[rounds].append((-int(earned * unit), chance))
    # Horner's rule: the terms with n rounds elsewhere go on to receive n draws.
    law: dict[int, float] = {}
    for rounds in range(max(by_rounds), -1, -1):
        terms = [(x + draw, p * chance) for x, p in law.items() for draw, chance in draws]
        law = defaultdict(float)
        for x, p in terms + by_rounds[rounds]:
            law[x] += p
    values = np.array([Fraction(x, unit) for x in law], float)
    return FloatLaw.merged(values, np.array(list(law.values())))


def _upper(law: Distribution) -> list[float]:
    return [float(Enclosure.of(chance).upper) for chance in law.pmf.values()]
