"""How one problem is written: its wording, its unit and its layout."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

from regret_exact.exact.enclosure import Enclosure
from regret_exact.exact.numbers import Value, is_symbolic, tidy
from regret_exact.model.allocation import Allocation
from regret_exact.model.bandit import Bandit
from regret_exact.model.path import Path
from regret_exact.notes.arithmetic import Typeset, chain
from regret_exact.notes.blocks import Equation
from regret_exact.notes.markup import literal, math_text, one_line
from regret_exact.notes.printer import Printer
from regret_exact.notes.widths import text_width
from regret_exact.notes.wording import Wording, wording
from regret_exact.problems.notation import Notation
from regret_exact.problems.problem import Result

FEW_ARMS = 6
"""More arms than this go into tables instead of sentences."""
SHORT_UNIT = 12.0
"""In ems. A longer unit is only named once."""
_SUCCESS_FIRST = (Fraction(1), Fraction(0))
_SINGULARS = (
    (r"(?<=[a-z][^aeiou])(?<!ook|mov|lor|kil|own|oth)ies$", "y"),
    (r"(?<=ss|sh|ch|.x|zz)es$", ""),
    (r"(?<=[a-z][a-z][^isu])s$", ""),
)


@dataclass(frozen=True)
class Style(Wording):
    bandit: Bandit
    horizon: int
    unit: str
    compact: bool
    is_exercise: bool = False
    """An exercise leaves out whatever was not asked for."""

    @classmethod
    def of(
        cls,
        results: Sequence[Result],
        unit: str | None,
        printer: Printer,
        notation: Notation | str | None = None,
        symbols: Mapping[str, str] | None = None,
        compact: bool = False,
    ) -> Style:
        bandit = results[0].bandit
        means = () if bandit.rewards and not is_bernoulli(bandit) else bandit.means
        printer = printer.following(means, (x for result in results for x in _inputs(result)))
        n = notation or usual_notation(results[0])
        n = wording(bandit.arms, n, symbols, printer).notation if isinstance(n, str) else n
        if bandit.priors is None and bandit.best_mean not in bandit.means:
            printer = replace(printer, names={bandit.best_mean: n.best_mean})
        unit = one_line(unit or "") or ("successes" if is_bernoulli(bandit) else "units of reward")
        return cls(bandit.arms, n, printer, bandit, results[0].horizon, unit, compact)

    def mean(self, arm: int) -> Typeset:
        return self.printer.given(self.bandit.means[arm])

    @cached_property
    def best_mean(self) -> Typeset:
        return self.printer.given(self.bandit.best_mean)

    @property
    def rounds(self) -> Typeset:
        return self.printer.count(self.horizon)

    @property
    def over_the_horizon(self) -> str:
        return f"${self.notation.horizon}={self.rounds.tex}$ round{'s' * (self.horizon > 1)}"

    @property
    def expected_pseudo(self) -> str:
        return self.notation.expected_pseudo(self.rounds.tex)

    @property
    def expected_realized(self) -> str:
        return self.notation.expected(self.notation.realized(self.rounds.tex))

    def units(self, value: Value | None, expected: bool = False) -> str:
        unit = self.unit if text_width(self.unit) <= SHORT_UNIT else "units of reward"
        if isinstance(value, Fraction) and self.printer.number(abs(value)).tex == "1":
            unit = singular(unit)
        return "expected " * expected + unit

    def amount(self, value: Value, expected: bool = False) -> str:
        """A value with its unit, in prose."""
        return f"{self.printer.number(value).about} {literal(self.units(value, expected))}"

    def worked(
        self, symbol: str, value: Value, *steps: Typeset, unit: str = "", extra_places: int = 0
    ) -> Equation:
        """A symbol, the steps that evaluate it, its value and a unit, as the end of a sentence."""
        ending = self.printer.result(value, extra_places)
        if steps and steps[-1].value != value:
            ending = ending[-1:]
        if unit and ending[-1].is_sum:
            unit = f"({unit})"
        end = math_text(f" {unit}") * bool(unit) + "."
        return chain(symbol, *steps, *ending, end=end)


def usual_notation(result: Result) -> str:
    return "script" if isinstance(result, Allocation) else "bar"


def singular(unit: str) -> str:
    """By the regular rules of English, for the last word before any "of" or "per"."""
    head, *rest = re.split(r"(?= (?:of|per|in) )", unit, maxsplit=1)
    forms = (re.sub(ending, new, head) for ending, new in _SINGULARS)
    return next((form for form in forms if form != head), head) + "".join(rest)


def is_long(value: Value) -> bool:
    """Whether this is a polynomial that should not be written out twice."""
    return is_symbolic(value) and len(value.args) > 8


def is_bernoulli(bandit: Bandit) -> bool:
    return bandit.rewards is not None and all(
        arm.outcomes == _SUCCESS_FIRST for arm in bandit.rewards
    )


def sign(value: Value) -> int | None:
    """-1, 0 or 1; None where symbols or an enclosure leave it open."""
    value = tidy(value)
    if is_symbolic(value):
        return None
    bounds = Enclosure.of(value)
    return 1 if bounds.lower > 0 else -1 if bounds.upper < 0 else None if bounds.width else 0


def largest(values: Sequence[Value]) -> list[int]:
    """Every position of the largest value; none if that cannot be decided."""
    if any(map(is_symbolic, values)):
        return []
    top = max(range(len(values)), key=lambda index: Enclosure.of(values[index]).upper)
    signs = [0 if index == top else sign(values[top] - x) for index, x in enumerate(values)]
    return [] if None in signs else [index for index, found in enumerate(signs) if found == 0]


def _inputs(result: Result) -> list[object]:
    """The numbers that were typed besides the means."""
    if isinstance(result, Path):
        return [*(result.rewards or ()), result.given_total]
    if isinstance(result, Allocation):
        return list(result.expected_counts)
    arms = result.bandit.distributions
    settings = (x if isinstance(x, tuple) else (x,) for x in result.policy.parameters.values())
    return [
        *(x for arm in arms for x in (*arm.probabilities, *arm.outcomes)),
        *(x for setting in settings for x in setting),
    ]
