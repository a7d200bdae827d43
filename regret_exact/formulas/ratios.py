"""Formulas on arrays of fractions: exact where the value is rational, and bounded elsewhere."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial, reduce

import numpy as np

from regret_exact.exact.numbers import Integers, Mask
from regret_exact.exact.reals import intervals
from regret_exact.exact.reals.intervals import LARGEST, WHOLE_LIMIT, Intervals, Operand
from regret_exact.formulas.functions import HOLDS, Function
from regret_exact.formulas.reading import Reading
from regret_exact.formulas.tree import RELATIONS

_MAX_HEIGHT = 1 << 500


@dataclass(frozen=True, eq=False)
class Ratios:
    """Fractions, not reduced. A denominator of 0 marks a value that is not known as one.

    Those have only `bounds`, and are equal wherever all the `sources` are. The arrays have one
    axis, of length 1 for a constant, and hold Python's integers where 64 bits could overflow.
    """

    above: Integers
    below: Integers
    known_bounds: Intervals | None = None
    sources: tuple[Ratios, ...] = ()

    @cached_property
    def complete(self) -> bool:
        return bool(np.all(self.below))

    @cached_property
    def bounds(self) -> Intervals:
        return self.known_bounds or _as_floats(self.above) / _as_floats(self.below)

    @cached_property
    def height(self) -> int:
        return max(int(np.max(x, initial=1)) for x in (abs(self.above), self.below))


class OnRatios(Reading[Ratios]):
    """A condition that neither fractions nor bounds decide is marked as unknown."""

    def constant(self, value: Operand | Ratios) -> Ratios:
        if isinstance(value, Ratios):
            return value
        if isinstance(value, np.ndarray | np.integer):
            return _ratios(np.asarray(value), 1)
        if (
            isinstance(value, Fraction | int)
            and max(map(abs, value.as_integer_ratio())) < _MAX_HEIGHT
        ):
            return _ratios(value.numerator, value.denominator)
        return Ratios(_UNKNOWN.above, _UNKNOWN.below, Intervals.of(value))

    def apply(self, function: Function, arguments: Sequence[Ratios]) -> Ratios:
        def bounds() -> Intervals:
            ends = function.floats(*(x.bounds for x in arguments))
            jumps = function.name in (*RELATIONS, "floor")
            return ends.unless(ends.lower != ends.upper) if jumps else ends

        return _completed(_rational(function.name, arguments), bounds, arguments)

    def choose(
        self, condition: Ratios, then: Callable[[], Ratios], otherwise: Callable[[], Ratios]
    ) -> Ratios:
        if condition.complete and len(condition.above) == 1:
            return then() if condition.above[0] else otherwise()
        parts = [condition, then(), otherwise()]
        chosen = _where(condition.above != 0, parts[1], parts[2], condition.below != 0)
        return _completed(chosen, lambda: intervals.where(*(x.bounds for x in parts)), parts)


def _completed(exact: Ratios, bounds: Callable[[], Intervals], parts: Sequence[Ratios]) -> Ratios:
    """Fractions and bounds, each improved by the other: 0 times a logarithm is the fraction 0."""
    if exact.complete:
        return exact
    ends, known = bounds(), exact.below != 0
    if np.any(known):
        ends = intervals.endwise(partial(np.where, known), exact.bounds, ends)
    x = ends.lower
    whole = ~known & (x == ends.upper) & (x == np.rint(x)) & (abs(x) < WHOLE_LIMIT)
    above = np.where(whole, np.where(whole, x, 0).astype(np.int64), exact.above)
    sources = (source for x in parts for source in ([x] if x.complete else x.sources))
    return Ratios(above, np.where(whole, 1, exact.below), ends, tuple(dict.fromkeys(sources)))


def _rational(name: str, arguments: Sequence[Ratios]) -> Ratios:
    x = arguments[0] if arguments else _UNKNOWN
    if name == "^":
        return _power(*arguments)
    if name == "abs":
        return _ratios(abs(x.above), x.below)
    if name == "floor":
        return _ratios(x.above // np.maximum(x.below, 1), np.asarray(x.below != 0, np.int64))
    if name == "-" and len(arguments) == 1:
        return _ratios(-x.above, x.below)
    if name in ("+", "-", "*", "/", "min", "max", *RELATIONS):
        return reduce(partial(_combined, name), arguments)
    return _UNKNOWN


def _combined(name: str, x: Ratios, y: Ratios) -> Ratios:
    if (height := x.height * y.height) >= _MAX_HEIGHT:
        return _UNKNOWN
    kind = np.int64 if height < 2**62 else object
    a, b, c, d = (np.asarray(z, kind) for z in (x.above, x.below, y.above, y.below))
    if name == "*":
        above, below = a * c, b * d
    elif name == "/":
        above, below = a * d * np.sign(c), b * abs(c) * (d != 0)
    elif name in "+-" and b.size == d.size == 1 and b == d:
        above, below = a + c if name == "+" else a - c, b
    elif name in "+-":
        above, below = a * d + c * b if name == "+" else a * d - c * b, b * d
    else:
        known = (b != 0) & (d != 0)
        holds = HOLDS[{"min": "<", "max": ">"}.get(name, name)](a * d, c * b)
        if name in RELATIONS:
            return Ratios(np.asarray(holds, np.int64), np.asarray(known, np.int64))
        return _where(holds, x, y, known)
    return Ratios(above, below)


def _power(base: Ratios, exponent: Ratios) -> Ratios:
    if len(exponent.above) * len(exponent.below) != 1 or not exponent.complete:
        return _UNKNOWN
    times, rest = divmod(int(exponent.above[0]), int(exponent.below[0]))
    if rest or not 0 < abs(times) <= 64:
        return _UNKNOWN
    product = reduce(partial(_combined, "*"), [base] * abs(times))
    return product if times > 0 else _combined("/", _ratios(1, 1), product)


def _where(holds: Mask, x: Ratios, y: Ratios, known: Mask) -> Ratios:
    below = np.where(known, np.where(holds, x.below, y.below), 0)
    return Ratios(np.where(holds, x.above, y.above), below)


def _ratios(above: Integers | int, below: Integers | int) -> Ratios:
    def integers(x: Integers | int) -> Integers:
        large = x.dtype == object if isinstance(x, np.ndarray) else abs(int(x)) >= 2**62
        return np.asarray(x, object if large else np.int64).reshape(-1)

    return Ratios(integers(above), integers(below))


def _as_floats(integers: Integers) -> Intervals:
    if integers.dtype != object or abs(integers).max(initial=0) > LARGEST:
        return Intervals.of(integers)
    nearest = integers.astype(float)
    return Intervals(nearest, nearest, roundings=1)


_UNKNOWN = _ratios(0, 0)
