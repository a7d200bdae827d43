"""The chance of one given sequence of an arm's rewards, as integers over one denominator."""

from __future__ import annotations

from itertools import accumulate
from operator import mul

from gmpy2 import mpz

from regret_exact.exact.arrays import Array, objects
from regret_exact.exact.scale import over_common_denominator
from regret_exact.model.beta import Beta


class PriorLikelihood:
    """E[p^s (1 - p)^f] under a Beta prior, for up to `horizon` pulls: a ratio of rising powers."""

    def __init__(self, prior: Beta, horizon: int) -> None:
        (alpha, beta), unit = over_common_denominator([prior.alpha, prior.beta])
        self.rising_powers = [
            objects(accumulate(range(first, first + horizon * unit, unit), mul, initial=mpz(1)))
            for first in (alpha, beta, alpha + beta)
        ]
        self._successes, self._failures, totals = self.rising_powers
        self.denominator = int(totals[-1])
        self._rest = totals[-1] // totals

    def __call__(self, successes: Array, failures: Array) -> Array:
        weights: Array = self._successes[successes] * self._failures[failures]
        weights *= self._rest[successes + failures]
        return weights
