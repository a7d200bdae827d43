"""Shares a document out among slides, by their estimated heights."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from regret_exact.notes import layout
from regret_exact.notes.blocks import (
    NEW_PARAGRAPH,
    Aligned,
    Block,
    Items,
    Proof,
    Proposition,
    Section,
    Slide,
    Tabular,
)

SPARE = 3.5
"""In ems: how much more a slide holds than its highest table, for a lead-in and the spacing."""

_NUMBERED = re.compile(r"\*\*(\w+ \d+)\.\*\* ")
"""A heading that is run into its paragraph, as an exercise's is."""


def slides(section: Section, page: layout.Page, title: str = "") -> Iterator[Slide]:
    """Each under the nearest heading above it."""
    title = section.title or title
    for are_sections, blocks in groupby(section.blocks, lambda x: isinstance(x, Section)):
        for part in blocks if are_sections else _filled(blocks, page):
            if isinstance(part, Section):
                yield from slides(part, page, title)
            elif isinstance(part, list):
                if isinstance(part[0], str) and (heading := _NUMBERED.match(part[0])):
                    title, part[0] = heading[1], part[0][heading.end() :]
                yield Slide(title, part)


def _filled(blocks: Iterable[Block], page: layout.Page) -> Iterator[list[Block]]:
    """A theorem or an exercise starts a slide, and a sentence stays with what it leads to."""
    room = page.height + SPARE
    slide: list[Block] = []

    def fit(*blocks: Block) -> bool:
        return sum(layout.height(block, page) for block in blocks) <= room

    for block in (part for whole in blocks for part in _parts(whole, page)):
        is_prose = isinstance(block, str)
        starts = is_prose and str(block).startswith("**")
        starts |= isinstance(block, Proposition) and not all(isinstance(x, str) for x in slide)
        if slide and (starts or not fit(*slide, block)):
            leads = not (starts or is_prose) and isinstance(slide[-1], str)
            carried = [slide.pop()] if leads and fit(slide[-1], block) else []
            yield from filter(None, [slide])
            slide = carried
        slide += [block] if slide or block != NEW_PARAGRAPH else []
    yield from filter(None, [slide])


def _parts(block: Block, page: layout.Page) -> Iterable[Block]:
    if isinstance(block, Proof):
        inner = layout.inside(block, page)
        if any(len(list(_parts(part, inner))) > 1 for part in block.blocks):
            lead, *rest = block.blocks
            return [f"**Proof.** {lead}", *(x for part in rest for x in _parts(part, page))]
    if isinstance(block, Items) and layout.size(block, page)[1] > page.height:
        return [Items([item]) for item in block.items]
    if isinstance(block, Aligned):
        return layout.display_parts(block, page)
    return layout.table_parts(block, page) if isinstance(block, Tabular) else [block]
