"""Segments gathered into paragraphs, so that each formula knows the words around it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from regret_exact.documents.formats.segments import Comment, Heading, Mathematics, Segment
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
    segments: list[Mathematics | Comment]


def paragraphs(segments: Iterable[Segment]) -> Iterator[Paragraph | Heading]:
    run: list[str | Mathematics | Comment] = []
    above = ""
    for segment in _joined(segments):
        if isinstance(segment, Heading):
            yield _paragraph(run, above)
            yield segment
            run, above = [], ""
        elif isinstance(segment, str):
            *ended, last = re.split(r"\n[ \t]*+\n\s*+", segment)
            for text in ended:
                yield (paragraph := _paragraph([*run, text], above))
                run, above = [], _before(paragraph.text, len(paragraph.text)) or above
            run.append(last)
        else:
            run.append(segment)
    yield _paragraph(run, above)


def _joined(segments: Iterable[Segment]) -> Iterator[Segment]:
    """A display that starts with a relation or a sign carries on the one just above it."""
    held: list[Segment] = []
    for segment in segments:
        is_display = isinstance(segment, Mathematics) and segment.displayed
        match held, segment:
            case [_, *_], str() if not segment.strip():
                held.append(segment)
            case [Mathematics() as above, *_], Mathematics(tex, source, row, True, obstacle) if (
                source is above.source and _CARRIES_ON.match(tex)
            ):
                above.obstacle = TOO_LONG if above.tex[MAX_FORMULA:] else above.obstacle or obstacle
                if not above.obstacle:
                    above.tex += r"\\" + "\n" * (row - above.row - above.tex.count("\n")) + tex
                held = [above]
            case _:
                yield from held if is_display else [*held, segment]
                held = [segment] * is_display
    yield from held


def _paragraph(run: list[str | Mathematics | Comment], above: str) -> Paragraph:
    def written(segment: str | Mathematics | Comment) -> str:
        if isinstance(segment, Mathematics):
            return "$$" if segment.displayed else f"${segment.tex}$"
        return segment if isinstance(segment, str) else ""

    texts = list(map(written, run))
    whole, start = "".join(texts), 0
    for segment, text in zip(run, texts):
        stop = start + len(text)
        if isinstance(segment, Mathematics):
            segment.before = _before(whole, start) or f"{above}\n\n"
            segment.after = whole[stop : stop + AFTER]
        start = stop
    return Paragraph(whole, [segment for segment in run if not isinstance(segment, str)])


def _before(text: str, position: int) -> str:
    """It does not start within a formula or a word, and is empty if it would be blank."""
    cut = text[max(position - BEFORE, 0) : position]
    if position > BEFORE:
        cut = cut.partition("$" if cut.count("$") % 2 else " ")[2] or cut
    return cut if cut.strip() else ""
