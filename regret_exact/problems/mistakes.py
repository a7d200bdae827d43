"""The named mistakes. Each gives some names another meaning, in whatever formula was claimed."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from regret_exact.engine.analysis import Analysis
from regret_exact.engine.values.names import DEFINITIONS
from regret_exact.engine.values.results import run_of
from regret_exact.exact.errors import InputError, TooLarge
from regret_exact.exact.formatting import short_text
from regret_exact.exact.gate import rational
from regret_exact.exact.numbers import Value
from regret_exact.formulas.grammar import parse
from regret_exact.formulas.tree import (
    Call,
    Formula,
    Name,
    OverArms,
    Text,
    call,
    calls,
    names,
    rewrite,
    substitute,
)
from regret_exact.model.path import Path
from regret_exact.problems.claims import REGRETS, STATISTICS, in_words
from regret_exact.problems.problem import Result

MAX_WRONG_ARMS = 10
CLIPPED = "Realized regret was clipped at zero, but can be negative."
SHORTFALLS = (
    "Each gap was multiplied by the number of rewards that fell short, not by the arm's count."
)

_Misreading: TypeAlias = tuple[str, str, Mapping[str, Formula]]
"""A name, an explanation, and what stands in place of each name; `gap` is of the arm `i`."""


class Mistake(NamedTuple):
    name: str
    explanation: str
    """One sentence of plain text."""
    value: Value


def mistakes(result: Result, quantity: Formula) -> Iterator[Mistake]:
    """Those that change the value of a formula."""
    if result.bandit.priors is not None:
        return
    formula = substitute(quantity, {name: parse(DEFINITIONS[name]) for name in STATISTICS})
    run = run_of(result)
    truth = run.value(formula)
    for name, explanation, meanings in _misreadings(result, formula):
        try:
            value = run.value(_misread(formula, meanings))
        except TooLarge:
            raise
        except InputError:
            continue  # Such as clipping, which expected counts do not determine.
        if value != truth:
            yield Mistake(name, explanation, value)


def _misread(formula: Formula, meanings: Mapping[str, Formula]) -> Formula:
    def change(node: Formula) -> Formula | None:
        if isinstance(node, Call) and node.function == "gap" and "gap" in meanings:
            return substitute(meanings["gap"], {"i": node.arguments[0]})
        return meanings.get(node.name) if isinstance(node, Name) else None

    return rewrite(formula, change)


def _misreadings(result: Result, formula: Formula) -> Iterator[_Misreading]:
    bandit = result.bandit
    clipped = {"realized_regret": parse("max(realized_regret, 0)")}
    if not bandit.is_symbolic:
        yield "clipped", CLIPPED, clipped
    for asked, given in (REGRETS, REGRETS[::-1]):
        explanation = f"The {in_words(given)} was given in place of the {in_words(asked)}."
        if given not in names(formula):
            yield "swapped", explanation, {asked: Name(given)}
    if not calls(formula) & {"P", "Var", "SD", "Cov"} and (shares := _shortfalls(result)):
        # The share goes with the gap, where that is multiplied by a count.
        share = call("+", *(call("*", x, call("=", Name("i"), Text(a))) for a, x in shares.items()))
        gap = call("*", share, parse("gap(i)"))
        short = {"pseudo_regret": OverArms("sum", call("*", gap, parse("count(i)")), "i")}
        yield "shortfalls", SHORTFALLS, short | ({"gap": gap} if "count" in calls(formula) else {})
    rivals = [x for x in dict(zip(bandit.means, bandit.arms)).items() if x[0] != bandit.best_mean]
    for _, label in rivals[:MAX_WRONG_ARMS]:
        # Every gap falls by the gap of the arm that is taken for the best.
        drop = call("gap", Text(label))
        lower = {
            x: call("-", Name(x), call("*", call("horizon"), drop)) for x in (*REGRETS, "benchmark")
        }
        lower |= {"gap": call("-", parse("gap(i)"), drop), "best_mean": call("mu", Text(label))}
        explanation = (
            f"Arm {label} was taken as the best arm, but the largest mean is "
            f"{short_text(bandit.best_mean)}."
        )
        yield "wrong best arm", explanation, lower
    reverse = {name: call("-", Name(name)) for name in (*REGRETS, "reward_noise")}
    explanation = "The subtraction was done the wrong way round."
    yield "reversed", explanation, reverse | {"gap": parse("-gap(i)")}


def _shortfalls(result: Result) -> dict[str, Fraction]:
    """The share of each arm's rewards that are below the best mean, where that is known."""
    bandit = result.bandit
    if bandit.is_symbolic or not isinstance(best := bandit.best_mean, Fraction):
        return {}
    if isinstance(result, Analysis):
        return {
            label: sum((rational(p, "a chance") for x, p in arm.possible if x < best), Fraction(0))
            for label, arm in zip(bandit.arms, bandit.distributions)
        }
    if not isinstance(result, Path) or not result.rewards:
        return {}
    rounds = zip(result.assignments, result.rewards)
    short = [arm for arm, y in rounds if isinstance(y, Fraction) and y < best]
    return {
        label: Fraction(short.count(arm), pulls or 1)
        for arm, (label, pulls) in enumerate(zip(bandit.arms, result.counts))
    }
