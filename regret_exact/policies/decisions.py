"""The forms in which a policy gives its probabilities for a whole layer."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple, TypeAlias

import numpy as np

from regret_exact.exact.arrays import group, group_by_identity, pack
from regret_exact.exact.errors import InputError
from regret_exact.exact.numbers import Floats, Integers, Mask, Value, is_symbolic
from regret_exact.exact.scale import reduced
from regret_exact.model.lattice import Layer
from regret_exact.model.state_weights import StateWeights

Probabilities: TypeAlias = "tuple[Value, ...]"


@dataclass(frozen=True)
class Stretches:
    """Stretches of states, in order, that share one vector from a table."""

    rows: Integers
    offsets: Integers
    lengths: Integers
    choices: Integers
    table: Sequence[Probabilities]

    @classmethod
    def by_row(cls, layer: Layer, choices: Integers, table: Sequence[Probabilities]) -> Stretches:
        return cls(np.arange(layer.rows), 0 * layer.lengths, layer.lengths, choices, table)

    @classmethod
    def by_state(cls, layer: Layer, choices: Integers, table: Sequence[Probabilities]) -> Stretches:
        rows, offsets = (
            layer.per_state(np.arange(layer.rows)),
            layer.along_rows(0 * layer.lengths, 1),
        )
        return cls(rows, offsets, np.ones(layer.size, np.int64), choices, table)


Decision: TypeAlias = Stretches | StateWeights


@dataclass(frozen=True)
class Branching:
    """A decision that follows a draw, whose result is noted in the memory.

    `layer` repeats each state for each result, and the weights include the chance of that result.
    """

    layer: Layer
    sources: Integers
    """Where each of its rows starts in the layer that was asked about."""
    decision: Decision
    results: int
    """The most copies of one state."""


class Pieces(NamedTuple):
    """Stretches of states within which the same arms [arm, stretch] can be played."""

    rows: Integers
    offsets: Integers
    lengths: Integers
    columns: Integers
    """Each stretch's entry in the table; with weights by state, the first of its columns."""
    plays: Mask

    @classmethod
    def of(cls, decision: Decision, layer: Layer) -> Pieces:
        if isinstance(decision, Stretches):
            plays = np.array([[p != 0 for p in vector] for vector in decision.table]).T
            plays = plays.take(decision.choices, axis=1)
            return cls(decision.rows, decision.offsets, decision.lengths, decision.choices, plays)
        if (possible := decision.possible) is None:
            plays = np.ones((len(decision.weights), layer.rows), bool)
            return cls(np.arange(layer.rows), 0 * layer.lengths, layer.lengths, layer.starts, plays)
        changes = np.append(True, (possible[:, 1:] != possible[:, :-1]).any(axis=0))
        changes[layer.starts] = True
        first = np.flatnonzero(changes)
        rows = layer.starts.searchsorted(first, "right") - 1
        lengths = np.diff(first, append=layer.size)
        return cls(rows, first - layer.starts[rows], lengths, first, possible[:, first])


def evenly(chosen: Sequence[int], arms: int) -> tuple[Fraction, ...]:
    vector = [Fraction(0)] * arms
    share = Fraction(1, len(chosen))
    for arm in chosen:
        vector[arm] = share
    return tuple(vector)


def patterns(marked: Mask) -> tuple[Integers, Integers]:
    """`group` for the columns of marks [arm, column]."""
    if len(marked) > 8:
        return group(*pack(list(np.packbits(marked, axis=0).astype(np.int64))))
    if marked.all():
        return np.zeros(marked.shape[1], np.int64), np.zeros(1, np.int64)
    return group((1 << np.arange(len(marked))) @ marked, 256)


def even_table(
    marked: Mask, narrowed: Callable[[Mask], Mask] = np.asarray
) -> tuple[Integers, list[Probabilities]]:
    """Choices and a table that share each column equally among its marked arms [arm, column]."""
    choices, examples = patterns(marked)
    return choices, list(map(_even, map(tuple, narrowed(marked[:, examples]).T.tolist())))


@lru_cache(maxsize=1024)
def _even(marks: tuple[bool, ...]) -> Probabilities:
    return evenly([arm for arm, mark in enumerate(marks) if mark], len(marks))


def tabled(decision: Decision, layer: Layer) -> Stretches:
    """The same exact probabilities, as a table."""
    if isinstance(decision, Stretches):
        return decision
    assert decision.weights.dtype != float
    table = [
        tuple(reduced(w, decision.denominator) for w in x) for x in decision.weights.T.tolist()
    ]
    return Stretches.by_state(layer, np.arange(layer.size), table)


def joined(layer: Layer, marked: Mask, first: Stretches, rest: Decision) -> Decision:
    """One decision from one for the marked rows, in rationals, and one for the other rows."""
    if isinstance(rest, Stretches):
        rows = np.append(np.flatnonzero(marked)[first.rows], np.flatnonzero(~marked)[rest.rows])
        order = np.argsort(rows, kind="stable")
        return Stretches(
            rows[order],
            np.append(first.offsets, rest.offsets)[order],
            np.append(first.lengths, rest.lengths)[order],
            np.append(first.choices, rest.choices + len(first.table))[order],
            [*first.table, *rest.table],
        )
    states, shape = layer.per_state(marked), (len(rest.weights), layer.size)
    weights, possible = np.empty(shape), np.ones(shape, bool)
    weights[:, states] = as_floats(first.table)[:, np.repeat(first.choices, first.lengths)]
    weights[:, ~states], possible[:, states] = rest.as_floats(), weights[:, states] > 0
    if rest.possible is not None:
        possible[:, ~states] = rest.possible
    return StateWeights(weights, 1, rest.roundings + 1, rest.absolute_error, possible)


def as_floats(vectors: Sequence[Probabilities]) -> Floats:
    """[arm, vector]"""
    case, first = group_by_identity(vectors)
    distinct = [vectors[index] for index in first.tolist()]
    if any(is_symbolic(chance) for vector in distinct for chance in vector):
        raise InputError("The policy's probabilities are symbolic. Give it numbers.")
    return np.array(distinct, float).T[:, case]
