"""A fault as the report shows it: the shortest history found, with what was due and what came."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from regret_exact.model.history import History
from regret_exact.oracle.agents import diagnosis
from regret_exact.oracle.agents.batch import Moment
from regret_exact.oracle.agents.report import Fault
from regret_exact.oracle.agents.trial import Trial
from regret_exact.oracle.evidence.actions import Departure
from regret_exact.oracle.reports.wording import numbers_text

EXACT_ROUNDS = 12
"""After a history this short, the report gives the policy's probabilities exactly."""


def described(trials: Sequence[Trial], trial: Trial, cause: Moment | Departure) -> Fault:
    if isinstance(cause, Departure):
        return _wrong_frequencies(trials, trial, cause)
    trial, moment = diagnosis.shortest_violation(trials, trial, cause)
    run, played = moment.run, moment.played
    if moment.is_breakdown and (breakdown := run.breakdown):
        return replace(_fault(trial, moment, breakdown.what), breakdown=breakdown)
    if not moment.is_misreport:
        return _fault(trial, moment, f"arm {run.arms[played]}")
    fault = _fault(trial, moment, f"{trial.plan.compare} {numbers_text(run.reported[played])}")
    if trial.plan.compare == "scores":
        *_, (_, decisions) = trial.judged([run.cut(played + 1)]).pieces
        middle = (decisions.least_scores + decisions.greatest_scores)[:, -1] / 2
        return replace(fault, scores=tuple(middle.tolist()))
    return fault


def _wrong_frequencies(trials: Sequence[Trial], trial: Trial, departure: Departure) -> Fault:
    pooled = f"with {trial.scripts.arms} arms, {departure}"
    example = trial.first_chance(departure.cell.rows)
    assert example
    if not (located := diagnosis.shortest_departure(trials, trial, departure, example)):
        return replace(_fault(trial, example, str(departure)), pooled=pooled)
    trial, tally = located
    counts, runs = tuple(tally.counts.tolist()), len(tally.chosen)
    observed = (
        f"frequencies [{', '.join(f'{count / runs:.3f}' for count in counts)}] in {runs:,} runs"
    )
    return replace(_fault(trial, tally.moment, observed), counts=counts, pooled=pooled)


def _fault(trial: Trial, moment: Moment, observed: str) -> Fault:
    setting, run = trial.reference.setting, moment.run.cut(moment.played)
    history = History(zip(run.arms, map(setting.outcomes.__getitem__, run.paid)), setting.arms)
    expected = _expected(trial, history) if len(history) < trial.plan.limit else ()
    return Fault(history, expected, observed, moment.run.seed)


def _expected(trial: Trial, history: History) -> tuple[Fraction | float, ...]:
    policy, setting = trial.reference.policy, trial.reference.setting
    if len(history) <= EXACT_ROUNDS:
        horizon = setting.horizon and max(setting.horizon, len(history) + 1)
        exact = policy.probabilities(history, setting.arms, horizon)
        return tuple(p if isinstance(p, Fraction) else float(p) for p in exact)
    return tuple(trial.reference.after([history]).probabilities[:, 0].tolist())
