"""Intervals of doubles on arrays. Only `+ - * /` and square roots are trusted to round well."""

from __future__ import annotations

import sys
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache, reduce
from math import inf, nextafter
from operator import or_
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from regret_exact.exact.enclosure import Enclosure
from regret_exact.exact.numbers import Floats, Mask, Value, is_symbolic
from regret_exact.exact.ordering import Real

Operand: TypeAlias = "Intervals | NDArray[np.generic] | Value | Real | float"
_Ends: TypeAlias = tuple[Floats, Floats]

LARGEST = sys.float_info.max
TINY = sys.float_info.min
WHOLE_LIMIT = 2.0**53
_STEP = 2.0**-52
"""Twice the error of a rounding. The rest covers compounding, and the rounding of the step."""
_MAX_ROUNDINGS = 1000


class Intervals:
    """Each true value lies between `lower` and `upper`, which have the same shape.

    NaN at either end marks an entry that is undefined, or too close to undefined to tell.
    A condition is [0, 0], [1, 1], or [0, 1] where it is undecided.

    Ends are given as computed, with a count of their `roundings`, and moved outwards only when
    they are read. Without negative numbers the counts just add up, so a chain of operations on
    points takes one pass over one array for each.
    """

    __slots__ = ("_ends", "_height", "_high", "_is_ratio", "_low", "_nonnegative", "_roundings")
    __array_ufunc__ = None

    def __init__(
        self,
        lower: ArrayLike,
        upper: ArrayLike,
        nonnegative: bool = False,
        roundings: int = 0,
        height: float | None = None,
    ) -> None:
        self._low: Floats = np.asarray(lower, np.float64)[()]
        self._high: Floats = self._low if upper is lower else np.asarray(upper, np.float64)[()]
        self._nonnegative: bool | None = nonnegative or None
        self._roundings, self._height = roundings, height
        self._ends: _Ends | None = None
        self._is_ratio = False
        """Of two whole numbers. Such a ratio that rounds to a whole number is one."""

    @classmethod
    def of(cls, value: Operand) -> Intervals:
        """Floats are taken as exact. Symbols have no bounds."""
        if isinstance(value, Intervals):
            return value
        if not isinstance(value, np.ndarray):
            if isinstance(value, Fraction | int):
                return _around(value.numerator, value.denominator)
            if isinstance(value, Real):
                value = value.enclosure(80)
            if isinstance(value, Enclosure):
                return cls(cls.of(value.lower).lower, cls.of(value.upper).upper)
            value = np.nan if is_symbolic(value) else value
        array = np.asarray(value)
        if array.dtype == object:
            each = [cls.of(x) for x in array.flat]
            lower, upper = [x.lower for x in each], [x.upper for x in each]
            return cls(np.reshape(lower, array.shape), np.reshape(upper, array.shape))
        points = array.astype(np.float64, copy=False)
        if array.dtype.kind == "f":
            return cls(points, points)
        least, most = int(array.min(initial=0)), int(array.max(initial=0))
        if (height := max(-least, most)) < WHOLE_LIMIT:
            return cls(points, points, least >= 0, height=height)
        return cls(points, points, roundings=1)

    @property
    def lower(self) -> Floats:
        return self._outward()[0] if self._roundings else self._low

    @property
    def upper(self) -> Floats:
        return self._outward()[1] if self._roundings else self._high

    @property
    def middle(self) -> Floats:
        return self._low if self._low is self._high else self._low / 2 + self._high / 2

    @property
    def unknown(self) -> Mask:
        return ~(self.lower <= self.upper)

    @property
    def is_point(self) -> bool:
        return self._low is self._high and not self._roundings

    @property
    def is_scalar(self) -> bool:
        return not self._low.ndim

    @property
    def nonnegative(self) -> bool:
        if self._nonnegative is None:
            self._nonnegative = not np.count_nonzero(self._low < 0)
        return self._nonnegative

    @property
    def height(self) -> float:
        """A bound on the sizes, if all are exactly known whole numbers; or else infinity."""
        if self._height is None:
            is_whole = self.is_point and (np.rint(self._low) == self._low).all()
            self._height = float(np.max(abs(self._low), initial=0)) if is_whole else inf
        return self._height

    def __getitem__(self, index: NDArray[np.integer | np.bool] | slice | int) -> Intervals:
        return self._with_entries(lambda x: x[index], self._height)

    def unless(self, undefined: Mask) -> Intervals:
        """Marked as unknown where this holds."""
        if not np.count_nonzero(undefined):
            return self
        return self._with_entries(lambda x: np.where(undefined, np.nan, x), inf)

    def clipped(self, lower: ArrayLike, upper: ArrayLike) -> Intervals:
        """Narrowed by bounds that are known to hold for another reason."""
        return Intervals(np.maximum(self.lower, lower), np.minimum(self.upper, upper))

    def __neg__(self) -> Intervals:
        lower = -self.upper
        return Intervals(lower, lower if self.is_point else -self.lower, height=self._height)

    def __add__(self, operand: Operand) -> Intervals:
        a, b = self, Intervals.of(operand)
        if (height := a.height + b.height) < WHOLE_LIMIT:
            return _whole(a._low + b._low, height, bool(a._nonnegative and b._nonnegative))
        if a.nonnegative and b.nonnegative:
            return _rising(np.add, max(a._roundings, b._roundings), a, b)
        return _rounded(lambda: (a.lower + b.lower, a.upper + b.upper))

    def __sub__(self, operand: Operand) -> Intervals:
        a, b = self, Intervals.of(operand)
        if (height := a.height + b.height) < WHOLE_LIMIT:
            return _whole(a._low - b._low, height, False)
        return _rounded(lambda: (a.lower - b.upper, a.upper - b.lower))

    def __mul__(self, operand: Operand) -> Intervals:
        a, b = self, Intervals.of(operand)
        if (height := a.height * b.height) < WHOLE_LIMIT:
            return _whole(a._low * b._low, height, bool(a._nonnegative and b._nonnegative))
        if a.nonnegative and b.nonnegative:
            return _rising(np.multiply, a._roundings + b._roundings, a, b)
        return _rounded(lambda: _corners(np.multiply, a, b))

    def __truediv__(self, operand: Operand) -> Intervals:
        a, b = self, Intervals.of(operand)
        if b.height < WHOLE_LIMIT and a.height < WHOLE_LIMIT:
            quotient = a._low / b.unless(b._low == 0)._low
            ratio = Intervals(quotient, quotient, bool(a._nonnegative and b._nonnegative), 1)
            ratio._is_ratio = True
            return ratio
        if a.nonnegative and b.nonnegative:
            b = b.unless(b._low == 0)
            return _rising(np.divide, a._roundings + b._roundings, a, Intervals(b._high, b._low))
        b = b.unless((b.lower <= 0) & (b.upper >= 0))
        return _rounded(lambda: _corners(np.divide, a, b))

    __radd__ = __add__
    __rmul__ = __mul__

    def __rsub__(self, other: Operand) -> Intervals:
        return Intervals.of(other) - self

    def __rtruediv__(self, other: Operand) -> Intervals:
        return Intervals.of(other) / self

    def sqrt(self) -> Intervals:
        return _rising(np.sqrt, self._roundings, self)

    def __repr__(self) -> str:
        return f"Intervals({self.lower}, {self.upper})"

    def _with_entries(self, change: Callable[[Floats], Floats], height: float | None) -> Intervals:
        low = change(self._low)
        high = low if self._low is self._high else change(self._high)
        changed = Intervals(low, high, bool(self._nonnegative), self._roundings, height)
        changed._is_ratio = self._is_ratio
        return changed

    def _outward(self) -> _Ends:
        if self._ends is None:
            low, high, share = self._low, self._high, self._roundings * _STEP
            shares = (np.rint(low) != low) * share if self._is_ratio else share
            try:
                with np.errstate(under="raise", over="raise", invalid="ignore"):
                    self._ends = _moved(low, high, shares, bool(self._nonnegative))
            except FloatingPointError:
                self._ends = _beyond_range(low, high, share, self.nonnegative)
        return self._ends


def endwise(operation: Callable[..., ArrayLike], *operands: Intervals) -> Intervals:
    """An operation that is exact, and never falls as an operand rises."""
    lower = operation(*(x.lower for x in operands))
    if all(x.is_point for x in operands):
        return Intervals(lower, lower)
    return Intervals(lower, operation(*(x.upper for x in operands)))


def maximum(a: Intervals, b: Intervals) -> Intervals:
    # The usual guard max(0, x) costs nothing where it is not needed.
    return b if a.is_scalar and not a.height and b.nonnegative else endwise(np.maximum, a, b)


def related(holds: Callable[[int, int], bool], a: Intervals, b: Intervals) -> Intervals:
    """A comparison such as `operator.le`, by the signs that a - b may have."""
    meet = (a.lower <= b.upper) & (b.lower <= a.upper)
    signs = {-1: a.lower < b.upper, 0: meet, 1: a.upper > b.lower}
    may_hold = reduce(or_, [x for sign, x in signs.items() if holds(sign, 0)])
    surely = ~reduce(or_, [x for sign, x in signs.items() if not holds(sign, 0)])
    truth = (
        _whole(surely, 1, True) if np.array_equal(surely, may_hold) else Intervals(surely, may_hold)
    )
    return truth.unless(a.unknown | b.unknown)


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


def _whole(points: ArrayLike, height: float, nonnegative: bool) -> Intervals:
    return Intervals(points, points, nonnegative, height=height)


def _rising(operation: np.ufunc, roundings: int, *operands: Intervals) -> Intervals:
    """An operation that keeps the order of the ends, and passes on so many of their roundings."""

    def ends() -> _Ends:
        low = operation(*[x._low for x in operands])
        are_points = all(x._low is x._high for x in operands)
        return low, low if are_points else operation(*[x._high for x in operands])

    found = _rounded(ends, roundings + 1, nonnegative=True)
    return found if roundings < _MAX_ROUNDINGS else Intervals(found.lower, found.upper)


def _rounded(ends: Callable[[], _Ends], roundings: int = 1, nonnegative: bool = False) -> Intervals:
    try:
        with np.errstate(under="raise", over="raise", invalid="ignore"):
            return Intervals(*ends(), nonnegative, roundings)
    except FloatingPointError:
        with np.errstate(all="ignore"):
            return Intervals(*_beyond_range(*ends(), roundings * _STEP, nonnegative))


def _moved(low: Floats, high: Floats, share: Floats | float, nonnegative: bool) -> _Ends:
    if nonnegative:
        return low * (1 - share), high * (1 + share)
    return low - abs(low) * share, high + abs(high) * share


@np.errstate(all="ignore")
def _beyond_range(low: Floats, high: Floats, share: float, nonnegative: bool) -> _Ends:
    """After an underflow or an overflow, where errors are no longer relative."""
    low, high = _moved(np.minimum(low, LARGEST), np.maximum(high, -LARGEST), share, nonnegative)
    return np.maximum(low - TINY, 0 if nonnegative else -inf), high + TINY


def _corners(operation: np.ufunc, a: Intervals, b: Intervals) -> _Ends:
    first, second = ([x.lower] if x.is_point else [x.lower, x.upper] for x in (a, b))
    corners = [operation(x, y) for x in first for y in second]
    return reduce(np.minimum, corners), reduce(np.maximum, corners)


@lru_cache(maxsize=256)
def _around(numerator: int, denominator: int) -> Intervals:
    try:
        nearest = numerator / denominator
    except OverflowError:
        return Intervals(LARGEST, inf) if numerator > 0 else Intervals(-inf, -LARGEST)
    above, below = nearest.as_integer_ratio()
    if not (excess := above * denominator - numerator * below):
        height = abs(nearest) if denominator == 1 else inf
        return Intervals(nearest, nearest, numerator >= 0, height=height)
    lower, upper = sorted([nearest, nextafter(nearest, -inf if excess > 0 else inf)])
    return Intervals(lower, upper, numerator >= 0)
