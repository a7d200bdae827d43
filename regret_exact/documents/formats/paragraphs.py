"""Pieces gathered into paragraphs, so that each formula knows the words around it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from regret_exact.documents.formats.pieces import Comment, Heading, Mathematics, Piece
from regret_exact.documents.tex.macros import MAX_FORMULA, TOO_LONG

BEFORE, AFTER = 400, 200
_CARRIES_ON = re.compile(
    r"\s*(?:\\begin\{align(?:ed|\*)?\})?(?:(?:[\s&]|\\q?quad|\{\})*+(?:[=+]|\\approx|\\[lg]eq?\b)"
    r"|\s*(?:&|\\q?quad)(?:[\s&]|\\q?quad|\{\})*+-)"
)


@dataclass
class Paragraph:
    text: str
    """With inline mathematics between dollar signs, and $$ for each display."""
    pieces: list[Mathematics | Comment]


def paragraphs(pieces: Iterable[Piece]) -> Iterator[Paragraph | Heading]:
    run: list[str | Mathematics | Comment] = []
    above = ""
    for piece in _joined(pieces):
        if isinstance(piece, Heading):
            yield _paragraph(run, above)
            yield piece
            run, above = [], ""
        elif isinstance(piece, str):
            *ended, last = re.split(r"\n[ \t]*+\n\s*+", piece)
            for text in ended:
                yield (paragraph := _paragraph([*run, text], above))
                run, above = [], _before(paragraph.text, len(paragraph.text)) or above
            run.append(last)
        else:
            run.append(piece)
    yield _paragraph(run, above)


def _joined(pieces: Iterable[Piece]) -> Iterator[Piece]:
    """A display that starts with a relation or a sign carries on the one just above it."""
    held: list[Piece] = []
    for piece in pieces:
        is_display = isinstance(piece, Mathematics) and piece.displayed
        match held, piece:
            case [_, *_], str() if not piece.strip():
                held.append(piece)
            case [Mathematics() as above, *_], Mathematics(tex, source, row, True, obstacle) if (
                source is above.source and _CARRIES_ON.match(tex)
            ):
                above.obstacle = TOO_LONG if above.tex[MAX_FORMULA:] else above.obstacle or obstacle
                if not above.obstacle:
                    above.tex += r"\\" + "\n" * (row - above.row - above.tex.count("\n")) + tex
                held = [above]
            case _:
                yield from held if is_display else [*held, piece]
                held = [piece] * is_display
    yield from held


def _paragraph(run: list[str | Mathematics | Comment], above: str) -> Paragraph:
    def written(piece: str | Mathematics | Comment) -> str:
        if isinstance(piece, Mathematics):
            return "$$" if piece.displayed else f"${piece.tex}$"
        return piece if isinstance(piece, str) else ""

    texts = list(map(written, run))
    whole, start = "".join(texts), 0
    for piece, text in zip(run, texts):
        stop = start + len(text)
        if isinstance(piece, Mathematics):
            piece.before = _before(whole, start) or f"{above}\n\n"
            piece.after = whole[stop : stop + AFTER]
        start = stop
    return Paragraph(whole, [piece for piece in run if not isinstance(piece, str)])


def _before(text: str, position: int) -> str:
    """It does not start within a formula or a word, and is empty if it would be blank."""
    cut = text[max(position - BEFORE, 0) : position]
    if position > BEFORE:
        cut = cut.partition("$" if cut.count("$") % 2 else " ")[2] or cut
    return cut if cut.strip() else ""
