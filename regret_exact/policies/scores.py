"""Scores at the records of a layer: in float intervals, and exactly where those leave a doubt."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cmp_to_key
from itertools import pairwise

import numpy as np

from regret_exact.exact.arrays import Array, ragged_range, starts_of
from regret_exact.exact.budget import checkpoint
from regret_exact.exact.numbers import Floats, Integers, Mask
from regret_exact.exact.ordering import Score, compare
from regret_exact.exact.reals.intervals import Intervals
from regret_exact.exact.threads import compiled_is_loaded
from regret_exact.model.lattice import Layer
from regret_exact.policies.decisions import Stretches, even_table, patterns

MAX_MASK_ARMS = 12
"""The compiled contest keeps a table of every set of arms."""


@dataclass(frozen=True)
class Scores:
    lower: Floats
    upper: Floats
    where: Integers
    """[arm, row]: each arm's record. Along a row, the last arm takes consecutive ones."""
    exact: Callable[[int], Score]
    identities: Sequence[Array]
    """Records that agree in all of these have the same score."""

    @classmethod
    def of(
        cls,
        rough: Intervals,
        where: Integers,
        exact: Callable[[int], Score],
        identities: list[Array],
    ) -> Scores:
        scores = cls(rough.lower.flatten(), rough.upper.flatten(), where, cache(exact), identities)
        scores.tighten(rough.unknown)
        return scores

    def tighten(self, marked: Mask) -> None:
        for record in np.flatnonzero(marked).tolist():
            checkpoint()
            ends = Intervals.of(self.exact(record))
            self.lower[record], self.upper[record] = ends.lower, ends.upper

    def ranks(self) -> Integers:
        """Ranks that are equal for true ties only."""
        # Clusters differ only where the scores surely do.
        order, clusters = np.argsort(self.lower), np.zeros(len(self.lower), np.int64)
        reach = np.maximum.accumulate(self.upper[order[:-1]])
        clusters[order[1:]] = np.cumsum(self.lower[order[1:]] > reach)
        sizes = np.bincount(clusters)
        ranks = starts_of(sizes)[clusters]
        by_value = cmp_to_key(compare)
        ends = np.cumsum(sizes)
        for cluster in (order[ends[x] - sizes[x] : ends[x]] for x in np.flatnonzero(sizes > 1)):
            if self.lower[cluster].min() < self.upper[cluster].max():
                checkpoint()
                records = sorted(cluster.tolist(), key=lambda x: by_value(self.exact(x)))
                rises = [compare(b, a) for a, b in pairwise(map(self.exact, records))]
                ranks[records[1:]] += np.cumsum(rises)
        return ranks

    def leaders(self, candidates: Mask, records: Integers) -> Mask:
        """Narrows the candidates [arm, state], which have these records, to the true leaders."""
        held = np.where(candidates, records, np.where(candidates, records, 0).max(axis=0))
        differs = np.any(
            [(key[held] != key[held[0]]).any(axis=0) for key in self.identities], axis=0
        )
        is_one_point = self.lower[held].min(axis=0) == self.upper[held].max(axis=0)
        for state in np.flatnonzero(differs & ~is_one_point):
            arms = np.flatnonzero(candidates[:, state])
            candidates[arms, state] = largest(list(map(self.exact, held[arms, state].tolist())))
        return candidates


def largest(scores: Sequence[Score]) -> list[bool]:
    checkpoint()
    top = [0]
    for index in range(1, len(scores)):
        if (sign := compare(scores[index], scores[top[0]])) >= 0:
            top = [index] if sign else [*top, index]
    return [index in top for index in range(len(scores))]


def leading(scores: Scores, layer: Layer, narrowed: Callable[[Mask], Mask]) -> Stretches:
    """Shares each state among the arms with the largest score that `narrowed` leaves marked."""
    contest = contested_states
    if compiled_is_loaded() and layer.size > layer.rows and len(scores.where) <= MAX_MASK_ARMS:
        from regret_exact.policies.scores_compiled import contested_rows as contest
    found, marks = contest(scores.lower, scores.upper, scores.where, layer.lengths)
    stretches = Stretches(found[0], found[1], found[2], found[3], ())
    if scores.lower is not scores.upper:
        stretches, marks = _settled(scores, stretches, marks)
    vectors, table = even_table(marks, narrowed)
    return replace(stretches, choices=vectors.take(stretches.choices), table=table)


def contested_states(
    lower: Floats, upper: Floats, where: Integers, lengths: Integers
) -> tuple[Integers, Mask]:
    """Cuts the rows wherever the arms that may lead change, as far as the intervals tell.

    Where the last arm may tie, each state stands alone.
    Gives the stretches' rows, offsets, lengths and choices; and those arms [arm, choice].
    """
    floor = lower.take(where[:-1]).max(axis=0, initial=-np.inf)
    rivals = upper.take(where[:-1])
    records, starts = ragged_range(where[-1], lengths), starts_of(lengths)
    in_reach = upper.take(records) >= floor.repeat(lengths)
    caught = lower.take(records) <= rivals.max(axis=0, initial=-np.inf).repeat(lengths)
    begins = np.ones(len(records), bool)
    begins[1:] = (in_reach[1:] != in_reach[:-1]) | (caught[1:] != caught[:-1])
    begins[starts] = True
    begins |= in_reach & caught
    first = np.flatnonzero(begins)
    rows = starts.searchsorted(first, "right") - 1 if len(records) > len(starts) else first
    marks = np.vstack([(rivals >= floor).take(rows, axis=1) & caught[first], in_reach[first]])
    choices, examples = patterns(marks)
    spans = np.diff(first, append=len(records))
    return np.stack([rows, first - starts[rows], spans, choices]), marks[:, examples]


def _settled(scores: Scores, stretches: Stretches, marks: Mask) -> tuple[Stretches, Mask]:
    """Gives each state at which several arms may lead a column of its own, with those that do."""
    tied = np.flatnonzero((marks.sum(axis=0) > 1).take(stretches.choices))
    if not len(tied):
        return stretches, marks
    records = scores.where[:, stretches.rows[tied]]
    records[-1] += stretches.offsets[tied]
    leaders = scores.leaders(marks[:, stretches.choices[tied]], records)
    stretches.choices[tied] = marks.shape[1] + np.arange(len(tied))
    return stretches, np.hstack([marks, leaders])
