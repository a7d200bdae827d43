"""A fault as the report shows it: the shortest history found, with what was due and what came.

Nothing here can change the verdict, so these searches may be as greedy as they like.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cache

import numpy as np

from regret_exact.exact.numbers import Floats, Integers
from regret_exact.model.history import History
from regret_exact.oracle.agents.batch import Batch, Moment
from regret_exact.oracle.agents.report import Fault
from regret_exact.oracle.agents.trial import Trial
from regret_exact.oracle.evidence.actions import DOUBT, Departure, log_evidence
from regret_exact.oracle.reports.wording import numbers_text

EXACT_ROUNDS = 12
"""After a history this short, the report gives the policy's probabilities exactly."""
SHRINKING_CHOICES = 20_000
LOCATING_CHOICES = 100_000
"""What each search may spend."""
REPEATS = (400, 8_000)
LEAST_RUNS = 16
CANDIDATES = 8
ROUNDS_SEARCHED = 4


def shortest_fault(trials: Sequence[Trial], trial: Trial, cause: Moment | Departure) -> Fault:
    if isinstance(cause, Departure):
        return _wrong_frequencies(trials, trial, cause)
    trial, moment = _shortest_violation(trials, trial, cause)
    run, played = moment.run, moment.played
    if moment.is_breakdown and (breakdown := run.breakdown):
        return replace(_fault(trial, moment, breakdown.what), breakdown=breakdown)
    if not moment.is_misreport:
        return _fault(trial, moment, f"arm {run.arms[played]}")
    fault = _fault(trial, moment, f"{trial.plan.compare} {numbers_text(run.reported[played])}")
    *_, (_, decisions) = trial.judged([run.cut(played + 1)]).pieces
    if trial.plan.compare == "scores" and decisions.scores:
        return replace(fault, scores=tuple(np.mean(decisions.scores, axis=0)[:, -1].tolist()))
    return fault


def _wrong_frequencies(trials: Sequence[Trial], trial: Trial, departure: Departure) -> Fault:
    pooled = f"with {trial.scripts.arms} arms, {departure}"
    example = trial.first_chance(departure.cell.rows)
    assert example
    if not (located := _shortest_departure(trials, trial, departure, example)):
        return replace(_fault(trial, example, str(departure)), pooled=pooled)
    trial, tally = located
    counts, runs = tuple(tally.counts.tolist()), len(tally.chosen)
    shares = ", ".join(f"{count / runs:.3f}" for count in counts)
    observed = f"frequencies [{shares}] in {runs:,} runs"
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
    return tuple(trial.reference.after([history]).weights[:, 0].tolist())


def _shortest_violation(
    trials: Sequence[Trial], found: Trial, moment: Moment
) -> tuple[Trial, Moment]:
    """One with a history no longer than this one's, perhaps with another number of arms."""
    if moment.is_breakdown and moment.run.breakdown and moment.run.breakdown.hung:
        return found, moment
    for rounds in range(1, min(moment.played + 1, found.plan.depth) + 1):
        if (runs := max(found.scripts.sequences(rounds), LEAST_RUNS)) * rounds > SHRINKING_CHOICES:
            break
        fewer_arms = trials[: trials.index(found)]
        for trial in trials if rounds <= moment.played else fewer_arms:
            scripts = trial.scripts.numbered(np.arange(runs), rounds)
            shorter = trial.violation(scripts)
            if shorter and shorter.played <= moment.played:
                return trial, shorter
    return found, _shrunk(found, moment)


def _shrunk(trial: Trial, moment: Moment) -> Moment:
    """The same seed on simpler scripts, for as long as they still show a violation."""
    spent, improved = 0, moment.played > trial.plan.depth
    while improved:
        improved = False
        for script in _simpler(moment.run.script[: moment.played + 1], trial.scripts.outcomes):
            if (spent := spent + len(script)) > max(SHRINKING_CHOICES, 2 * moment.played):
                return moment
            found = trial.violation([script], moment.run.seed)
            if found and found.played < moment.played:
                moment, improved = found, True
                break
    return moment


def _simpler(script: Integers, outcomes: int) -> Iterator[Integers]:
    """Constant rewards; then the script less a half, less a quarter, and so on."""
    yield from (np.full_like(script, outcome) for outcome in (outcomes - 1, 0))
    size = len(script)
    while size := size // 2:
        for start in range(0, len(script) - 1, size):
            yield np.delete(script, slice(start, start + size), axis=0)


@dataclass
class _Votes:
    """The choices made after one history."""

    moment: Moment
    probabilities: Floats
    chosen: list[int] = field(default_factory=list)

    @property
    def counts(self) -> Integers:
        return np.bincount(self.chosen, minlength=len(self.probabilities))

    @property
    def is_guilty(self) -> bool:
        cases, p = np.full(len(self.probabilities), float(len(self.chosen))), self.probabilities
        evidence = log_evidence(cases, self.counts.astype(float), cases * p, cases * p * (1 - p))
        return bool(evidence.max() > -np.log(DOUBT))

    @property
    def surprise(self) -> float:
        """The largest z-score, which ranks small samples better than the evidence does."""
        cases, p = len(self.chosen), self.probabilities
        return float((abs(self.counts - cases * p) / np.sqrt(cases * p * (1 - p) + 1e-9)).max())


def _shortest_departure(
    trials: Sequence[Trial], found: Trial, departure: Departure, example: Moment
) -> tuple[Trial, _Votes] | None:
    """A short history in which a pooled departure shows on its own, if one can be afforded."""
    shift = abs(departure.chosen - departure.expected) / departure.cases
    repeats = int(np.clip(10 / shift**2, *REPEATS))
    budget = min(max(8 * found.choices, SHRINKING_CHOICES), LOCATING_CHOICES)
    places = []
    for trial in trials[: trials.index(found) + 1]:
        first = trial.first_chance(lambda decisions: decisions.random)
        if first and example.played < first.played + ROUNDS_SEARCHED + trial.scripts.arms:
            ends = min(first.played + ROUNDS_SEARCHED, trial.plan.limit)
            places += [(played, trial) for played in range(first.played, ends)]
    batches = cache(lambda trial: list(map(trial.judged, trial.batches)))
    for played, trial in sorted(places, key=lambda place: place[0]):
        tallies: dict[Hashable, _Votes] = {}
        for batch in batches(trial):
            _count(batch, played, tallies)
        # Successive halving: ever fewer histories, the most suspicious, share the same repeats.
        for kept in (CANDIDATES, CANDIDATES // 2, CANDIDATES // 4, 1, 1, 1):
            ranked = sorted(tallies.values(), key=lambda tally: -tally.surprise)[:kept]
            if not ranked or ranked[0].is_guilty or (kept == 1 and ranked[0].surprise < 2):
                break
            rewards = np.array([tally.moment.run.paid[: played + 1] for tally in ranked])
            scripts = [*trial.scripts.whatever_the_arm(rewards)] * (repeats // (2 * kept) + 1)
            if (budget := budget - len(scripts) * (played + 1)) < 0:
                break
            _count(trial.judged(trial.play(scripts)), played, tallies)
        if guilty := next((tally for tally in tallies.values() if tally.is_guilty), None):
            return trial, guilty
    return None


def _count(batch: Batch, played: int, tallies: dict[Hashable, _Votes]) -> None:
    for rows, decisions in batch.pieces:
        for index in np.flatnonzero(decisions.random & (decisions.round == played + 1)).tolist():
            run = (moment := batch.moment(int(rows[index]))).run
            key = *run.arms[:played], *run.paid[:played]
            tally = tallies.setdefault(key, _Votes(moment, decisions.probabilities[:, index]))
            tally.chosen.append(run.arms[played])
