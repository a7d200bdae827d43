"""Expected pseudo-regret arm by arm, from counts that are given or that a policy leads to."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from regret_exact.engine.analysis import Analysis
from regret_exact.exact.numbers import Value, total
from regret_exact.model.allocation import Allocation
from regret_exact.notes.arithmetic import Typeset, added, chain, gives, inline, minus, times
from regret_exact.notes.blocks import Block, Equation, Link, Piece, Tabular
from regret_exact.notes.derivations import arms
from regret_exact.notes.derivations.style import FEW_ARMS, Style, is_long, largest, sign
from regret_exact.notes.markup import capitalized, listed
from regret_exact.notes.printer import MAX_DIGITS


def statement(allocation: Allocation, style: Style) -> Iterator[Block]:
    yield from arms.statement(style)
    yield f"Over {style.over_the_horizon} {given_counts(allocation, style)}."


def working(allocation: Allocation, style: Style) -> Iterator[Block]:
    yield from missing_count(allocation, style)
    yield from arms.gaps(style)
    yield from definition(style)
    if allocation.missing is None and len(style.labels) > 1 and not style.compact:
        counts = added(map(style.printer.given, allocation.expected_counts))
        yield f"The counts cover the horizon, since {inline(counts, style.rounds)}. Substituting,"
    else:
        yield "Substituting,"
    yield decomposition(allocation, style)
    yield from remarks(allocation, style)
    yield Piece("contributions", [table(allocation, style)], shown=False)


def given_counts(allocation: Allocation, style: Style) -> str:
    counts = dict(enumerate(map(style.printer.given, allocation.expected_counts)))
    symbol = style.notation.expected(style.notation.count_of())
    if allocation.missing is None:
        s, are = ("s", "are") if len(counts) > 1 else ("", "is")
        return f"the expected count{s} ${symbol}$ {are} {style.numbers(counts.values())}"
    known = [f"{x} for {style.arms([a])}" for a, x in counts.items() if a != allocation.missing]
    unknown = f"not given for {style.arms([allocation.missing])}"
    return (
        f"the expected count ${symbol}$ is {', but '.join(filter(None, [listed(known), unknown]))}"
    )


def missing_count(allocation: Allocation, style: Style) -> Iterator[Block]:
    if (arm := allocation.missing) is None:
        return
    others = list(allocation.expected_counts)
    count = others.pop(arm)
    yield "Every round goes to exactly one arm, so the expected counts add to the horizon:"
    rest = minus(style.rounds, *map(style.printer.given, others))
    working = chain(count_symbol(arm, style), rest, style.printer.count(count), end=".")
    yield Piece("missing-count", [working])


def definition(style: Style) -> Iterator[Block]:
    n = style.notation
    yield from style.defined("count", "pseudo_regret")
    yield f"Each round on arm ${n.arm}$ adds ${n.gap_of()}$ to the pseudo-regret, so"
    yield identity(style)


def identity(style: Style, shown: bool = True) -> Piece:
    """Under a prior the gap is random, and stays inside the expectation."""
    n = style.notation
    term = rf"{n.gap_of()}\,{n.expected(n.count_of())}"
    if style.bandit.priors is not None:
        term = n.expected(rf"{n.gap_of()}\,{n.count_of()}")
    equation = Equation(n.expected_pseudo(), [Link(n.over_arms() + term)], ".")
    return Piece("decomposition", [equation], shown)


def products(result: Allocation | Analysis, style: Style) -> list[Typeset]:
    printer = style.printer
    pairs = zip(result.gaps, result.expected_counts)
    return [times(printer.number(gap), printer.given(count)) for gap, count in pairs]


def decomposition(result: Allocation | Analysis, style: Style) -> Piece:
    terms = [x for x in result.contributions if not style.compact or sign(x) != 0]
    value = total(result.contributions)
    if any(map(is_long, result.expected_counts)):
        pairs = zip(map(style.printer.number, result.gaps), result.expected_counts)
        steps = [
            added(
                Typeset(rf"{gap.operand}\,{count_symbol(arm, style)}", gap.value * count)
                for arm, (gap, count) in enumerate(pairs)
            )
        ]
    else:
        steps = [added(products(result, style)), added(map(style.printer.number, terms))]
    return expected_pseudo(value, steps, style)


def expected_pseudo(
    value: Value, steps: Sequence[Typeset], style: Style, unit: str = "", extra_places: int = 0
) -> Piece:
    unit = unit or style.units(value)
    working = style.worked(
        style.expected_pseudo, value, *steps, unit=unit, extra_places=extra_places
    )
    return Piece("expected-pseudo-regret", [working])


def table(result: Allocation | Analysis, style: Style) -> Tabular:
    """Under a prior the gap is random, and stays inside the expectations."""
    n, printer = style.notation, style.printer
    gap, count = n.gap_of(), n.count_of()
    header = [gap, n.expected(count), rf"{gap}\,{n.expected(count)}"]
    if result.bandit.priors is not None:
        header = [n.expected(gap), n.expected(count), n.expected(rf"{gap}\,{count}")]
    values = list(zip(result.gaps, result.expected_counts, result.contributions))
    # The columns take the digits with which each row multiplies out as printed.
    for digits in range(printer.digits, MAX_DIGITS + 1):
        finer = replace(printer, digits=digits)
        terms = [(finer.number(x), finer.count(y), printer.number(z)) for x, y, z in values]
        if result.bandit.priors or all(gives(times(x, y), z) for x, y, z in terms):
            break
    rows = [[style.name(arm), *(x.marked for x in row)] for arm, row in enumerate(terms)]
    footer = ["Total", "", str(style.rounds), printer.number(total(result.contributions)).marked]
    header = [f"Arm ${n.arm}$", *(f"${tex}$" for tex in header)]
    return Tabular(header, rows, "lrrr", footer)


def remarks(result: Allocation | Analysis, style: Style) -> Iterator[Block]:
    """Which arm costs most, and why; and that tied best arms cost nothing."""
    costs, gaps, counts = result.contributions, result.gaps, result.expected_counts
    free = [arm for arm, gap in enumerate(gaps) if sign(gap) == 0]
    if len(free) > 1 and all(sign(counts[arm]) == 1 for arm in free):
        subject = capitalized(style.arms(free)) if len(free) <= FEW_ARMS else "The best arms"
        yield (
            f"{subject} cost nothing however often they are assigned: it is their gaps that are "
            "zero, not their counts."
        )
    paying = [arm for arm, cost in enumerate(costs) if sign(cost) != 0]
    top = largest(costs)
    if not paying:
        yield "Only best arms are ever assigned, so the expected pseudo-regret is zero."
    elif len(paying) == 1 and len(costs) > 1:
        yield f"All of the regret comes from {style.arms(paying)}."
    elif len(top) == len(costs) > 1:
        yield "Every arm costs the same."
    elif len(top) > 1:
        yield f"{capitalized(style.arms(top))} cost most, {style.amount(costs[top[0]])} each."
    elif top and len(costs) > 1:
        reason = "" if result.bandit.priors else _why(top[0], paying, gaps, counts, style)
        yield f"{capitalized(style.arms(top))} costs most, {style.amount(costs[top[0]])}{reason}."


def count_symbol(arm: int, style: Style) -> str:
    return style.notation.expected(style.notation.count_of(style.index(arm), style.rounds.tex))


def _why(
    arm: int, paying: Sequence[int], gaps: Sequence[Value], counts: Sequence[Value], style: Style
) -> str:
    for other in paying:
        if sign(counts[other] - counts[arm]) == 1:
            rival = style.arms([other])
            return f": it is assigned less often than {rival}, but its gap is larger"
    for other in paying:
        if sign(gaps[other] - gaps[arm]) == 1:
            rival = style.arms([other])
            return f": its gap is smaller than that of {rival}, but it is assigned more often"
    return ""
