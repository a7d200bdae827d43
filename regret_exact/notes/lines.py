"""Displayed mathematics, broken into lines of a given width."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence

from regret_exact.notes.blocks import Aligned, Equation, Equations, Line
from regret_exact.notes.markup import as_math
from regret_exact.notes.widths import RELATIONS, TOKEN, prose_width, width

INDENT = 2.0
_WORD = re.compile(r"(?:\\.|\$[^$]*\$|\S)+ ?")
"""A word of prose, with the space after it."""


def broken(display: Equation | Equations, room: float) -> Aligned:
    equations = display.equations if isinstance(display, Equations) else [display]
    links = [link for equation in equations for link in equation.links]
    inline = r"\qquad ".join(equation.tex for equation in equations)
    stacked = any(equation.stacked for equation in equations) or any(x.reason for x in links)
    if not stacked and width(inline) <= room:
        return Aligned([Line(inline, "")])
    # A left side goes on a line of its own if it is long, or leaves no room for what follows.
    least = max((width(x) for link in links for x in _fragments(link.tex, 0, 3)), default=0.0)
    margin = max(
        (w for x in equations if (w := width(x.left)) <= min(room / 3, room - least)), default=0.0
    )
    spare = room - margin - INDENT - max((width(link.tex) for link in links), default=0.0)
    beside = all(prose_width(link.reason) <= spare for link in links)
    grouped = len(equations) > 1 and not stacked
    return Aligned(
        [x for e in equations for x in _lines(e, margin, room - margin, beside, grouped)]
    )


def alignment(lines: Sequence[Line], cite: Callable[[str], str], line_end: str = r"\\") -> str:
    """The body of an amsmath alignment. `cite` is as for `as_math`."""

    def written(line: Line) -> str:
        gap = "" if not line.reason else " &&" if line.right else r"\qquad "
        return f"{line.left} &{line.right}{gap}{as_math(line.reason, cite)}".lstrip()

    return f" {line_end}\n".join(map(written, lines))


def _lines(
    equation: Equation, margin: float, room: float, beside: bool, grouped: bool
) -> Iterator[Line]:
    left, sides = equation.left, [link.tex for link in equation.links]
    if width(left) > margin or not sides:
        yield from (Line("", x) for x in _cut(left + ("" if sides else equation.end), room))
        left = ""
    if sides:
        sides[-1] += equation.end
    if grouped and sides and width("".join(sides)) <= room:
        sides = ["".join(sides)]
    for side, link in zip(sides, equation.links):
        for index, line in enumerate(_cut(side, room)):
            yield Line(left, line, link.reason if beside and not index else "")
            left = ""
        if link.reason and not beside:
            words = _WORD.findall(f"({link.reason})")
            for line in _filled(words, list(map(prose_width, words)), room - INDENT):
                yield Line("", "", line.strip())


def _cut(math: str, room: float) -> list[str]:
    if width(math) <= room:
        return [math]
    parts = list(_fragments(math, room - INDENT))
    first, *rest = _filled(parts, [width("{}." + part) for part in parts], room - INDENT / 2)
    return [first, *(r"\quad{}" + line for line in rest)]


def _fragments(math: str, room: float, depth: int = 0) -> Iterator[str]:
    """Cuts before + and -, inside no more brackets than it takes to make the fragments fit."""
    cuts, groups, brackets, previous = [0], 0, 0, "="
    for match in TOKEN.finditer(math):
        token = match[0]
        operator = token in ("+", "-") and previous not in (*RELATIONS.split(), "(", "[", ",")
        if groups == 0 and brackets <= depth and (operator or (depth > 1 and token == r"\text")):
            cuts.append(match.start())
        groups += (token in ("{", r"\left")) - (token in ("}", r"\right"))
        if groups == 0 and previous not in (r"\left", r"\right"):
            brackets += (token in "([") - (token in ")]")
        previous = previous if token == " " else token
    for start, stop in zip(cuts, [*cuts[1:], len(math)]):
        fragment = math[start:stop]
        yield from (
            _fragments(fragment, room, depth + 1)
            if depth < 3 and width(fragment) > room
            else [fragment]
        )


def _filled(fragments: Sequence[str], widths: Sequence[float], room: float) -> list[str]:
    lines, used = [""], 0.0
    for fragment, size in zip(fragments, widths):
        if used and used + size > room:
            lines.append("")
            used = 0.0
        lines[-1] += fragment
        used += size
    return lines
