"""Choosing the largest score."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

import numpy as np

from regret_exact.exact.arrays import group, pack
from regret_exact.formulas.arrays import alike
from regret_exact.formulas.tree import Name, call
from regret_exact.model.lattice import Array, Lattice, Layer, means_fit_floats
from regret_exact.policies.decisions import Decision
from regret_exact.policies.estimates import arm_names
from regret_exact.policies.near_ties import TIES, allowed, differ, tie_broken, tie_words
from regret_exact.policies.parameters import clock_scope, parameter
from regret_exact.policies.policy import OwnIndex, Words, policy_class
from regret_exact.policies.runs import Chances, Leeway
from regret_exact.policies.scores import Scores, leading
from regret_exact.policies.scoring import Scoring
from regret_exact.policies.seen import Seen
from regret_exact.policies.setting import Setting, Traits


@policy_class
class Largest(Scoring):
    """Plays the arm with the largest score, which need not be monotone in anything."""

    ties: str = parameter(TIES, default="uniform", kw_only=True)
    summary = "picks the arm with the largest {formula}"
    declared = Traits(draws_only_in_ties=True)

    def refined(self, traits: Traits) -> Traits:
        return replace(super().refined(traits), is_rational=True)

    def scores(self, layer: Layer, setting: Setting) -> Scores:
        is_plain = self.formula == Name("average") and self.step is None
        start = self.unpulled if self.opening == "none" else 0
        if not (is_plain and layer.lattice.fits_floats and start in (0, 1)):
            return super().scores(layer, setting)
        # Sample means tie often. Here their floats are ordered just as they are, so they stand in.
        records = self.records(layer, setting)
        means = records.sums / (np.maximum(records.pulls, 1) * records.denominator)
        means[records.pulls == 0] = start
        return Scores(means, means, records.where, means.__getitem__, [records.pulls])

    def choose(self, scores: Scores, layer: Layer, setting: Setting) -> Decision:
        return leading(scores, layer, partial(tie_broken, ties=self.ties))

    def choose_along(self, seen: Seen, signatures: Array, leeway: Leeway) -> Chances:
        scores = seen.loosely(leeway)
        lower, upper, unknown = scores.lower, scores.upper, scores.unknown
        near = (upper >= lower.max(axis=0)) | unknown.any(axis=0)
        for values in seen.notes.values():
            signatures = signatures + np.asarray(values, np.float32).view(np.uint32)
        if leeway.blur:  # Rewards that print alike need not be equal.
            signatures = np.indices(near.shape)[0]
        leaders = near.copy()
        if (doubtful := (differ(signatures, near) | unknown.any(axis=0)) & seen.is_scored).any():
            tight = seen.at(doubtful).tightly(only_rivals=True)
            leaders[:, doubtful] = tight.upper >= tight.lower.max(axis=0)
            low, high = (
                np.fmin(lower[:, doubtful], tight.lower),
                np.fmax(upper[:, doubtful], tight.upper),
            )
            lower[:, doubtful], upper[:, doubtful] = low, high
            near[:, doubtful] = high >= low.max(axis=0)
        chances = allowed(leaders, near, signatures, self.ties)
        return chances._replace(least_scores=lower, greatest_scores=upper)

    def own_index(self, setting: Setting) -> OwnIndex | None:
        memory = self.initial_memory(setting)
        notes = [self.note(memory, arm, setting) for arm in range(setting.arms)]
        varies = self.reads("t", "N") or self.reads_other_arms or self.step is not None
        splits = self.reads_variance and not {*setting.outcomes} <= {0, 1}
        if varies or splits or notes.count(notes[0]) < len(notes):
            return None

        def ranks(pulls: Array, sums: Array, denominator: int) -> Array:
            case = np.arange(len(pulls))
            if type(self).own_function is Scoring.own_function:
                # Scores that are plainly equal, as many fractions are, are ranked as one.
                names = arm_names(pulls, call("/", Name("units"), denominator), notes[0])
                scope = {**names, "units": sums, **clock_scope(setting.clock())}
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

    def description(self) -> Words:
        yield from super().description()
        yield tie_words(self.ties)
