"""Long integers cut into machine words, on which compiled loops can work."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise, starmap

import gmpy2
import numpy as np
from numpy.typing import NDArray

from regret_exact.exact.arrays import Array, objects, starts_of
from regret_exact.exact.budget import checkpoint
from regret_exact.exact.compiling import kernel, overload, types, uint64
from regret_exact.exact.numbers import Integers
from regret_exact.exact.threads import Workers

UNPACK_STATES = 1 << 14


@dataclass(frozen=True, eq=False)
class Words:
    """An integer is the sum of its words, word j times 2^(bits j).

    A word may exceed 2^bits: its carry is passed on when it is next read. The top word never
    carries, so consecutive integers can be read as one long number.
    """

    values: NDArray[np.uint64]
    """[integer, word]"""
    bits: int
    """A multiple of 8, from 32 on."""

    @classmethod
    def of(cls, integers: Array, bits: int, words: int) -> Words:
        size = bits // 8
        packed = b"".join([x.to_bytes(size * words, "little") for x in integers.tolist()])
        padded = np.zeros((len(integers), words, 8), np.uint8)
        padded[..., :size] = np.frombuffer(packed, np.uint8).reshape(-1, words, size)
        return cls(padded.view("<u8")[..., 0].astype(np.uint64), bits)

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

    def overlaid(
        self, lengths: Integers, factors: Array, places: Integers, size: int, cuts: list[int]
    ) -> Array:
        """Sums, to which each stretch of these integers adds from its place on, times its factor.

        Stretches that a cut separates have no sum in common. All the integers together must fit in
        the words of one.
        """
        extra = -(-max(factors.tolist()).bit_length() // self.bits)
        multipliers = Words.of(factors, self.bits, max(extra, 1)).values
        checkpoint(allocating=24 * size * (self.values.shape[1] + extra))
        halves = np.zeros((size, 2 * (self.values.shape[1] + extra)), np.uint64)
        starts, bits = starts_of(lengths), np.uint64(self.bits)

        def add(parts: list[slice]) -> None:
            for part in parts:
                stretches = starts[part], lengths[part], multipliers[part], places[part]
                _overlay(halves, self.values, bits, *stretches)

        with Workers() as workers:
            for _ in workers.in_batches(add, starmap(slice, pairwise(cuts)), 1):
                checkpoint()
        return Words(halves[:, ::2] | halves[:, 1::2] << bits // 2, self.bits).integers()


def carried(word: float, before: float, bits: np.uint64) -> float:
    """A word less its own carry, and with that of the word before it. A float stays as it is."""
    raise NotImplementedError("Only for compiled code.")


@overload(carried, strict=False)  # type: ignore[untyped-decorator]
def _carried_by_type(word: object, *_: object) -> object:
    if isinstance(word, types.Float):
        return lambda word, before, bits: word
    return lambda word, before, bits: (word & (uint64(1) << bits) - uint64(1)) + (before >> bits)


@kernel()
def _overlay(
    sums: NDArray[np.uint64],
    values: NDArray[np.uint64],
    bits: np.uint64,
    starts: Integers,
    lengths: Integers,
    factors: NDArray[np.uint64],
    places: Integers,
) -> None:
    """In half words, whose products fit a word. The sums are left with no carries."""
    half, words, width = bits >> uint64(1), values.shape[1], sums.shape[1]
    mask, flat = (uint64(1) << half) - uint64(1), sums.reshape(-1)
    padded = np.zeros(lengths.max() * width, np.uint32)
    # A product is below 2^(bits + 1), so this many can be added before the carries must move.
    room, added, since = 1 << 62 - np.int64(bits), 0, 0
    for stretch in range(len(starts)):
        for state in range(lengths[stretch]):
            source = uint64(starts[stretch] + state)
            for j in range(words):
                word = carried(values[source, j], values[source, j - 1], bits)
                at = uint64(state * width + 2 * j)
                padded[at], padded[at + uint64(1)] = word & mask, word >> half
        first, count = places[stretch] * width, lengths[stretch] * width
        for j in range(2 * factors.shape[1]):
            digit = np.uint32(factors[stretch, j >> 1] >> half * uint64(j & 1) & mask)
            if digit > 0:
                for i in range(count - j):
                    flat[uint64(first + j + i)] += uint64(digit) * uint64(padded[uint64(i)])
                added += 1
            if added == room:
                _carry(sums, half, places[since : stretch + 1], lengths[since : stretch + 1])
                added, since = 0, stretch
    _carry(sums, half, places[since:], lengths[since:])


@kernel()
def _carry(sums: NDArray[np.uint64], bits: np.uint64, places: Integers, lengths: Integers) -> None:
    for state in range(places.min(), (places + lengths).max()):
        carry = uint64(0)
        for j in range(sums.shape[1]):
            carry += sums[uint64(state), j]
            sums[uint64(state), j], carry = carry & (uint64(1) << bits) - uint64(1), carry >> bits


@kernel()
def _carried_bytes(values: NDArray[np.uint64], bits: int) -> NDArray[np.uint8]:
    """The integers end to end, least significant byte first."""
    packed = np.empty(values.size * (bits // 8), np.uint8)
    carry, position = uint64(0), uint64(0)
    for word in values.ravel():
        carry += word
        for _ in range(bits // 8):
            packed[position] = carry & uint64(255)
            carry, position = carry >> uint64(8), position + uint64(1)
    return packed
