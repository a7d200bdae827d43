"""Many arms, for scores that depend on nothing but an arm's own record.

Each arm's scores are then a stream of its own, and the policy merges the streams in the order of
their lowest scores so far. So go down the levels of the score. At each, an arm waits at the first
record that is no higher, independently of the others, and a pull falls within the horizon if the
others' pulls, convolved, leave room for it.

Every step rounds down and leaves out what is negligible. The expected counts add to the horizon,
so what their lower bounds lack of it bounds all the errors together.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import accumulate, pairwise
from math import gcd
from operator import mul
from typing import TypeAlias

import numpy as np

from regret_exact.engine.job import Job
from regret_exact.engine.routes import tie_rules
from regret_exact.engine.routes.levels_compiled import (
    HELD,
    UNRANKED,
    Streams,
    count_pulls,
    descend,
)
from regret_exact.engine.routes.route import Additive, Route
from regret_exact.exact.budget import HUGE, Progress, checked, checkpoint, remaining
from regret_exact.exact.distribution import Distribution
from regret_exact.exact.enclosure import Enclosure
from regret_exact.exact.gate import rational
from regret_exact.exact.numbers import Floats, Integers, Value
from regret_exact.exact.scale import Scale, over_common_denominator
from regret_exact.exact.threads import Workers
from regret_exact.policies.policy import OwnIndex

ROUNDOFF = 2.0**-53
NEGLIGIBLE_MASS = 1e-16
NEGLIGIBLE_PULLS = 1e-12
"""What one level may leave out of an expected count."""
REVIEW_LEVELS = 512
BATCH = 8
_Tie: TypeAlias = tuple[Floats, Floats, Integers, Floats, float]
"""The arguments of `count_pulls`."""


@dataclass(frozen=True, eq=False)
class ByLevels(Route):
    at_least: Sequence[Sequence[Fraction]]
    """[arm, n - 1]: lower bounds on the chance of at least n pulls."""
    opening: int

    @classmethod
    def of(cls, job: Job, index: OwnIndex, progress: Progress | None) -> ByLevels | None:
        arms, size = job.setting.arms, job.horizon + 1
        tables = (8 * arms + 24) * size * (_grid(job)[2] * size + 1)
        if job.horizon <= _opening(index) * arms or tables > remaining()[1]:
            return None
        chances = _pulls(job, index, progress, by_round=False)
        for own in chances:
            own[: _opening(index)] = [Fraction(1)] * _opening(index)
        return cls(job, job.horizon, chances, _opening(index))

    @cached_property
    def _placed(self) -> list[Fraction]:
        return [sum(own, Fraction(0)) for own in self.at_least]

    @property
    def _lack(self) -> Fraction:
        return self.job.horizon - sum(self._placed, Fraction(0))

    @property
    def expected_counts(self) -> Sequence[Value]:
        return [Enclosure(x, x + self._lack) for x in self._placed]

    def mean(self, quantity: Additive) -> Value:
        worths = [rational(x, "a mean") for x in self.worths(quantity)]
        placed = sum(map(mul, worths, self._placed))
        return Enclosure(min(worths), max(worths)) * self._lack + placed

    def arm_probabilities(self) -> Sequence[Sequence[Value]]:
        arms, index = self.job.setting.arms, self.job.policy.own_index(self.job.setting)
        assert index  # It is asked for again, since it does not pickle.
        rounds = list(map(list, zip(*_pulls(self.job, index, None, by_round=True))))
        for t in range(self.opening * arms):
            in_turn = [Fraction(arm == t % arms) for arm in range(arms)]
            rounds[t] = [Fraction(1, arms)] * arms if index.opening == "random" else in_turn
        lacks = (1 - sum(row) for row in checked(rounds))
        return [[Enclosure.between(x, x + lack) for x in row] for row, lack in zip(rounds, lacks)]

    def has_law(self, *quantities: Additive) -> bool:
        return len(quantities) == 1 and _counted_arm(quantities[0]) is not None

    def law(self, *quantities: Additive) -> Distribution:
        (quantity,) = quantities
        arm, fewest = _counted_arm(quantity) or 0, self.opening
        most = self.job.horizon - fewest * (self.job.setting.arms - 1)
        tails = [Fraction(1), *self.at_least[arm], Fraction(0)][fewest : most + 2]
        weights, unit = over_common_denominator(
            [max(a - b, Fraction(0)) for a, b in pairwise(tails)]
        )
        values = ((n * quantity.per_pull[arm],) for n in range(fewest, most + 1))
        return Distribution.merged(values, weights, Scale(unit, absolute_error=2 * self._lack))


def _counted_arm(quantity: Additive) -> int | None:
    """The arm, if the quantity is a multiple of one count."""
    arms = [arm for arm, factor in enumerate(quantity.per_pull) if factor] or [0]
    return arms[0] if len(arms) == 1 and not quantity.per_reward else None


def _opening(index: OwnIndex) -> int:
    """Each arm's pulls before any score is read."""
    return index.opening if isinstance(index.opening, int) else int(index.opening != "none")


def _pulls(
    job: Job, index: OwnIndex, progress: Progress | None, by_round: bool
) -> list[list[Fraction]]:
    """[arm, n - 1]: the chance of an nth pull, or of a pull in round n, after the opening."""
    streams = _streams(job, index)
    nodes = waves = 1

    def ties() -> Iterator[_Tie]:
        nonlocal nodes, waves
        for laws, found, stakes in _levels(streams, progress):
            # Ties that recur are dear, and rare enough to be allowed a larger error.
            error = NEGLIGIBLE_PULLS * (30 if index.ties == "uniform" and len(found) > 1 else 1)
            (tied,) = (stakes.sum(axis=0) > error).nonzero()
            if not len(tied):
                continue
            if index.ties == "uniform" and len(tied) > 1:
                rule = tie_rules.uniform(
                    len(tied), found[:, HELD].sum(axis=(1, 2)), stakes.sum(axis=1), error
                )
            else:
                rule = tie_rules.in_order(len(found), index.ties != "last")
            nodes, waves = max(nodes, len(rule)), max(waves, len(found))
            yield laws, found, tied, rule, error

    def count(batch: list[_Tie]) -> Floats:
        return np.asarray(sum(count_pulls(*tie, by_round) for tie in batch))

    with Workers() as workers:
        chances = sum(workers.in_batches(count, ties(), BATCH), np.zeros(streams.laws.shape))
    # An arm's law is sums along rows and over waves, and then a convolution; then come the totals.
    roundings = job.setting.arms * (streams.ranks.shape[1] + job.horizon + 6 * waves + 8)
    roundings += 2 * job.horizon + nodes + BATCH + len(streams.levels) // BATCH
    lowered = np.where(chances > 1e-200, chances * (1 - 2 * roundings * ROUNDOFF), 0)
    return [list(map(Fraction, own[1:])) for own in lowered.tolist()]


def _levels(streams: Streams, progress: Progress | None) -> Iterator[tuple[Floats, Floats, Floats]]:
    """What `descend` gives for each level that matters, until the horizon is all but surely met."""
    levels = len(streams.levels) - 1
    for level in range(0, levels, REVIEW_LEVELS):
        streams.room[:] = _chances_of_room(streams.laws)
        unfinished = float(streams.laws[0, :-1] @ streams.room[0, 1:])
        if unfinished * streams.laws.shape[1] < 100 * NEGLIGIBLE_PULLS:
            return
        if progress is not None:
            progress(1 - unfinished)
        stop = min(level + REVIEW_LEVELS, levels)
        limits = NEGLIGIBLE_MASS, NEGLIGIBLE_PULLS, remaining()[1]
        while level < stop:
            checkpoint()
            try:
                level, laws, found, stakes = descend(streams, level, stop, *limits)
            except MemoryError:
                checkpoint(allocating=HUGE)
                raise
            if len(found):
                yield laws, found, stakes


def _grid(job: Job) -> tuple[int, int, int]:
    """In the lattice's units, the least reward and a step; and the steps to the largest."""
    rewards = [x for _, x in job.lattice.moves]
    least = min(rewards)
    step = gcd(*(x - least for x in rewards)) or 1
    return least, step, (max(rewards) - least) // step


def _streams(job: Job, index: OwnIndex) -> Streams:
    """Every arm, waiting at the end of the opening."""
    arms, size, opening = job.bandit.distributions, job.horizon + 1, _opening(index)
    lattice, (least, step, span) = job.lattice, _grid(job)
    chances = np.zeros((len(arms), span + 1))
    for (arm, x), p in zip(lattice.moves, (p for own in arms for _, p in own.possible)):
        # Lowered by what a pull's own roundings can add.
        chances[arm, (x - least) // step] = float(p) * (1 - (span + 4) * ROUNDOFF)

    waiting = np.zeros((len(arms), size, span * size + 1))
    laws, likely = np.zeros(waiting.shape[:2]), np.zeros(waiting.shape[1:], bool)
    last = job.horizon - 1 - opening * (len(arms) - 1)
    for arm, own in enumerate(chances):
        for n, row in enumerate(checked(accumulate([own] * last, np.convolve, initial=np.ones(1)))):
            likely[n, : len(row)] |= (row >= NEGLIGIBLE_MASS) & (n >= opening)
            if n == opening:
                waiting[arm, n, : len(row)] = np.where(row >= NEGLIGIBLE_MASS, row, 0)
    laws[:, opening] = waiting[:, opening].sum(axis=1)

    records = np.argwhere(likely)
    pulls, steps = records.T if lattice.fits_floats else records.T.astype(object)
    found = index.ranks(records[:, 0], pulls * least + steps * step, lattice.denominator)
    ranks = np.full(likely.shape, UNRANKED)
    ranks[likely] = found
    stops = np.where(likely.any(axis=1), likely.shape[1] - likely[:, ::-1].argmax(axis=1), 0)
    ends = np.stack([likely.argmax(axis=1), stops], axis=1)
    within = np.where(np.arange(likely.shape[1]) < stops[:, None], ranks, ranks.max())
    floors = np.minimum.accumulate(within[:, ::-1], axis=1)[:, ::-1].copy()
    order = np.argsort(-found, kind="stable")
    levels = np.flatnonzero(np.diff(found[order], prepend=UNRANKED, append=UNRANKED))
    return Streams(chances, ranks, floors, ends, records[order], levels, waiting, laws, laws.copy())


def _chances_of_room(laws: Floats) -> Floats:
    size = laws.shape[1]

    def product(left: Floats, right: Floats) -> Floats:
        return np.convolve(left, np.trim_zeros(right, "b") if right.any() else [0])[:size]

    one = np.eye(1, size)[0]
    earlier = accumulate(checked(laws), product, initial=one)
    later = list(accumulate(checked(laws[:0:-1]), product, initial=one))[::-1]
    return np.array(list(map(product, earlier, later))).cumsum(axis=1)[:, ::-1]
