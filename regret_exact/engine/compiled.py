"""`Step.apply`, compiled for floats and for long integers cut into machine words."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import gmpy2
import numpy as np
from numba import types, uint64
from numba.extending import overload

from regret_exact.engine.step import Shares, Step
from regret_exact.exact.arrays import objects
from regret_exact.exact.budget import checkpoint
from regret_exact.exact.compiling import kernel
from regret_exact.exact.numbers import Integers
from regret_exact.exact.threads import Workers
from regret_exact.model.lattice import Array

UNPACK_STATES = 1 << 14
_NO_SHARES = Shares(np.zeros((0, 0), np.int64), np.zeros(0, np.int64), np.zeros((0, 0), np.int64))


class Buffer:
    """A layer's values [state, word]. Two arrays take turns, since fresh memory is slow to map.

    An integer is the sum of its words, word j times 2^(bits j). A word may exceed 2^bits: its carry
    is passed on when it is next read.
    """

    def __init__(self, values: Array, bits: int = 0) -> None:
        self._values, self.bits = values, bits
        self._wait: Callable[[], object] = tuple
        self._own, self._spare = values.ravel(), values.ravel()[:0].copy()

    @classmethod
    def of_integers(cls, integers: Array, bits: int, words: int) -> Buffer:
        size = bits // 8
        packed = b"".join(int(x).to_bytes(size * words, "little") for x in integers)
        padded = np.zeros((len(integers), words, 8), np.uint8)
        padded[..., :size] = np.frombuffer(packed, np.uint8).reshape(-1, words, size)
        return cls(padded.view("<u8")[..., 0].astype(np.uint64), bits)

    @property
    def values(self) -> Array:
        self._wait()
        self._wait = tuple
        return self._values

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

    def integers(self) -> Array:
        width = self.bits * self.values.shape[1]
        checkpoint(allocating=len(self.values) * (64 + width / 8))
        integers = np.zeros(len(self.values), object)
        for start in range(0, len(integers), UNPACK_STATES):
            checkpoint()
            packed = _carried_bytes(self.values[start : start + UNPACK_STATES], self.bits)
            found = gmpy2.unpack(gmpy2.mpz.from_bytes(packed.tobytes(), "little"), width)
            integers[start : start + len(found)] = objects(found)
        return integers

    def widen(self, words: int) -> None:
        if words > (known := self._values.shape[1]):
            old, new = self.values, self._swap(len(self.values), words)
            new[:, :known], new[:, known:] = old, 0

    def apply(self, step: Step, weights: Array, factors: Array, workers: Workers) -> None:
        """Returns while the kernel still runs, so that the next step is planned meanwhile."""
        source, words = self.values.ravel(), self.values.shape[1]
        target = self._swap(step.target.size, words).ravel()
        weights, factors = (np.ascontiguousarray(x, source.dtype) for x in (weights, factors))
        self._wait = workers.start(
            _apply,
            step.target.starts * words,
            len(target),
            *(target, source, words, np.uint64(self.bits), weights, factors, step.by_state),
            *step.pieces[:4],
            *(np.ascontiguousarray(step.pieces.plays), step.sources, step.landings, step.arms),
            *(step.first_with, step.target.pulls[0]),
            *(step.shares or _NO_SHARES),
        )

    def _swap(self, states: int, words: int) -> Array:
        if len(self._spare) < states * words:
            # Pages that are never touched cost nothing, so room to grow is free.
            dtype, self._spare = self._spare.dtype, self._spare[:0].copy()
            self._spare = np.empty(states * words * 2, dtype)
        self._own, self._spare = self._spare, self._own
        self._values = self._own[: states * words].reshape(states, words)
        return self._values


def _add_multiple(
    target: Array, at: int, source: Array, start: int, count: int, weight: Any, bits: Any
) -> None:
    raise NotImplementedError("Only for compiled code.")


# Indices are unsigned, so that Numba need not allow for negative ones and the loops vectorize.
# Slices would do that too, but each costs a count of references.
@overload(_add_multiple, inline="always", strict=False)  # type: ignore[untyped-decorator]
def _choose_add_multiple(target: Any, *_: Any) -> Any:
    def floats(
        target: Array, at: int, source: Array, start: int, count: int, weight: Any, bits: Any
    ) -> None:
        for i in range(count):
            target[uint64(at + i)] += weight * source[uint64(start + i)]

    def words(
        target: Array, at: int, source: Array, start: int, count: int, weight: Any, bits: Any
    ) -> None:
        # A state's top word never carries, so consecutive states can be read as one long number.
        mask = (uint64(1) << bits) - uint64(1)
        target[uint64(at)] += weight * (source[uint64(start)] & mask)
        for i in range(count - 1):
            word = (source[uint64(start + i + 1)] & mask) + (source[uint64(start + i)] >> bits)
            target[uint64(at + i + 1)] += weight * word

    return floats if isinstance(target.dtype, types.Float) else words


@kernel()
def _apply(
    first_row: int,
    stop_row: int,
    row_starts: Array,
    target: Array,
    source: Array,
    words: int,
    bits: Any,
    weights: Array,
    factors: Array,
    by_state: bool,
    rows: Array,
    offsets: Array,
    lengths: Array,
    columns: Array,
    plays: Array,
    sources: Array,
    landings: Array,
    arms: Array,
    first_with: Array,
    first_pulls: Array,
    above: Array,
    slopes: Array,
    below: Array,
) -> None:
    """Fills some rows of the target. Threads share no rows, so they need no locks."""
    low = cleared = row_starts[first_row]
    high = row_starts[stop_row] if stop_row < len(row_starts) else len(target)
    # Rows are sorted by the first arm's pulls, which a round raises by at most one.
    fewest, most = max(first_pulls[first_row] - 1, 0), first_pulls[stop_row - 1]
    for index in range(first_with[fewest], first_with[most + 1]):
        piece = uint64(index)
        row, offset = uint64(rows[piece]), offsets[piece]
        count, choice = lengths[piece], uint64(columns[piece])
        start = (sources[row] + offset) * words
        for move in range(len(arms)):
            arm = uint64(arms[move])
            if not plays[arm, piece]:
                continue
            place = (landings[move, row] + offset) * words
            if not low <= place < high:
                continue
            # Clearing just ahead of the writes keeps those words in the cache.
            if place + count * words > cleared:
                ahead = min(place + count * words + 512, high)
                for i in range(ahead - cleared):
                    target[uint64(cleared + i)] = 0
                cleared = ahead
            factor = factors[move]
            if len(slopes):
                slope, part = slopes[move], 1 / below[move, row]
                first = above[move, row] + offset * slope
                for i in range(count):
                    share = weights[arm, choice + uint64(i * by_state)] * (first + i * slope) * part
                    target[uint64(place + i)] += share * source[uint64(start + i)]
            elif not by_state:
                weight = weights[arm, choice] * factor
                _add_multiple(target, place, source, start, count * words, weight, bits)
            elif bits == 0:
                for i in range(count):
                    weight = weights[arm, choice + uint64(i)] * factor
                    target[uint64(place + i)] += weight * source[uint64(start + i)]
            else:
                for i in range(count):
                    weight, at = weights[arm, choice + uint64(i)] * factor, i * words
                    _add_multiple(target, place + at, source, start + at, words, weight, bits)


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


@kernel()
def _carried_bytes(values: Array, bits: int) -> Array:
    """The integers end to end, least significant byte first."""
    packed = np.empty(values.size * (bits // 8), np.uint8)
    carry, position = np.uint64(0), 0
    for word in values.ravel():
        carry += word
        for _ in range(bits // 8):
            packed[position] = carry & np.uint64(255)
            carry >>= np.uint64(8)
            position += 1
    return packed
