"""What `check_policy` found, and how it reads."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import ROUND_CEILING
from fractions import Fraction

from regret_exact.exact.formatting import decimal_text
from regret_exact.model.history import History
from regret_exact.oracle.agents.driver import Breakdown
from regret_exact.oracle.evidence.actions import POWER
from regret_exact.oracle.fitting.fit import Fit
from regret_exact.oracle.reports.wording import (
    choice_text,
    counted,
    history_text,
    numbers_text,
    report_line,
)
from regret_exact.policies.policy import Policy
from regret_exact.problems.report import Report


@dataclass(frozen=True)
class Fault:
    """The shortest history found after which the agent departs from the policy."""

    history: History
    expected: tuple[Fraction | float, ...]
    """The policy's probabilities there; empty if it has no next round."""
    observed: str
    seed: int
    """Given this seed and the history's rewards, the agent went through the history."""
    counts: tuple[int, ...] | None = None
    """How often each arm was chosen there, if the fault is one of frequencies that shows there."""
    pooled: str | None = None
    """For a fault of frequencies, the evidence from all runs."""
    scores: tuple[float, ...] | None = None
    """The policy's there, if the fault is in the agent's."""
    breakdown: Breakdown | None = field(default=None, compare=False)

    @property
    def error(self) -> Exception | None:
        return self.breakdown.error if self.breakdown else None

    @property
    def arms(self) -> int:
        return self.history.arms

    def lines(self) -> list[tuple[str, str]]:
        history, expected = history_text(self.history), choice_text(self.expected)
        if self.scores:
            expected = f"scores {numbers_text(self.scores)}"
        if self.pooled and not self.counts:
            note = "No single history showed the fault. The shortest among these cases is"
            return [("observed", self.observed), ("history", f"{note} {history}")]
        source = ("all runs", self.pooled) if self.pooled else ("seed", str(self.seed))
        lines = [("history", history), ("expected", expected), ("observed", self.observed), source]
        return [*lines, *(self.breakdown.details if self.breakdown else ())]


@dataclass(frozen=True)
class Coverage:
    """What was run with one number of arms."""

    arms: int
    depth: int
    """Every reward sequence was run for this many rounds."""
    runs: int
    choices: int
    longest_run: int
    random_choices: int
    """Those that the policy leaves to chance, and that the test of frequencies saw."""
    near_ties: int
    """Those at which any of several arms was accepted."""
    compared: int
    """Those at which the agent's own scores or probabilities were the policy's."""
    detectable: float | None
    """The least error in an arm's probability, at all those random choices, that is found with
    probability 0.95. None if there were none: then any wrong choice was found."""
    shortfall: str | None
    """Why this is too little to pass."""

    def __str__(self) -> str:
        text = (
            f"every reward sequence up to round {self.depth}; {self.runs:,} runs in all, of up to "
            f"{self.longest_run:,} rounds. None of {self.choices:,} choices was impossible"
        )
        text += f" ({self.near_ties:,} were near ties). " if self.near_ties else ". "
        if self.detectable is None:
            text += "None was left to chance."
        else:
            text += (
                f"At the {self.random_choices:,} left to chance, an error of "
                f"{decimal_text(Fraction(self.detectable), 2, ROUND_CEILING)} in an arm's "
                f"probability would be found {POWER:.0%} of the time."
            )
        return f"{text} {self.shortfall or ''}"


@dataclass(frozen=True, repr=False)
class PolicyReport(Report):
    policy: Policy
    false_alarm_rate: float
    tolerance: float
    coverage: tuple[Coverage, ...] = ()
    """Empty after a failure, since the check stops there."""
    fault: Fault | None = None
    fits: Sequence[Fit] = ()
    """After a failure, the variants that fit every run. If no policy was named, those that do."""
    hints: tuple[str, ...] = ()
    """What else could explain a failure, where no variant does."""
    notes: tuple[str, ...] = ()
    """On rewards other than 0 and 1."""
    compared: str | None = None
    was_named: bool = True

    @property
    def conventions(self) -> dict[str, Policy]:
        """After a failure, the variants that fit every run, by what they change: "ties='first'"."""
        return {str(fit): fit.policy for fit in self.fits} if self.fault else {}

    @property
    def detectable(self) -> float | None:
        """The largest over the numbers of arms."""
        return max(filter(None, (part.detectable for part in self.coverage)), default=None)

    def assert_passed(self) -> None:
        __tracebackhide__ = True
        if self.fault and self.fault.error:
            raise AssertionError(str(self)) from self.fault.error
        super().assert_passed()

    def __str__(self) -> str:
        heading = f"{self.verdict}: {self.policy!r}"
        if self.fault:
            heading += f", {counted(self.fault.arms, 'arm')}"
            lines = self.fault.lines()
            if self.conventions:
                lines.append(("hint", f"consistent with {' or with '.join(self.conventions)}"))
            lines += [("hint", hint) for hint in self.hints if self.was_named]
        else:
            lines = [("also fits", repr(fit.policy)) for fit in self.fits[1:]]
            lines += [(counted(part.arms, "arm"), str(part)) for part in self.coverage]
        if self.fault and not self.was_named:
            lines.insert(0, ("no match", "No built-in policy fits. This one is the nearest."))
        lines += [("range", fit.range_text) for fit in self.fits[:1]]
        lines.append(("rewards", " ".join(self.notes)))
        if compared := sum(part.compared for part in self.coverage):
            lines.append(("compared", f"its own {self.compared}, at {counted(compared, 'choice')}"))
        if not self.fault:
            limits = f"false-alarm rate {self.false_alarm_rate:g}"
            if self.policy.traits.tolerance:
                limits += f"; scores within {self.tolerance:g} of the top are near ties"
            lines.append(("limits", limits))
        return "\n".join([heading, *(report_line(*line) for line in lines if line[1])])
