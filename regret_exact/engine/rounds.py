"""Round-by-round curves, as the increments of the expected counts after each round."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise
from zlib import crc32

import numpy as np

from regret_exact.engine.job import Job
from regret_exact.engine.prior import expected_best_mean
from regret_exact.engine.sweeping.mass import Mass
from regret_exact.engine.sweeping.step import Step
from regret_exact.engine.sweeping.weights import Weights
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
        cls, counts: Sequence[Sequence[Value]], gaps: Sequence[Value], regrets: Sequence[Value] = ()
    ) -> Rounds:
        """From the expected counts after 0, 1, ..., T rounds, and the gaps or else the regrets."""
        regrets = regrets or [total(gap * n for gap, n in zip(gaps, row)) for row in counts]
        chances = (
            tuple(_probability(after - before) for before, after in zip(*pair))
            for pair in pairwise(counts)
        )
        increments = (after - before for before, after in pairwise(regrets))
        return cls(tuple(chances), tuple(increments), tuple(regrets[1:]))


class Tally:
    """The little that a sweep keeps of each layer, from which the curves follow."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._counts: list[Weights | Sequence[Value]] = []
        """The expected counts; or each arm's pulls times the weights, which is cheaper to keep."""
        self._rewards: list[Value] = []
        self._fingerprints: list[int] = []
        """Of a user's function's answers, in case the curves have to ask it again."""

    def note(self, layer: Layer, mass: Mass, step: Step | None) -> None:
        job = self._job
        self._fingerprints.append(_fingerprint(step) if job.policy.traits.holds_function else 0)
        if job.tallies and job.postpones:
            law = job.law(layer, mass.held())
            self._counts.append(law.expected_pulls)
            self._rewards += [law.total_reward.mean] if job.bandit.priors else []
        elif job.tallies:
            first_rows = layer.blocks[0]
            weights = mass.weights(layer.starts[first_rows])
            pulls = layer.pulls[:, first_rows].astype(weights.values.dtype) @ weights.values
            roundings = weights.roundings + len(first_rows)
            self._counts.append(replace(weights, values=pulls, roundings=roundings))

    def rounds(self, horizon: int) -> Rounds:
        job, priors = self._job, self._job.bandit.priors
        if not job.tallies:
            return self._again(horizon).rounds(horizon)
        counts = list(map(_expected_counts, self._counts, range(horizon + 1)))
        if priors is None:
            return Rounds.of(counts, job.bandit.gaps)
        best = expected_best_mean(priors)
        return Rounds.of(counts, (), [t * best - self._rewards[t] for t in range(horizon + 1)])

    def _again(self, horizon: int) -> Tally:
        job = replace(self._job.until(horizon), by_round=True)
        tally = Tally(job)
        for (layer, mass, step), first in zip(job.layers(), self._fingerprints):
            tally.note(layer, mass, step)
            if step is not None and tally._fingerprints[-1] != first:
                raise InputError(
                    f"The policy's function now answers differently in round {layer.played + 1} "
                    "than when it was analyzed. Bind the values that it reads, as in "
                    "`lambda counts, e=e: ...`, or analyze with rounds=True."
                )
        return tally


def _expected_counts(kept: Weights | Sequence[Value], played: int) -> Sequence[Value]:
    checkpoint()
    if not isinstance(kept, Weights):
        return kept
    if not kept.in_floats:
        return [Scale(kept.denominator, kept.ring).expectation([weight]) for weight in kept.values]
    scale, counts = kept.scale(0, 0), map(Fraction, kept.values.tolist())
    return [scale.widened(count, count, played).clipped(0, played) for count in counts]


def _fingerprint(step: Step | None) -> int:
    """A checksum of the decisions. Numbers hash alike in every process, but symbols do not."""
    if step is None:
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


def _probability(value: Value) -> Value:
    return value.clipped(0, 1) if isinstance(value, Enclosure) else value
