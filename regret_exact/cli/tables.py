"""Tables as plain text. Cells are text and stay text, in CSV too."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from unicodedata import category, east_asian_width

MAX_ALIGNED = 60
"""A longer cell, such as a polynomial, does not widen its column."""


def text_table(rows: Iterable[Sequence[str]], header: Sequence[str] = ()) -> str:
    """Aligned columns, with a rule under the header. Nothing is wrapped or cut."""
    body = [header, *rows] if header else list(rows)
    if header and any(
        len(cell) > MAX_ALIGNED and any(row[at + 1 :])
        for row in body[1:]
        for at, cell in enumerate(row)
    ):
        return "".join(_stacked(row, header) for row in body[1:])
    widths = [
        max((size for size in map(cell_width, column) if size <= MAX_ALIGNED), default=0)
        for column in zip(*body)
    ]
    if header:
        widths = list(map(max, widths, map(cell_width, header)))
        body.insert(1, ["-" * width if name else "" for name, width in zip(header, widths)])
    lines = (
        "  ".join(cell + " " * (width - cell_width(cell)) for cell, width in zip(row, widths))
        for row in body
    )
    return "".join(line.rstrip() + "\n" for line in lines)


def cell_width(text: str) -> int:
    """In a terminal's columns: none for an accent or a joiner, and two for a wide character."""
    if text.isascii():
        return len(text)
    return sum(1 + (east_asian_width(x) in "WF") for x in text if category(x) not in ("Mn", "Cf"))


def _stacked(row: Sequence[str], header: Sequence[str]) -> str:
    """A line for each cell, where columns would be too wide to follow."""
    cells = ((f"{name}:" if name else "", cell.strip()) for name, cell in zip(header, row) if cell)
    return "\n  ".join(" ".join(cell).strip() for cell in cells) + "\n"


def csv_label(text: str) -> str:
    """A user's text, such that a spreadsheet does not take it for a formula."""
    return f"'{text}" if text.startswith(("=", "+", "-", "@")) else text
