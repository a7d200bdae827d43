"""A report made of several checks, each of which may name suspects."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import Final, Literal

from regret_exact.exact.errors import InputError
from regret_exact.exact.gate import rational
from regret_exact.oracle.reports.wording import hanging
from regret_exact.problems.report import FAILED, Report, Verdict, worst

FALSE_ALARM_RATE = 1e-6
NOT_MADE: Final = "not made"
ENOUGH = 0.1
"""A statistical check passes only if it would have seen a probability move by this much."""


class Suspect(StrEnum):
    GENERATOR = "mismatched generator"
    LOOK_AHEAD = "look-ahead"
    DRIFT = "drifting means"
    BENCHMARK = "another benchmark"
    SCALE = "another scale"
    OTHER_REGRET = "the other regret"
    CLIPPING = "clipping"
    BOOKKEEPING = "bookkeeping"
    REUSE = "reused random numbers"
    NUMBERING = "arm numbering"
    CONVENTION = "another convention"
    NO_UPDATE = "missing update"
    BRANCH = "branch propensity"
    CODING = "coding error"


Reason = tuple[Suspect, str]
"""A suspect, and a sentence on what points to it."""


@dataclass(frozen=True)
class Assessment:
    check: str
    verdict: Verdict | Literal["not made"]
    text: str
    reasons: tuple[Reason, ...] = ()

    @classmethod
    def failed(cls, check: str, text: str, *reasons: Reason) -> Assessment:
        return cls(check, FAILED, text, reasons)


@dataclass(frozen=True, repr=False)
class Assessments(Report):
    subject: tuple[str, ...]
    """Lines on what was examined."""
    findings: tuple[Assessment, ...]
    false_alarm_rate: float

    @property
    def suspects(self) -> tuple[str, ...]:
        """The names of the faults that fit. Unlike the verdict, they carry no guarantee."""
        return tuple(dict.fromkeys(name.value for x in self.findings for name, _ in x.reasons))

    def __getitem__(self, check: str) -> Assessment:
        return {finding.check: finding for finding in self.findings}[check]

    def __str__(self) -> str:
        column = max(len(finding.check) for finding in self.findings) + 2
        checks = [
            hanging(
                f"{x.check:{column}}{'FAILED' if x.verdict == FAILED else x.verdict:14}", x.text
            )
            for x in self.findings
        ]
        reasons = dict.fromkeys(reason for x in self.findings for reason in x.reasons)
        suspects = [hanging("", f"Suspect: {name}. {why}") for name, why in reasons]
        verdict = f"Verdict: {self.verdict}, at a false-alarm rate of {self.false_alarm_rate:g}."
        subject = [hanging("", line) for line in self.subject]
        return "\n".join([*subject, "", *checks, "", *suspects, verdict])


def read_rate(value: object) -> float:
    """A false-alarm rate. It is no exact result, so any float will do."""
    rate = value if isinstance(value, float) else rational(value, "the false-alarm rate")
    if not 1e-300 < rate < 1:
        raise InputError("The false-alarm rate must lie strictly between 0 and 1, such as 1e-6.")
    return float(rate)


def overall(findings: Iterable[Assessment]) -> Verdict:
    return worst(finding.verdict for finding in findings if finding.verdict != NOT_MADE)
