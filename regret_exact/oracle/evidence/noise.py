"""Evidence that a sum has strayed from its conditional mean, valid at every sample size.

For each slope s, exp(s * deviation - cumulant(s)) is a supermartingale as the terms come in,
however they are chosen from the past. So is the average over slopes, and by Markov's inequality
its logarithm, the surprise, reaches ln(1 / level) with probability at most the level.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeAlias

import numpy as np

from regret_exact.exact.errors import InputError
from regret_exact.exact.gate import positive, rational, sequence
from regret_exact.exact.numbers import Floats, Integers
from regret_exact.model.bandit import Bandit
from regret_exact.oracle.reports.assessments import ENOUGH

Sums: TypeAlias = Floats | Integers | float
SLOPES = np.outer([1, -1], 2.0 ** np.arange(-11, 7)).ravel()


@dataclass(frozen=True)
class Noise:
    """Terms within [low, low + width]; or, with no `low`, of any law with that sd at most."""

    width: float = 1.0
    low: float | None = 0.0

    @classmethod
    def stated(cls, bandit: Bandit | None, extent: object, deviation: object) -> Noise | None:
        """From a user's range of the rewards, or their standard deviation."""
        if extent is None and deviation is None:
            return None
        if bandit is None or bandit.rewards is not None or (extent is None) == (deviation is None):
            raise InputError(
                "Give one of a reward range and a reward sd, together with the means alone "
                "(--means, or Bandit.from_means)."
            )
        if deviation is not None:
            return cls(_sized(positive(deviation, "the reward sd")), None)
        ends = [rational(end, "the reward range") for end in sequence(extent, "the reward range")]
        if len(ends) != 2 or not ends[0] <= min(bandit.means) <= max(bandit.means) <= ends[1]:
            raise InputError("The reward range must be LOW,HIGH, with every mean between the two.")
        return cls(_sized(ends[1] - ends[0]), float(ends[0]))

    def surprise(self, total: Sums, expected: Sums, terms: Sums, squares: Sums = 0) -> Floats:
        """For sums of so many terms, whose conditional means add to `expected`.

        With only an sd, their squared distances from those means must add to at most `squares`.
        Since exp(x - x²/6) ≤ 1 + x + x²/3 for all x, skewed and heavy tails are then paid for.
        """
        sums, means, count, spread = (
            np.asarray(x, float)[..., None] for x in (total, expected, terms, squares)
        )
        if self.low is None:
            cost = (spread / self.width**2 + 2 * count) / 6
            logs = SLOPES * (sums - means) / self.width - SLOPES**2 * cost
        else:
            hits, due = ((x - count * self.low) / self.width for x in (sums, means))
            logs = SLOPES * hits - coin_cumulant(SLOPES, due, count)
        return np.asarray(np.logaddexp.reduce(logs, axis=-1) - math.log(len(SLOPES)))

    def margin(self, mean: float, terms: int, threshold: float, squares: float = 0) -> float:
        """How far the average of so many terms can be from this mean before it is detected."""
        shifts = self.width * np.geomspace(1e-5, 1 if self.low is not None else 100, 1000)
        widest = 0.0
        for averages in (mean + shifts, mean - shifts):
            spread = squares + terms * shifts**2
            missed = self.surprise(terms * averages, terms * mean, terms, spread) < threshold
            if self.low is not None:
                missed &= (self.low <= averages) & (averages <= self.low + self.width)
            widest = max(widest, shifts[min(missed.sum(), len(shifts) - 1)])
        return math.inf if self.low is None and widest == shifts[-1] else float(widest)

    def is_small(self, margin: float) -> bool:
        """Whether this margin shows enough. A fair coin's scale is half its width."""
        return margin <= ENOUGH * self.width * (2 if self.low is None else 1)


COIN = Noise()


def coin_cumulant(slopes: Floats, expected: Floats, terms: Floats) -> Floats:
    """Bounds the summed cumulants of so many terms in [0, 1], whose means add to `expected`.

    A Bernoulli term is the worst case, and by concavity so are equal means.
    """
    chance = np.clip(expected / np.maximum(terms, 1), 0, 1)
    return np.asarray(terms * np.log(1 - chance + chance * np.exp(slopes)))


def _sized(width: Fraction) -> float:
    if not 1e-50 < width < 1e50:
        raise InputError("The rewards' range or sd must be from 1e-50 to 1e50. Rescale them.")
    return float(width)
