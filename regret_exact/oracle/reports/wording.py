"""Histories, choices and counts as the oracle's reports show them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import islice
from textwrap import fill

from regret_exact.exact.errors import quoted
from regret_exact.exact.formatting import short_text
from regret_exact.exact.numbers import Value, is_symbolic
from regret_exact.model.history import History

SHOWN_STEPS = 24
SHOWN_DENOMINATOR = 10_000
WIDTH = 100
MEANINGS = {
    "pseudo": "pseudo-regret, the sum of the gaps of the chosen arms",
    "realized": "realized regret, t times the best mean less the rewards",
    "draws": "regret against the best arm's own draw in each round",
}


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def first_of(texts: Iterable[str], most: int = 8, joint: str = ", ") -> str:
    """So many of the texts, and dots for the rest."""
    shown = list(islice(texts, most + 1))
    return joint.join(shown[:most]) + ", ..." * (len(shown) > most)


def quoted_list(values: Iterable[object], most: int = 12) -> str:
    return first_of((quoted(value, 30) for value in values), most)


def history_text(history: History) -> str:
    if not history:
        return "[] (round 1)"
    if len(history) <= SHOWN_STEPS:
        return f"{history} as (arm, reward)"
    last = History(history[-4:], history.arms)
    return f"{len(history):,} rounds with {history.counts}, ending in {last}"


def choice_text(probabilities: Sequence[Value | float]) -> str:
    if 1 in probabilities:
        return f"arm {probabilities.index(1)}"
    return f"probabilities [{', '.join(map(_chance, probabilities))}]" if probabilities else ""


def numbers_text(numbers: Iterable[float]) -> str:
    return f"[{', '.join(f'{x:.7g}' for x in numbers)}]"


def rewards_text(outcomes: Sequence[Fraction]) -> str:
    *most, last = (f"{float(x):g}" for x in outcomes)
    return f"rewards of {', '.join(most)} and {last}"


def report_line(label: str, text: str) -> str:
    """A line of a report, wrapped beside its label."""
    return hanging(f"  {label:<10}", text)


def hanging(head: str, text: str) -> str:
    indent = " " * len(head)
    return fill(text, WIDTH, initial_indent=head, subsequent_indent=indent, break_on_hyphens=False)


def _chance(value: Value | float) -> str:
    if is_symbolic(value) or (
        isinstance(value, Fraction) and value.denominator <= SHOWN_DENOMINATOR
    ):
        return short_text(value)
    return f"{float(value):.6g}"
