"""The two average regrets, against each other and against their exact expectation."""

from __future__ import annotations

import math
from contextlib import suppress

import numpy as np

from regret_exact.engine.analysis import Analysis
from regret_exact.exact.budget import Budget
from regret_exact.exact.errors import TooLarge
from regret_exact.exact.formatting import describe
from regret_exact.exact.numbers import Value
from regret_exact.oracle.auditing.truth import Truth
from regret_exact.oracle.evidence.laws import FloatLaw, affordable
from regret_exact.oracle.logs.log import Log
from regret_exact.oracle.reports.assessments import ENOUGH, NOT_MADE, Assessment
from regret_exact.oracle.reports.wording import first_of
from regret_exact.policies import Policy
from regret_exact.problems.report import INCONCLUSIVE, PASSED

EXACT = "exact value"


def check_averages(truth: Truth, level: float) -> Assessment:
    """The regrets differ by the reward noise, whose terms have conditional mean 0."""
    log, noise, (pseudo, realized) = truth.log, truth.noise, truth.averages
    text = f"Recomputed, pseudo-regret averages {pseudo:.6g} and realized regret {realized:.6g}."
    if noise is None:
        return Assessment("averages", INCONCLUSIVE, text)
    rows, expected = log.arms.size, truth.means[log.arms].sum()
    total, error = truth.rewards.sum(), truth.reward_error.sum()
    squares = float(np.sum(truth.squares))
    margin = noise.margin(expected / rows, rows, -math.log(level), squares)
    text += f" Chance allows a difference of {margin * log.horizon + error / log.runs:.2g}."
    closest = np.clip(expected, total - error, total + error)
    if noise.surprise(closest, expected, rows, squares) >= -math.log(level):
        return Assessment.failed("averages", text)
    return Assessment("averages", PASSED if noise.is_small(margin) else INCONCLUSIVE, text)


def check_exact(
    truth: Truth, policy: Policy | None, budget: Budget | None, level: float
) -> tuple[Value | None, Assessment]:
    """Also gives the expected regret."""
    if policy is None or truth.bandit.rewards is None:
        text = "It needs a policy and the reward distributions."
    elif budget is None:
        text = "The budget is 0."
    elif analysis := affordable(truth.bandit, policy, truth.log.horizon, budget):
        return analysis.pseudo_regret.mean, _compared(truth, analysis, level)
    else:
        text = (
            f"It would cost more than {budget.seconds:g} s or {budget.gigabytes:g} GB (--budget)."
        )
    return None, Assessment(EXACT, NOT_MADE, text)


def _compared(truth: Truth, analysis: Analysis, level: float) -> Assessment:
    log = truth.log
    text = f"The expected regret is {describe(analysis.pseudo_regret.mean)}."
    names, limits = ("pseudo-regret", "realized regret"), []
    if analysis.gives("laws"):
        with suppress(TooLarge):
            laws = map(FloatLaw.of, (analysis.pseudo_regret, analysis.realized_regret))
            limits = [law.mean_limits(log.runs, level / 2) for law in laws]
    if not limits:
        return Assessment(EXACT, NOT_MADE, f"{text} Its law would cost too much (--budget).")
    error = truth.reward_error.sum() / log.runs + 1e-9 * log.horizon * np.abs(truth.outcomes).max()
    for name, average, (low, high) in zip(names, truth.averages, limits):
        if not low - error <= average <= high + error:
            allowed = f"Chance allows {low:.4g} to {high:.4g} for the average {name}"
            return Assessment.failed(EXACT, f"{text} {allowed}, but it is {average:.6g}.")
    low, high = limits[0]
    if high - low > 2 * ENOUGH * log.horizon * np.ptp(truth.outcomes) > 0:
        return Assessment(EXACT, NOT_MADE, f"{text} There are too few runs to compare with it.")
    return Assessment(
        EXACT, PASSED, f"{text} Chance allows a pseudo-regret of {low:.4g} to {high:.4g}."
    )


def estimate(log: Log) -> tuple[float, Assessment]:
    """The average pseudo-regret, with the pooled sample means in place of the true ones."""
    pulls = log.pulls
    played = np.flatnonzero(pulls)
    means = np.bincount(log.arms.ravel(), log.rewards.values.ravel())[played] / pulls[played]
    regret = float((means.max() - means) @ pulls[played] / log.runs)
    shown = first_of(f"{log.labels[arm]}: {mean:.4g}" for arm, mean in zip(played, means))
    text = (
        f"No means were given. The estimated regret is {regret:.4g} a run, from the sample means "
        f"({shown}). It is an estimate, not the regret: the best of "
        "several sample means tends to be too high."
    )
    return regret, Assessment("averages", NOT_MADE, text)
