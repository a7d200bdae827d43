"""Formulas on arrays, in intervals of doubles."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import NamedTuple, TypeAlias

import numpy as np

from regret_exact.exact.errors import InputError
from regret_exact.exact.numbers import Integers
from regret_exact.exact.reals.intervals import Intervals, Operand, where
from regret_exact.formulas.functions import RATIONAL, Function
from regret_exact.formulas.reading import Reading, Scope
from regret_exact.formulas.tree import Formula

__all__ = ["Intervals", "bounds"]

_TABULATED_FROM = 1000


class _Table(NamedTuple):
    """A function of one array of few integers, worked out once for each integer."""

    values: Intervals
    keys: Integers
    spread: Intervals | None = None
    """The value at each key, if that is at hand."""


_Value: TypeAlias = Intervals | _Table | Fraction


class _OnIntervals(Reading[_Value]):
    """Fractions stay exact until they meet an array or an irrational function."""

    def __init__(self, scope: Scope, arms: Sequence[str]) -> None:
        super().__init__(scope, arms)
        self._seen: dict[int, tuple[object, _Value]] = {}

    def constant(self, value: Operand | _Value) -> _Value:
        if isinstance(value, np.ndarray):
            if id(value) not in self._seen:
                ends = Intervals.of(value)
                is_long = value.size >= _TABULATED_FROM and value.dtype.kind in "iu"
                found: _Value = ends
                if is_long and ends.nonnegative and ends.height < value.size // 4:
                    each = np.arange(ends.height + 1.0)
                    values = Intervals(each, each, nonnegative=True, height=ends.height)
                    found = _Table(values, np.asarray(value, np.int64), ends)
                self._seen[id(value)] = value, found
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


@np.errstate(all="ignore")
def bounds(formula: Formula, scope: Scope = None, arms: Sequence[str] = ()) -> Intervals:
    """Intervals around the values, in the shape to which the arrays that it reads broadcast."""
    return _spread(_OnIntervals(scope, arms).read(formula))


def _together(operation: Callable[..., Intervals], arguments: Sequence[_Value]) -> _Value:
    """A table again, if the arguments are scalars and tables of one array."""
    tables = [x for x in arguments if isinstance(x, _Table)]
    if tables and all(_fits(x, tables[0]) for x in arguments):
        parts = (x.values if isinstance(x, _Table) else Intervals.of(x) for x in arguments)
        return _Table(operation(*parts), tables[0].keys)
    return operation(*map(_spread, arguments))


def _fits(value: _Value, table: _Table) -> bool:
    if isinstance(value, _Table):
        return value.keys is table.keys
    return not isinstance(value, Intervals) or value.is_scalar


def _spread(value: _Value) -> Intervals:
    if isinstance(value, _Table):
        return value.spread or value.values[value.keys]
    return Intervals.of(value)
