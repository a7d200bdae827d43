"""How a document speaks of one set of arms: their names, its symbols and its digits."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from regret_exact.exact.numbers import Value
from regret_exact.model.bandit import arm_labels
from regret_exact.notes import glossary
from regret_exact.notes.blocks import Gloss
from regret_exact.notes.markup import listed, literal, math_text
from regret_exact.notes.printer import Printer
from regret_exact.notes.widths import text_width
from regret_exact.problems.notation import Notation

SHORT_NAME = 7.0
"""In ems. Arms with longer names are numbered."""


@dataclass(frozen=True)
class Wording:
    given_labels: tuple[str, ...]
    notation: Notation
    printer: Printer

    @cached_property
    def labels(self) -> tuple[str, ...]:
        """What text, tables and figures all call the arms."""
        return printed_labels(self.given_labels, self.notation)

    @property
    def indices(self) -> range:
        return range(len(self.labels))

    def defined(self, *terms: str) -> Iterator[Gloss]:
        return glossary.defined(self.notation, *terms)

    def numbering(self) -> list[str]:
        """The sentence that keeps names too long for a subscript, if there are any."""
        if not has_long_names(self.given_labels):
            return []
        names = [f"{self.name(arm)} ({literal(x)})" for arm, x in enumerate(self.given_labels)]
        return [f"We number the arm{'s' * (len(names) > 1)} {listed(names)}."]

    def name(self, arm: int) -> str:
        """In prose."""
        label = self.labels[arm]
        return f"${label}$" if re.fullmatch("[A-Za-z]", label) else named(label)

    def arms(self, arms: Iterable[int]) -> str:
        """'arm A', or 'arms A and B'."""
        names = list(map(self.name, arms))
        return f"arm{'s' * (len(names) > 1)} {listed(names)}"

    def index(self, arm: int) -> str:
        """In a subscript."""
        label = self.labels[arm]
        return label if re.fullmatch("[A-Za-z]|[0-9]+", label) else math_text(label)

    def numbers(self, items: Iterable[object], last: str = "and") -> str:
        """A list of numbers in prose."""
        return listed(list(map(str, items)), last, self.printer.separator)

    def series(self, values: Iterable[Value]) -> str:
        """Inputs one after another, such as the rewards of a path."""
        return f"{self.printer.separator} ".join(str(self.printer.given(x)) for x in values)

    def path(self, steps: Iterable[tuple[int, Fraction]]) -> str:
        comma, given = self.printer.separator, self.printer.given
        return " ".join(f"$({self.index(arm)}{comma}{given(y).tex})$" for arm, y in steps)


def wording(
    labels: tuple[str, ...], notation: str, symbols: Mapping[str, str] | None, printer: Printer
) -> Wording:
    """Its notation shares no symbol with these arms or with the printer's letters."""
    printed = printed_labels(labels, Notation.of(notation))
    return Wording(labels, Notation.of(notation, symbols, printed, printer.symbols), printer)


def printed_labels(labels: tuple[str, ...], notation: Notation) -> tuple[str, ...]:
    if has_long_names(labels) or (notation.numbered and labels == arm_labels(len(labels))):
        return tuple(str(number) for number in range(1, len(labels) + 1))
    return labels


def has_long_names(labels: Iterable[str]) -> bool:
    return max(map(text_width, labels)) > SHORT_NAME


def named(name: str) -> str:
    """A user's name for something, set off from the sentence unless it is plainly a name."""
    return literal(name) if re.fullmatch("[A-Z0-9][A-Za-z0-9]*", name) else f"*{literal(name)}*"
