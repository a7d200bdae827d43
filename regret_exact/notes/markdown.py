"""Documents as Markdown with dollar mathematics."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from regret_exact.notes import layout
from regret_exact.notes.blocks import (
    Aligned,
    Block,
    Branch,
    CheckerNote,
    Choices,
    Items,
    Proof,
    Proposition,
    Section,
    Slide,
    Tabular,
)
from regret_exact.notes.lines import alignment
from regret_exact.notes.markup import math_text, rewritten

# GitHub applies Markdown's own rules inside mathematics. These spellings give those no hold, and
# LaTeX, KaTeX and Pandoc all know them.
_SAFE_MATH = {
    r"\{": r"\lbrace ",
    r"\}": r"\rbrace ",
    r"\,": " ",
    r"\;": r"\ ",
    "_": "_ ",
    "*": r"\ast ",
    "<": " < ",
    ">": " > ",
    "|": r"\vert ",
}
_MATH_TOKEN = re.compile(r"\\text\{(?:\{\}|[^{}])*\}|\\.|(?<=\W)_|[*<>|]")
# Pandoc lacks these names inside \text.
_SAFE_TEXT = {
    "dollar": r"\$",
    "braceleft": r"}\lbrace\text{",
    "braceright": r"}\rbrace\text{",
    "less": r"}{ < }\text{",
    "greater": r"}{ > }\text{",
    "bar": r"}\vert\text{",
}


def write(section: Section, page: layout.Page, standalone: bool, quarto: bool) -> str:
    return _Markdown(page, quarto).block(section, 1 if standalone else 2) + "\n"


@dataclass
class _Markdown:
    page: layout.Page
    quarto: bool
    """Quarto numbers theorems and resolves references itself."""
    numbers: dict[str, int | None] = field(default_factory=dict)

    def block(self, block: Block, depth: int) -> str:
        match block:
            case str():
                return self.line(block)
            case Aligned():
                # Pandoc's displays cannot run over pages.
                parts = map(self.display, layout.display_parts(block, self.page))
                return "\n\n".join(f"$$\n{_math(part)}\n$$" for part in parts)
            case Tabular():
                return self.table(block)
            case Choices(options):
                return "\n\n".join(f"\\({key}) {self.inline(x)}" for key, x in options.items())
            case Items(items):
                return "\n".join(f"- {self.line(item)}" for item in items)
            case Branch():
                # Lists nest only so deep, so each level is a column.
                rows = [list(map(_cell, path)) for path in layout.paths(block)]
                return self.table(Tabular(block.levels, rows, "l" * len(block.levels)))
            case CheckerNote(lines):
                return "\n".join(f"<!-- regret-exact: {line} -->" for line in lines)
            case Proposition(label, number, name):
                self.numbers[label] = number
                text, name = self.flow(block.blocks, depth), self.inline(name)
                if self.quarto and label:
                    return f"::: {{#thm-{label}}}\n## {name}\n\n{text}\n:::"
                head = filter(None, ["Theorem", str(number or ""), name and f"({name})"])
                return f"**{' '.join(head)}.** {text}"
            case Proof():
                text = self.flow(block.blocks, depth)
                return f"::: {{.proof}}\n{text}\n:::" if self.quarto else f"**Proof.** {text}"
            case Slide():
                # Pandoc and Quarto start a slide at each heading of this level, even an empty one.
                return (
                    f"## {self.inline(block.title)}".strip() + f"\n\n{self.flow(block.blocks, 3)}"
                )
        assert isinstance(block, Section)
        heading = [f"{'#' * min(depth, 6)} {self.inline(block.title)}"] if block.title else []
        return "\n\n".join(filter(None, [*heading, self.flow(block.blocks, depth + len(heading))]))

    def flow(self, blocks: Iterable[Block], depth: int) -> str:
        return "\n\n".join(filter(None, (self.block(block, depth) for block in blocks)))

    def inline(self, prose: str) -> str:
        return rewritten(
            prose,
            {
                "text": _text,
                "math": lambda math: f"${_math(math).strip()}$",
                "bold": "**{}**".format,
                "emphasis": "*{}*".format,
                "code": lambda text: _text(text) if {"`", "|"} & set(text) else f"`{text}`",
                "citation": lambda x: f"@thm-{x}" if self.quarto else f"Theorem {self.numbers[x]}",
            },
        )

    def line(self, prose: str) -> str:
        """Prose that starts a line, where it could be taken for a list or a rule."""
        return re.sub(r"^(\d+(?=[.)])|(?=[-+=:%]))", r"\1\\", self.inline(prose))

    def display(self, display: Aligned) -> str:
        def cite(label: str) -> str:
            # Quarto resolves no reference inside mathematics, and counts its theorems from 1.
            number = list(self.numbers).index(label) + 1 if self.quarto else self.numbers[label]
            return math_text(f"Theorem {number}")

        first, *rest = display.lines
        if not rest and not first.reason:
            return first.left + first.right
        return f"\\begin{{aligned}}\n{alignment(display.lines, cite)}\n\\end{{aligned}}"

    def table(self, table: Tabular) -> str:
        # Pandoc shares the line among the columns by their dashes. A path or a name may wrap.
        widths = layout.column_widths(table)
        if " " in layout.widest_cells(table)[0]:
            excess = layout.size(table, self.page)[0] - self.page.line
            widths[0] -= min(max(excess, 0), widths[0] / 2)
        dashes = ("-" * round(2 * width + 1) for width in widths)
        rules = (":" * (a != "r") + x + ":" * (a != "l") for a, x in zip(table.align, dashes))
        body = [*table.rows, table.footer] if table.footer else table.rows
        return "\n".join([self.row(table.header), f"|{'|'.join(rules)}|", *map(self.row, body)])

    def row(self, cells: Sequence[str]) -> str:
        return f"| {' | '.join(map(self.inline, cells))} |"


def _text(text: str) -> str:
    return re.sub(r"[\\`*_{}\[\]<>#|$&~^@]|(?<=\w):(?=\S)", r"\\\g<0>", text)


def _math(math: str) -> str:
    math = _MATH_TOKEN.sub(lambda match: _SAFE_MATH.get(match[0], match[0]), math)
    return re.sub(r"\\text([a-z]+)\{\}", lambda match: _SAFE_TEXT.get(match[1], match[0]), math)


def _cell(branch: Branch | None) -> str:
    return "" if branch is None else branch.label + f" ({branch.edge})" * bool(branch.edge)
