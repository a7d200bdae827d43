"""Lists typed as text, where a comma may separate items or be a decimal comma."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import TypeVar

from regret_exact.exact.errors import InputError, quoted
from regret_exact.exact.gate import sequence

_Other = TypeVar("_Other")
_LABELS = ("arms", "assignments")
_NUMBER = r"[+−-]?[\d./%]+"


def items(value: str | _Other, what: str) -> list[str] | _Other:
    """The items of text such as "0.6,0.45" or "0,6; 0,45". Anything else is returned as it is."""
    if not isinstance(value, str):
        return value
    text = _unwrapped(value)
    if not text:
        return []
    if len(pieces := _split(text, ";")) == 1:
        _refuse_decimal_commas(text, what)
        spaced = re.fullmatch(rf"{_NUMBER}(\s+{_NUMBER})+", text)
        pieces = text.split() if spaced else _split(text, ",")
    if not all(pieces):
        raise InputError(f"{what} has an empty item: {quoted(value)}. Remove the extra separator.")
    return [_unquoted(piece) for piece in pieces]


def listed(value: object, what: str) -> tuple[object, ...]:
    """The items of a list, or of text."""
    return sequence(items(value, what), what)


def labels(arms: object) -> list[str] | None:
    return None if arms is None else list(map(str, listed(arms, "arms")))


def assigned(value: object, arms: Iterable[str]) -> Sequence[object]:
    """Labels may hold spaces, so "A B B" is split only when it is not a label itself."""
    found = listed(value, "assignments")
    is_unsplit = isinstance(value, str) and len(found) == 1
    if is_unsplit and str(found[0]).casefold() not in map(str.casefold, arms):
        return str(found[0]).split()
    return found


def rows(value: object, what: str) -> list[tuple[object, ...]]:
    """Of a list of lists, or of text such as "0.5,0.5; 0.2,0.8" or "[[0.5,0.5], [0.2,0.8]]"."""
    if isinstance(value, str):
        text = _unwrapped(value)
        value = _split(text, ",;" if text.startswith("[") else ";")
    return [listed(row, what) for row in sequence(value, what)]


def _refuse_decimal_commas(text: str, what: str) -> None:
    """Refuses a comma-separated list whose spacing or zeros show decimal commas."""
    text = text.strip().rstrip(",")
    if what in _LABELS or not re.fullmatch(r"[\d\s,%?\"'+−-]*", text):
        return
    words = [word.strip(",") for word in text.split()]
    two_separators = len(words) > 1 and max(word.count(",") for word in words) == 1
    if two_separators or re.search(r",0\d", text):
        raise decimal_commas(text, what)


def paired(value: object) -> list[str] | None:
    """What a list such as 12,5,10,5 would be if every other comma were a decimal comma."""
    pair = r"[+−-]?\d+,\d+"
    if isinstance(value, str) and re.fullmatch(rf"{pair}(,{pair})+", _unwrapped(value)):
        return [number.replace(",", ".") for number in re.findall(pair, value)]
    return None


def decimal_commas(text: str, what: str) -> InputError:
    return InputError(
        f"{what} seems to have decimal commas: {quoted(text)}. Write decimal points, "
        "as in 0.6, 0.45, or put a space after every comma if these are whole numbers."
    )


def _split(text: str, separators: str) -> list[str]:
    """Splits outside brackets, so that Beta(1,1) stays whole."""
    cuts, depth = [-1], 0
    for mark in re.finditer(rf"[][(){separators}]", text):
        depth += (mark[0] in "([") - (mark[0] in ")]")
        if depth == 0 and mark[0] in separators:
            cuts.append(mark.start())
    return [text[start + 1 : stop].strip() for start, stop in zip(cuts, [*cuts[1:], None])]


def _unwrapped(text: str) -> str:
    text = text.strip()
    wrapped = text[:1] + text[-1:] == "[]" and len(_split(text, ",;")) == 1
    return text[1:-1].strip() if wrapped else text


def _unquoted(text: str) -> str:
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'" else text
