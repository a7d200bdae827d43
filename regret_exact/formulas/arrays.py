"""Exact answers for whole arrays. Each entry takes the cheapest reading that settles it.

Intervals come first, then arrays of fractions, and last one exact value for each distinct case.
The arrays in the scope hold integers and have one axis, of `size` entries.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction

import numpy as np

from regret_exact.exact.arrays import group, pack
from regret_exact.exact.budget import checkpoint
from regret_exact.exact.errors import Undefined
from regret_exact.exact.numbers import Floats, Integers, Mask
from regret_exact.exact.reals.intervals import Intervals
from regret_exact.formulas.exactly import Scalar, exact_value
from regret_exact.formulas.intervals import bounds
from regret_exact.formulas.ratios import OnRatios, Ratios
from regret_exact.formulas.reading import Meaning, Scope, is_condition, meaning
from regret_exact.formulas.tree import Call, Formula, Name


def settled(
    formula: Formula, scope: Scope, arms: Sequence[str] = (), size: int | None = None
) -> Intervals:
    """Bounds in which every condition is decided, with NaN only where the value is undefined."""
    lower, upper = _ends(bounds(formula, scope, arms), scope, size)
    with np.errstate(all="ignore"):
        doubtful = np.flatnonzero(~(upper - lower <= 2.0**-30 * abs(lower)))
    if not len(doubtful):
        return Intervals(lower, upper)
    lower, upper, some = lower.copy(), upper.copy(), at(scope, doubtful)
    closer = fractions(formula, some, arms).bounds
    lower[doubtful], upper[doubtful] = closer.lower, closer.upper
    if len(left := doubtful[~(lower[doubtful] <= upper[doubtful])]):
        values, case = _cases(formula, at(scope, left), arms, len(left))
        ends = Intervals.of(np.array([np.nan if x is None else x for x in values], object))
        lower[left], upper[left] = ends.lower[case], ends.upper[case]
    return Intervals(lower, upper)


def cases(
    formula: Formula, scope: Scope, arms: Sequence[str] = (), size: int | None = None
) -> tuple[list[Scalar | None], Integers]:
    """Exact values, with None for undefined, and each entry's index into them. Some may repeat."""
    if not is_condition(formula):
        return _cases(formula, scope, arms, size)
    case = np.fmin(settled(formula, scope, arms, size).lower, 2).astype(np.int64)
    truths: list[Scalar | None] = [Fraction(0), Fraction(1), None]
    return truths[: case.max(initial=1) + 1], case


def alike(formula: Formula, scope: Scope, arms: Sequence[str] = ()) -> Integers:
    """Each entry's case, without working out what any case is worth."""
    if is_condition(formula):
        return cases(formula, scope, arms)[1]
    return _distinct(formula, scope, arms, None)[0]


def fractions(formula: Formula, scope: Scope, arms: Sequence[str] = ()) -> Ratios:
    with np.errstate(all="ignore"):
        return OnRatios(scope, arms).read(formula)


def at(scope: Scope, entries: Integers | slice | int) -> Scope:
    """The scope with only these entries of its arrays."""
    taken: dict[Formula, Meaning | None] = {}

    def narrowed(node: Name | Call) -> Meaning | None:
        if node not in taken:
            value = meaning(scope, node)
            taken[node] = value[entries] if isinstance(value, np.ndarray) and value.ndim else value
        return taken[node]

    return narrowed


def _cases(
    formula: Formula, scope: Scope, arms: Sequence[str], size: int | None
) -> tuple[list[Scalar | None], Integers]:
    case, examples, known = _distinct(formula, scope, arms, size)
    values: list[Scalar | None] = []
    for entry, above, below in zip(examples.tolist(), *known):
        checkpoint()
        try:
            values.append(
                Fraction(above, below) if below else exact_value(formula, at(scope, entry), arms)
            )
        except Undefined:
            values.append(None)
    return values, case


def _distinct(
    formula: Formula, scope: Scope, arms: Sequence[str], size: int | None
) -> tuple[Integers, Integers, list[list[int]]]:
    """Each entry's case; an entry of each case; and their numerators and denominators, or 0."""
    ratios = fractions(formula, scope, arms)
    unknown = ratios.below == 0
    columns = _lowest_terms(ratios, ~unknown)
    for source in () if ratios.complete else ratios.sources:
        columns += _lowest_terms(source, unknown)
    shape = np.broadcast_shapes(_size(scope, size), *map(np.shape, columns))
    columns = [np.broadcast_to(column, shape) for column in columns]
    keys, bound = pack(columns[:2])
    for column in columns[2:]:
        if column.any():
            # Keys that are renumbered as they grow stay within 64 bits.
            keys, bound = pack([group(keys, bound)[0] if bound > 2**31 else keys, column])
    case, examples = group(keys, bound)
    return case, examples, [column[examples].tolist() for column in columns[:2]]


def _lowest_terms(ratios: Ratios, wanted: Mask) -> list[Integers]:
    parts = [ratios.above, ratios.below]
    if len(ratios.below) > 1:
        divisor = np.maximum(np.gcd(*parts), 1)
        parts = [part // divisor for part in parts]
    return [part if np.all(wanted) else np.where(wanted, part, 0) for part in parts]


def _size(scope: Scope, size: int | None) -> int:
    arrays = scope.values() if isinstance(scope, Mapping) else ()
    lengths = (len(x) for x in arrays if isinstance(x, np.ndarray) and x.ndim)
    return next(lengths, 1) if size is None else size


def _ends(ends: Intervals, scope: Scope, size: int | None) -> tuple[Floats, Floats]:
    if ends.lower.ndim:
        return ends.lower, ends.upper
    return np.full(_size(scope, size), ends.lower), np.full(_size(scope, size), ends.upper)
