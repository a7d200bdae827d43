"""The two steps that `levels` takes at each level. Every result is a lower bound.

Tables are indexed by a number of pulls last. Indices are unsigned where that lets a loop vectorize.
"""

from __future__ import annotations

from typing import NamedTuple, TypeAlias

import numpy as np

from regret_exact.exact.compiling import kernel, uint64
from regret_exact.exact.numbers import Floats, Integers

_Trimmed: TypeAlias = tuple[int, Floats]
"""A table without its empty ends: the first index, and the entries from there on."""

DOWN = 1 - 2.0**-52
"""A rounded sum times this, rounded again, does not exceed the true sum."""
UNRANKED = -1
TAPS = 8
HELD, LEFT, PULLED = range(3)


class Streams(NamedTuple):
    """A record is an arm's pulls n, and its sum as s steps above the least that they can give."""

    chances: Floats
    """[arm, step] of one reward."""
    ranks: Integers
    """[n, s]; UNRANKED where no arm is likely ever to be."""
    floors: Integers
    """[n, s]: the lowest rank from there to the end of the row."""
    ends: Integers
    """[n, 2]: where each row's ranked records start and stop."""
    records: Integers
    """[record, 2], by falling rank and then by rising n."""
    levels: Integers
    """Where each level's records start, and the end of the last."""
    waiting: Floats
    """[arm, n, s]: the chance that this is the arm's first record at or below the level."""
    laws: Floats
    """[arm, n]: the sums of those rows."""
    room: Floats
    """[arm, n]: about the chance that the others leave room for an nth pull. It guides cuts."""


@kernel()
def descend(
    streams: Streams, level: int, stop: int, cut: float, least_stake: float, most_bytes: float
) -> tuple[int, Floats, Floats, Floats]:
    """Goes down to the first level, before `stop`, at which some arm has a stake, and through it.

    Gives the next level; the laws without the mass that was held at this one; its waves
    [wave, kind, arm, n]; and their stakes [wave, arm], the pulls that they may add in time.
    """
    laws, arms = streams.laws, len(streams.laws)
    while level < stop:
        records = streams.records[streams.levels[level] : streams.levels[level + 1]]
        level += 1
        masses = _take(streams, records, cut, True)
        if not masses.any():
            continue
        rest, count = laws.copy(), 0
        waves, stakes = np.zeros((1, 3, *laws.shape)), np.zeros((1, arms))
        while masses.any():
            if count == len(waves):
                if 4 * waves.nbytes > most_bytes:
                    raise MemoryError
                waves, stakes = _doubled(waves), _doubled(stakes)
            _wave(streams, records, masses, cut, waves[count], stakes[count])
            masses, count = _take(streams, records, cut, False), count + 1
        if stakes.sum(axis=0).max() > least_stake:
            return level, rest, waves[:count], stakes[:count]
    return level, laws, np.empty((0, 3, *laws.shape)), np.zeros((0, arms))


@kernel()
def _take(streams: Streams, records: Integers, cut: float, from_laws: bool) -> Floats:
    """Removes the mass [arm, record] that waits at these records, and gives what matters of it."""
    waiting, ends = streams.waiting, streams.ends
    masses = np.zeros((len(waiting), len(records)))
    for arm in range(len(waiting)):
        for index in range(len(records)):
            n, s = records[index, 0], records[index, 1]
            mass = waiting[arm, n, s]
            if mass:
                masses[arm, index] = mass * (mass * streams.room[arm, n + 1] >= cut)
                waiting[arm, n, s] = 0
                if from_laws:
                    streams.laws[arm, n] = _sum(waiting[arm, n], ends[n, 0], ends[n, 1])
    return masses


@kernel(fastmath={"contract"})
def _wave(
    streams: Streams, records: Integers, masses: Floats, cut: float, found: Floats, stakes: Floats
) -> None:
    """Pulls each arm from these records, with these masses, until its rank is no higher again.

    Notes [kind, arm, n]: the mass that was HELD at the level, the mass that LEFT for a lower one,
    and the mass that was PULLED for the nth time.
    """
    chances, ranks, floors, ends, _, _, waiting, laws, room = streams
    level, steps = ranks[records[0, 0], records[0, 1]], chances.shape[1]
    row, later = np.empty(ranks.shape[1] + steps), np.empty(ranks.shape[1] + steps)
    for arm in range(len(chances)):
        source = n = low = high = 0
        while low < high or source < len(records):
            if low >= high:
                n = records[source, 0]
            while source < len(records) and records[source, 0] == n:
                if masses[arm, source]:
                    s = records[source, 1]
                    if low >= high:
                        low = high = s
                    for gap in range(min(s, high), max(s, low)):
                        row[gap] = 0
                    row[s], low, high = masses[arm, source], min(s, low), max(s + 1, high)
                    found[HELD, arm, n] += masses[arm, source]
                source += 1
            if low >= high:
                continue
            n += 1
            found[PULLED, arm, n] = _sum(row, low, high)
            stakes[arm] += found[PULLED, arm, n] * room[arm, n]
            for s in range(low, high + steps):
                later[uint64(s)] = 0
            for step in range(steps):
                chance = chances[arm, step]
                for s in range(low, high):
                    later[uint64(s + step)] += chance * row[uint64(s)]
            row, later = later, row
            low, high = max(low, ends[n, 0]), min(high + steps - 1, ends[n, 1])
            for s in range(low, high):
                if floors[n, s] > level:
                    break
                if ranks[n, s] <= level and row[s]:
                    if ranks[n, s] != UNRANKED:
                        waiting[arm, n, s] = (waiting[arm, n, s] + row[s]) * DOWN
                        found[LEFT, arm, n] += row[s] * (ranks[n, s] < level)
                    row[s] = 0
            if found[LEFT, arm, n] > 0:
                laws[arm, n] = (laws[arm, n] + found[LEFT, arm, n]) * DOWN
            while low < high and row[low] * room[arm, n] < cut:
                low += 1
            while low < high and row[high - 1] * room[arm, n] < cut:
                high -= 1


@kernel()
def count_pulls(
    laws: Floats, waves: Floats, tied: Integers, rule: Floats, error: float, by_round: bool
) -> Floats:
    """[arm, n]: the chance that a tied arm has its nth pull at this level and within the horizon.

    With `by_round`, n is the round of the pull instead. `laws` has the mass that was never held.
    `rule` [node, side, kind, wave] weighs the waves of the arms before and after the one pulled.
    """
    result, size = np.zeros(laws.shape), laws.shape[1]
    pulls = np.array([_sum(waves[i, PULLED].ravel(), 0, laws.size) for i in range(len(waves))])
    cut = error / max(100 * pulls.sum(), 1e-6)
    held = np.array([_trimmed(0, row, 0.0)[0] for row in waves[0, HELD]])
    fewest = np.minimum(held, np.array([_trimmed(0, law, cut)[0] for law in laws]))
    # From here on, pulls are counted above the fewest, and they must add to less than `spare`.
    spare = size - fewest.sum()
    room = spare - 1 - (held - fewest)[tied].min()
    if room <= 0:
        return result
    untied = one = 0, np.ones(1)
    for arm in range(len(laws)):
        if arm not in tied:
            untied = _product(untied, _trimmed(0, laws[arm, fewest[arm] :], cut), room, cut)
    for node in rule:
        cut = error / max(30 * len(rule) * (node[0, PULLED] * pulls).sum(), 1e-6)
        later = [one]
        for arm in tied[:0:-1]:
            law = _mixed(laws, waves, node[1], arm, fewest[arm], room, cut)
            later.append(_product(later[-1], law, room, cut))
        earlier = untied
        for arm in tied:
            others = _product(earlier, later.pop(), room, 0.0)
            pulled = np.zeros(min(spare, size - fewest[arm]))
            for index in range(len(waves)):
                _add(pulled, node[0, PULLED, index], waves[index, PULLED, arm, fewest[arm] :])
            if by_round:
                first, chances = _product(_trimmed(0, pulled, 0.0), others, spare, 0.0)
                _add(result[arm, fewest.sum() + first :], 1.0, chances)
            elif len(others[1]):
                at_most = others[1].cumsum()
                for n in range(min(len(pulled), spare - others[0])):
                    index = min(spare - 1 - n - others[0], len(at_most) - 1)
                    result[arm, uint64(fewest[arm] + n)] += pulled[n] * at_most[uint64(index)]
            if later:
                law = _mixed(laws, waves, node[0], arm, fewest[arm], room, cut)
                earlier = _product(earlier, law, room, cut)
    return result


@kernel()
def _mixed(
    laws: Floats, waves: Floats, weights: Floats, arm: int, first: int, room: int, cut: float
) -> _Trimmed:
    law = laws[arm, first : first + room].copy()
    for index in range(len(waves)):
        for kind in (HELD, LEFT):
            _add(law, weights[kind, index], waves[index, kind, arm, first:])
    return _trimmed(0, law, cut)


@kernel(fastmath={"contract"})
def _product(left: _Trimmed, right: _Trimmed, room: int, cut: float) -> _Trimmed:
    """The convolution, at the indices below `room`."""
    first, taps, signal = left[0] + right[0], left[1], right[1]
    if len(taps) > len(signal):
        taps, signal = signal, taps
    size = min(room - first, len(taps) + len(signal) - 1) if len(taps) else 0
    if size <= 0:
        return room, np.zeros(0)
    # Padded, so that each pass over the sums can take several taps.
    weights, padded = np.zeros(len(taps) + TAPS), np.zeros(len(signal) + 2 * TAPS)
    _add(weights, 1.0, taps)
    _add(padded[TAPS:], 1.0, signal)
    sums = np.zeros(size)
    for at in range(0, min(len(taps), size), TAPS):
        for i in range(min(size - at, len(signal) + TAPS - 1)):
            total = sums[uint64(at + i)]
            for k in range(TAPS):
                total += weights[uint64(at + k)] * padded[uint64(i + TAPS - k)]
            sums[uint64(at + i)] = total
    return _trimmed(first, sums, cut)


@kernel()
def _trimmed(first: int, table: Floats, cut: float) -> _Trimmed:
    low, high = 0, len(table)
    while low < high and table[uint64(low)] <= cut:
        low += 1
    while low < high and table[uint64(high - 1)] <= cut:
        high -= 1
    return first + low, table[low:high]


@kernel()
def _doubled(table: Floats) -> Floats:
    longer = np.zeros((2 * len(table), *table.shape[1:]))
    _add(longer.reshape(-1), 1.0, table.reshape(-1))
    return longer


@kernel(fastmath={"contract"})
def _add(target: Floats, weight: float, source: Floats) -> None:
    if weight:
        for i in range(min(len(target), len(source))):
            target[i] += weight * source[i]


@kernel(fastmath={"reassoc"})
def _sum(table: Floats, low: int, high: int) -> float:
    total = 0.0
    for i in range(low, high):
        total += table[uint64(i)]
    return total
