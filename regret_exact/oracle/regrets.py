"""`check_regret`: a sample of final regrets against their exact law."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from regret_exact.engine.analysis import Analysis, analyze
from regret_exact.exact.budget import Budget, Progress
from regret_exact.exact.errors import InputError, quoted
from regret_exact.exact.gate import one_of, sequence, whole
from regret_exact.exact.numbers import Floats
from regret_exact.model.bandit import Bandit
from regret_exact.oracle.evidence.laws import (
    FloatLaw,
    against_best_draws,
    final_states,
    require_numbers,
)
from regret_exact.oracle.evidence.samples import examine_sample
from regret_exact.oracle.fitting.fit import fits_text
from regret_exact.oracle.fitting.search import variants
from regret_exact.oracle.logs.cells import FLOAT_ERROR, LARGEST, LogColumn, NumberColumn
from regret_exact.oracle.logs.finals import read_finals
from regret_exact.oracle.logs.layout import FINALS, Layout
from regret_exact.oracle.logs.table import LogFile, is_file
from regret_exact.oracle.reports.assessments import (
    FALSE_ALARM_RATE,
    Assessment,
    Assessments,
    Reason,
    Suspect,
    overall,
    read_rate,
)
from regret_exact.oracle.reports.wording import MEANINGS, counted
from regret_exact.policies import Policy
from regret_exact.policies.spelling import PolicyLike
from regret_exact.problems.report import FAILED, INCONCLUSIVE

DEFINITIONS: dict[str, Callable[[Analysis], FloatLaw]] = {
    "pseudo": lambda analysis: FloatLaw.of(analysis.pseudo_regret),
    "realized": lambda analysis: FloatLaw.of(analysis.realized_regret),
    "draws": against_best_draws,
}
DIAGNOSIS_BUDGET = Budget(0.5, 0.5)
"""For each further law that is tried after a failure."""
MANY_STATES = 1_000_000
TIE_SHARE = 0.02
"""Of the runs, which floats may move by splitting ties. Running means moved up to 0.007."""
UNEXPLAINED = "No other definition fits. An audit of the log says more."
SPLIT_TIES = "Floats that split ties could explain so small a departure. Audit the log."


def check_regret(
    regrets: Iterable[object] | LogFile,
    bandit: Bandit,
    policy: PolicyLike,
    horizon: int,
    *,
    definition: str | None = None,
    columns: Mapping[str, str] | None = None,
    names: Iterable[str] | None = None,
    where: Mapping[str, object] | None = None,
    false_alarm_rate: float = FALSE_ALARM_RATE,
    budget: Budget | float | None = 60,
    progress: Progress | None = None,
) -> Assessments:
    """Tests the final regrets of independent runs: impossible values first, then frequencies.

    `regrets` lists them, or is a file with one row a run; `columns`, `names` and `where` are as in
    `audit`. `definition` is "pseudo", "realized" or "draws" (against the best arm's own draws). A
    list holds pseudo-regrets by default, and a file those that its header names or its values fit.

    A correct sample fails with probability at most the rate. A law past the budget raises
    `TooLarge`.
    """
    level, horizon = read_rate(false_alarm_rate), whole(horizon, "horizon")
    if is_file(regrets):
        layout = Layout.of(FINALS, columns, where, names)
        sample, named, notes = read_finals(regrets, layout, horizon)
    elif columns or names or where:
        raise InputError("columns, names and where are for a file. Give its path as the regrets.")
    else:
        sample, named, notes = _listed(regrets), "pseudo", []
    bandit, definition = require_numbers(bandit), definition or named
    definition = definition and one_of(definition, "definition", tuple(DEFINITIONS))
    analysis = analyze(
        bandit, policy, horizon, arithmetic="bounds", budget=budget, progress=progress
    )
    finals = _Finals(sample, bandit, horizon, definition or "pseudo", level)
    if definition is None:
        # The right one is among those tried, so a correct sample fails no more often.
        likely = "realized" if (sample.values < 0).any() else "pseudo"
        finals = replace(finals, definition=next(finals.fitting(analysis, DEFINITIONS), likely))
        notes.append("Assumed: that definition, since the file names none (--definition).")
    law = DEFINITIONS[finals.definition](analysis)
    findings = finals.examine(law)
    for index, finding in enumerate(findings):
        if finding.verdict == FAILED and finals.could_be_ties(analysis.policy, law):
            findings[index] = Assessment(
                finding.check, INCONCLUSIVE, f"{finding.text} {SPLIT_TIES}"
            )
        elif finding.verdict == FAILED:
            findings[index] = replace(finding, reasons=finals.reasons(analysis, law))
    subject = (
        f"{counted(len(sample.values), 'value')} of {MEANINGS[finals.definition]}.",
        f"{analysis.policy!r} on {bandit!r}, horizon {horizon}.",
        *notes,
    )
    return Assessments(overall(findings), subject, tuple(findings), level)


def _listed(regrets: object) -> NumberColumn:
    is_flat = getattr(regrets, "ndim", 0) == 1
    column = LogColumn.of_values(np.asarray(regrets) if is_flat else sequence(regrets, "regrets"))
    if not len(column.codes) or not (np.abs(column.numbers) < LARGEST).all():
        raise InputError(f"regrets must hold one finite number a run, not {quoted(regrets)}.")
    return NumberColumn.of(column, column.numbers)


@dataclass(frozen=True)
class _Finals:
    """A sample and what it is said to be. It also serves as evidence about other policies."""

    sample: NumberColumn
    bandit: Bandit
    horizon: int
    definition: str
    level: float

    @cached_property
    def tolerance(self) -> Floats:
        largest = float(max(map(abs, self.bandit.outcomes)))
        return self.sample.rounding + FLOAT_ERROR * self.horizon * largest

    def examine(self, law: FloatLaw, moved: float = 0) -> list[Assessment]:
        return examine_sample(self.sample.values, self.tolerance, law, self.level, moved)

    def fits(self, law: FloatLaw, moved: float = 0) -> bool:
        return overall(self.examine(law, moved)) != FAILED

    def is_quick(self, definition: str) -> bool:
        """The third law visits every final state in Python."""
        return definition != "draws" or final_states(self.bandit, self.horizon) <= MANY_STATES

    def fitting(self, analysis: Analysis, definitions: Iterable[str]) -> Iterator[str]:
        quick = filter(self.is_quick, definitions)
        return (name for name in quick if self.fits(DEFINITIONS[name](analysis)))

    def law(self, policy: Policy, budget: Budget = DIAGNOSIS_BUDGET) -> FloatLaw:
        analysis = analyze(self.bandit, policy, self.horizon, arithmetic="bounds", budget=budget)
        return DEFINITIONS[self.definition](analysis)

    def loss(self, policy: Policy) -> float:
        return self.law(policy).loss(self.sample.values, self.tolerance)

    def follows(self, policy: Policy) -> bool:
        return self.fits(self.law(policy))

    def could_be_ties(self, policy: Policy, law: FloatLaw) -> bool:
        if not policy.traits.tolerance:
            return False
        if policy.parameters.get("ties", "uniform") != "uniform":
            with suppress(InputError):  # A tie that goes the other way can lead to other values.
                more = self.law(policy.changed(ties="uniform"), Budget()).values
                law = law.merged(np.append(law.values, more), np.append(law.chances, 0 * more))
        return self.fits(law, TIE_SHARE)

    def reasons(self, analysis: Analysis, law: FloatLaw) -> tuple[Reason, ...]:
        """The dear search among other policies is made only if nothing else explains the sample."""
        found = (*self._copies(law), *self._other_quantities(analysis, law))
        if not found and self.is_quick(self.definition):
            found = self._other_runs(analysis.policy)
        return found or ((Suspect.CODING, UNEXPLAINED),)

    def _copies(self, law: FloatLaw) -> Iterator[Reason]:
        _, repeats = np.unique(self.sample.values, return_counts=True)
        copies = int(np.gcd.reduce(repeats))
        if len(law.values) > 1 and (copies > 9 or (copies > 1 and len(repeats) > 9)):
            mean = " or each reports the overall mean" if len(repeats) == 1 else ""
            why = f"Values come {copies:,} at a time, as when runs share a seed{mean}."
            yield Suspect.REUSE, why

    def _other_quantities(self, analysis: Analysis, law: FloatLaw) -> list[Reason]:
        others: list[Reason] = [
            (
                Suspect.BENCHMARK if "draws" in (name, self.definition) else Suspect.OTHER_REGRET,
                f"The sample fits definition={name!r}: {MEANINGS[name]}.",
            )
            for name in self.fitting(analysis, DEFINITIONS)
        ]
        realized, rounds = FloatLaw.of(analysis.realized_regret), max(self.horizon, 1)
        for suspect, meaning, variant in (
            (Suspect.CLIPPING, "realized regret clipped at 0", realized.map(lambda x: x.clip(0))),
            (Suspect.SCALE, "the regret for each round", law.map(lambda x: x / rounds)),
            (Suspect.SCALE, "the regret with its sign reversed", law.map(np.negative)),
            (Suspect.BENCHMARK, "the total reward", FloatLaw.of(analysis.total_reward)),
        ):
            if not others and self.fits(variant):
                return [(suspect, f"The sample fits {meaning}.")]
        return others

    def _other_runs(self, policy: Policy) -> tuple[Reason, ...]:
        found: list[Reason] = []
        for rounds in (self.horizon - 1, self.horizon + 1):
            with suppress(InputError):
                if replace(self, horizon=rounds).follows(policy):
                    found.append((Suspect.BOOKKEEPING, f"The sample fits a horizon of {rounds}."))
        if not found and (fitting := variants(policy, self, self)):
            found.append((Suspect.CONVENTION, f"The sample fits {fits_text(fitting)}."))
        return tuple(found)
