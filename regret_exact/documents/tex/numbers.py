"""Numbers as books print them: 1,000.5 and 1.000,5; 1.5e-3; 0.1(6)."""

from __future__ import annotations

import re
from collections.abc import Callable
from fractions import Fraction

from regret_exact.documents.tex.macros import Unreadable
from regret_exact.exact.numbers import Written
from regret_exact.formulas.tree import Formula, Numeral, call

MAX_DIGITS = 1000
RECURRING = re.compile(r"([0-9]+)[.,]([0-9]*)\(([0-9]+)\)")
GROUPED = re.compile(r"[1-9]\d{0,2},\d{3}")
"""Either a decimal or a number of thousands."""
_THOUSANDS = {mark: re.compile(rf"[1-9]\d{{0,2}}(?:[{mark}]\d{{3}})+") for mark in ",."}


def numeral(typed: str, choose: Callable[[str], int]) -> Formula:
    """In 1,250 and in 1.250 the mark has two readings, between which `choose` decides."""
    if len(typed) > MAX_DIGITS or re.fullmatch("0[01]{2,}", typed):
        raise Unreadable(f"{typed[:20]} is not a plain number")
    if recurring := RECURRING.fullmatch(typed):
        whole, fixed, period = recurring.groups()
        tail = Fraction(int(period), 10 ** len(period) - 1)
        return Numeral((int(whole + fixed) + tail) / 10 ** len(fixed))
    digits, _, exponent = typed.lower().partition("e")
    point = max(digits.rfind("."), digits.rfind(","))
    mark = digits[point] if point >= 0 else ""
    if mark and _THOUSANDS[mark].fullmatch(digits):
        groups = digits.count(mark) > 1 or choose(f"thousands {mark}") == (mark == ".")
        point = -1 if groups else point
    whole, places = (digits, "") if point < 0 else (digits[:point], digits[point + 1 :])
    if places and whole.strip("0123456789") and not _THOUSANDS[".,"[mark == "."]].fullmatch(whole):
        raise Unreadable(f"{typed[:20]} is not one number")
    value = Fraction(int(re.sub("[.,]", "", whole + places)), 10 ** len(places))
    number = Numeral(Written.of(value, digits, len(places)))
    return call("*", number, call("^", 10, int(exponent))) if exponent else number
