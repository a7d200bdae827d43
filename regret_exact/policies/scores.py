"""Scores at the records of a layer: in float intervals, and exactly where those leave a doubt."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cmp_to_key
from itertools import pairwise

import numpy as np

from regret_exact.exact.arrays import ragged_range
from regret_exact.exact.budget import checkpoint
from regret_exact.exact.ordering import Score, compare
from regret_exact.exact.reals.intervals import Intervals
from regret_exact.model.lattice import Array, Layer
from regret_exact.policies.decisions import Stretches, patterns


@dataclass(frozen=True)
class Scores:
    lower: Array
    upper: Array
    where: Array
    """[arm, row]: each arm's record. Along a row, the last arm takes consecutive ones."""
    exact: Callable[[int], Score]
    identities: Sequence[Array]
    """Records that agree in all of these have the same score. The first is the pulls."""

    @classmethod
    def of(
        cls, rough: Intervals, where: Array, exact: Callable[[int], Score], identities: list[Array]
    ) -> Scores:
        scores = cls(rough.lower.flatten(), rough.upper.flatten(), where, cache(exact), identities)
        scores.tighten(rough.unknown)
        return scores

    def tighten(self, marked: Array) -> None:
        for record in np.flatnonzero(marked).tolist():
            checkpoint()
            ends = Intervals.of(self.exact(record))
            self.lower[record], self.upper[record] = ends.lower, ends.upper

    def clusters(self) -> Array:
        """Ranks that differ only where the scores surely do."""
        order = np.argsort(self.lower)
        ranks = np.zeros(len(order), np.int64)
        reach = np.maximum.accumulate(self.upper[order[:-1]])
        ranks[order[1:]] = np.cumsum(self.lower[order[1:]] > reach)
        return ranks

    def ranks(self) -> Array:
        """Ranks that are equal for true ties only."""
        clusters = self.clusters()
        order, sizes = np.argsort(clusters), np.bincount(clusters)
        ranks = (np.cumsum(sizes) - sizes)[clusters]
        by_value = cmp_to_key(compare)
        ends = np.cumsum(sizes)
        for cluster in (order[ends[x] - sizes[x] : ends[x]] for x in np.flatnonzero(sizes > 1)):
            if self.lower[cluster].min() < self.upper[cluster].max():
                checkpoint()
                records = sorted(cluster.tolist(), key=lambda x: by_value(self.exact(x)))
                rises = [compare(b, a) for a, b in pairwise(map(self.exact, records))]
                ranks[records[1:]] += np.cumsum(rises)
        return ranks

    def leaders(self, candidates: Array, records: Array) -> Array:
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


def contest(scores: Scores, layer: Layer) -> tuple[Stretches, Array]:
    """Cuts each row where the last arm passes its best rival, as far as the intervals tell.

    The stretches' choices index the columns [arm, choice] that mark the arms which may lead.
    """
    ranks, low = scores.clusters(), scores.where[-1]
    rivals = ranks[scores.where[:-1]]
    best = rivals.max(axis=0, initial=-1)
    # The records fall into runs, in each of which the rank only rises or only falls.
    begins, falls = np.zeros((2, len(ranks)), bool)
    begins[1:] = scores.identities[0][1:] != scores.identities[0][:-1]
    falls[1:] = (ranks[1:] < ranks[:-1]) & ~begins[1:]
    rows, start, stop = np.arange(layer.rows), low, low + layer.lengths
    if is_bent := falls.any():
        begins[1:] |= falls[1:] != falls[:-1]
    run, span = np.cumsum(begins), 2 * len(ranks) + 2
    rival = best
    if is_bent:
        edges = np.r_[0, np.flatnonzero(begins), len(ranks)]
        parts = run[stop - 1] - run[start] + 1
        rows, runs = np.repeat(rows, parts), ragged_range(run[start], parts)
        start, stop = np.maximum(start[rows], edges[runs]), np.minimum(stop[rows], edges[runs + 1])
        ranks, rival = np.where(falls, -ranks, ranks), np.where(falls[start], -1, 1) * best[rows]
    keys, sought = run * span + ranks, run[start] * span + rival
    cuts = np.empty((4, len(rows)), np.int64)
    cuts[0], cuts[1:3], cuts[3] = start, keys.searchsorted(sought), stop
    tied = np.flatnonzero(keys.take(cuts[1], mode="clip") == sought)
    cuts[2, tied] = keys.searchsorted(sought[tied] + 1)
    np.minimum(np.maximum(cuts[1:3], start, out=cuts[1:3]), stop, out=cuts[1:3])

    # A piece of a row has up to three parts, in which the last arm trails, ties and leads.
    lengths = (cuts[1:] - cuts[:-1]).T.ravel()
    kept = np.flatnonzero(lengths)
    piece = kept // 3
    part = kept - 3 * piece
    offsets, rows = cuts[part, piece], rows[piece]
    if is_bent:
        part = np.where(falls[start[piece]], 2 - part, part)
    pattern, examples = patterns(leading := rivals == best)
    ahead = np.tile([[True, True, False], [False, True, True]], len(examples))
    marks = np.vstack([np.repeat(leading[:, examples], 3, axis=1) & ahead[0], ahead[1]])
    choices = part + 3 * pattern[rows] if len(examples) > 1 else part
    return Stretches(rows, offsets - low[rows], lengths[kept], choices, ()), marks
