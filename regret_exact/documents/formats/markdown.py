"""Markdown, Quarto and R Markdown. markdown-it tells the code and the headings from the rest."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from itertools import accumulate

from markdown_it import MarkdownIt
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

from regret_exact.documents.formats.plain import running
from regret_exact.documents.formats.segments import Heading, Segment, Source

_PROSE_FENCE = re.compile(
    r"\{(?:prf:\w+|admonition|note|tip|hint|warning|important|exercise|solution|dropdown|block2?"
    r"|example|theorem|lemma|proof|definition|corollary|proposition|remark)\b"
)
"""MyST and bookdown put prose between code fences."""
_CHILD = re.compile(r"""\{r\b.*\bchild ?= ?(["'])(.+?)\1""")
_MAX_FENCES = 8


def read(source: Source) -> Iterator[Segment]:
    lines = source.text.split("\n")
    headings = _without_code(lines, 0, len(lines), 0)
    source.text = "\n".join(lines)
    starts = [0, *accumulate(len(line) + 1 for line in lines)]
    for first, last in zip([0, *headings], [*headings, len(lines)]):
        yield from running(source, starts[first], max(starts[last] - 1, 0), read)
        if last < len(lines):
            yield Heading(lines[last])


@cache
def _parser() -> MarkdownIt:
    # Inline tokens carry no positions, so only the blocks are taken from here.
    parser = MarkdownIt().disable(["inline", "reference"])
    return parser.use(front_matter_plugin).use(dollarmath_plugin).use(amsmath_plugin)


def _without_code(lines: list[str], first: int, last: int, fences: int) -> list[int]:
    """Blanks the code and the marks of quotations, and gives the rows of the headings."""
    headings = []
    open_display = False
    """A display can hold what looks like a list, a heading or indented code."""
    for token in _parser().parse("\n".join(lines[first:last])):
        start, stop = (first + row for row in token.map or (0, 0))
        if token.type == "blockquote_open":
            lines[start:stop] = (re.sub(r"^[ \t]*>", "", line) for line in lines[start:stop])
        elif token.type == "heading_open" and not open_display:
            is_underlined_maths = token.markup[0] != "#" and re.search(
                r"\$\$|\\\[|\\begin", "".join(lines[start:stop])
            )
            # One that opens a callout or a theorem is its title, and starts no section.
            if not (is_underlined_maths or re.match(r" *:::+ *[{\w]", lines[max(start - 1, 0)])):
                headings.append(start)
        elif token.type == "fence":
            closed = stop - start > 1 and token.markup in lines[stop - 1]
            info = token.info.strip()
            if info in ("math", "{math}") and closed:
                lines[start:stop] = ("" if x.lstrip()[:1] == ":" else x for x in lines[start:stop])
                lines[start] = lines[stop - 1] = "$$"
            elif _PROSE_FENCE.match(info) and closed and fences < _MAX_FENCES:
                lines[start] = lines[stop - 1] = ""
                headings += _without_code(lines, start, stop, fences + 1)
            else:
                lines[start:stop] = [""] * len(lines[start:stop])
                if child := _CHILD.match(info):
                    lines[start] = "{{< include " + child[2] + " >}}"
        elif token.type == "code_block" and not open_display and not _is_nested(lines, start):
            lines[start:stop] = [""] * len(lines[start:stop])
        elif token.type in ("inline", "code_block", "html_block"):
            delimiters = re.findall(r"\$\$|(?<!\\)\\[][]|\\(?:begin|end)\{", token.content)
            open_display ^= len(delimiters) % 2 == 1
        if stop < last and token.map and token.type == "inline" and not lines[stop].strip():
            open_display = False
    return headings


def _is_nested(lines: list[str], row: int) -> bool:
    """Whether indented lines belong to a list item or an admonition, as in Pandoc and MkDocs."""
    for line in reversed(lines[max(row - 200, 0) : row]):
        if line.strip() and not line.startswith(("    ", "\t")):
            return bool(re.match(r"\s*(?:!!!|\?\?\?|:|\[\^|(?:[-*+]|\(?[\w#@]{1,3}[.)])\s)", line))
    return False
