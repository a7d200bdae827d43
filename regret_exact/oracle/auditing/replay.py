"""The stated policy, run along the logged histories."""

from __future__ import annotations

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from regret_exact.exact.budget import Progress
from regret_exact.model.lattice import Array
from regret_exact.oracle.auditing.truth import Truth
from regret_exact.oracle.evidence.actions import ActionTest
from regret_exact.oracle.logs.log import Log
from regret_exact.oracle.reference.runs import Decisions, Reference
from regret_exact.policies.policy import Policy
from regret_exact.policies.setting import Setting


@dataclass(frozen=True)
class Replay:
    """Arrays are [run, round], and are about the arm that was chosen."""

    reference: Reference
    rewards: Array
    chances: Array
    lower: Array
    upper: Array
    random: Array
    """Where the policy leaves the choice to chance."""
    tied: Array
    """Where it does so among several likeliest arms."""
    echo: Array
    """The probability of the arm that the run before chose in the same round."""
    first: Array
    """The probability of the first arm."""
    test: ActionTest

    @classmethod
    def of(
        cls,
        log: Log,
        truth: Truth | None,
        policy: Policy,
        labels: tuple[str, ...],
        tolerance: object,
        progress: Progress | None,
    ) -> Replay:
        rewards = truth.rewards if truth else log.rewards.values
        reference = reference_for(log, truth, policy, labels, tolerance)
        test, before = ActionTest(log.labels), np.roll(log.arms, 1, axis=0).ravel()
        columns, marks = np.empty((5, log.arms.size)), np.empty((2, log.arms.size), bool)

        def record(rows: Array, decisions: Decisions) -> int:
            test.add(decisions)
            each, chosen = np.arange(len(rows)), decisions.chosen
            columns[0, rows] = decisions.chance_of_choice
            columns[1, rows] = decisions.lower[chosen, each]
            columns[2, rows] = decisions.upper[chosen, each]
            columns[3, rows] = decisions.probabilities[before[rows], each]
            columns[4, rows] = decisions.probabilities[0]
            marks[:, rows] = decisions.random, decisions.tied.any(axis=0)
            return len(rows)

        # One piece is recorded while the policy works out the next.
        with ThreadPoolExecutor(1) as helper:
            done, recording = 0, helper.submit(int)
            for piece in along(reference, log.arms, rewards):
                done += recording.result()
                recording = helper.submit(record, *piece)
                if progress is not None:
                    progress(done / log.arms.size)
            recording.result()
        chances, lower, upper, echo, first = columns.reshape(5, *log.arms.shape)
        random, tied = marks.reshape(2, *log.arms.shape)
        return cls(reference, rewards, chances, lower, upper, random, tied, echo, first, test)

    @property
    def has_free_ties(self) -> bool:
        """Whether floats could have settled some choice in another way than the exact policy."""
        return bool((self.lower < self.upper).any())


def reference_for(
    log: Log, truth: Truth | None, policy: Policy, labels: tuple[str, ...], tolerance: object
) -> Reference:
    """It allows for what printing may have taken from the rewards."""
    outcomes = _outcomes(truth.rewards if truth else log.rewards.values, truth)
    blur = float((truth.reward_error if truth else log.reward_rounding).max())
    blur *= blur > 1e-12 * max(map(abs, outcomes))
    return Reference(policy, Setting(labels, log.horizon, outcomes), tolerance, blur)


def along(reference: Reference, arms: Array, rewards: Array) -> Iterator[tuple[Array, Decisions]]:
    """For arrays [run, round]."""
    return reference.along(arms.ravel(), rewards.ravel(), np.full(len(arms), arms.shape[1]))


def _outcomes(rewards: Array, truth: Truth | None) -> tuple[Fraction, ...]:
    """The stated outcomes if the log keeps to them, and else values that show its range."""
    if truth is not None and (truth.outcome >= 0).all():
        return truth.bandit.outcomes
    inside = rewards[(rewards != 0) & (rewards != 1)]
    extremes = {float(inside.min()), float(inside.max())} if inside.size else set()
    ends = {0, 1} if all(0 < x < 1 for x in extremes) else {0, float(rewards.max())}
    return tuple(sorted(Fraction(repr(x)) for x in extremes | ends))
