"""What a sweep gives: the weight at every state of a layer."""

from __future__ import annotations

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import TYPE_CHECKING, NamedTuple

from regret_exact.exact.arrays import Array, objects
from regret_exact.exact.errors import InputError
from regret_exact.exact.scale import Scale

if TYPE_CHECKING:
    from regret_exact.engine.sweeping.words import Words
    from regret_exact.exact.ring import Ring

UNDERFLOW_BITS = 900
"""Fewer than 2^90 operations each lose at most 2^-1000 to underflow."""
MAX_ROUNDINGS = 2**50


@dataclass(frozen=True, eq=False)
class Weights:
    """Integers or polynomials over a denominator; or floats, with what bounds their error."""

    values: Array
    denominator: int = 1
    ring: Ring | None = None
    roundings: int = 0
    absolute_error: Fraction = Fraction(0)
    """From the policy's enclosures; underflow is accounted for separately."""
    smallest: float = 0.0
    """A lower bound on log2 of any value that is not truly 0, and of the terms that made it."""
    unplaced: Fraction = Fraction(0)
    """A bound on the probability of the paths that were dropped."""
    fewest_pulls: tuple[int, ...] = ()
    """Each arm has at least so many pulls on all those paths."""
    averaged: bool = False
    """Whether each value is divided by the number of reward sequences with its state's counts."""

    @property
    def in_floats(self) -> bool:
        return bool(self.values.dtype == float)

    @property
    def outline(self) -> Weights:
        """All but the values."""
        return replace(self, values=self.values[:0])

    def scale(self, roundings: int, postponed: int) -> Scale:
        """For floats, as multiples of 2^-1074, after so many further roundings.

        Weights that left out the chances of some rounds add to 2^rounds, which magnifies any
        underflow in those chances.
        """
        if (roundings := roundings + self.roundings) > MAX_ROUNDINGS:
            raise InputError(
                "Floats cannot enclose this policy's probabilities, since its numbers differ too "
                "much in size. Bring the rewards and its parameters to a similar scale."
            )
        underflow = Fraction(1 if self.averaged else 2**postponed, 2**UNDERFLOW_BITS)
        relative = Fraction(roundings, 2**53 - roundings)
        return Scale(2**1074, None, relative, 2 * self.absolute_error + underflow + self.unplaced)


class Packed(NamedTuple):
    """Exact weights that are still in words, since many questions need not unpack them."""

    words: Words
    denominator: int

    @property
    def outline(self) -> Weights:
        return Weights(objects(()), self.denominator)
