"""Integer array tools that stay exact: keys that cannot overflow, grouping, ragged ranges."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from regret_exact.exact.budget import paced
from regret_exact.exact.numbers import Floats, Integers

Array: TypeAlias = NDArray[Any]
"""Of any kind of number: one algorithm serves floats, long integers and polynomials."""


def objects(items: Iterable[object]) -> Array:
    return np.fromiter(items, object)


def python_integers(integers: Array) -> Array:
    """Python's own integers, which FLINT accepts and which divide to correctly rounded floats."""
    return objects(map(int, integers.ravel())).reshape(integers.shape)


def times(values: Array, factors: Array) -> Array:
    """Entry by entry. Objects, which may be huge, are multiplied between checkpoints."""
    product: Array = np.empty(len(values), np.result_type(values, factors))
    factors = np.broadcast_to(factors, len(values))
    for part in paced(len(values)) if product.dtype == object else [slice(None)]:
        np.multiply(values[part], factors[part], out=product[part])
    return product


def from_ratios(ratios: Floats) -> Floats:
    """Laws [law, value] with one peak, from the ratio of each chance to the one before.

    Products run outwards from the peak, so nothing overflows. For m ratios of r roundings each, a
    chance has at most (2r + 5) m + 1 roundings.
    """
    chances = np.ones((len(ratios), ratios.shape[1] + 1))
    with np.errstate(under="ignore"):
        chances[:, 1:] *= np.minimum(ratios, 1).cumprod(axis=1)
        chances[:, :-1] *= (1 / np.maximum(ratios, 1))[:, ::-1].cumprod(axis=1)[:, ::-1]
        return np.asarray(chances / chances.sum(axis=1)[:, None])


def starts_of(lengths: Integers) -> Integers:
    """Where each piece starts when pieces of these lengths are laid end to end."""
    return np.cumsum(lengths) - lengths


def ragged_range(first: Integers, lengths: Integers, step: int = 1) -> Integers:
    """The ranges first[i], first[i] + step, ... of the given lengths, end to end."""
    values: Integers = np.repeat(first - starts_of(lengths) * step, lengths)
    if step:
        values += np.arange(0, len(values) * step, step)
    return values


def pack(
    columns: Sequence[Integers], increments: Sequence[Integers] | None = None
) -> tuple[Integers, int]:
    """One key for each entry of the columns, in lexicographic order, and a bound on the keys.

    With increments, their keys follow, such that key(entry) + key(increment) is the key of the sum.
    """
    keys = np.zeros((), np.int64)
    bound = 1
    for index, column in enumerate(columns):
        digits = column - (column.min() if len(column) else 0)
        radix = int(digits.max(initial=0)) + 1
        if increments is not None:
            steps = increments[index] - increments[index].min()
            digits, radix = np.append(digits, steps), radix + int(steps.max())
        bound *= radix
        if bound >= 2**63:
            keys = np.asarray(keys, object)
        keys = keys * radix + digits
    return keys, bound


def group(keys: Integers, bound: int) -> tuple[Integers, Integers]:
    """Each key's rank among the distinct keys, all in range(bound), and one position of each."""
    if bound <= 8 * len(keys) + 1024:
        keys = keys.astype(np.int64, copy=False)
        table = np.full(bound, -1)
        table[keys] = np.arange(len(keys))
        present = np.flatnonzero(table >= 0)
        positions = table[present]
        table[present] = np.arange(len(present))
        return table.take(keys), positions
    _, positions, ranks = np.unique(keys, return_index=True, return_inverse=True)
    return ranks, positions


def group_by_identity(items: Iterable[object]) -> tuple[Integers, Integers]:
    """`group` for objects that are reused, where hashing them would cost more than it saves."""
    return group(*pack([np.fromiter(map(id, items), np.int64)]))


def compositions(total: int, parts: int) -> Integers:
    """Every way [part, way] to write the total as an ordered sum, in lexicographic order."""
    chosen, left = np.zeros((0, 1), np.int64), np.array([total])
    for _ in range(parts - 1):
        part = ragged_range(0 * left, left + 1)
        chosen = np.vstack([np.repeat(chosen, left + 1, axis=1), part])
        left = np.repeat(left, left + 1) - part
    return np.vstack([chosen, left])
