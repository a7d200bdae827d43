"""The expectation of a formula over outcomes that are given as columns of integers."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from math import fsum, inf, isfinite
from typing import Any, TypeAlias

import numpy as np

from regret_exact.engine.counts_law import CountsLaw
from regret_exact.engine.values.names import (
    RANDOM,
    SUMS,
    Quantity,
    conditioned,
    is_statistic,
    quantity,
    unrolled,
    written_at,
)
from regret_exact.exact.arrays import group, objects, pack, python_integers
from regret_exact.exact.budget import checked
from regret_exact.exact.distribution import Distribution
from regret_exact.exact.enclosure import Enclosure
from regret_exact.exact.errors import InputError, Undefined
from regret_exact.exact.formatting import describe
from regret_exact.exact.numbers import Value, is_symbolic
from regret_exact.exact.reals import irrational
from regret_exact.exact.reals.intervals import Intervals
from regret_exact.exact.scale import Scale, over_common_denominator
from regret_exact.formulas.arrays import at, cases, fractions, settled
from regret_exact.formulas.exactly import Scalar, enclosed, exact_value
from regret_exact.formulas.reading import Scope, is_rational
from regret_exact.formulas.tree import Call, Formula, Name, arm_of, call
from regret_exact.model.lattice import Array, Layer

Column: TypeAlias = tuple[Array | Intervals, int]
"""Numerators, and the denominator that they share."""
Meaning: TypeAlias = Callable[[Name | Call], Any]

MAX_IRRATIONAL_TERMS = 3000
"""A longer sum of irrational values is enclosed in floats."""
_BLOCK = 1 << 16
_RUN = 128
"""Floats are added in runs of this length, and the runs' sums with one rounding in all."""


@dataclass(frozen=True)
class Outcomes:
    """Some outcomes: the meaning of each name at them, and their weights on the law's scale."""

    scope: Scope
    weights: Array


class Gap(Exception):
    """The formula is undefined at outcomes of this probability, such as the one with this scope."""

    def __init__(self, chance: Value, example: Scope) -> None:
        self.chance, self.example = chance, example

    def error(self, formula: Formula, statistic: Call, arms: Sequence[str]) -> InputError:
        arguments, event = conditioned(statistic)
        repair = "an event that rules this out"
        counts = dict(_counts_divided_by(formula, arms))
        if any(not exact_value(count, self.example, arms) for count in counts.values()):
            labels = (arm if arm.isidentifier() else repr(arm) for arm in counts)
            pulled = " and ".join(f"count({label}) > 0" for label in labels)
            pulled += f" and ({event})" if event else ""
            shown = ", ".join(map(str, arguments))
            repair = f"a pull, as in {statistic.function}({shown} | {pulled})"
            if statistic.function == "P" and not event:
                repair += f", or require one, as in P({pulled} and {shown})"
        try:
            exact_value(formula, self.example, arms)
        except Undefined as cause:
            first, _, place = str(cause).partition("\n")
            chance = f"That happens with probability {describe(self.chance)}."
            return Undefined(f"{first} {chance} Condition on {repair}.\n{place}".rstrip())
        return statistic.error(f"This is undefined with probability {describe(self.chance)}.")


def _counts_divided_by(formula: Formula, arms: Sequence[str]) -> Iterator[tuple[str, Formula]]:
    match formula:
        case Call("/", (_, Call("count", (arm,)) as count)):
            yield arms[arm_of(arm, arms)], count
    for part in () if is_statistic(formula) else unrolled(formula, arms):
        yield from _counts_divided_by(part, arms)


def columns_scope(
    column: Callable[[Quantity], Column | None], arms: Sequence[str], outer: Meaning
) -> Meaning:
    """Random names as arrays, where there is a column for them; all else as `outer` has it."""
    column = cache(column)

    def meaning(node: Name | Call) -> Any:
        counted = isinstance(node, Call) and node.function == "numerator"
        wanted = quantity(node.parts[0] if counted else node, arms)
        if wanted is None or wanted.name not in RANDOM:
            return outer(node)
        if (found := column(wanted)) is None:
            return written_at(SUMS[wanted.name], node)
        return (
            found[0] if counted or found[1] == 1 else call("/", call("numerator", node), found[1])
        )

    return meaning


def state_scope(layer: Layer, arms: Sequence[str], outer: Meaning) -> Meaning:
    """The random names at each state of a layer."""
    unit, stride = layer.lattice.denominator, layer.lattice.stride

    def column(wanted: Quantity) -> Column | None:
        name, arm = wanted
        if name == "total_reward":
            return layer.along_rows(layer.sums.sum(axis=0), stride), unit
        if name == "count":
            return layer.per_state(layer.pulls[arm]), 1
        if name == "S":
            return layer.along_rows(layer.sums[arm], stride * (arm == len(arms) - 1)), unit
        return None

    return columns_scope(column, arms, outer)


def of_law(
    law: Distribution, quantities: Sequence[Quantity], arms: Sequence[str], outer: Meaning
) -> Outcomes:
    """From a law whose values are these quantities."""

    def column(wanted: Quantity) -> Column | None:
        if wanted not in quantities:
            return None
        place = quantities.index(wanted)
        values = [x[place] if isinstance(x, tuple) else x for x in law.values]
        numerators, unit = over_common_denominator(values)
        fits = max(map(abs, numerators)) < 2**62
        return np.array(numerators, np.int64 if fits else object), unit

    return Outcomes(columns_scope(column, arms, outer), objects(law.weights))


def over_states(
    formula: Formula,
    law: CountsLaw,
    arms: Sequence[str],
    outer: Meaning,
    largest: float = 0,
    symbolic: bool = False,
) -> Scalar:
    weights, scale = law.weights, law.scale
    parts = (Outcomes(state_scope(part, arms, outer), x) for part, x in law.probabilities())
    if weights.in_floats or (not symbolic and wants_floats(formula, law.layer.size, scale)):
        sure = not weights.in_floats or (weights.smallest > -inf and law.likelihood is None)
        return float_sum(formula, parts, scale, arms, sure, largest)
    return exact_sum(formula, parts, scale, arms)


def wants_floats(formula: Formula, terms: int, scale: Scale) -> bool:
    return terms > MAX_IRRATIONAL_TERMS and scale.ring is None and not is_rational(formula)


def exact_sum(
    formula: Formula, parts: Iterable[Outcomes], scale: Scale, arms: Sequence[str]
) -> Scalar:
    """From each distinct exact value and its weight, which may not be a float."""
    weights_of: dict[Any, Any] = {}
    example = None
    for part in checked(parts):
        scope, weights = part.scope, part.weights
        if scale.is_exact:
            left = _add_fractions(formula, part, arms, weights_of)
            scope, weights = at(scope, left), weights[left]
        if len(weights):
            values, case = cases(formula, scope, arms, len(weights))
            for index, weight in _sums_by(case, weights):
                if (value := values[index]) is None and example is None:
                    example = at(scope, int(np.argmax(case == index)))
                weights_of[value] = weights_of.get(value, 0) + weight
    if None in weights_of:
        raise Gap(scale.probability(weights_of[None]), example)
    return _weighted(weights_of or {Fraction(0): 0}, scale)


def float_sum(
    formula: Formula,
    parts: Iterable[Outcomes],
    scale: Scale,
    arms: Sequence[str],
    zeros_are_true: bool,
    largest: float = 0,
) -> Enclosure:
    """From bounds on each value. `largest` bounds its size at outcomes that were dropped."""
    sums: list[list[float]] = [[], [], [], []]
    least, most, example = -largest, largest, None
    for part in parts:
        for start in checked(range(0, len(part.weights), _BLOCK)):
            chances = part.weights[start : start + _BLOCK]
            if chances.dtype != float:
                chances = (python_integers(chances) / int(scale.denominator)).astype(float)
            scope = at(part.scope, slice(start, start + _BLOCK))
            ends = settled(formula, scope, arms, len(chances))
            lower, upper = ends.lower, ends.upper
            if (undefined := ends.unknown).any():
                possible = (part.weights[start : start + _BLOCK] != 0) | (not zeros_are_true)
                if len(entries := np.flatnonzero(undefined & possible)):
                    example = example or at(scope, int(entries[0]))
                    sums[3].append(fsum(chances[undefined].tolist()))
                lower, upper = np.where(undefined, 0, lower), np.where(undefined, 0, upper)
            least, most = min(least, lower.min()), max(most, upper.max())
            if not isfinite(most - least):
                raise formula.error("This takes values too large for floats. Scale it down.")
            runs = np.arange(0, len(chances), _RUN)
            for total, factors in zip(sums, (lower, upper, np.maximum(-lower, upper))):
                total.append(fsum(np.add.reduceat(chances * factors, runs).tolist()))
    low, high, size, missing = (Fraction(fsum(total)) for total in sums)
    # A run, the two sums of sums, a product, a weight's rounding; and underflow in the last two.
    relative = scale.relative_error + (1 + scale.relative_error) * Fraction(_RUN + 8, 2**52)
    inexact = Scale(1, None, relative, scale.absolute_error + Fraction(1, 2**1000))
    if example is not None:
        raise Gap(inexact.widened(missing, missing, 1).clipped(0, 1), example)
    extent = Fraction(max(-least, most))
    error = inexact.widened(Fraction(0), size, extent + bool(extent))
    return (Enclosure(low, high) + error).clipped(Fraction(least), Fraction(most))


def _add_fractions(
    formula: Formula, part: Outcomes, arms: Sequence[str], weights_of: dict[Any, Any]
) -> Array:
    """Adds the values that are fractions, as multiples of 1/d. Gives the entries that are left."""
    ratios, possible = fractions(formula, part.scope, arms), np.asarray(part.weights != 0, bool)
    above, below = (np.broadcast_to(x, possible.shape) for x in (ratios.above, ratios.below))
    if len(known := np.flatnonzero(possible & (below != 0) & (above != 0))):
        terms = part.weights[known]
        if (above[known] != 1).any():
            terms = terms * above[known].astype(object)
        case, first = group(*pack([below[known]]))
        for index, weight in _sums_by(case, terms):
            value = Fraction(1, int(below[known[first[index]]]))
            weights_of[value] = weights_of.get(value, 0) + weight
    return np.flatnonzero(possible & (below == 0))


def _sums_by(case: Array, weights: Array) -> Iterable[tuple[int, Any]]:
    order = np.argsort(case, kind="stable")
    starts = np.flatnonzero(np.diff(case[order], prepend=-1))
    return zip(case[order[starts]].tolist(), np.add.reduceat(weights[order], starts))


def _weighted(weights_of: dict[Any, Any], scale: Scale) -> Scalar:
    values, weights = list(weights_of), list(weights_of.values())
    if all(isinstance(x, Fraction) for x in values):
        return scale.expectation(weights, values)
    if scale.ring is not None or any(map(is_symbolic, values)):
        return scale.expectation(weights, list(map(irrational.to_sympy, values)))
    if scale.is_exact and not any(isinstance(x, Enclosure) for x in values):
        return irrational.add(*(x * scale.probability(w) for x, w in checked(weights_of.items())))
    ends = list(map(enclosed, values))
    middle = scale.expectation(weights, [x.midpoint for x in ends])
    # The weights of fractions may have either sign, but those have no width.
    reach = enclosed(scale.expectation(weights, [x.width / 2 for x in ends])).upper
    return middle + Enclosure(-reach, reach)
