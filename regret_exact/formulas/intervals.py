"""Formulas on arrays, in intervals of doubles."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from regret_exact.exact.errors import InputError
from regret_exact.exact.reals.intervals import Intervals, Operand, where
from regret_exact.formulas.functions import RATIONAL, Function
from regret_exact.formulas.reading import Reading, Scope
from regret_exact.formulas.tree import Formula

__all__ = ["Intervals", "bounds"]

_TABULATED_FROM = 1000


class _Table(NamedTuple):
    """A function of one array of few integers, worked out once for each integer."""

    values: Intervals
    keys: NDArray[Any]
    source: NDArray[Any] | None = None
    """The array, if this function is the array itself."""


_Value: TypeAlias = Intervals | _Table | Fraction


class _Arrays(Reading[_Value]):
    """Fractions stay exact until they meet an array or an irrational function."""

    def __init__(self, scope: Scope, arms: Sequence[str]) -> None:
        super().__init__(scope, arms)
        self._seen: dict[int, tuple[object, _Value]] = {}

    def constant(self, value: Operand | _Table) -> _Value:
        if isinstance(value, np.ndarray):
            if id(value) not in self._seen:
                self._seen[id(value)] = value, _tabulated(value) or Intervals.of(value)
            return self._seen[id(value)][1]
        if isinstance(value, int):
            return Fraction(value)
        return value if isinstance(value, _Value) else Intervals.of(value)

    def apply(self, function: Function, arguments: Sequence[_Value]) -> _Value:
        if function.name in RATIONAL and {Intervals, _Table}.isdisjoint(map(type, arguments)):
            try:
                return self.constant(function.exact(*arguments))
            except InputError:
                return Intervals(np.nan, np.nan)
        return _together(function.floats, arguments)

    def choose(
        self, condition: _Value, then: Callable[[], _Value], otherwise: Callable[[], _Value]
    ) -> _Value:
        if isinstance(condition, Fraction):
            return then() if condition else otherwise()
        return _together(where, [condition, then(), otherwise()])


def bounds(formula: Formula, scope: Scope = None, arms: Sequence[str] = ()) -> Intervals:
    """Intervals around the values, in the shape to which the arrays that it reads broadcast."""
    with np.errstate(all="ignore"):
        return _spread(_Arrays(scope, arms).read(formula))


def _tabulated(value: NDArray[Any]) -> _Table | None:
    if value.size >= _TABULATED_FROM and value.dtype.kind in "iu":
        most = int(value.max())
        if most < value.size // 4 and value.min() >= 0:
            return _Table(Intervals.of(np.arange(most + 1)), value, value)
    return None


def _together(operation: Callable[..., Intervals], arguments: Sequence[_Value]) -> _Value:
    if _Table not in map(type, arguments):
        return operation(*map(_spread, arguments))
    arrays = [x for x in arguments if not isinstance(x, Fraction) and not _is_scalar(x)]
    if isinstance(first := arrays[0], _Table):
        tables = [x for x in arrays if isinstance(x, _Table) and x.keys is first.keys]
        if len(tables) == len(arrays):
            parts = (x.values if isinstance(x, _Table) else Intervals.of(x) for x in arguments)
            return _Table(operation(*parts), first.keys)
    return operation(*map(_spread, arguments))


def _is_scalar(value: Intervals | _Table) -> bool:
    return isinstance(value, Intervals) and not value.lower.ndim


def _spread(value: _Value) -> Intervals:
    if not isinstance(value, _Table):
        return Intervals.of(value)
    if value.source is None:
        return value.values[value.keys]
    points = value.source.astype(np.float64)
    return Intervals(points, points, nonnegative=True, whole=True)
