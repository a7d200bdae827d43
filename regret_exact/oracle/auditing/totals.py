"""The logged regrets, recomputed from the arms and rewards."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from regret_exact.exact.numbers import Floats, Mask
from regret_exact.oracle.auditing.truth import Truth
from regret_exact.oracle.logs.cells import FLOAT_ERROR
from regret_exact.oracle.logs.log import earliest
from regret_exact.oracle.reports.assessments import Assessment, Reason, Suspect
from regret_exact.oracle.reports.wording import MEANINGS, counted
from regret_exact.problems.report import INCONCLUSIVE, PASSED

ROLES = ("pseudo_regret", "realized_regret")


def check_total(truth: Truth, role: str) -> Assessment:
    column, log = _Column(truth, role), truth.log
    due, logged = getattr(truth, role), column.logged
    rows = counted(int(column.filled.sum()), "row")
    if (wrong := column.differs(due)).any():
        if column.drifts_from(due):
            text = "It drifts no more than a sum in single precision can."
            if column.filled.all():
                return Assessment(role, PASSED, f"Each step is right in {rows}. {text}")
            return Assessment(role, INCONCLUSIVE, f"{text} Log it in every row, or sum in doubles.")
        at = earliest(wrong)
        text = (
            f"It is {logged[at]:.12g} in {log.place(*at)}, but the arms and rewards give "
            f"{round(due[at], 12) + 0:.12g}. It differs in {counted(int(wrong.sum()), 'row')}."
        )
        unexplained = Suspect.CODING, f"No common mistake gives this {role}."
        return Assessment.failed(role, text, next(column.explanations(), unexplained))
    if due[column.filled].any() and not (np.abs(due) > column.tolerance).any():
        return Assessment(role, INCONCLUSIVE, "It has too few digits to tell it from 0.")
    return Assessment(role, PASSED, f"Recomputed in {rows}, to the digits printed.")


@dataclass(frozen=True)
class _Column:
    truth: Truth
    role: str

    @cached_property
    def logged(self) -> Floats:
        return self.truth.log.optional[self.role].values

    @cached_property
    def filled(self) -> Mask:
        return ~np.isnan(self.logged)

    @cached_property
    def t(self) -> Floats:
        return np.arange(1.0, self.truth.log.horizon + 1)

    @cached_property
    def size(self) -> Floats:
        """How large the sums behind each round's total can be."""
        return np.asarray(self.t * np.abs([*self.truth.means, *self.truth.outcomes]).max())

    @cached_property
    def tolerance(self) -> Floats:
        """NaN in the empty cells, so that no comparison there holds."""
        truth = self.truth
        tolerance = truth.log.optional[self.role].rounding + 0 * self.logged
        tolerance += FLOAT_ERROR * self.size
        if self.role == "realized_regret":
            tolerance += np.cumsum(truth.reward_error, axis=1)
        return np.asarray(tolerance)

    def differs(self, candidate: Floats, leeway: Floats | float = 0) -> Mask:
        return np.asarray(np.abs(self.logged - candidate) > self.tolerance + leeway)

    def drifts_from(self, due: Floats) -> bool:
        """Whether it parts from `due` only by one rounding to single precision after another."""
        steps = np.abs(np.diff(self.logged - due, axis=1))
        printing = self.truth.log.optional[self.role].rounding[:, :-1]
        jumps = steps > self.tolerance[:, 1:] + printing
        drift = float(np.finfo(np.float32).eps) * np.cumsum(self.size)
        return not (jumps.any() or self.differs(due, drift).any())

    def explanations(self) -> Iterator[Reason]:
        """The mistakes that reproduce the whole column, the simplest first."""
        rounded_rewards = np.cumsum(self.truth.reward_error, axis=1)
        for suspect, meaning, candidate, leeway in self._candidates():
            if not self.differs(candidate, leeway + rounded_rewards).any():
                yield suspect, f"The {self.role} column {meaning}."
        if self._follows_best_draws():
            why = "is regret against the best arm's own draws: the same mean, but a third law"
            yield Suspect.BENCHMARK, f"The {self.role} column {why}."

    def _candidates(self) -> Iterator[tuple[Suspect, str, Floats, Floats | float]]:
        truth, t, other = self.truth, self.t, ROLES[1 - ROLES.index(self.role)]
        due, arms = getattr(truth, self.role), truth.log.arms
        steps = np.diff(due, axis=1, prepend=0)
        earned = t * truth.means.max() - due
        meaning = f"holds {MEANINGS[other.removesuffix('_regret')]}"
        yield Suspect.OTHER_REGRET, meaning, getattr(truth, other), 0
        yield Suspect.CLIPPING, "is clipped at 0", due.clip(0), 0
        yield Suspect.CLIPPING, "is the absolute value", np.abs(due), 0
        yield Suspect.CLIPPING, "clips each round's term at 0", steps.clip(0).cumsum(axis=1), 0
        floor = np.minimum.accumulate(np.minimum(due, 0), axis=1)
        yield Suspect.CLIPPING, "is reset to 0 whenever it falls below", due - floor, 0
        yield Suspect.BOOKKEEPING, "holds each round's term, not the running total", steps, 0
        yield Suspect.BOOKKEEPING, "is one round behind", due - steps, 0
        yield Suspect.BOOKKEEPING, "holds the run's final total in every row", due[:, -1:], 0
        carried = np.cumsum(steps).reshape(due.shape)
        yield Suspect.BOOKKEEPING, "is not reset between runs", carried, FLOAT_ERROR * abs(carried)
        yield Suspect.BOOKKEEPING, "holds the mean over all runs", due.mean(axis=0), 0
        yield Suspect.BOOKKEEPING, "holds the mean over all runs", due[:, -1].mean(), 0
        yield Suspect.SCALE, "is divided by t", due / t, 0
        yield Suspect.BENCHMARK, "holds the total reward, with no benchmark", earned, 0
        for shift, name in ((-1, "t - 1"), (1, "t + 1")):
            shifted = due + shift * truth.means.max()
            yield Suspect.BENCHMARK, f"has a benchmark of {name} times the best mean", shifted, 0

        # A fitted number takes up rounding errors, so these get more leeway.
        leeway = 2 * np.nanmax(self.tolerance)
        (factor,) = self._fit([due])
        if abs(factor) > 1e-9:
            yield Suspect.SCALE, f"is {factor:.4g} times the regret", factor * due, leeway
        (rate,) = self._fit([t + 0 * due], -earned)
        meaning = f"uses {rate:.4g} a round as its benchmark, not {truth.means.max():.12g}"
        yield Suspect.BENCHMARK, meaning, rate * t - earned, leeway
        if len(truth.means) <= 10:
            pulls = [np.cumsum(arms == arm, 1, np.int32) for arm in range(len(truth.means))]
            gaps = self._fit(pulls)
            reordered = np.allclose(np.sort(gaps), np.sort(truth.gaps), atol=truth.gaps.max() / 50)
            shown = ", ".join(f"{round(gap, 6) + 0:.3g}" for gap in gaps)
            suspect = Suspect.NUMBERING if reordered else Suspect.BENCHMARK
            if gaps.any():
                yield suspect, f"adds gaps of {shown}", np.cumsum(gaps[arms], axis=1), leeway
            yield self._hindsight(pulls, earned)
        lost = np.cumsum(truth.gaps[arms] * (truth.rewards < truth.means.max()), axis=1)
        yield Suspect.CODING, "adds a gap only when the reward falls short", lost, 0

    def _hindsight(
        self, pulls: Sequence[NDArray[np.number]], earned: Floats
    ) -> tuple[Suspect, str, Floats, float]:
        truth = self.truth
        best = np.full(earned.shape, -np.inf)
        for arm, count in enumerate(pulls):
            total = np.cumsum(truth.rewards * (truth.log.arms == arm), axis=1)
            best = np.maximum(best, total / np.maximum(count, 1))
        meaning = "uses the best sample mean as its benchmark, which gives an estimated regret"
        return Suspect.BENCHMARK, meaning, self.t * best - earned, 0

    def _fit(self, terms: Sequence[NDArray[np.number]], known: Floats | float = 0) -> Floats:
        """The least-squares weights of the terms in what the column adds to `known`."""
        rows = np.flatnonzero(self.filled)
        rows = rows[:: len(rows) // 100_000 * 2 + 1]
        design = np.stack([term.ravel()[rows] for term in terms], axis=1)
        return np.asarray(np.linalg.lstsq(design, (self.logged - known).ravel()[rows])[0])

    def _follows_best_draws(self) -> bool:
        """Whether each step plus its reward is something that the best arm could have drawn."""
        truth = self.truth
        if not (truth.outcomes.size and self.filled.all()):
            return False
        draws = np.diff(self.logged, axis=1, prepend=0) + truth.rewards
        nearest = truth.nearest(draws)
        on_best = truth.log.arms == truth.gaps.argmin()
        return bool(
            (np.abs(truth.outcomes[nearest] - draws) <= 2 * self.tolerance).all()
            and (nearest == truth.outcome)[on_best].all()
        )
