"""The look of every figure. It does not depend on the user's Matplotlib settings."""

from __future__ import annotations

import io
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from fractions import Fraction
from os import PathLike
from pathlib import Path
from textwrap import fill
from typing import TypedDict

import numpy as np

from regret_exact.exact.enclosure import Enclosure
from regret_exact.exact.errors import InputError, quoted
from regret_exact.exact.numbers import Value, symbols_in
from regret_exact.model.bandit import Bandit
from regret_exact.notes.derivations.rules import short_names
from regret_exact.notes.layout import ARTICLE, Page
from regret_exact.notes.markup import reworded
from regret_exact.notes.printer import Printer
from regret_exact.notes.wording import Wording, has_long_names, wording
from regret_exact.policies import Policy
from regret_exact.problems.notation import Notation

try:
    import matplotlib.figure
    import matplotlib.mathtext
    import matplotlib.style
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "Plots need Matplotlib. Install it with: pip install matplotlib", name="matplotlib"
    ) from error

COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
"""Okabe and Ito's, which colour-blind readers can tell apart. Dashes do that in grey print."""
DASHES = ("-", (0, (5, 1.5)), (0, (1, 1.2)), (0, (6, 1.5, 1, 1.5)), (0, (3, 3)))
INCHES_PER_EM = 6.0 / ARTICLE.line
"""At the width of the line, a figure's type is then a little smaller than that of the text."""
MAX_DOTTED_POINTS = 21
LOG_RATIO = 12
"""Curves whose heights differ by more than this factor get a logarithmic axis."""
PRINTER = Printer("decimals", digits=4, longest_exact=4)

_STYLE = {
    "font.family": ["STIXGeneral", "DejaVu Sans"],
    "mathtext.fontset": "stix",
    "font.size": 11,
    "axes.titlesize": 11,
    "figure.titlesize": 12,
    "legend.fontsize": 10,
    "xtick.labelsize": 10,
    "ytick.labelsize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.7,
    "axes.formatter.useoffset": False,
    "lines.linewidth": 1.5,
    "figure.constrained_layout.h_pad": 0.06,
    "figure.constrained_layout.w_pad": 0.06,
    "legend.frameon": False,
    "legend.handlelength": 2.8,
    "pdf.fonttype": 42,
    "savefig.dpi": 200,
    "svg.hashsalt": "regret-exact",
}
_UNDATED: dict[str, dict[str, None]] = {
    "png": {},
    "svg": {"Date": None},
    "pdf": {"CreationDate": None},
}


class Figure(matplotlib.figure.Figure):
    """A Matplotlib figure that shows itself in Jupyter without pyplot."""

    def _repr_svg_(self) -> str:
        return rendered(self, "svg").decode()


def style() -> AbstractContextManager[None]:
    return matplotlib.style.context(["default", _STYLE])


class LookOptions(TypedDict, total=False):
    """The options of every figure."""

    title: str | None
    unit: str | None
    notation: str | None
    symbols: Mapping[str, str] | None
    width: str | float


@dataclass(frozen=True)
class Look:
    """A figure's arms and symbols are those that `derive` would use."""

    wording: Wording
    page: Page
    title: str | None
    unit: str | None

    @classmethod
    def of(cls, bandit: Bandit, options: LookOptions, usual: str = "bar") -> Look:
        if unknown := options.keys() - LookOptions.__optional_keys__:
            raise TypeError(f"A figure has no option {min(unknown)!r}.")
        for mean in bandit.means:
            as_float(mean)
        words = wording(
            bandit.arms, options.get("notation") or usual, options.get("symbols"), PRINTER
        )
        page = Page.of(options.get("width", "article"))
        return cls(words, page, options.get("title"), options.get("unit"))

    @property
    def notation(self) -> Notation:
        return self.wording.notation

    def words(self, text: str) -> str:
        return reworded(text, self.notation.words)

    def label(self, arm: int) -> str:
        label, given = self.wording.labels[arm], self.wording.given_labels
        if has_long_names(given):
            return literal(f"{label} ({given[arm]})", 20)
        return f"${label}$" if re.fullmatch("[A-Za-z]", label) else literal(label)

    def arm(self, arm: int) -> str:
        return f"{self.words('arm')} {self.label(arm)}"

    def names(self, policies: Mapping[str, Policy | None]) -> list[str]:
        names = short_names(policies) or policies
        return [literal(name).replace("epsilon-", r"$\varepsilon$-") for name in map(str, names)]

    def with_unit(self, label: str) -> str:
        return f"{label} ({literal(self.unit)})" if self.unit else label

    @contextmanager
    def figure(self, height: float) -> Iterator[Figure]:
        if self.page.kind == "beamer":
            height = min(height, 1.1 * INCHES_PER_EM * self.page.height)
        with style():
            figure = Figure(figsize=(INCHES_PER_EM * self.page.line, height), layout="constrained")
            if self.title:
                figure.suptitle(literal(self.title, int(2.15 * self.page.line)))
            yield figure


def curves(
    lines: Mapping[str, tuple[Sequence[Value | float], Sequence[Value | float]]],
    across: str,
    up: str,
    look: Look,
) -> Figure:
    widths = (len(re.sub(r"\\[a-zA-Z]+|[{}$_^]", "", label)) + 11 for label in lines)
    columns = len(lines) if sum(widths) <= 2.5 * look.page.line else 1
    with look.figure(1.3 + 0.065 * look.page.line + 0.25 * len(lines) / columns) as figure:
        axes = figure.subplots()
        for index, (xs, ys) in enumerate(lines.values()):
            axes.plot(
                list(map(as_float, xs)),
                list(map(as_float, ys)),
                color=COLOURS[index % len(COLOURS)],
                linestyle=DASHES[index % len(DASHES)],
                marker="o" if len(xs) <= MAX_DOTTED_POINTS else "",
                markersize=3.5,
                zorder=3,
            )
        tops, lowest = [np.nanmax(x.get_ydata()) for x in axes.lines], axes.dataLim.y0
        if lowest >= 0 and 0 < LOG_RATIO * min(tops) < max(tops):
            axes.set_yscale("log", nonpositive="mask")
            axes.yaxis.set_major_formatter("{x:g}")
            up += ", log scale"
        elif lowest >= 0:
            axes.set_ylim(0, 1.05 * max(tops) or 1)
            for line in axes.lines:
                line.set_clip_on(False)
        axes.set(xlim=(0, axes.dataLim.x1 or 1), xlabel=across, ylabel=up)
        axes.grid(axis="y", color="0.9", linewidth=0.6)
        figure.legend(axes.lines, list(lines), loc="outside lower center", ncols=columns)
    return figure


def as_float(value: Value | float) -> float:
    if symbols_in(value):
        raise InputError("A figure needs numbers. Give them in place of the symbols.")
    if isinstance(value, Fraction | Enclosure) and abs(Enclosure.of(value).midpoint) > 1e100:
        raise InputError("A figure cannot show numbers beyond 1e100. Rescale the rewards.")
    return float(value)


def literal(text: str, width: int = 60) -> str:
    """A user's text, wrapped, such that Matplotlib does not read it as mathematics."""
    return fill(text, width).replace("$", r"\$")


def mathematics(tex: str, otherwise: str) -> str:
    """Matplotlib knows only part of TeX, and a formula beyond that is shown as plain text."""
    tex = re.sub(r"\\([lgn]e)(?![a-z])", r"\\\1q", tex).replace(r"\sum", r"\Sigma")
    tex = tex.replace(r"\frac", r"\dfrac")
    try:
        matplotlib.mathtext.MathTextParser("path").parse(f"${tex}$")
    except ValueError:
        return literal(otherwise)
    return f"${tex}$"


def save_figure(figure: Figure, path: str | PathLike[str]) -> None:
    """As PNG, SVG or PDF, by the file's ending, with the same bytes on every run."""
    Path(path).write_bytes(rendered(figure, file_format(path)))


def file_format(path: str | PathLike[str]) -> str:
    suffix = Path(path).suffix.casefold().lstrip(".")
    if suffix not in _UNDATED:
        raise InputError(f"A figure's file ends in .png, .svg or .pdf, unlike {quoted(str(path))}.")
    return suffix


def rendered(figure: matplotlib.figure.Figure, format: str) -> bytes:
    buffer = io.BytesIO()
    with style():
        figure.savefig(buffer, format=format, metadata=_UNDATED[format])
    return buffer.getvalue()
