"""The chance of one reward sequence with given counts, which turns weights into probabilities."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import reduce
from itertools import accumulate, repeat
from math import gcd, prod
from operator import mul
from typing import TYPE_CHECKING

import numpy as np
from gmpy2 import comb, mpz

from regret_exact.engine.sweeping.weights import Weights
from regret_exact.exact.arrays import Array, from_ratios, objects, times
from regret_exact.exact.gate import rational
from regret_exact.exact.numbers import Floats, Integers, Number, is_symbolic
from regret_exact.exact.scale import over_common_denominator
from regret_exact.model.bandit import Rewards
from regret_exact.model.beta import Beta
from regret_exact.model.lattice import Layer
from regret_exact.model.likelihood import PriorLikelihood

if TYPE_CHECKING:
    from flint import fmpq_mpoly

    from regret_exact.exact.ring import Ring

BINOMIAL_ROUNDINGS = 15
"""For each pull, in `binomial_chances`."""


class Likelihood(ABC):
    """Made for one layer and its weights, in the same kind of number.

    For averaged weights, it is the chance of all the sequences with those counts.
    """

    denominator = 1
    ring: Ring | None = None
    roundings = 0

    @abstractmethod
    def __call__(self, arm: int, pulls: Integers, sums: Integers) -> Array: ...


class FixedMeans(Likelihood):
    """Powers of the two chances of each arm: those of the lattice's low and high reward."""

    def __init__(self, arms: Sequence[Rewards], layer: Layer, of: Weights) -> None:
        lattice = layer.lattice
        self._lows = [min(paid) for paid in lattice.rewards]
        self._gaps = [max(paid) - min(paid) for paid in lattice.rewards]
        chances: list[Number] = [
            dict(arm.possible).get(Fraction(end(paid), lattice.denominator), Fraction(0))
            for arm, paid in zip(arms, lattice.rewards)
            for end in (min, max)
        ]
        self._means = [rational(p, "a mean") for p in chances[1::2]] if of.averaged else None
        self._numerators: list[int] = []
        if of.averaged:
            self.roundings = BINOMIAL_ROUNDINGS * layer.played + 2 * len(arms)
        elif of.in_floats:
            self.roundings = 2 * layer.played + len(arms)
            self._powers = [_powers(float(p), layer.played).astype(float) for p in chances]
        elif of.ring is not None or any(map(is_symbolic, chances)):
            from regret_exact.exact.ring import Ring

            self.ring = (of.ring or Ring()).including(chances)
            self._powers = [_powers(self.ring.lift(p), layer.played) for p in chances]
        else:
            # The pulls add to the rounds played, so all states share one power of the denominator.
            self._numerators, common = over_common_denominator(chances)
            self._powers = [_powers(mpz(p), layer.played) for p in self._numerators]
            self.denominator = common**layer.played

    def __call__(self, arm: int, pulls: Integers, sums: Integers) -> Array:
        if self._means is not None:
            chances = np.empty(len(pulls))
            for n in np.unique(pulls).tolist():
                chances[pulls == n] = binomial_chances(n, [self._means[arm]])[sums[pulls == n], 0]
            return chances
        highs = self._highs(arm, pulls, sums)
        return times(self._powers[2 * arm][pulls - highs], self._powers[2 * arm + 1][highs])

    @property
    def separates(self) -> bool:
        """Whether it is an integer for each row, times a function of the pulls and total reward.

        With the last arm's chances q and 1 - q, the S high and F low rewards of the other arms
        contribute q^S (1 - q)^F = (q (1 - q))^(S + F) / (q^F (1 - q)^S) to the chance of the total.
        """
        numerators = self._numerators
        return bool(numerators) and all(numerators[-2:]) and {*self._gaps} <= {0, self._gaps[-1]}

    def by_row(self, layer: Layer) -> Array:
        factors = []
        for arm, (low, high, _) in enumerate(self._against_last()):
            pulls = layer.pulls[arm]
            highs = self._highs(arm, pulls, layer.sums[arm])
            lows = _powers(low, layer.played)[pulls - highs]
            factors.append(times(lows, _powers(high, layer.played)[highs]))
        return reduce(times, factors) if factors else np.ones(layer.rows, object)

    def by_total(self, pooled: Layer, sums: Array) -> Array:
        """Completes sums that have the factors `by_row`, in rows whose last arm has the total."""
        played, (low, high) = pooled.played, self._powers[-2:]
        first = (pooled.sums[-1] - self._lows @ pooled.pulls) // self._gaps[-1]
        sums = times(sums, times(low[::-1], high)[pooled.along_rows(first, 1)])
        for pulls, (*_, common) in zip(pooled.pulls, self._against_last()):
            sums = times(sums, pooled.per_state(_powers(common, played)[pulls]))
        return np.asarray(sums // pooled.per_state(times(low, high)[played - pooled.pulls[-1]]))

    def _against_last(self) -> Iterable[tuple[int, int, int]]:
        """Each other arm's low and high chance times the last arm's other one, less their gcd."""
        *others, last_low, last_high = self._numerators
        for low, high in zip(others[::2], others[1::2]):
            common = gcd(low * last_high, high * last_low)
            yield mpz(low * last_high // common), mpz(high * last_low // common), mpz(common)

    def _highs(self, arm: int, pulls: Integers, sums: Integers) -> Integers:
        gains = sums - pulls.astype(sums.dtype) * self._lows[arm]
        return (gains // (self._gaps[arm] or 1)).astype(np.int64)


class PriorMeans(Likelihood):
    def __init__(self, priors: Sequence[Beta], layer: Layer, of: Weights) -> None:
        self._arms = [PriorLikelihood(prior, layer.played) for prior in priors]
        self._floats, self._averaged, self.ring = of.in_floats, of.averaged, of.ring
        if of.in_floats:
            self.roundings = len(priors)
        else:
            self.denominator = prod(arm.denominator for arm in self._arms)

    def __call__(self, arm: int, pulls: Integers, sums: Integers) -> Array:
        likelihood = self._arms[arm]
        chances = likelihood(sums, pulls - sums)
        if self._averaged:
            chances = times(chances, objects(map(comb, pulls.tolist(), sums.tolist())))
        if self._floats:
            return np.array([int(chance) / likelihood.denominator for chance in chances])
        return chances if self.ring is None else objects(map(self.ring.lift, chances))


def binomial_chances(pulls: int, means: Sequence[Fraction]) -> Floats:
    """[successes, mean] in floats, however far the coefficients are beyond their range."""
    with np.errstate(divide="ignore", over="ignore", under="ignore"):
        odds = np.array([float(p) for p in means]) / [float(1 - p) for p in means]
        ratios = odds[:, None] * (np.arange(pulls, 0, -1) / np.arange(1, pulls + 1))
    return from_ratios(ratios).T


def _powers(base: float | fmpq_mpoly, highest: int) -> Array:
    return objects(accumulate(repeat(base, highest), mul, initial=base**0))
