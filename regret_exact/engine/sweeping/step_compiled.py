"""`Step.apply`, compiled for floats and for long integers cut into machine words.

Indices are unsigned, so that Numba need not allow for negative ones and the loops vectorize.
Slices would do that too, but each costs a count of references.
"""

from __future__ import annotations

from collections.abc import Callable

import gmpy2
import numpy as np

from regret_exact.engine.sweeping.step import Shares, Step
from regret_exact.engine.sweeping.words import Words, carried
from regret_exact.exact.arrays import Array, objects
from regret_exact.exact.compiling import kernel, uint64
from regret_exact.exact.numbers import Integers, Mask
from regret_exact.exact.recycling import Recycler
from regret_exact.exact.threads import Workers

BATCH = 128
"""Pieces that are taken one move at a time, and stay in the cache for the next move."""
CLEARED_AHEAD = 8192
"""Clearing just ahead of the writes keeps those words in the cache."""
_NO_SHARES = Shares(np.zeros((0, 0), np.int64), np.zeros(0, np.int64), np.zeros((0, 0), np.int64))


class Buffer:
    """A layer's values [state, word], which a kernel may still be writing. See `Words` for bits."""

    def __init__(self, values: Array, bits: int = 0) -> None:
        self.bits, self._values, self._memory = bits, values, Recycler()
        self._wait: Callable[[], object] = tuple
        self._renew(*values.shape)[:] = values

    @property
    def values(self) -> Array:
        self._wait()
        self._wait = tuple
        return self._values

    @property
    def words(self) -> Words:
        return Words(self.values, self.bits)

    @property
    def bytes(self) -> int:
        return self._values.nbytes

    def sums(self, starts: Integers, workers: Workers) -> Array:
        """The values, added up from each start to the next."""
        # Halves of words add without overflow.
        parts = self.values.astype("<u8", copy=False).view("<u4") if self.bits else self.values
        sums = np.empty((len(starts), parts.shape[1]), np.uint64 if self.bits else float)
        workers.start(_add_up, starts * parts.shape[1], parts.size, parts.ravel(), sums)()
        if not self.bits:
            return sums[:, 0]
        places = range(0, self.bits * self.values.shape[1], self.bits)
        units = objects(gmpy2.mpz(1) << place + half for place in places for half in (0, 32))
        return np.asarray(sums.astype(object) @ units)

    def widen(self, words: int) -> None:
        if words > (known := self._values.shape[1]):
            old, new = self.values, self._renew(len(self.values), words)
            new[:, :known], new[:, known:] = old, 0

    def apply(self, step: Step, weights: Array, factors: Array, workers: Workers) -> None:
        """Returns while the kernel still runs, so that the next step is planned meanwhile."""
        source, words = self._padded, self.values.shape[1]
        target = self._renew(step.target.size, words).ravel()
        weights, factors = (np.ascontiguousarray(x, source.dtype) for x in (weights, factors))
        self._wait = workers.start(
            _apply,
            step.target.starts * words,
            len(target),
            *(target, source, words, np.uint64(self.bits), weights, factors, step.by_state),
            *map(np.ascontiguousarray, step.pieces),
            *(step.sources, step.landings, step.arms, step.first_with, step.target.pulls[0]),
            *(step.shares or _NO_SHARES),
        )

    def _renew(self, states: int, words: int) -> Array:
        # The first word needs one before it, to take no carry from.
        self._padded = self._memory.empty("values", (1 + states * words,), self._values.dtype.type)
        self._padded[0], self._values = 0, self._padded[1:].reshape(states, words)
        return self._values


@kernel()
def _apply(
    first_row: int,
    stop_row: int,
    row_starts: Integers,
    target: Array,
    source: Array,
    words: int,
    bits: np.uint64,
    weights: Array,
    factors: Array,
    by_state: bool,
    rows: Integers,
    offsets: Integers,
    lengths: Integers,
    columns: Integers,
    plays: Mask,
    sources: Integers,
    landings: Integers,
    arms: Integers,
    first_with: Integers,
    first_pulls: Integers,
    above: Integers,
    slopes: Integers,
    below: Integers,
) -> None:
    """Fills some rows of the target. Threads share no rows, so they need no locks."""
    low = cleared = row_starts[first_row]
    high = row_starts[stop_row] if stop_row < len(row_starts) else len(target)
    # Rows are sorted by the first arm's pulls, which a round raises by at most one.
    fewest, most = max(first_pulls[first_row] - 1, 0), first_pulls[stop_row - 1]
    taken, stop, one = np.empty(BATCH, np.uint64), first_with[most + 1], uint64(1)
    for batch in range(first_with[fewest], stop, BATCH):
        for move in range(len(arms)):
            arm, factor, size = uint64(arms[move]), factors[move], uint64(0)
            for index in range(batch, min(batch + BATCH, stop)):
                taken[size] = index
                size += uint64(plays[arm, uint64(index)])
            for index in range(size):
                piece = taken[index]
                row, offset, column = uint64(rows[piece]), offsets[piece], uint64(columns[piece])
                place, count = (landings[move, row] + offset) * words, lengths[piece] * words
                if not low <= place < high:
                    continue
                if place + count > cleared:
                    ahead = min(place + count + CLEARED_AHEAD, high)
                    for i in range(ahead - cleared):
                        target[uint64(cleared + i)] = 0
                    cleared = ahead
                to, at, count = (
                    uint64(place),
                    uint64((sources[row] + offset) * words),
                    uint64(count),
                )
                if len(slopes):
                    slope, part = slopes[move], 1 / below[move, row]
                    first = above[move, row] + offset * slope
                    for i in range(count):
                        share = (first + np.int64(i) * slope) * part
                        weight = weights[arm, column + i * uint64(by_state)] * share
                        target[to + i] += weight * source[at + i + one]
                elif not by_state:
                    same = weights[arm, column] * factor
                    for i in range(count):
                        target[to + i] += same * carried(source[at + i + one], source[at + i], bits)
                elif words == 1:
                    for i in range(count):
                        own = weights[arm, column + i] * factor
                        target[to + i] += own * source[at + i + one]
                else:
                    for state in range(uint64(lengths[piece])):
                        own = weights[arm, column + state] * factor
                        for i in range(state * uint64(words), (state + one) * uint64(words)):
                            target[to + i] += own * carried(
                                source[at + i + one], source[at + i], bits
                            )


@kernel(fastmath={"reassoc"})
def _add_up(first: int, stop: int, starts: Integers, parts: Array, sums: Array) -> None:
    """The count of roundings holds for any order of the additions."""
    width = sums.shape[1]
    for index in range(first, stop):
        start, end = starts[index], starts[index + 1] if index + 1 < len(starts) else len(parts)
        for column in range(width):
            total = sums.dtype.type(0)
            for i in range((end - start) // width):
                total += parts[uint64(start + column + i * width)]
            sums[index, column] = total
