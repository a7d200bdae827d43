"""Mathematics in running text, and text that was pasted from a page and has lost its markup."""

from __future__ import annotations

import re
from collections.abc import Iterator

from regret_exact.documents.formats.segments import Format, Heading, Segment, Source
from regret_exact.documents.tex.macros import DEFINITION
from regret_exact.documents.tex.words import ENVIRONMENTS, RELATES

# No body may hold its own opening, so that one which is never closed is not scanned again.
_LINE_END = r"\n(?![ \t>]*+\n)"
_DELIMITED = re.compile(
    rf"""(?=[`<%$\\{{])(?:
     (?P<code>(?<!`)(?P<ticks>`++)(?:[^`\n]++|{_LINE_END}|(?!(?P=ticks))`++)*+(?P=ticks)
        |<(?P<tag>code|pre|script|style)\b(?:[^<]++|<(?!/?(?P=tag)))*+</(?P=tag)>)
    |(?P<comment><!--(?:[^<-]++|<(?!!--)|-(?!->))*+-->|%[ \t]*+(?i:regret-exact)[ \t]*+:.*)
    |\$\$(?P<dollars>(?:[^$\\]++|\\[\s\S]|\$(?!\$))++)\$\$
    |\$`(?P<quoted>[^`]++)`\$
    |(?P<doubled>\\)?\\(?:\[(?P<square>(?:[^\\]++|\\\\(?(doubled)(?![][]))|\\[^][\\])++)(?(doubled)\\)\\\]
        |\((?P<round>(?:[^\\]++|\\\\(?(doubled)(?![()]))|\\[^()\\])++)(?(doubled)\\)\\\))
    |(?P<whole>\\begin\{{(?P<name>{ENVIRONMENTS})\}}
        (?:[^\\]++|\\(?!(?:begin|end)\{{(?P=name)\}}))*+\\end\{{(?P=name)\}})
    |\$(?<![0-9]\$)(?P<dollar>(?:[^$\\\n]++|\\.|{_LINE_END})++)\$(?![0-9])
    |\{{(?<!\{{\{{)\{{<[ ]*include[ ]+"?(?P<file>[^\n">]{{0,200}}[^\s">])"?[ ]*>\}}\}}
    |{DEFINITION}
    |\\[$`\\])""",
    re.VERBOSE,
)
_CELL = re.compile(r"(?<![^\n\t])[^\n\t]++(?![^\n\t])")
_NOT_PROSE = re.compile(
    r"\\(?:text\w*|math\w+|operatorname|mbox)\{[^{}]*\}|\\[a-zA-Z]+|[_^]\{\w+\}"
    r"|\b(?:ln|log|exp|max|min|Var|Cov)\b"
)
_PERCENT = re.compile(r"\\.|[\d}](?:%| %(?! *[a-zA-Z]))|(%.*)")
_HEADING = re.compile(r"#+ .*|(?=[^\t$=\\]{3,80}$)[\d. ]*[^\W\d_a-z]\S*(?: \S+){0,9}(?<![.,:;!])")


def read(source: Source) -> Iterator[Segment]:
    """Each line is a paragraph, a heading or a row of a table."""
    starts_line = True
    for segment in running(source, 0, len(source.text), read, pasted=True):
        if not isinstance(segment, str):
            starts_line = False
            yield segment
            continue
        *lines, last = segment.split("\n")
        for line in lines:
            heads = starts_line and _HEADING.fullmatch(line.strip())
            yield Heading(line) if heads else line + "\n" * (1 + line.endswith("."))
            starts_line = True
        yield last


def running(
    source: Source, start: int, stop: int, read: Format, pasted: bool = False
) -> Iterator[Segment]:
    """The segments between two positions. `read` is for the files that are included."""
    text, position = source.text, start
    while found := _DELIMITED.search(text, position, stop):
        kind, position = found.lastgroup, found.end()
        if kind == "dollar" and _is_price(found):
            position = found.start() + 1
        elif kind:
            yield from _prose(source, start, found.start(), pasted)
            if kind == "comment":
                yield from source.comments(*found.span())
            elif kind == "defined":
                position = source.manuscript.macros.define(text, found.start())
            elif kind == "file":
                yield from source.included(found[kind], found.start(), read)
            elif kind == "code":
                yield "`code`"
            else:
                tex, displayed = found[kind], kind in ("dollars", "square", "whole")
                if found["doubled"]:  # As Markdown that does not know mathematics needs.
                    tex = re.sub(r"\\\\(?=[{}\\%,])", r"\\", tex)
                yield from source.formula(tex, found.start(kind), displayed, _PERCENT)
            start = position
    yield from _prose(source, start, stop, pasted)


def _prose(source: Source, start: int, stop: int, pasted: bool) -> Iterator[Segment]:
    """A whole line, or a whole cell of a table, may be a formula without delimiters."""
    text = source.text
    for cell in _CELL.finditer(text, start, stop + 1) if RELATES.search(text, start, stop) else ():
        if cell.end() <= stop and (pasted or "\\" in cell[0]) and _is_formula(cell[0]):
            yield text[start : cell.start()]
            yield from source.formula(cell[0], cell.start(), True, _PERCENT)
            start = cell.end()
    yield text[start:stop]


def _has_words(tex: str) -> bool:
    return bool(re.search(r"[^\W\d_]{3}", _NOT_PROSE.sub(" ", tex)))


def _is_formula(line: str) -> bool:
    listed = re.match(r"\s*(?:[-*+>•|]|\d+[.)])\s", line)
    return bool(RELATES.search(line)) and not (listed or "$" in line or _has_words(line))


def _is_price(found: re.Match[str]) -> bool:
    """Whether the first dollar belongs to a price, and the second opens something else."""
    tex, after = found["dollar"], found.string[found.end() : found.end() + 1]
    if not re.match(r" ?\d", tex):
        return False
    opens = tex[-1] in " \n(" and (after.isalnum() or after in ("\\", "(", "-"))
    return opens or (_has_words(tex) and tex[-1].isspace())
