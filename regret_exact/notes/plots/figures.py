"""Figures of finished results."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import cycle
from typing import TYPE_CHECKING, TypeVar, Unpack

import numpy as np

from regret_exact.engine.analysis import Analysis
from regret_exact.exact.distribution import Distribution
from regret_exact.exact.errors import InputError, quoted
from regret_exact.exact.numbers import Floats, Value, total
from regret_exact.model.allocation import Allocation
from regret_exact.notes import glossary
from regret_exact.notes.arithmetic import chain, times
from regret_exact.notes.derivations.style import usual_notation
from regret_exact.notes.plots.style import (
    COLOURS,
    DASHES,
    PRINTER,
    Figure,
    Look,
    LookOptions,
    as_float,
    curves,
    mathematics,
)

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes

HIDDEN_TAIL = 5e-5
"""An axis stops where less than this probability lies beyond it."""
MAX_LAW_PAIRS = 6
MAX_BARS = 60
_Drawn = TypeVar("_Drawn", bound=Analysis | Allocation)


def plot_laws(results: Analysis | Mapping[str, Analysis], **options: Unpack[LookOptions]) -> Figure:
    """The laws of the two regrets on one axis, with their common mean; a pair for each policy."""
    named, look = _named(results, (Analysis,), MAX_LAW_PAIRS, options)
    n = look.notation
    laws = [_points(law) for _, x in named for law in (x.pseudo_regret, x.realized_regret)]
    means = [as_float(result.pseudo_regret.mean) for _, result in named]
    formulas = {
        "Pseudo-regret": rf"\Sigma_{n.round}\, ({n.best_mean}-{n.mean_of(n.assignment_at())})",
        "Realized regret": rf"{glossary.benchmark(n)}-\Sigma_{n.round}\, {n.reward_at()}",
    }
    is_wide = look.page.line > 25
    titles = [f"{look.words(x)} {mathematics(y, '') * is_wide}" for x, y in formulas.items()]
    bulk = np.concatenate([means, *(_bulk(*law) for law in laws)])
    margin = 0.06 * np.ptp(bulk) or 1
    left, right = bulk.min() - margin, bulk.max() + margin
    with look.figure(1.1 + 3.3 * len(named)) as figure:
        panels = figure.subplots(len(laws), sharex=True)
        for axes, law, label, colour in zip(panels, laws, cycle(titles), cycle(COLOURS[:2])):
            _stems(axes, *law, colour, right - left)
            axes.set_title(label, loc="left", color=colour)
        for upper, lower, mean, (name, result) in zip(panels[::2], panels[1::2], means, named):
            heading = f"{name}, ${n.horizon} = {result.horizon}$"
            upper.annotate(heading, (0, 1), (0, 24), "axes fraction", "offset points")
            for axes in (upper, lower):
                line = axes.axvline(mean, color="black", linewidth=0.9, linestyle=DASHES[1])
            _key(upper, line, f"mean ${_equals(result.pseudo_regret.mean)}$")
            shade = lower.axvspan(min(left, 0), 0, color="0.9", linewidth=0, zorder=0)
            chance = n.chance(f"{n.realized()}<0") + _equals(result.negative_regret_probability)
            _key(lower, shade, mathematics(chance, ""))
        panels[-1].set(xlim=(left, right), xlabel=look.with_unit("Regret"))
        panels[-1].locator_params(axis="x", steps=[1, 2, 5, 10])
        figure.align_ylabels()
    return figure


def plot_contributions(
    results: Analysis | Allocation | Mapping[str, Analysis | Allocation],
    **options: Unpack[LookOptions],
) -> Figure:
    """Each arm's share of the expected regret: its gap times its expected count."""
    named, look = _named(results, (Analysis, Allocation), MAX_BARS, options)
    n, arms = look.notation, look.wording.indices
    if len({result.bandit.arms for _, result in named}) > 1:
        raise InputError("Contributions can be set side by side only for the same arms.")
    if len(arms) * len(named) > MAX_BARS:
        raise InputError(f"A figure holds at most {MAX_BARS} bars. Use analyze --csv for more.")
    with look.figure(1.3 + len(named) * (0.2 + 0.3 * len(arms)) + 0.15 * len(arms)) as figure:
        axes, labels = figure.subplots(), []
        bars = []
        thickness = 0.7 / len(named)
        for index, ((name, result), colour) in enumerate(zip(named, cycle(COLOURS))):
            places = np.arange(len(arms)) + (index - (len(named) - 1) / 2) * thickness
            lengths = list(map(as_float, result.contributions))
            bars.append(axes.barh(places, lengths, 0.9 * thickness, color=colour))
            axes.bar_label(bars[-1], _products(result), padding=4, fontsize=10)
            labels.append(
                f"{name}: " * bool(name) + f"total ${_equals(total(result.contributions))}$"
            )
        axes.set_yticks(arms, list(map(look.label, arms)))
        axes.tick_params(axis="y", length=0)
        axes.invert_yaxis()
        axes.set_xlim(0, (1 + 15 / look.page.line) * axes.dataLim.x1 or 1)
        term = mathematics(n.expected(rf"{n.gap_of()}\,{n.count_of()}"), "")
        axes.set(ylabel=look.words("Arm"), xlabel=look.with_unit(f"Contribution {term}"))
        figure.legend([x.patches[0] for x in bars], labels, loc="outside lower center")
    return figure


def plot_over_time(
    results: Analysis | Mapping[str, Analysis], **options: Unpack[LookOptions]
) -> Figure:
    """Expected regret up to each round, for one policy or several."""
    named, look = _named(results, (Analysis,), MAX_BARS, options)
    lines = {name: (range(x.horizon + 1), [0, *x.rounds.cumulative_regret]) for name, x in named}
    up = look.with_unit("Expected regret so far")
    figure = curves(lines, look.words(f"Round ${look.notation.round}$"), up, look)
    figure.axes[0].locator_params(axis="x", integer=True)
    return figure


def _named(
    given: _Drawn | Mapping[str, _Drawn], kinds: tuple[type, ...], most: int, options: LookOptions
) -> tuple[list[tuple[str, _Drawn]], Look]:
    name = repr(given.policy) if isinstance(given, Analysis) else ""
    results = given if isinstance(given, Mapping) else {name: given}
    for result in results.values():
        if not isinstance(result, kinds):
            raise InputError(f"This figure needs the analysis of a policy, not {quoted(result)}.")
    if not 1 <= len(results) <= most:
        raise InputError(f"This figure holds 1 to {most} results, not {len(results)}.")
    first = next(iter(results.values()))
    look = Look.of(first.bandit, options, usual_notation(first))
    names = look.names({name: getattr(x, "policy", None) for name, x in results.items()})
    return list(zip(names, results.values())), look


def _points(law: Distribution) -> tuple[Floats, Floats]:
    values, chances = (list(map(as_float, x)) for x in (law.values, law.pmf.values()))
    return np.array(values), np.array(chances)


def _bulk(values: Floats, chances: Floats) -> Floats:
    """All the values but those in the far tails."""
    below = np.cumsum(chances)
    return values[(below > HIDDEN_TAIL) & (below - chances < 1 - HIDDEN_TAIL)]


def _stems(axes: Axes, values: Floats, chances: Floats, colour: str, span: float) -> None:
    room = np.median(np.diff(values)) / span if len(values) > 1 else 1
    axes.vlines(values, 0, chances, color=colour, linewidth=np.clip(220 * room, 0.8, 1.6))
    if room > 1 / 80:
        axes.plot(values, chances, "o", color=colour, markersize=3.5)
    axes.set(ylim=(0, 1.08 * chances.max()), ylabel="Probability")
    axes.locator_params(axis="y", nbins=5, steps=[1, 2, 5, 10])


def _key(axes: Axes, mark: Artist, text: str) -> None:
    """Above the panel, where it can cover nothing."""
    spacing = {"borderaxespad": 0, "borderpad": 0.3, "handlelength": 1.6}
    axes.legend([mark], [text], loc="lower right", bbox_to_anchor=(1, 1), **spacing)


def _products(result: Analysis | Allocation) -> list[str]:
    """Gap times count = contribution. Under a prior that product would be false."""
    number, terms = PRINTER.count, result.contributions
    if result.bandit.priors:
        return [f"${_equals(x).removeprefix('=')}$" for x in terms]
    factors = zip(map(number, result.gaps), map(number, result.expected_counts))
    return [f"${chain(times(*x), number(y)).tex}$" for x, y in zip(factors, terms)]


def _equals(value: Value) -> str:
    """Mathematics such as "=0.15". The sign says whether the decimal is exact."""
    as_float(value)
    return chain("", PRINTER.count(value)).tex
