"""Intervals of doubles on arrays. Only `+ - * /` and square roots are trusted to round well."""

from __future__ import annotations

import sys
from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from math import inf, nextafter
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from regret_exact.exact.enclosure import Enclosure
from regret_exact.exact.numbers import Floats, is_symbolic
from regret_exact.exact.ordering import Real

Operand: TypeAlias = "Intervals | NDArray[Any] | Enclosure | Real | Fraction | float"

LARGEST = sys.float_info.max
TINY = sys.float_info.min
WHOLE_LIMIT = 2.0**53
_STEP = 2.0**-52
"""x plus or minus this share of x is beyond the next double, and 0 stays 0."""


class Intervals:
    """Each true value lies between `lower` and `upper`, which have the same shape.

    NaN at either end marks an entry that is undefined, or too close to undefined to tell.
    A condition is [0, 0], [1, 1], or [0, 1] where it is undecided. Exact points share one array.
    """

    __slots__ = ("_nonnegative", "_whole", "lower", "upper")
    __array_ufunc__ = None

    def __init__(
        self, lower: Any, upper: Any, nonnegative: bool | None = None, whole: bool | None = None
    ) -> None:
        self.lower: Floats = np.asarray(lower, np.float64)[()]
        self.upper: Floats = self.lower if upper is lower else np.asarray(upper, np.float64)[()]
        self._nonnegative, self._whole = nonnegative, whole

    @classmethod
    def of(cls, value: Operand) -> Intervals:
        """Floats are taken as exact. Symbols have no bounds."""
        if isinstance(value, Intervals):
            return value
        if not isinstance(value, np.ndarray):
            if isinstance(value, Fraction | int):
                return _around(value)
            if isinstance(value, Real):
                value = value.enclosure(80)
            if isinstance(value, Enclosure):
                return cls(_around(value.lower).lower, _around(value.upper).upper)
        array = np.asarray(np.nan if is_symbolic(value) else value)
        if array.dtype == object:
            each = [cls.of(x) for x in array.flat]
            lower, upper = [x.lower for x in each], [x.upper for x in each]
            return cls(np.reshape(lower, array.shape), np.reshape(upper, array.shape))
        points = array.astype(np.float64, copy=False)
        if array.dtype.kind == "f":
            return cls(points, points)
        least, most = points.min(initial=0), points.max(initial=0)
        if max(-least, most) < WHOLE_LIMIT:
            return cls(points, points, bool(least >= 0), True)
        return outward(lambda: (points, points), False)

    @property
    def middle(self) -> Floats:
        return self.lower if self.is_point else self.lower / 2 + self.upper / 2

    @property
    def unknown(self) -> NDArray[np.bool]:
        return ~(self.lower <= self.upper)

    @property
    def is_point(self) -> bool:
        return self.lower is self.upper

    @property
    def nonnegative(self) -> bool:
        if self._nonnegative is None:
            self._nonnegative = not np.count_nonzero(self.lower < 0)
        return self._nonnegative

    @property
    def whole(self) -> bool:
        """Whether all are exactly known integers, small enough for arithmetic to stay exact."""
        if self._whole is None:
            x = self.lower
            self._whole = self.is_point and bool(((np.rint(x) == x) & (abs(x) < WHOLE_LIMIT)).all())
        return self._whole

    def __getitem__(self, index: Any) -> Intervals:
        lower = self.lower[index]
        upper = lower if self.is_point else self.upper[index]
        return Intervals(lower, upper, self._nonnegative or None, self._whole or None)

    def unless(self, undefined: Any) -> Intervals:
        """Marked as unknown where this holds."""
        if not np.count_nonzero(undefined):
            return self
        lower, upper = (np.where(undefined, np.nan, x) for x in (self.lower, self.upper))
        return Intervals(lower, upper)

    def clipped(self, lower: Any, upper: Any) -> Intervals:
        """Narrowed by bounds that are known to hold for another reason."""
        return Intervals(np.maximum(self.lower, lower), np.minimum(self.upper, upper))

    def __neg__(self) -> Intervals:
        lower = -self.upper
        return Intervals(lower, lower if self.is_point else -self.lower, None, self._whole)

    def __add__(self, operand: Operand) -> Intervals:
        other = Intervals.of(operand)
        nonnegative = self.nonnegative and other.nonnegative
        return _in_integers(np.add, self, other) or outward(
            lambda: (self.lower + other.lower, self.upper + other.upper), nonnegative
        )

    def __sub__(self, operand: Operand) -> Intervals:
        other = Intervals.of(operand)
        return _in_integers(np.subtract, self, other) or outward(
            lambda: (self.lower - other.upper, self.upper - other.lower), False
        )

    def __mul__(self, operand: Operand) -> Intervals:
        other = Intervals.of(operand)
        if exact := _in_integers(np.multiply, self, other):
            return exact
        if self.nonnegative and other.nonnegative:
            return outward(lambda: (self.lower * other.lower, self.upper * other.upper), True)
        return outward(lambda: _corners(np.multiply, self, other), False)

    def __truediv__(self, operand: Operand) -> Intervals:
        other = Intervals.of(operand)
        if self.is_point and other.is_point and self.whole and other.whole:
            quotient = self.lower / other.unless(other.lower == 0).lower
            # A quotient of such integers that rounds to an integer is one.
            slack = abs(quotient) * _STEP
            slack *= np.rint(quotient) != quotient
            nonnegative = self.nonnegative and other.nonnegative
            return Intervals(quotient - slack, quotient + slack, nonnegative or None)
        if self.nonnegative and other.nonnegative:
            other = other.unless(other.lower == 0)
            return outward(lambda: (self.lower / other.upper, self.upper / other.lower), True)
        other = other.unless((other.lower <= 0) & (other.upper >= 0))
        return outward(lambda: _corners(np.divide, self, other), False)

    __radd__ = __add__
    __rmul__ = __mul__

    def __rsub__(self, other: Operand) -> Intervals:
        return Intervals.of(other) - self

    def __rtruediv__(self, other: Operand) -> Intervals:
        return Intervals.of(other) / self

    def __repr__(self) -> str:
        return f"Intervals({self.lower}, {self.upper})"


def outward(ends: Callable[[], tuple[Floats, Floats]], nonnegative: bool) -> Intervals:
    """Ends that have each been rounded once, moved outwards."""

    def moved(lower: Floats, upper: Floats) -> tuple[Floats, Floats]:
        if nonnegative:
            return lower * (1 - _STEP), upper * (1 + _STEP)
        return lower - abs(lower) * _STEP, upper + abs(upper) * _STEP

    try:
        with np.errstate(under="raise", over="raise", invalid="ignore"):
            return Intervals(*moved(*ends()), nonnegative or None)
    except FloatingPointError:
        with np.errstate(all="ignore"):
            lower, upper = ends()
            lower, upper = moved(np.minimum(lower, LARGEST), np.maximum(upper, -LARGEST))
            return Intervals(np.maximum(lower - TINY, 0 if nonnegative else -inf), upper + TINY)


def endwise(operation: Callable[..., Any], *operands: Intervals) -> Intervals:
    """An operation that is exact, and never falls as an operand rises."""
    lower = operation(*(x.lower for x in operands))
    if all(x.is_point for x in operands):
        return Intervals(lower, lower)
    return Intervals(lower, operation(*(x.upper for x in operands)))


def sqrt(x: Intervals) -> Intervals:
    return outward(lambda: (np.sqrt(x.lower), np.sqrt(x.upper)), True)


def less(a: Intervals, b: Intervals) -> Intervals:
    return _condition(a.upper < b.lower, a.lower < b.upper, a, b)


def at_most(a: Intervals, b: Intervals) -> Intervals:
    return _condition(a.upper <= b.lower, a.lower <= b.upper, a, b)


def equal(a: Intervals, b: Intervals) -> Intervals:
    surely = (a.lower == b.upper) & (a.upper == b.lower)
    return _condition(surely, (a.lower <= b.upper) & (b.lower <= a.upper), a, b)


def unequal(a: Intervals, b: Intervals) -> Intervals:
    same = equal(a, b)
    return _condition(same.upper == 0, same.lower == 0, a, b)


def where(condition: Intervals, then: Intervals, otherwise: Intervals) -> Intervals:
    """One or the other; both together where the condition is undecided."""
    surely = condition.lower == 1
    chosen = endwise(lambda a, b: np.where(surely, a, b), then, otherwise)
    if (undecided := condition.lower < condition.upper).any():
        chosen = Intervals(
            np.where(undecided, np.minimum(then.lower, otherwise.lower), chosen.lower),
            np.where(undecided, np.maximum(then.upper, otherwise.upper), chosen.upper),
        )
    return chosen.unless(condition.unknown)


def _condition(surely: Any, possibly: Any, a: Intervals, b: Intervals) -> Intervals:
    decided = np.array_equal(surely, possibly)
    truth = Intervals(surely, surely if decided else possibly, True, decided)
    return truth.unless(a.unknown | b.unknown)


def _in_integers(operation: np.ufunc, a: Intervals, b: Intervals) -> Intervals | None:
    if not (a.is_point and b.is_point and a.whole and b.whole):
        return None
    result = operation(a.lower, b.lower)
    least, most = result.min(initial=0), result.max(initial=0)
    fits = max(-least, most) < WHOLE_LIMIT
    return Intervals(result, result, bool(least >= 0), True) if fits else None


def _corners(operation: np.ufunc, a: Intervals, b: Intervals) -> tuple[Floats, Floats]:
    first, second = ([x.lower] if x.is_point else [x.lower, x.upper] for x in (a, b))
    corners = [operation(x, y) for x in first for y in second]
    return reduce(np.minimum, corners), reduce(np.maximum, corners)


def _around(value: Fraction | int) -> Intervals:
    numerator, denominator = value.numerator, value.denominator
    try:
        nearest = numerator / denominator
    except OverflowError:
        return Intervals(LARGEST, inf) if numerator > 0 else Intervals(-inf, -LARGEST)
    above, below = nearest.as_integer_ratio()
    excess, nonnegative = above * denominator - numerator * below, numerator >= 0
    if not excess:
        whole = denominator == 1 and abs(nearest) < WHOLE_LIMIT
        return Intervals(nearest, nearest, nonnegative, whole)
    ends = sorted([nearest, nextafter(nearest, -inf if excess > 0 else inf)])
    return Intervals(ends[0], ends[1], nonnegative, False)
