"""Both sides of each identity, multiplied out over a whole tree. This does not use the kernel."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from operator import mul
from typing import TYPE_CHECKING, NamedTuple

from regret_exact.exact.budget import Progress

if TYPE_CHECKING:
    from flint import fmpq_mpoly as Polynomial

Moves = Sequence[tuple[int, "Polynomial", "Polynomial"]]
"""At one history: each arm and reward, with the probability of both."""


class _Totals(NamedTuple):
    """What one path has added up, round by round."""

    counts: tuple[int, ...]
    reward: Polynomial
    pseudo: Polynomial
    noise: Polynomial


@dataclass(frozen=True)
class Expansion:
    holds: dict[str, bool]
    """By the name of the theorem, and under "conditional_mean" for the hypothesis."""
    histories: int
    paths: int
    expected_regret: Polynomial
    """Of the pseudo-regret."""


def expand(
    levels: Sequence[Sequence[Moves]],
    means: Sequence[Polynomial],
    best_mean: Polynomial,
    progress: Progress | None = None,
) -> Expansion:
    """`levels[t]` holds the histories of t rounds, in the order of the moves that lead to them."""
    horizon, zero = len(levels), 0 * best_mean
    gaps = [best_mean - mean for mean in means]
    centred = all(
        sum(p * (means[arm] - y) for played, y, p in moves if played == arm) == 0
        for level in levels
        for moves in level
        for arm in {played for played, _, _ in moves}
    )

    paths = [_Totals((0,) * len(means), zero, zero, zero)]
    for level in levels:
        paths = [
            _Totals(
                (*path.counts[:arm], path.counts[arm] + 1, *path.counts[arm + 1 :]),
                path.reward + reward,
                path.pseudo + gaps[arm],
                path.noise + (means[arm] - reward),
            )
            for path, moves in zip(paths, level)
            for arm, reward, _ in moves
        ]
    benchmark = horizon * best_mean

    # Averaging from the leaves up is the sum of probability times value, with common factors kept.
    averages: list[Sequence[Polynomial | int]]
    averages = [[benchmark - path.reward, path.pseudo, *path.counts] for path in paths]
    for done, level in enumerate(reversed(levels), 1):
        below = iter(averages)
        averages = [
            [
                sum(p * value for (_, _, p), value in zip(moves, column))
                for column in zip(*islice(below, len(moves)))
            ]
            for moves in level
        ]
        if progress is not None:
            progress(done / horizon)
    realized, pseudo, *counts = averages[0]

    def by_arm(counts: Sequence[Polynomial | int]) -> Polynomial:
        return sum(map(mul, gaps, counts), zero)

    holds = {
        "decomposition": all(benchmark - x.reward == x.pseudo + x.noise for x in paths),
        "arm_by_arm": all(x.pseudo == by_arm(x.counts) for x in paths),
        "conditional_mean": centred,
        "equal_expectations": realized == pseudo,
        "expected_arm_by_arm": pseudo == by_arm(counts),
        "expected_counts": sum(counts) == horizon,
    }
    return Expansion(holds, sum(map(len, levels)), len(paths), zero + pseudo)
