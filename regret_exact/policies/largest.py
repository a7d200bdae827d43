"""Choosing the largest score, and what correct floating-point code may do near a tie.

It may favour any arm within the tolerance of the top. But arms with the same rewards in the same
order, twins, get the same float from any formula, so among them the tie rule must hold.
"""

from __future__ import annotations

from dataclasses import replace
from functools import partial

import numpy as np

from regret_exact.exact.arrays import Array, group, pack
from regret_exact.exact.numbers import Floats, Integers, Mask
from regret_exact.formulas.arrays import alike
from regret_exact.formulas.tree import Name, call
from regret_exact.model.lattice import Lattice, Layer, means_fit_floats
from regret_exact.policies.decisions import Decision
from regret_exact.policies.estimates import arm_names
from regret_exact.policies.parameters import choice
from regret_exact.policies.points import Chances, Points
from regret_exact.policies.policy import OwnIndex
from regret_exact.policies.scores import Scores, leading
from regret_exact.policies.scoring import Scoring
from regret_exact.policies.setting import DOUBLE_PRECISION, Leeway, Setting, Traits

TIES = choice("uniform", "first", "last")
LOOSE = 1e-6
"""An interval this wide has met a jump in the formula, which only exact numbers can place."""


class Largest(Scoring):
    """Plays the arm with the largest score, which need not be monotone in anything."""

    ties = TIES
    summary = "picks the arm with the largest {formula}"
    declared = Traits(draws_only_in_ties=True)

    def refined(self, traits: Traits) -> Traits:
        return replace(super().refined(traits), is_rational=True)

    def scores(self, layer: Layer, setting: Setting) -> Scores:
        is_plain = self.formula == Name("average") and self.step is None and not setting.leeway.blur
        start = self.unpulled if self.opening == "none" else 0
        if not (is_plain and layer.lattice.fits_floats and start in (0, 1)):
            return super().scores(layer, setting)
        # Sample means tie often. Here their floats are ordered just as they are, so they stand in.
        where, (pulls, sums, *_), _, _ = self.records(layer, setting)
        means = (sums / (np.maximum(pulls, 1) * layer.lattice.denominator)).ravel()
        means[pulls.ravel() == 0] = start
        return Scores(means, means, where, means.__getitem__, [pulls])

    def choose(self, layer: Layer, setting: Setting) -> Decision:
        scores = self.scores(layer, setting)
        if not isinstance(layer, Points):
            return leading(scores, layer, partial(tie_broken, ties=self.ties))
        leaders, kinds = self._leaders(scores, layer, setting), layer.signatures
        ends = _widened(scores, setting.leeway.tolerance, setting)
        for note in self.records(layer, setting).keys[2:]:
            kinds = kinds + note.astype(np.float32).view(np.int32)
        if setting.leeway.blur:  # Rewards that print alike need not be equal.
            kinds = np.indices(leaders.shape)[0]
        return replace(allowed(leaders, leaders | _on_top(ends), kinds, self.ties), scores=ends)

    def _leaders(self, scores: Scores, points: Points, setting: Setting) -> Mask:
        """To double precision. Where the intervals leave a doubt, it looks closer."""
        leaders = _on_top(ends := _widened(scores, 0, setting))
        if scores.lower is scores.upper:
            return leaders
        tied = np.flatnonzero(leaders.sum(axis=0) > 1)
        rivals, (lower, upper) = leaders.take(tied, axis=1), ends.take(tied, axis=2)
        wide = rivals & (upper > lower + LOOSE * (1 + abs(lower.clip(-1e300))))
        if setting.leeway != Leeway():
            if len(doubtful := tied[_differ(lower, rivals) | wide.any(axis=0)]):
                closer = points.select(doubtful), replace(setting, leeway=Leeway())
                leaders[:, doubtful] = self._leaders(self.scores(*closer), *closer)
        elif wide.any():
            scores.tighten(np.isin(scores.where, scores.where[:, tied][wide]))
            return _on_top(_widened(scores, 0, setting))
        return leaders

    def own_index(self, setting: Setting) -> OwnIndex | None:
        memory = self.initial_memory(setting)
        notes = self.notes(memory, setting)
        varies = self.reads("t", "N") or self.reads_other_arms or self.step is not None
        splits = self.reads_variance and not {*setting.outcomes} <= {0, 1}
        if varies or splits or any(len({*each}) > 1 for each in notes.values()):
            return None

        def ranks(pulls: Integers, sums: Integers, denominator: int) -> Integers:
            case = np.arange(len(pulls))
            if type(self).own_function is Scoring.own_function:
                # Scores that are plainly equal, as many fractions are, are ranked as one.
                more = {k: x[0] for k, x in notes.items()} | setting.clock().names()
                scope = {**arm_names(pulls, call("/", Name("u"), denominator), more), "u": sums}
                found = alike(self.evaluated, scope, setting.labels)
                case, first = group(*pack([found, np.sign(pulls)]))
                pulls, sums = pulls[first], sums[first]
            largest = max(int(abs(x) * denominator) for x in setting.outcomes)
            fits = means_fit_floats(denominator, largest, int(pulls.max()))
            lattice, zeros = Lattice(denominator, ((0, 0),), 0, fits), np.zeros_like(pulls)
            alone = Layer(lattice, 0, pulls[None], sums[None], zeros + 1, zeros, (memory,))
            scores = self.scores(alone, setting)
            return np.asarray(scores.ranks()[scores.where[0, case]])

        return OwnIndex(ranks, self.ties, self.opening)


def tie_broken(leaders: Mask, ties: str) -> Mask:
    """Of the leaders [arm, row], those that may be played."""
    if ties == "uniform":
        return leaders
    chosen, taken = leaders.copy(), np.zeros(leaders.shape[1:], bool)
    for arm in range(len(leaders))[:: 1 if ties == "first" else -1]:
        chosen[arm] &= ~taken
        taken |= leaders[arm]
    return chosen


def allowed(leaders: Mask, near: Mask, signatures: Integers, ties: str) -> Chances:
    """Floats may put any set of twins in `near` on top. Several sets give something between."""

    def shared(marks: Mask) -> Floats:
        chosen = tie_broken(marks, ties)
        return np.asarray(chosen / chosen.sum(axis=0))

    own, tied = shared(leaders), np.flatnonzero(near.sum(axis=0) > 1)
    if not len(tied := tied[_differ(signatures.take(tied, axis=1), near.take(tied, axis=1))]):
        return Chances(own)
    near, signatures, ranges = near[:, tied], signatures[:, tied], np.stack([own, own])
    low, high = ranges[:, :, tied]
    for is_near, kind in zip(near, signatures):
        option = shared(np.where(is_near, near & (signatures == kind), leaders[:, tied]))
        low, high = np.minimum(low, option), np.maximum(high, option)
    ranges[:, :, tied] = low, high
    return Chances(own, ranges=ranges)


def _widened(scores: Scores, tolerance: float, setting: Setting) -> Floats:
    """[end, arm, row]"""
    sizes = np.abs(scores.lower)
    sizes[sizes == np.inf] = 0
    margin = np.maximum(sizes, min(setting.reward_size, sizes.max()))
    margin *= max(tolerance, DOUBLE_PRECISION) / 2
    return np.stack([scores.lower - margin, scores.upper + margin]).reshape(2, setting.arms, -1)


def _on_top(ends: Floats) -> Mask:
    return np.asarray(ends[1] >= ends[0].max(axis=0))


def _differ(values: Array, marked: Mask) -> Mask:
    """Where the marked arms [arm, row] do not all have one value."""
    first = values[marked.argmax(axis=0), np.arange(values.shape[1])]
    return np.asarray((marked & (values != first)).any(axis=0))
