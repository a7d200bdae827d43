"""What `check` finds, whether in a problem file, a typed claim or a document."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, TypeAlias

from regret_exact.exact.formatting import describe, json_value, short_text
from regret_exact.exact.numbers import Value
from regret_exact.problems.report import FAILED, INCONCLUSIVE, PASSED, Report, Verdict, worst

Judgement: TypeAlias = Literal["exact", "rounded", "proved", "wrong", "inconclusive", "skipped"]

_COUNTS_AS: dict[str, Verdict] = {
    "exact": PASSED,
    "rounded": PASSED,
    "proved": PASSED,
    "wrong": FAILED,
    "fails": FAILED,
    "inconclusive": INCONCLUSIVE,
}
"""What was skipped, and a rule that merely holds, are no reason to pass."""


@dataclass(frozen=True)
class Finding:
    """A judged claim, or a rule on a decomposition, which holds or fails."""

    text: str
    verdict: Judgement | Literal["holds", "fails"]
    file: str | None = None
    line: int | None = None
    claimed: Value | None = None
    value: Value | None = None
    """The right value."""
    counterexample: Mapping[str, Fraction | int] | None = None
    """A fraction for each symbol, and the `horizon`."""
    mistakes: tuple[str, ...] = ()
    """The names of the mistakes that would give the claimed value."""
    notes: tuple[str, ...] = ()
    """Sentences: a likely cause, the slack, the range of a proof, or why nothing was decided."""
    slack: Value | None = None
    """By how much an inequality between numbers holds."""

    def record(self) -> dict[str, object]:
        """As in JSON, without the fields that are empty."""
        numbers = {"claimed": self.claimed, "value": self.value, "slack": self.slack}
        point = self.counterexample or {}
        fields = {
            "text": self.text,
            "verdict": "wrong" if self.verdict == "fails" else self.verdict,
            "file": self.file,
            "line": self.line,
            **{name: json_value(x) for name, x in numbers.items() if x is not None},
            "counterexample": {
                k: x if isinstance(x, int) else json_value(x) for k, x in point.items()
            },
            "mistakes": list(self.mistakes),
            "notes": list(self.notes),
        }
        return {name: value for name, value in fields.items() if value}

    def __str__(self) -> str:
        place = "" if self.line is None else f"{self.file or 'line'}:{self.line}: "
        values = [f"claimed {short_text(self.claimed)}"] if self.claimed is not None else []
        values += [f"value {describe(self.value)}"] if self.value is not None else []
        shown = ": " * bool(values) + ", ".join(values)
        return " ".join([f"{place}{self.verdict}: {self.text}{shown}.", *self.notes])


@dataclass(frozen=True, repr=False)
class CheckReport(Report):
    title: str | None
    findings: tuple[Finding, ...]

    @classmethod
    def of(cls, findings: Iterable[Finding], title: str | None = None) -> CheckReport:
        found = tuple(findings)
        verdict = worst(_COUNTS_AS[x.verdict] for x in found if x.verdict in _COUNTS_AS)
        return cls(verdict, title, found)

    def record(self) -> dict[str, object]:
        """What `check --json` writes."""
        findings = [x.record() for x in self.findings if x.verdict != "holds"]
        return {"format": 1, "kind": "check", "verdict": self.verdict, "findings": findings}

    def __str__(self) -> str:
        verdict = self.verdict if self.findings else "inconclusive: there are no claims"
        return "\n".join([verdict, *map(str, self.findings)])
