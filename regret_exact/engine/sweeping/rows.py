"""The rows of the next layer, and where each row of this one lands in them."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from fractions import Fraction
from typing import TypeAlias

import numpy as np

from regret_exact.exact.arrays import group, pack
from regret_exact.exact.budget import checkpoint
from regret_exact.exact.numbers import Integers
from regret_exact.model.lattice import Layer, hulls
from regret_exact.policies.decisions import Pieces

Remember: TypeAlias = Callable[[Hashable, int, Fraction], Hashable]
BYTES_PER_LANDING = 60
"""What `advance` needs for each stretch and move."""


def advance(layer: Layer, pieces: Pieces, remember: Remember | None) -> tuple[Layer, Integers]:
    """The next layer, and the index there to which each [move, row] shifts the row's first state.

    That index means nothing for a move that the row does not make.
    """
    rows, offsets, lengths, _, plays = pieces
    lattice, stride = layer.lattice, layer.lattice.stride
    checkpoint(allocating=BYTES_PER_LANDING * len(rows) * len(lattice.moves))
    arms = np.array([arm for arm, _ in lattice.moves])
    rewards = np.array([reward for _, reward in lattice.moves], layer.sums.dtype)
    pulled = np.arange(lattice.arms)[:, None] == arms
    earned = pulled * rewards

    # Keys are linear in the counts, so a move adds a constant to them.
    keyed = slice(-1 if stride else None)
    keys, bound = pack(
        [*layer.pulls[:-1], *layer.sums[keyed], 0 * layer.lengths],
        [*pulled[:-1].astype(np.int64), *earned[keyed], 0 * arms],
    )
    taken = list(map(np.flatnonzero, plays))
    ends = np.cumsum([len(taken[arm]) for arm in arms]).tolist()
    stretch = np.concatenate([taken[arm] for arm in arms])
    row, move = rows.take(stretch), np.repeat(np.arange(len(arms)), np.diff(ends, prepend=0))
    keys = keys.take(row) + keys[layer.rows :].take(move)
    memory, memories = _remembered(layer, row, move, remember)
    if len(memories) > 1:
        keys, bound = pack([keys, memory])
    # With many arms the keys are long integers, of about two bits for each.
    checkpoint(allocating=len(keys) * lattice.arms)
    target, first = group(keys, bound)
    checkpoint(allocating=32 * lattice.arms * len(first))

    parent, made = row.take(first), move.take(first)
    pulls = layer.pulls.take(parent, axis=1) + pulled.take(made, axis=1)
    sums = layer.sums.take(parent, axis=1) + earned.take(made, axis=1)
    spans, place = np.ones(len(first), np.int64), target
    if stride:
        low = (layer.sums[-1].take(rows) + offsets * stride).take(stretch)
        low += earned[-1].take(move)
        sums[-1], spans, place = hulls(target, len(first), low, lengths.take(stretch), stride)
    landings = np.zeros((len(arms), layer.rows), np.int64)
    landings.put(move * layer.rows + row, place - offsets.take(stretch))
    later = Layer(lattice, layer.played + 1, pulls, sums, spans, memory[first], memories)
    return later, landings


def keeps_its_memory(layer: Layer, remember: Remember) -> bool:
    """Whether it has just one, which no move changes."""
    memory, *others = layer.memories
    moves = layer.lattice.paid_moves
    return not others and all(remember(memory, *move) == memory for move in moves)


def _remembered(
    layer: Layer, row: Integers, move: Integers, remember: Remember | None
) -> tuple[Integers, tuple[Hashable, ...]]:
    if remember is None:
        return np.broadcast_to(0, row.shape), layer.memories
    moves = layer.lattice.paid_moves
    cases = move if len(layer.memories) == 1 else layer.memory[row] * len(moves) + move
    case, first = group(cases, len(layer.memories) * len(moves))
    known: dict[Hashable, int] = {}
    indices = []
    for old, made in zip(layer.memory[row[first]].tolist(), move[first].tolist()):
        checkpoint()
        indices.append(known.setdefault(remember(layer.memories[old], *moves[made]), len(known)))
    return np.array(indices)[case], tuple(known)
