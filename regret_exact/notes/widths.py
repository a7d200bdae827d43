"""How wide text and mathematics are, estimated without TeX.

Widths are in ems of Computer Modern and err on the wide side.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import lru_cache

from regret_exact.notes.characters import is_settable
from regret_exact.notes.markup import Kind, spans

SCRIPT = 0.8

TOKEN = re.compile(r"\\[a-zA-Z]+|\\.|.", re.DOTALL)
RELATIONS = r"= < > \approx \le \ge \leq \geq \ne \neq \in \mid \to \subseteq"
_UNSEEN = (
    r"\bar \hat \tilde \widetilde \widehat \overline \mathbb \mathcal \mathbf \mathrm \! & \limits"
)
_WIDTHS = {
    **dict.fromkeys(RELATIONS.split(), 1.34),
    **dict.fromkeys(("+", "-", r"\times", r"\pm"), 1.23),
    **dict.fromkeys("0123456789/*", 0.5),
    **dict.fromkeys("()", 0.39),
    **dict.fromkeys(".[]|'", 0.28),
    **dict.fromkeys(",;", 0.45),
    **dict.fromkeys([*_UNSEEN.split(), " ", "\n"], 0.0),
    **dict.fromkeys((r"\left", r"\right", r"\bigl", r"\bigr", r"\Big"), 0.3),
    **dict.fromkeys((r"\sum", r"\prod", r"\max", r"\min", r"\dots", r"\cdots", r"\exp"), 1.9),
    **dict.fromkeys((r"\Pr", r"\ln", r"\log", r"\sqrt", r"\infty"), 1.2),
    **{r"\,": 0.17, r"\;": 0.28, r"\ ": 0.34, r"\quad": 1.0, r"\qquad": 2.0, r"\cdot": 0.73},
    **{r"\mu": 0.61, r"\{": 0.5, r"\}": 0.5, "m": 0.88, "w": 0.75, "M": 1.09, "W": 1.09},
}
_TEXT = (r"\text", r"\textit", r"\texttt", r"\operatorname")
_FRACTIONS = {r"\frac": 1.0, r"\dfrac": 1.0, r"\tfrac": SCRIPT}


@lru_cache(maxsize=4096)
def text_width(text: str) -> float:
    return sum(map(_letter_width, text))


@lru_cache(maxsize=4096)
def prose_width(prose: str) -> float:
    return sum(_SPAN_WIDTHS[kind](body) for kind, body in spans(prose))


@lru_cache(maxsize=4096)
def width(math: str) -> float:
    tokens = iter(TOKEN.findall(math))
    total, nucleus, script, previous = 0.0, 0.0, 0.0, ""
    for token in tokens:
        if token in ("^", "_"):
            # A second script sits over the first, and the limits of a sum over its sign.
            size = SCRIPT * width(re.sub("[=+-]", "N", _argument(tokens)))
            covered = max(script, nucleus - 0.4 if previous == r"\sum" else 0)
            total, script = total + max(size - covered, 0), max(script, size)
            continue
        if token in _FRACTIONS:
            parts = width(_argument(tokens)), width(_argument(tokens))
            nucleus = 0.24 + _FRACTIONS[token] * max(parts)
        elif token in _TEXT:
            nucleus = text_width(re.sub(r"\\[a-zA-Z]+\{\}", "N", _argument(tokens)))
        elif token in ("{", "}"):
            continue
        elif token == "-" and previous in ("", "(", "[", "="):
            nucleus = 0.78
        else:
            nucleus = _WIDTHS.get(token, 0.58 if token.islower() and len(token) == 1 else 0.9)
        total, script, previous = total + nucleus, 0.0, token
    return total


def _argument(tokens: Iterator[str]) -> str:
    taken, depth = [], 0
    for token in tokens:
        depth += (token == "{") - (token == "}")
        taken.append(token)
        if depth == 0 and token != " ":
            break
    return "".join(taken[1:-1] if taken[:1] == ["{"] else taken)


def _letter_width(letter: str) -> float:
    if not is_settable(letter):
        return 5.5
    if letter in " fijlrt.,:;'!()[]I":
        return 0.36
    if letter in "mwMW%@&#+=<>" or not letter.isascii():
        return 1.03
    return 0.78 if letter.isupper() else 0.53


_SPAN_WIDTHS: dict[Kind, Callable[[str], float]] = {
    "math": width,
    "text": text_width,
    "code": lambda text: 0.53 * len(text),
    "bold": lambda prose: 1.15 * prose_width(prose),
    "emphasis": lambda prose: 1.15 * prose_width(prose),
    "citation": lambda label: text_width("Theorem 10.10"),
}
