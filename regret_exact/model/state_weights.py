"""A probability for each arm at each state of a layer."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from regret_exact.exact.arrays import Array, python_integers


@dataclass(frozen=True)
class StateWeights:
    """Weights [arm, state] over one denominator.

    Float weights are off by at most `roundings` roundings and `absolute_error` each, and by
    2^-1000 more if they underflow.
    """

    weights: Array
    denominator: int = 1
    roundings: int = 0
    absolute_error: Fraction = Fraction(0)
    possible: Array | None = None
    """[arm, state]: false where the probability is truly 0. None if it never is."""

    def as_floats(self) -> Array:
        """The probabilities, with one more rounding."""
        if self.weights.dtype == float:
            return self.weights
        weights = python_integers(self.weights) if self.weights.dtype == object else self.weights
        return np.asarray(weights / self.denominator, float)
