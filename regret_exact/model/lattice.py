"""The lattice of counts, one layer for each number of completed pulls.

A layer stores rows. The states of a row differ only in the last arm's reward sum, which climbs by
a fixed stride, so a round of play moves long stretches of states by the same distance. Rows that
no path reaches are absent, and the others are cropped to the stretch that is reached.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, cached_property
from itertools import groupby
from math import gcd, lcm
from operator import itemgetter

import numpy as np

from regret_exact.exact.arrays import Array, group, pack, ragged_range, starts_of
from regret_exact.exact.numbers import Integers, Mask
from regret_exact.model.history import Counts

MAX_ROW_GAP = 8
"""Outcomes spread over more grid points than this each would leave rows mostly empty."""


@dataclass(frozen=True)
class Lattice:
    """Rewards as whole multiples of 1/denominator, and the moves that a round can make."""

    denominator: int
    moves: tuple[tuple[int, int], ...]
    """(arm, reward in units), for every possible outcome."""
    stride: int
    """The step along a row; 0 when each state is a row of its own."""
    fits_floats: bool
    """Whether distinct sample means are sure to round to distinct floats."""

    @classmethod
    def of(cls, outcomes: Sequence[Sequence[Fraction]], horizon: int, rows: bool) -> Lattice:
        denominator = lcm(*(x.denominator for arm in outcomes for x in arm))
        units = [[int(x * denominator) for x in arm] for arm in outcomes]
        moves = tuple((arm, x) for arm, rewards in enumerate(units) for x in rewards)
        fits_floats = means_fit_floats(denominator, max(abs(x) for _, x in moves), horizon)
        last = units[-1]
        stride = gcd(*(x - last[0] for x in last))
        dense = max(last) - min(last) <= stride * MAX_ROW_GAP * len(last)
        return cls(denominator, moves, stride if rows and dense and fits_floats else 0, fits_floats)

    @property
    def arms(self) -> int:
        return self.moves[-1][0] + 1

    @cached_property
    def rewards(self) -> list[list[int]]:
        """Each arm's, in units."""
        return [[x for _, x in moves] for _, moves in groupby(self.moves, itemgetter(0))]

    @cached_property
    def paid_moves(self) -> list[tuple[int, Fraction]]:
        return [(arm, Fraction(x, self.denominator)) for arm, x in self.moves]

    def origin(self, memory: Hashable) -> Layer:
        zeros = np.zeros((self.arms, 1), np.int64)
        sums = zeros if self.fits_floats else zeros.astype(object)
        return Layer(self, 0, zeros, sums, zeros[0] + 1, zeros[0], (memory,))


@dataclass(frozen=True, eq=False)
class Layer:
    """The reachable states after `played` rounds, in rows sorted by pulls."""

    lattice: Lattice
    played: int
    pulls: Integers
    """[arm, row]"""
    sums: Integers
    """[arm, row], in the lattice's units, at the row's first state; long unless `fits_floats`."""
    lengths: Integers
    memory: Integers
    """Each row's index into `memories`."""
    memories: tuple[Hashable, ...]

    @property
    def rows(self) -> int:
        return len(self.lengths)

    @cached_property
    def size(self) -> int:
        """The number of states."""
        return int(self.lengths.sum())

    @cached_property
    def starts(self) -> Integers:
        """The index of each row's first state."""
        return starts_of(self.lengths)

    @cached_property
    def blocks(self) -> tuple[Integers, Integers]:
        """The first row of each stretch of rows with equal pulls, and each row's stretch."""
        new = np.append(True, (self.pulls[:, 1:] != self.pulls[:, :-1]).any(axis=0))
        return np.flatnonzero(new), np.cumsum(new) - 1

    def per_state(self, per_row: Array) -> Array:
        return np.repeat(per_row, self.lengths, axis=-1)

    def along_rows(self, first: Integers, step: int) -> Integers:
        """For each state, its row's entry of `first` plus `step` times its place in the row."""
        return ragged_range(first, self.lengths, step)

    def states(self) -> Layer:
        """The same states, each in a row of its own."""
        if self.size == self.rows:
            return self
        sums = self.per_state(self.sums)
        sums[-1] = self.along_rows(self.sums[-1], self.lattice.stride)
        return replace(
            self,
            pulls=self.per_state(self.pulls),
            sums=sums,
            lengths=np.ones(self.size, np.int64),
            memory=self.per_state(self.memory),
        )

    def select(self, rows: Integers | Mask | slice) -> Layer:
        return replace(
            self,
            pulls=self.pulls[:, rows],
            sums=self.sums[:, rows],
            lengths=self.lengths[rows],
            memory=self.memory[rows],
        )

    def cropped(self, offsets: Integers, lengths: Integers) -> Layer:
        """One stretch of each row, without the rows and the memories that this leaves empty."""
        kept = np.flatnonzero(lengths)
        sums = self.sums.take(kept, axis=1)
        sums[-1] += offsets[kept] * self.lattice.stride
        memory, memories = self.memory[: len(kept)], self.memories
        if len(memories) > 1:
            memory, first = group(self.memory[kept], len(memories))
            memories = tuple(memories[index] for index in self.memory[kept[first]].tolist())
        pulls = self.pulls.take(kept, axis=1)
        return Layer(self.lattice, self.played, pulls, sums, lengths[kept], memory, memories)

    def records(self, levels: Integers) -> tuple[Integers, Integers, Integers]:
        """Lists the pairs of a level [arm, row], such as the pulls, and a sum that arms have.

        Gives the index [arm, row] of each, and the levels and sums. Along a row, the last arm takes
        consecutive ones. Some that no arm has may lie between them.
        """
        stride, paid = self.lattice.stride, self.lattice.rewards
        # Arms that pay like the last one share its stretches of records. Others are listed singly.
        single = len(levels) if not stride else 0 if paid.count(paid[-1]) == len(paid) else -1
        listed = levels[:single], levels[0, :0], self.sums[0, :0]
        if single:
            level, sums = levels[:single].ravel(), self.sums[:single].ravel()
            where, first = group(*pack([level, sums]))
            listed = where.reshape(-1, self.rows), level[first], sums[first]
        if not stride:
            return listed
        first = self.blocks[0] if levels is self.pulls else np.arange(self.rows)
        level, sums = levels[single:, first].ravel(), self.sums[single:]
        low, high = (end.reduceat(sums, first, axis=1) for end in (np.minimum, np.maximum))
        high[-1] = np.maximum.reduceat(sums[-1] + (self.lengths - 1) * stride, first)
        case, example = group(level, int(level.max()) + 1)
        lengths = (high - low).ravel() // stride + 1
        start, spans, places = hulls(case, len(example), low.ravel(), lengths, stride)
        shifts = (places.reshape(low.shape) + len(listed[1])) * stride - low
        where = shifts.repeat(np.diff(first, append=self.rows), axis=1)
        where += sums
        found = (
            where if stride == 1 else where // stride,
            level[example].repeat(spans),
            ragged_range(start, spans, stride),
        )
        if not single:
            return found
        where, level, sums = map(np.concatenate, zip(listed, found))
        return where, level, sums

    def pooled(self) -> tuple[Layer, Integers]:
        """The states with equal pulls and total reward as one, and where each row begins there.

        The last arm is given the whole reward. The lattice must have a stride.
        """
        stride, totals = self.lattice.stride, self.sums.sum(axis=0)
        row, first = group(*pack([self.blocks[1], totals % stride]))
        sums = np.zeros((len(self.sums), len(first)), np.int64)
        sums[-1], lengths, places = hulls(row, len(first), totals, self.lengths, stride)
        return replace(self.select(first), sums=sums, lengths=lengths), places

    def counts(self, number: Callable[[Fraction], Fraction] = Fraction) -> list[Counts]:
        """The first state of each row, with each distinct sum made a `number` once."""
        reward = cache(lambda units: number(Fraction(units, self.lattice.denominator)))
        sums = zip(*(map(reward, column) for column in self.sums.tolist()))
        return list(map(Counts, zip(*self.pulls.tolist()), sums))


def means_fit_floats(denominator: int, largest: int, rounds: int) -> bool:
    """Whether distinct sample means stay distinct as floats, given a bound on the units."""
    return max(denominator, largest) * (rounds + 1) ** 2 < 2**50


def place_in_block(pulls: Integers, successes: Integers) -> Integers:
    """The index of each state [arm, state] among all those with its pulls, in C order."""
    place: Integers = 0 * pulls[0]
    for n, s in zip(pulls, successes):
        place = place * (n + 1) + s
    return place


def hulls(
    groups: Integers, count: int, first: Integers, lengths: Integers, stride: int
) -> tuple[Integers, Integers, Integers]:
    """For each group of stretches, the start and length of the least stretch that covers them.

    Also gives where each stretch starts when those covers are laid end to end.
    """
    low, high = np.full(count, first.max()), np.full(count, first.min())
    np.minimum.at(low, groups, first)
    np.maximum.at(high, groups, first + lengths * stride)
    spans = (high - low) // stride
    places = (starts_of(spans) * stride - low).take(groups)
    places += first
    return low, spans, places if stride == 1 else places // stride
