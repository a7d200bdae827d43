"""Who may lead along each row, by bisection instead of state by state."""

from __future__ import annotations

import numpy as np

from regret_exact.exact.compiling import kernel, uint64
from regret_exact.exact.numbers import Floats, Integers, Mask


def contested_rows(
    lower: Floats, upper: Floats, where: Integers, lengths: Integers
) -> tuple[Integers, Mask]:
    """As `scores.contested_states`."""
    # Pages that are never touched cost nothing, and there is seldom a third stretch to a row.
    for room in (3 * len(lengths), int(lengths.sum())):
        stretches = np.empty((4, room), np.int64)
        size, masks = _contest(lower, upper, np.ascontiguousarray(where), lengths, stretches)
        if size >= 0:
            break
    return stretches[:, :size], (masks >> np.arange(len(where))[:, None] & 1).astype(bool)


@kernel()
def _contest(
    lower: Floats, upper: Floats, where: Integers, lengths: Integers, stretches: Integers
) -> tuple[int, Integers]:
    """Gives the number of stretches, or -1 if they do not fit, and each choice's bit mask."""
    last = len(where) - 1
    rises_until = np.empty(len(lower), np.int32)
    rises_until[-1] = end = len(lower)
    for i in range(len(lower) - 1, 0, -1):
        this, before = uint64(i), uint64(i - 1)
        end = end if (lower[before] <= lower[this]) & (upper[before] <= upper[this]) else i
        rises_until[before] = end

    size = 0
    for row in range(len(lengths)):
        floor, ceiling, rivals = -np.inf, -np.inf, 0
        for arm in range(last):
            record = uint64(where[arm, row])
            floor, ceiling = max(floor, lower[record]), max(ceiling, upper[record])
        for arm in range(last):
            rivals |= (upper[uint64(where[arm, row])] >= floor) << arm
        first = start = where[last, row]
        stop, latest = first + lengths[row], 0
        while start < stop:
            end = min(stop, rises_until[uint64(start)])
            near, count = start, end - start
            while count > 1:
                half = count >> 1
                near, count = near + half * (upper[uint64(near + half - 1)] < floor), count - half
            near += upper[uint64(near)] < floor
            while start < end:
                until, mask = (near, rivals) if start < near else (end, 1 << last)
                if start >= near and lower[uint64(start)] <= ceiling:
                    until, mask, latest = start + 1, rivals | 1 << last, 0
                if mask == latest:
                    stretches[2, uint64(size - 1)] += until - start
                elif size == stretches.shape[1]:
                    return -1, np.empty(0, np.int64)
                else:
                    at, size, latest = uint64(size), size + 1, mask
                    stretches[0, at], stretches[1, at] = row, start - first
                    stretches[2, at], stretches[3, at] = until - start, mask
                start = until

    choices = np.zeros(2 << last, np.int64)
    for i in range(size):
        choices[uint64(stretches[3, i])] = 1
    masks = np.flatnonzero(choices)
    choices[masks] = np.arange(len(masks))
    for i in range(size):
        stretches[3, i] = choices[uint64(stretches[3, i])]
    return size, masks
