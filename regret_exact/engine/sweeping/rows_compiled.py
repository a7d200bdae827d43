"""`rows.advance`, compiled for large layers, and the loop that drops states from rows.

Indices are unsigned, so that Numba need not allow for negative ones.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from regret_exact.exact.budget import checkpoint
from regret_exact.exact.compiling import kernel, uint64
from regret_exact.exact.numbers import Floats, Integers, Mask
from regret_exact.exact.recycling import Recycler
from regret_exact.model.lattice import Layer
from regret_exact.policies.decisions import Pieces

KEY_BITS = 60
_LAST_KEY = 2**62
_FAR = 2**30
"""Beyond either end of any row."""


def advance(layer: Layer, pieces: Pieces, memory: Recycler) -> tuple[Layer, Integers] | None:
    """For a memory that does not change. None if a row's counts do not fit one machine word."""
    lattice, rounds, last = layer.lattice, layer.played + 1, layer.lattice.arms - 1
    spans = [rounds * (max(paid) - min(paid)) for paid in lattice.rewards]
    widths = [x.bit_length() for x in [rounds] * last + spans[:-1]]
    if not lattice.stride or sum(widths) > KEY_BITS or 2 * spans[-1] > _FAR * lattice.stride:
        return None
    checkpoint(allocating=8 * layer.rows * (2 * len(lattice.moves) + 4 * lattice.arms + 8))
    # A key has a field of bits for the pulls of each arm but the last, and then one for each sum,
    # which counts from the arm's least reward.
    places = np.array([sum(widths[index:]) for index in range(len(widths) + 1)])
    least = np.array([min(paid) for paid in lattice.rewards])
    arms, rewards = np.array(lattice.moves).T.copy()
    units = np.zeros((2, lattice.arms), np.int64)
    units[:, :last] = 1 << places[1:].reshape(2, last)
    gains = rewards - least[arms]
    steps, shifts = (
        units[0, arms] + gains * units[1, arms],
        gains // lattice.stride * (arms == last),
    )

    keys = memory.empty("keys", (layer.rows + 1,), np.int64)
    reach = memory.empty("reach", (layer.rows + 1, 2 * lattice.arms + 1), np.int32)
    pulls, sums = np.ascontiguousarray(layer.pulls), np.ascontiguousarray(layer.sums)
    _encode(pulls, sums, units, least, lattice.stride, keys, reach)
    _cover(pieces.rows, pieces.offsets, pieces.lengths, np.ascontiguousarray(pieces.plays), reach)
    landings = memory.empty("landings", (len(arms), layer.rows + 1), np.int64)
    found = memory.empty("found", (len(arms) * layer.rows + 1, 3), np.int64)
    size = _merge(keys, reach, arms, steps, shifts, landings, found)
    rows = memory.empty("rows", (2 * lattice.arms + 1, size), np.int64)
    pulls, sums, lengths = rows[: lattice.arms], rows[lattice.arms : -1], rows[-1]
    _decode(found, places, least, lattice.stride, rounds, pulls, sums, lengths)
    unchanged = np.broadcast_to(0, size)
    return Layer(lattice, rounds, pulls, sums, lengths, unchanged, layer.memories), landings


@kernel()
def _encode(
    pulls: Integers,
    sums: Integers,
    units: Integers,
    least: Integers,
    stride: int,
    keys: Integers,
    reach: NDArray[np.int32],
) -> None:
    """Each row's key; and in its `reach`, an empty range for each arm and the row's first place."""
    arms, rows = pulls.shape
    keys[:], keys[rows] = 0, _LAST_KEY
    for arm in range(arms - 1):
        for_pull, for_sum = units[0, arm] - least[arm] * units[1, arm], units[1, arm]
        for row in range(rows):
            keys[row] += pulls[arm, row] * for_pull + sums[arm, row] * for_sum
    for row in range(rows):
        gain = sums[arms - 1, row] - pulls[arms - 1, row] * least[arms - 1]
        for arm in range(arms):
            reach[row, uint64(2 * arm)], reach[row, uint64(2 * arm + 1)] = _FAR, -_FAR
        reach[row, uint64(2 * arms)] = gain if stride == 1 else gain // stride
    reach[rows] = 0


@kernel()
def _cover(
    rows: Integers, offsets: Integers, lengths: Integers, plays: Mask, reach: NDArray[np.int32]
) -> None:
    """Widens each arm's range to the places in the row at which the arm can be played."""
    arms = len(plays)
    for piece in range(len(rows)):
        row = uint64(rows[piece])
        start = reach[row, uint64(2 * arms)] + offsets[piece]
        for arm in range(arms):
            low, high = uint64(2 * arm), uint64(2 * arm + 1)
            away = (1 - plays[arm, piece]) * 2 * _FAR
            reach[row, low] = min(reach[row, low], start + away)
            reach[row, high] = max(reach[row, high], start + lengths[piece] - away)


@kernel()
def _merge(
    keys: Integers,
    reach: NDArray[np.int32],
    arms: Integers,
    steps: Integers,
    shifts: Integers,
    landings: Integers,
    found: Integers,
) -> int:
    """A move adds a constant to the rows' sorted keys, so the next layer merges sorted streams.

    Gives its number of rows; `found` gets their keys, first places and lengths. Which streams meet
    at a key cannot be predicted, so nothing branches on it: a landing is rewritten until they do.
    """
    cursors, first = np.zeros(len(arms), np.uint64), uint64(reach.shape[1] - 1)
    key, size, place = keys[0] + steps.min(), uint64(0), 0
    while key < _LAST_KEY:
        low, high, following = _FAR, -_FAR, _LAST_KEY
        for move in range(len(arms)):
            row, arm = cursors[move], arms[move]
            away = (keys[row] + steps[move] != key) * 4 * _FAR
            low = min(low, reach[row, uint64(2 * arm)] + shifts[move] + away)
            high = max(high, reach[row, uint64(2 * arm + 1)] + shifts[move] - away)
        for move in range(len(arms)):
            row = cursors[move]
            landings[move, row] = place + reach[row, first] + shifts[move] - low
            cursors[move] = row = row + uint64(keys[row] + steps[move] == key)
            following = min(following, keys[row] + steps[move])
        length = max(high - low, 0)
        found[size, 0], found[size, 1], found[size, 2] = key, low, length
        key, size, place = following, size + uint64(length > 0), place + length
    return int(size)


@kernel()
def _decode(
    found: Integers,
    places: Integers,
    least: Integers,
    stride: int,
    rounds: int,
    pulls: Integers,
    sums: Integers,
    lengths: Integers,
) -> None:
    last = len(pulls) - 1
    for row in range(len(lengths)):
        key, left = found[row, 0], rounds
        for arm in range(last):
            count = (key & (1 << places[arm]) - 1) >> places[arm + 1]
            field = uint64(last + arm)
            gain = (key & (1 << places[field]) - 1) >> places[field + uint64(1)]
            pulls[arm, row], sums[arm, row], left = count, gain + count * least[arm], left - count
        pulls[last, row], sums[last, row] = left, found[row, 1] * stride + left * least[last]
        lengths[row] = found[row, 2]


@kernel(fastmath={"reassoc"})
def likely_stretches(
    values: Floats, lengths: Integers, cut: float, row_cost: int
) -> tuple[Integers, Integers, float]:
    """Each row's offset and length without its ends below the cut, and the sum of what is left out.

    A row that is worth less than so many states at the cut is left out whole.
    """
    offsets, kept = np.empty_like(lengths), np.empty_like(lengths)
    start, dropped, worth = 0, 0.0, row_cost * cut
    for row, length in enumerate(lengths):
        low, high = start, start + length
        if values[uint64((low + high) >> 1)] < worth:
            total = 0.0
            for i in range(length):
                total += values[uint64(start + i)]
            if total < worth:
                dropped, high = dropped + total, low
        while low < high and values[uint64(low)] < cut:
            dropped += values[uint64(low)]
            low += 1
        while low < high and values[uint64(high - 1)] < cut:
            dropped += values[uint64(high - 1)]
            high -= 1
        offsets[row], kept[row] = low - start, high - low
        start += length
    return offsets, kept, dropped
