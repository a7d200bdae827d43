"""Independent runs repeat each other only as often as chance allows."""

from __future__ import annotations

import math

import numpy as np

from regret_exact.exact.numbers import Floats, Integers
from regret_exact.oracle.auditing.truth import Truth
from regret_exact.oracle.evidence.noise import COIN
from regret_exact.oracle.logs.log import Log
from regret_exact.oracle.reports.assessments import NOT_MADE, Assessment, Suspect
from regret_exact.oracle.reports.wording import counted
from regret_exact.problems.report import PASSED

CHECK = "runs"


def check_repeats(log: Log, truth: Truth | None, level: float) -> Assessment:
    if log.runs == 1:
        return Assessment(CHECK, NOT_MADE, "There is only one run.")
    values, codes = np.unique(log.rewards.values, return_inverse=True)
    steps = log.arms * len(values) + codes
    whole_runs = np.ascontiguousarray(steps).view(f"V{steps.itemsize * log.horizon}")[:, 0]
    _, first, kind = np.unique(whole_runs, return_index=True, return_inverse=True)
    copies = np.flatnonzero(first[kind] != np.arange(log.runs))
    if not copies.size:
        return Assessment(CHECK, PASSED, "No two are the same.")
    text = f"{len(copies):,} of {counted(log.runs, 'run')} repeat an earlier one"

    if truth is not None and (truth.outcome >= 0).all() and not truth.reward_error.any():
        # A run equals a given one at most as often as it draws the same rewards. Raising those
        # chances to the observed shares is valid, and keeps a wrong generator out of this check.
        chances = np.maximum(truth.chances[log.arms, truth.outcome], _shares(log.arms, steps))
        known = np.zeros(log.runs)
        known[first] = chances[first].prod(axis=1)
        expected = np.minimum(np.cumsum(known)[:-1], 1).sum()
        surprise = COIN.surprise(max(len(copies), expected), expected, log.runs - 1)
    elif len(first) == 1:
        # No choice of reward distributions makes the later runs likelier than their own shares do.
        surprise = -np.log(_shares(log.arms[1:], steps[1:])).sum()
    else:
        return Assessment(CHECK, NOT_MADE, f"{text}; judging that needs the reward distributions.")
    if surprise < -math.log(level):
        return Assessment(CHECK, PASSED, f"{text}, which chance allows.")
    example = f"{log.place(copies[0], 0)} repeats that from {log.place(first[kind[copies[0]]], 0)}"
    why = "Runs share a seed. Until they differ, the other tests of chance mean little."
    return Assessment.failed(CHECK, f"{text}. The run from {example}.", (Suspect.REUSE, why))


def _shares(arms: Integers, steps: Integers) -> Floats:
    """For each row, the share of its arm's pulls that gave the same reward."""
    _, kind, counts = np.unique(steps, return_inverse=True, return_counts=True)
    return np.asarray(counts[kind] / np.bincount(arms.ravel())[arms])
