"""The opening of every derivation: the arms, the best mean and the gaps."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import starmap

from regret_exact.notes.arithmetic import (
    added,
    chain,
    inline,
    minus,
    side_by_side,
    times,
)
from regret_exact.notes.blocks import Block, Items, Piece, Tabular
from regret_exact.notes.derivations.style import FEW_ARMS, SHORT_UNIT, Style, is_bernoulli
from regret_exact.notes.markup import capitalized, listed, literal
from regret_exact.notes.widths import text_width


def statement(style: Style) -> Iterator[Block]:
    yield from style.numbering()
    yield from means(style)


def means(style: Style) -> Iterator[Block]:
    bandit, many = style.bandit, len(style.labels) > 1
    if text_width(style.unit) > SHORT_UNIT:
        yield f"Rewards are measured in {literal(style.unit)}."
    few = len(style.labels) <= FEW_ARMS
    subject = capitalized(style.arms(style.indices)) if few else f"The {len(style.labels)} arms"
    pay, have = ("pay", "have") if many else ("pays", "has")
    symbols = [style.notation.mean_of(style.index(arm)) for arm in style.indices]
    if bandit.rewards is not None and not is_bernoulli(bandit):
        yield f"{subject} {pay} the following rewards."
        yield Items([_distribution(arm, symbol, style) for arm, symbol in enumerate(symbols)])
        return
    if bandit.rewards is None:
        lead = f"{subject} {have} mean reward{'s' * many}"
    else:
        lead = f"{subject} {pay} $1$ for a success and $0$ for a failure, with success "
        lead += "probabilities" if many else "probability"
    if bandit.priors is not None:
        laws = map(style.printer.beta, bandit.priors)
        priors = listed([rf"${symbol}\sim{law}$" for symbol, law in zip(symbols, laws)])
        yield f"{lead} drawn once{', independently,' * many} before the first round: {priors}."
    elif few:
        yield f"{lead} {listed([inline(x, style.mean(arm)) for arm, x in enumerate(symbols)])}."
    else:
        yield f"{lead} as follows."
        rows = [[style.name(arm), str(style.mean(arm))] for arm in style.indices]
        yield Tabular(
            [f"Arm ${style.notation.arm}$", f"Mean ${style.notation.mean_of()}$"], rows, "lr"
        )


def gaps(style: Style) -> Iterator[Block]:
    bandit, n = style.bandit, style.notation
    best = [arm for arm in style.indices if bandit.means[arm] == bandit.best_mean]
    value = inline(n.best_mean, style.best_mean)
    if not best:
        maximum = replace(style.printer, names={}).number(bandit.best_mean)
        yield f"The largest mean is ${n.best_mean}={maximum.tex}$."
    elif bandit.best is not None and bandit.is_symbolic:
        yield f"Suppose that {style.arms([bandit.best])} has the largest mean, so {value}."
    else:
        verb = "belongs to" if len(best) == 1 else "is shared by"
        yield f"The largest mean, {value}, {verb} {style.arms(best)}."
    yield from style.defined("gap")
    chains, rows = [], []
    for arm, gap in enumerate(map(style.printer.number, bandit.gaps)):
        steps = [] if style.compact else [minus(style.best_mean, style.mean(arm))]
        chains.append((n.gap_of(style.index(arm)), *steps, gap))
        rows.append([style.name(arm), style.mean(arm).marked, gap.marked])
    if len(chains) <= FEW_ARMS:
        yield "The gaps are" if len(chains) > 1 else "The gap is"
        yield Piece("gaps", [side_by_side(starmap(chain, chains))])
    else:
        worked = [[style.name(arm), x] for arm, x in enumerate(starmap(inline, chains))]
        yield Piece("gaps", [Tabular(["Arm", "Gap"], worked, "ll")])
    header = [f"Arm ${n.arm}$", f"${n.mean_of()}$", f"${n.gap_of()}$"]
    yield Piece("arms", [Tabular(header, rows, "lrr")], shown=False)


def _distribution(arm: int, symbol: str, style: Style) -> str:
    rewards = style.bandit.distributions[arm]
    outcomes = list(map(style.printer.given, rewards.outcomes))
    chances = list(map(style.printer.given, rewards.probabilities))
    mean = inline(symbol, added(map(times, outcomes, chances)), style.mean(arm))
    return (
        f"Arm {style.name(arm)} pays {style.numbers(outcomes, 'or')} with "
        f"probabilit{'ies' if len(chances) > 1 else 'y'} {style.numbers(chances)}, so {mean}."
    )
