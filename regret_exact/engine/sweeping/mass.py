"""The weights while they are swept, in exact arithmetic or in floats with a proven error."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from fractions import Fraction
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np
from gmpy2 import mpz

from regret_exact.engine.sweeping.step import Step
from regret_exact.engine.sweeping.weights import Packed, Weights
from regret_exact.exact.arrays import Array, objects, python_integers
from regret_exact.exact.enclosure import Enclosure
from regret_exact.exact.errors import InputError
from regret_exact.exact.numbers import Number, Value, is_symbolic
from regret_exact.exact.scale import over_common_denominator
from regret_exact.exact.threads import Workers
from regret_exact.model.state_weights import StateWeights

if TYPE_CHECKING:
    from regret_exact.engine.sweeping.step_compiled import Buffer
    from regret_exact.exact.ring import Ring

MAX_WORD_GROWTH = 31
"""Bits by which one round may raise a word. Larger weights go to GMP's integers instead."""


class Mass(ABC):
    """The sweep's working state. `chances` holds the probability that each move is to carry."""

    def __init__(self, chances: Sequence[Number]) -> None:
        self.chances = chances
        self.workers: Workers | None = None
        """Once set, compiled kernels are used where they apply."""
        self._buffer: Buffer | None = None
        self._values: Array
        """Unless the buffer has them."""

    @abstractmethod
    def advance(self, step: Step) -> None: ...

    @abstractmethod
    def weights(self, starts: Array | None = None) -> Weights:
        """The values; with `starts`, their sums from each to the next."""

    def held(self) -> Weights | Packed:
        """The values, in the form that costs least."""
        return self.weights()

    @property
    def compiles(self) -> bool:
        """Whether the compiled kernels would apply to the steps to come."""
        return True

    @abstractmethod
    def bytes_per_state(self) -> float:
        """For two layers, as the sweep holds them."""

    def bytes_to_advance(self, step: Step) -> float:
        """What the next step adds, at its peak."""
        states = step.target.size
        if self._buffer is not None:
            return max(states * self.bytes_per_state() - 2 * self._buffer.bytes, 0)
        return states * (self.bytes_per_state() + 24)

    def _sums(self, starts: Array) -> Array:
        if self._buffer is None or self.workers is None:
            return np.add.reduceat(self._values, starts)
        return self._buffer.sums(starts, self.workers)


class ExactMass(Mass):
    """Integers over one denominator a layer, so no step needs a gcd; polynomials given symbols."""

    def __init__(self, chances: Sequence[Number]) -> None:
        super().__init__(chances)
        self._values = objects([mpz(1)])
        self._denominator = 1
        self._bound = 1
        """The values add to no more than this."""
        self._ring: Ring | None = None
        self._growths = [0]
        """The bits by which each round could raise a word."""

    def advance(self, step: Step) -> None:
        decision = step.decision
        chances = [] if isinstance(decision, StateWeights) else [*chain(*decision.table)]
        table = [p for p in chances if not isinstance(p, Enclosure)]
        if len(table) < len(chances):
            raise InputError('This policy gives enclosures. Ask for arithmetic="bounds".')
        self._make_room_for([*table, *self.chances])
        factors, unit = self._numerators(self.chances)
        if isinstance(decision, StateWeights):
            weights, denominator = decision.weights, decision.denominator
        else:
            flat, denominator = self._numerators(table)
            weights = flat.reshape(len(decision.table), -1).T
        self._denominator *= denominator * unit
        if self._ring is not None:
            if step.by_state:
                weights = python_integers(weights)
            self._values = step.apply(self._values, weights, factors)
            return
        self._bound *= denominator * max(sum(factors[step.arms == arm]) for arm in set(step.arms))
        self._growths.append((denominator * max(factors) * step.fan_in).bit_length())
        if self.workers is not None and self._growths[-1] <= MAX_WORD_GROWTH:
            self._in_words().apply(step, weights, factors, self.workers)
        else:
            self._values = step.apply(self._in_objects(), weights.astype(object), factors)

    def weights(self, starts: Array | None = None) -> Weights:
        values = self._values
        if starts is not None:
            values = self._sums(starts)
        elif self._buffer is not None:
            values = self._buffer.words.integers()
        return Weights(values, self._denominator, self._ring)

    def held(self) -> Weights | Packed:
        if self._buffer is None:
            return self.weights()
        return Packed(self._buffer.words, self._denominator)

    @property
    def compiles(self) -> bool:
        # Weights that lengthen from round to round, as Thompson's do, will soon outgrow a word.
        earlier, latest = self._growths[len(self._growths) // 2], self._growths[-1]
        return self._ring is None and latest <= min(MAX_WORD_GROWTH, earlier + 2)

    def bytes_per_state(self) -> float:
        if self._ring is None:
            return 2 * ((8 if self._buffer else 64) + self._bound.bit_length() / 7)
        sample = map(self._ring.lift, self._values[:: len(self._values) // 20 + 1])
        sizes = [sum(16 + c.height_bits() / 8 for c in element.coeffs()) for element in sample]
        return 2 * (250 + float(np.mean(sizes)))

    def _make_room_for(self, numbers: Sequence[Number]) -> None:
        if not any(map(is_symbolic, numbers)):
            return
        from regret_exact.exact.ring import Ring

        ring = (self._ring or Ring()).including(numbers)
        if ring != self._ring:
            self._values, self._ring = objects(map(ring.lift, self._in_objects())), ring

    def _numerators(self, numbers: Sequence[Number]) -> tuple[Array, int]:
        if self._ring is not None:
            return objects(map(self._ring.lift, numbers)), 1
        numerators, denominator = over_common_denominator(numbers)
        return objects(numerators), denominator

    def _in_objects(self) -> Array:
        self._values, self._buffer = self.weights().values, None
        return self._values

    def _in_words(self) -> Buffer:
        from regret_exact.engine.sweeping.step_compiled import Buffer
        from regret_exact.engine.sweeping.words import Words

        # A word is read as less than 2^bits + 2^(64 - bits). With 32 bits or more, one spare bit
        # covers that.
        bits = (63 - self._growths[-1]) // 8 * 8
        if self._buffer is not None:
            bits = min(bits, self._buffer.bits)
        words = -(-self._bound.bit_length() // bits)
        if self._buffer is None or self._buffer.bits != bits:
            self._buffer = Buffer(Words.of(self._in_objects(), bits, words).values, bits)
        self._buffer.widen(words)
        return self._buffer


class FloatMass(Mass):
    """Nothing is negative and nothing is subtracted, so counting roundings bounds the error."""

    def __init__(self, chances: Sequence[Number]) -> None:
        super().__init__(chances)
        self._values = np.ones(1)
        self._factors = _floats(chances)
        self._roundings = 0
        self._absolute_error = Fraction(0)
        self._smallest = 0.0
        self.unplaced = Fraction(0)
        self._fewest_pulls: tuple[int, ...] = ()
        self._averaged = False

    @property
    def values(self) -> Array:
        return self._values if self._buffer is None else self._buffer.values[:, 0]

    def advance(self, step: Step) -> None:
        decision = step.decision
        if isinstance(decision, StateWeights):
            weights = decision.as_floats()
            self._roundings += decision.roundings
            self._absolute_error += step.branches * len(weights) * decision.absolute_error
            possible = True if decision.possible is None else decision.possible
            least = weights.min(where=possible, initial=1) if self._smallest > -np.inf else 0.0
        else:
            table = [*chain(*decision.table)]
            weights = _floats(table).reshape(len(decision.table), -1).T
            widths = (p.width for p in table if isinstance(p, Enclosure))
            self._absolute_error += step.branches * len(weights) * max(widths, default=0)
            least = min(w for w, p in zip(weights.T.ravel().tolist(), table) if p != 0)
        with np.errstate(divide="ignore"):
            self._smallest += np.log2(least * self._factors.min())
        self._averaged = step.shares is not None
        if self._smallest < -1000 or self._averaged:
            self._smallest = -np.inf
        # The weight, the factor, two products, and the additions; a share takes one more.
        self._roundings += 4 + step.fan_in + self._averaged
        if self.workers is None:
            with np.errstate(under="ignore"):
                self._values = step.apply(self._values, weights, self._factors)
            return
        if self._buffer is None:
            from regret_exact.engine.sweeping.step_compiled import Buffer

            self._buffer = Buffer(self._values[:, None])
        self._buffer.apply(step, weights, self._factors, self.workers)

    def weights(self, starts: Array | None = None) -> Weights:
        values, roundings = self.values, self._roundings
        if starts is not None:
            roundings += int(np.diff(starts, append=len(values)).max())
            values = self._sums(starts)
        errors = roundings, self._absolute_error, self._smallest
        return Weights(values, 1, None, *errors, self.unplaced, self._fewest_pulls, self._averaged)

    def drop(self, dropped: float, fewest: Sequence[int]) -> None:
        """The next step leaves out states that add to `dropped`, and have at least these pulls."""
        roundings = self._roundings + len(self.values)
        self.unplaced += Fraction(dropped * (1 + 4 * (roundings + 2) * 2.0**-53))
        self._fewest_pulls = tuple(map(min, fewest, self._fewest_pulls or fewest))
        # From now on, a value of 0 proves nothing.
        self._smallest = -np.inf

    def bytes_per_state(self) -> float:
        return 16


def _floats(numbers: Sequence[Value]) -> Array:
    if any(map(is_symbolic, numbers)):
        raise InputError(
            "Enclosures cannot hold symbols. Give numbers, or use exact arithmetic and a policy "
            "whose probabilities are rational."
        )
    return np.array([float(number) for number in numbers])
