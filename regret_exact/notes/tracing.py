"""What a trace says, for the screen and for documents alike: its table and its remarks."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import TypeGuard

from regret_exact.engine.trace import Trace, TracedRound
from regret_exact.exact.enclosure import Enclosure
from regret_exact.exact.formatting import decimal_places, exact_text, fixed_text
from regret_exact.exact.numbers import Value
from regret_exact.formulas.tree import Call, Formula, Name, label, rewrite
from regret_exact.notes.markup import listed
from regret_exact.policies.policy import Quantity

MAX_PLACES = 12
FEW_LISTED = 12


@dataclass(frozen=True)
class TraceColumn:
    """One quantity, by round and arm. It is exact, or else rounded throughout."""

    name: str
    values: Sequence[Sequence[Quantity]]
    places: int
    numbers: str = "auto"
    """As for a `Printer`."""

    @cached_property
    def in_fractions(self) -> bool:
        """If one of its numbers needs a fraction, all are such, so that they can be compared."""
        fractions = (x for row in self.values for x in row if isinstance(x, Fraction))
        return self.numbers == "fractions" or None in map(decimal_places, fractions)

    @cached_property
    def is_exact(self) -> bool:
        """Whether all its numbers are short decimals or small fractions."""
        return not (self.in_fractions and self.numbers == "decimals") and all(
            isinstance(x, Fraction) and (x.denominator < 100 or 10**4 % x.denominator == 0)
            for row in self.values
            for x in filter(is_number, row)
        )

    def text(self, value: Quantity) -> str:
        if not is_number(value):
            return "" if value is None else repr(value)
        number = Enclosure.of(value).midpoint
        if not self.is_exact:
            return fixed_text(number, self.places)
        return (
            exact_text(number)
            if self.in_fractions
            else fixed_text(number, decimal_places(number) or 0)
        )


def columns(trace: Trace, places: int, numbers: str = "auto") -> list[TraceColumn]:
    """The chances come last. A score that only repeats the estimate is left out."""
    blank = (None,) * len(trace.arms)
    names = dict.fromkeys(name for each in reversed(trace.rounds) for name in each.quantities)
    found = {name: [x.quantities.get(name, blank) for x in trace.rounds] for name in names}
    both = zip(found.get("score", ()), found.get("estimate", ()))
    if "estimate" in found and all(score in (blank, estimate) for score, estimate in both):
        found.pop("score", None)
    found["chance"] = [each.probabilities for each in trace.rounds]
    return [TraceColumn(name, values, places, numbers) for name, values in found.items()]


def places(rounds: Iterable[TracedRound], digits: int) -> int:
    """Two or three, or enough to tell each round's largest score from the others."""
    rows = ([Enclosure.of(x) for x in each.scores or () if is_number(x)] for each in rounds)
    pairs = [
        (top, score)
        for scores in filter(None, rows)
        for top in [max(scores, key=lambda x: x.lower)]
        for score in scores
        if not top.overlaps(score)
    ]
    for n in range(2 if digits <= 3 else 3, MAX_PLACES):
        if all(fixed_text(a.midpoint, n) != fixed_text(b.midpoint, n) for a, b in pairs):
            return n
    return MAX_PLACES


def is_number(value: object) -> TypeGuard[Fraction | Enclosure]:
    return isinstance(value, Fraction | Enclosure)


def plural(name: str) -> str:
    return {"bonus": "bonuses", "chance": "probabilities"}.get(name, f"{name.removesuffix('s')}s")


def worked_arm(trace: Trace) -> tuple[TracedRound, int] | None:
    """The last round that has a formula to work out, and its best arm that has been pulled."""
    for each in reversed(trace.rounds):
        scores = enumerate(each.scores or ())
        finite = {
            i: Enclosure.of(x).lower for i, x in scores if is_number(x) and each.counts.pulls[i]
        }
        if finite and each.formula is not None and each.formula.parts:
            return each, max(finite, key=finite.__getitem__)
    return None


def with_values(
    each: TracedRound, arm: int, arms: Sequence[str]
) -> tuple[Formula, dict[str, Fraction]]:
    """An arm's score, and the numbers for its names. Another arm's n(A) becomes a name too."""
    assert each.formula is not None
    values = dict(each.scopes[arm])

    def named(node: Formula) -> Formula | None:
        match node:
            case Call(name, (other,)) if name in values and label(other) in arms:
                key = f"{name}({label(other)})"
                values[key] = each.scopes[arms.index(label(other))].get(name)
                return Name(key)
        return None

    formula = rewrite(each.formula, named)
    return formula, {x: Fraction(y) for x, y in values.items() if isinstance(y, Fraction | int)}


def remarks(trace: Trace, name: Callable[[int], str]) -> Iterator[str]:
    """Which rounds explored, and which choices the policy cannot make."""
    if explored := [str(x.counts.round) for x in trace.played if x.explored]:
        rounds = f"Round{'s' * (len(explored) > 1)} {listed(explored)}"
        yield f"{rounds} must have explored: another arm had a larger estimate."
    impossible = [x for x in trace.played if x.is_impossible]
    for each in impossible[:FEW_LISTED]:
        allowed = listed(list(map(name, each.possible_arms)), "or")
        yield (
            f"In round {each.counts.round} the policy cannot assign arm {name(each.arm or 0)}: "
            f"it would assign arm {allowed}."
        )
    if impossible[FEW_LISTED:]:
        yield f"In all, {len(impossible)} of the choices are impossible."


def next_choice(
    coming: TracedRound, name: Callable[[int], str], number: Callable[[Value], str]
) -> list[str]:
    if coming.arm is not None:
        return []
    arms = [f"arm {name(arm)}" for arm in coming.possible_arms]
    if len(arms) > 1:
        chances = (number(coming.probabilities[arm]) for arm in coming.possible_arms)
        arms = [f"{arm} with probability {chance}" for arm, chance in zip(arms, chances)]
    return [f"Round {coming.counts.round} assigns {listed(arms)}."]
