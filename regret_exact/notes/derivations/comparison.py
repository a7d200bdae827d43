"""Several allocations, or several policies, on the same arms."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TypeAlias

from regret_exact.engine.analysis import Analysis
from regret_exact.exact.numbers import total
from regret_exact.model.allocation import Allocation
from regret_exact.notes.arithmetic import added, chain, inline, minus, side_by_side
from regret_exact.notes.blocks import Block, Items, Piece, Tabular
from regret_exact.notes.derivations import arms, counts, laws, policy
from regret_exact.notes.derivations.rules import described, policy_name, terms_used
from regret_exact.notes.derivations.style import Style, is_long, largest
from regret_exact.notes.markup import listed, literal
from regret_exact.notes.wording import named

Rivals: TypeAlias = Mapping[str, Allocation | Analysis]


def statement(rivals: Rivals, style: Style) -> Iterator[Block]:
    yield from arms.statement(style)
    kind = "allocations" if _noun(rivals) == "allocation" else "policies"
    for result in rivals.values():
        yield from terms_used(result.policy, style) if isinstance(result, Analysis) else ()
    yield f"We compare the following {kind} over {style.over_the_horizon}."
    yield Items([_introduced(name, result, style) for name, result in rivals.items()])


def working(rivals: Rivals, style: Style) -> Iterator[Block]:
    if style.bandit.priors is None:
        yield from arms.gaps(style)
        yield from counts.definition(style)
    else:
        yield from policy.prior_definition(style)
    for name, result in rivals.items():
        if isinstance(result, Allocation):
            yield from _allocation(name, result, style)
        else:
            yield from _policy(name, result, style)
    analyses = {name: x for name, x in rivals.items() if isinstance(x, Analysis)}
    if analyses and all(map(laws.is_numeric, analyses.values())):
        yield from style.defined("realized_regret")
        yield "A mean hides the risk, so the table adds two more features of the laws."
        yield Piece("summary", [_summary(analyses, style)])
    yield from _verdict(rivals, style)


def _allocation(name: str, allocation: Allocation, style: Style) -> Iterator[Block]:
    if allocation.missing is not None:
        yield f"Allocation {named(name)} lacks a count."
        yield from counts.missing_count(allocation, style)
    if style.compact:
        yield f"For allocation {named(name)},"
        yield counts.decomposition(allocation, style)
        return
    costs = list(map(style.printer.number, allocation.contributions))
    yield f"In allocation {named(name)} the arms contribute"
    yield side_by_side(map(chain, counts.products(allocation, style), costs), end=",")
    yield "which add to"
    yield counts.expected_pseudo(allocation.expected_pseudo_regret, [added(costs)], style)


def _policy(name: str, result: Analysis, style: Style) -> Iterator[Block]:
    if style.bandit.priors is not None:
        yield f"For policy {named(name)}, the terms add to the Bayesian regret"
        yield policy.prior_sum(result, style)
    else:
        expected = [style.printer.count(count).about for count in result.expected_counts]
        if any(map(is_long, result.expected_counts)):
            yield f"For policy {named(name)}, summing over its paths gives"
        else:
            yield f"Policy {named(name)} has expected counts of {style.numbers(expected)}, so"
        yield counts.decomposition(result, style)
    yield from policy.enclosure(result.pseudo_regret.mean, style)


def _summary(results: Mapping[str, Analysis], style: Style) -> Tabular:
    n = style.notation
    header = [
        style.expected_pseudo,
        rf"\mathrm{{Var}}({n.pseudo(style.horizon)})",
        n.chance(f"{n.realized(style.horizon)}<0"),
    ]
    rows = []
    for name, result in results.items():
        law = result.pseudo_regret
        values = law.mean, law.variance, result.negative_regret_probability
        rows.append([literal(name), *(style.printer.number(x).marked for x in values)])
    return Tabular(["Policy", *(f"${tex}$" for tex in header)], rows, "lrrr")


def _verdict(rivals: Rivals, style: Style) -> Iterator[Block]:
    names, results = list(map(named, rivals)), list(rivals.values())
    regrets = [total(result.contributions) for result in results]
    best = largest([-regret for regret in regrets])
    if len(best) == len(names):
        yield "The expected pseudo-regrets are equal."
    elif len(best) > 1:
        winners = listed([names[index] for index in best])
        yield f"The smallest expected pseudo-regret is shared by {winners}."
    elif best:
        winner = best[0]
        lead = f"{_noun(rivals).capitalize()} {names[winner]} has the"
        if len(names) > 2:
            yield f"{lead} smallest expected pseudo-regret, {style.amount(regrets[winner])}."
            return
        low, high = regrets[winner], regrets[1 - winner]
        terms = [style.printer.number(x) for x in (high, low, high - low)]
        is_exact = all(term.is_exact for term in terms)
        margin = inline(minus(*terms[:2]), terms[2]) if is_exact else terms[2].about
        unit = literal(style.units(high - low))
        yield f"{lead} smaller expected pseudo-regret, by {margin} {unit}."
        costs = results[winner].contributions, results[1 - winner].contributions
        if len(top := largest([b - a for a, b in zip(*costs)])) == 1 and len(style.labels) > 2:
            less, more = (style.printer.number(side[top[0]]).about for side in costs)
            yield f"It saves most on {style.arms(top)}, which costs {less} instead of {more}."


def _noun(rivals: Rivals) -> str:
    return "allocation" if isinstance(next(iter(rivals.values())), Allocation) else "policy"


def _introduced(name: str, result: Allocation | Analysis, style: Style) -> str:
    if isinstance(result, Allocation):
        return f"In allocation {named(name)} {counts.given_counts(result, style)}."
    rule = [x for x in described(result.policy, style, displays=False) if isinstance(x, str)]
    is_its_name = name in result.policy.name and not name.isdigit()
    lead = f"Policy {named(name)}" + f" is {policy_name(result.policy)}" * (not is_its_name)
    return " ".join([f"{lead}.", *rule])
