"""Round-by-round curves, as the increments of the expected counts after each round."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise
from typing import Any
from zlib import crc32

import numpy as np

from regret_exact.engine.job import Job
from regret_exact.engine.mass import Mass, Weights
from regret_exact.engine.prior import expected_best_mean
from regret_exact.engine.step import Step
from regret_exact.exact.budget import checkpoint
from regret_exact.exact.enclosure import Enclosure
from regret_exact.exact.errors import InputError
from regret_exact.exact.numbers import Value, is_symbolic, total
from regret_exact.exact.scale import Scale
from regret_exact.model.lattice import Layer
from regret_exact.model.state_weights import StateWeights


@dataclass(frozen=True)
class Rounds:
    """Entry t - 1 of each field is for round t."""

    arm_probabilities: tuple[tuple[Value, ...], ...]
    """P(A_t = i) for each arm."""
    regret: tuple[Value, ...]
    """The expected regret of that round alone."""
    cumulative_regret: tuple[Value, ...]

    @classmethod
    def of(
        cls, counts: Sequence[Sequence[Any]], gaps: Sequence[Any], regrets: Sequence[Any] = ()
    ) -> Rounds:
        """From the expected counts after 0, 1, ..., T rounds, and the gaps or else the regrets."""
        regrets = regrets or [total(gap * n for gap, n in zip(gaps, row)) for row in counts]
        chances = (
            tuple(_probability(after - before) for before, after in zip(*pair))
            for pair in pairwise(counts)
        )
        increments = (after - before for before, after in pairwise(regrets))
        return cls(tuple(chances), tuple(increments), tuple(regrets[1:]))


@dataclass(frozen=True)
class Tally:
    """The little that is kept of each layer of a sweep."""

    pulls: Weights | None
    """Each arm's pulls times the weights, added up; None if that takes a second sweep."""
    fingerprint: int
    """Of a user's function's answers, where the curves will have to ask it again."""

    @classmethod
    def of(cls, job: Job, layer: Layer, mass: Mass, step: Step | None) -> Tally:
        # Adding up long integers would cost a policy on arrays as much as its sweep.
        is_cheap = job.setting.floats or not job.policy.traits.on_arrays
        if job.outcomes is None and is_cheap:
            return cls.added_up(layer, mass)
        return cls(None, _fingerprint(job, step))

    @classmethod
    def added_up(cls, layer: Layer, mass: Mass) -> Tally:
        first_rows = layer.blocks[0]
        weights = mass.weights(layer.starts[first_rows])
        pulls = layer.pulls[:, first_rows].astype(weights.values.dtype) @ weights.values
        roundings = weights.roundings + len(first_rows)
        return cls(replace(weights, values=pulls, roundings=roundings), 0)

    def expected_counts(self, played: int) -> list[Value]:
        assert self.pulls is not None
        checkpoint()
        if not self.pulls.in_floats:
            scale = Scale(self.pulls.denominator, self.pulls.ring)
            return [scale.expectation([weight]) for weight in self.pulls.values]
        scale = self.pulls.scale(0, 0)
        counts = map(Fraction, self.pulls.values.tolist())
        return [scale.widened(count, count, played).clipped(0, played) for count in counts]


def by_round(job: Job, tallies: Sequence[Tally]) -> Rounds:
    """From the tallies of the job's sweep if they have the pulls, and else from a second sweep."""
    bandit = job.bandit
    if tallies[0].pulls is not None:
        return Rounds.of([x.expected_counts(t) for t, x in enumerate(tallies)], bandit.gaps)
    fixed = bandit.priors is None and not bandit.is_symbolic
    again = replace(job, outcomes=None) if fixed else job
    counts: list[Sequence[Value]] = []
    regrets = []
    for (layer, mass, step), tally in zip(again.layers(), tallies):
        if step is not None and _fingerprint(job, step) != tally.fingerprint:
            raise InputError(
                f"The policy's function now answers differently in round {layer.played + 1} than "
                "when it was analyzed. Bind the values that it reads, as in "
                "`lambda counts, e=e: ...`, or ask for `rounds` before they change."
            )
        if fixed:
            counts.append(Tally.added_up(layer, mass).expected_counts(layer.played))
            continue
        law = job.law(layer, mass.weights())
        counts.append(law.expected_pulls)
        if bandit.priors is not None:
            regrets.append(layer.played * expected_best_mean(bandit.priors) - law.total_reward.mean)
    return Rounds.of(counts, () if regrets else bandit.gaps, regrets)


def _fingerprint(job: Job, step: Step | None) -> int:
    """A checksum of the decisions. Numbers hash alike in every process, but symbols do not."""
    if step is None or not job.policy.traits.holds_function:
        return 0
    if isinstance(step.decision, StateWeights):
        answers = step.decision.as_floats()
    else:
        vectors = (
            tuple(crc32(str(p).encode()) if is_symbolic(p) else p for p in vector)
            for vector in step.decision.table
        )
        answers = np.fromiter(map(hash, vectors), np.int64)[step.pieces.columns]
    return crc32(answers.tobytes(), crc32(step.pieces.lengths.tobytes()))


def _probability(value: Any) -> Any:
    return value.clipped(0, 1) if isinstance(value, Enclosure) else value
