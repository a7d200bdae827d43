"""Formulas on arrays, in intervals of doubles."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from regret_exact.exact.errors import InputError
from regret_exact.exact.numbers import Integers
from regret_exact.exact.reals.intervals import Intervals, Operand, where
from regret_exact.formulas.functions import RATIONAL, Function
from regret_exact.formulas.reading import Reading, Scope
from regret_exact.formulas.tree import Formula

_TABULATED_FROM = 1000


class _Table(NamedTuple):
    """A function of one array of few integers, worked out once for each integer."""

    values: Intervals
    keys: Integers
    spread: Intervals | None = None
    """The value at each key, if that is at hand."""


_Value: TypeAlias = Fraction | Intervals | _Table


class _OnIntervals(Reading[_Value]):
    """Fractions stay exact until they meet an array or an irrational function."""

    def __init__(self, scope: Scope, arms: Sequence[str]) -> None:
        super().__init__(scope, arms)
        self._seen: dict[int, tuple[object, _Value]] = {}

    def constant(self, value: Operand | _Value) -> _Value:
        if isinstance(value, np.ndarray):
            if id(value) not in self._seen:
                self._seen[id(value)] = value, _tabulated(value)
            return self._seen[id(value)][1]
        if isinstance(value, int):
            return Fraction(value)
        return value if isinstance(value, _Value) else Intervals.of(value)

    def apply(self, function: Function, arguments: Sequence[_Value]) -> _Value:
        fractions = [x for x in arguments if not isinstance(x, Intervals | _Table)]
        if len(fractions) < len(arguments):
            return _together(function.floats, arguments)
        if function.name not in RATIONAL:
            return _at_fractions(function.floats, *fractions)
        try:
            return self.constant(function.exact(*fractions))
        except InputError:
            return Intervals(np.nan, np.nan)

    def choose(
        self, condition: _Value, then: Callable[[], _Value], otherwise: Callable[[], _Value]
    ) -> _Value:
        if isinstance(condition, Fraction):
            return then() if condition else otherwise()
        return _together(where, [condition, then(), otherwise()])


@np.errstate(all="ignore")
def bounds(formula: Formula, scope: Scope = None, arms: Sequence[str] = ()) -> Intervals:
    """Intervals around the values, in the shape to which the arrays that it reads broadcast."""
    return _spread(_OnIntervals(scope, arms).read(formula))


def _tabulated(array: NDArray[np.generic]) -> Intervals | _Table:
    ends = Intervals.of(array)
    is_long = array.size >= _TABULATED_FROM and array.dtype.kind in "iu"
    if not (is_long and ends.nonnegative and ends.height < array.size // 4):
        return ends
    each = np.arange(ends.height + 1.0)
    values = Intervals(each, each, nonnegative=True, height=ends.height)
    return _Table(values, np.asarray(array, np.int64), ends)


@lru_cache(maxsize=256)
def _at_fractions(operation: Callable[..., Intervals], *arguments: Fraction) -> Intervals:
    return operation(*map(Intervals.of, arguments))


def _together(operation: Callable[..., Intervals], arguments: Sequence[_Value]) -> _Value:
    """A table again, if the arguments are scalars and tables of one array."""
    keys, parts = None, []
    for x in arguments:
        if isinstance(x, _Table) and (keys is None or keys is x.keys):
            keys, part = x.keys, x.values
        elif isinstance(x, _Table) or not (part := Intervals.of(x)).is_scalar:
            return operation(*map(_spread, arguments))
        parts.append(part)
    return operation(*parts) if keys is None else _Table(operation(*parts), keys)


def _spread(value: _Value) -> Intervals:
    if isinstance(value, _Table):
        return value.spread or value.values[value.keys]
    return Intervals.of(value)
