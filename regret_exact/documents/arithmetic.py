"""Whether a relation between two numbers is exact, rounded or wrong."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial
from itertools import islice, product

from regret_exact.documents.tex.chains import Side, WrittenLink
from regret_exact.documents.tex.numbers import GROUPED
from regret_exact.documents.values import (
    LOG_BASES,
    Evaluation,
    Known,
    is_numeric,
    last_place,
    numerals,
)
from regret_exact.exact.enclosure import Enclosure
from regret_exact.exact.errors import InputError, TooLarge
from regret_exact.exact.formatting import decimal_places, fixed_text
from regret_exact.exact.numbers import Value, Written
from regret_exact.formulas.exactly import Scalar, enclosed, exact_value
from regret_exact.formulas.tree import Call, Formula, Name, Numeral, call, calls, rewrite
from regret_exact.problems.findings import Finding

EQUALITIES = ("=", "≈")
MAX_PAIRS = 100
NEAR = Fraction(1, 20)
"""Two expressions joined by ≈ state no precision, and pass within this share."""
NARROW = Fraction(1, 10**9)
"""An enclosure this narrow confirms a number inside it, as far as a book could print."""
WHOLE = Fraction(1, 50)
"""After =, a whole number may be rounded only within this share: 33 for 100/3, not 3 for 10/3."""
FLOAT_DIGITS = 15
"""A computer's double has so many, and prints one or two more that are noise."""

Loose = Callable[[Written], bool]
"""Whether a number may be the rounding of another."""


@dataclass(frozen=True)
class Printed:
    """A side that is one number as printed, such as -0.20, 45% or 1.3 x 10^5."""

    digits: Written
    scale: Fraction

    @classmethod
    def of(cls, tree: Formula | None) -> Printed | None:
        match tree:
            case Numeral(Written() as digits):
                return cls(digits, Fraction(1))
            case Call("-" | "%" as sign, (inner,)) if printed := cls.of(inner):
                return cls(printed.digits, printed.scale / (-1 if sign == "-" else 100))
            case Call("*", (inner, Call("^", (Numeral(10), power)))) if printed := cls.of(inner):
                exponent = cls.of(power)
                if exponent and not exponent.value % 1 and abs(exponent.value) < 1000:
                    return cls(printed.digits, printed.scale * Fraction(10) ** int(exponent.value))
        return None

    @property
    def value(self) -> Fraction:
        return self.digits * self.scale

    @property
    def is_whole(self) -> bool:
        return not self.digits.places and abs(self.scale) == 1

    def stands_for(self, relation: str, truncated: bool = False) -> Enclosure:
        """The values that may be printed so. A half may be rounded either way."""
        digits, half = self.digits, Fraction(1, 2 * 10 ** (self.digits.places or 0))
        if not digits.places and relation == "≈":
            text = str(digits.numerator)
            # 22000 is to the nearest thousand, and 150 may be to the nearest fifty.
            half *= 10 ** (len(text) - len(text.rstrip("0") or "0"))
            half *= 5 if re.search(r"[1-9]50+$", text) else 1
        elif self.is_whole:
            half = min(half * Fraction(999, 1000), digits * WHOLE)
        elif FLOAT_DIGITS < len(_digits(digits)) <= FLOAT_DIGITS + 2:
            half = max(half, digits / 10**FLOAT_DIGITS)
        return Enclosure(digits - half, digits + half * (1 + truncated)) * self.scale


@dataclass
class Arithmetic:
    """Judges the links of one section, and remembers which of its decimals are exact."""

    strict: bool = False
    exact: set[Fraction] = field(default_factory=set)
    rounded: set[Fraction] = field(default_factory=set)

    def judge(self, link: WrittenLink, known: Known) -> Finding:
        """The best verdict under any reading. Raises `InputError` if none has a value."""
        left, relation, right = link[:3]
        best: Finding | None = None
        doubtful = False
        failure = InputError(left.obstacle or right.obstacle)
        for a, b, base in islice(_readings(left, right), MAX_PAIRS):
            try:
                found = self._judge(
                    a, relation, b, right.truncated, partial(Evaluation, known, base)
                )
            except TooLarge:
                raise
            except InputError as error:
                failure = error
                # An unlikely reading may clear a link, but not convict it.
                doubtful |= best is None
                continue
            if best is None or _badness(found) < _badness(best):
                best = found
            if found.verdict == "exact":
                break
        if best is None or (doubtful and best.verdict == "wrong"):
            raise failure
        if relation in EQUALITIES and left.tree and right.tree:
            self._remember(left.tree, right.tree, best.verdict)
        return best

    def _remember(self, left: Formula, right: Formula, verdict: str) -> None:
        printed = Printed.of(right)
        if verdict == "rounded" and printed:
            self.rounded.add(printed.digits)
        elif verdict == "exact" and not is_numeric(left):
            self.exact.update(x for x in numerals(right) if x not in self.rounded)
        elif verdict == "exact" and printed and not any(map(self._may_be_rounded, numerals(left))):
            self.exact.add(printed.digits)

    def _may_be_rounded(self, typed: Written) -> bool:
        """0.60, 0.45 and 0.3 are taken as meant, and so is 1,234 if it is read as a decimal."""
        if last_place(typed) == 1 or typed in self.exact or GROUPED.fullmatch(typed.text):
            return False
        digits = _digits(typed)
        return max(len(digits), typed.places or 0) > 2 or (
            len(digits) == 2 and digits[-1] not in "05"
        )

    def _was_rounded(self, typed: Written) -> bool:
        return bool(typed.places) and typed in self.rounded

    def _judge(
        self,
        a: Formula,
        relation: str,
        b: Formula,
        truncated: bool,
        evaluation: Callable[[Loose | None], Evaluation],
    ) -> Finding:
        def read(tree: Formula, loose: Loose | None = None) -> Scalar:
            return evaluation(loose).read(tree)

        x, y = read(a), read(b)
        if relation in EQUALITIES:
            known = not isinstance(x, Enclosure) and not isinstance(y, Enclosure)
            if known and (x == y or _holds(x, "=", y)):
                return Finding("", "exact")
            if Printed.of(a) and not Printed.of(b):
                a, b, x, y = b, a, y, x
        elif _holds(x, relation, y):
            return Finding("", "exact")
        value, claimed, printed = enclosed(x), enclosed(y), Printed.of(b)
        wrong = Finding("", "wrong", claimed=_plain(claimed), value=_plain(value))
        rounded = replace(wrong, verdict="rounded")
        if self.strict and relation != "≈" and not truncated:
            return wrong
        if relation not in EQUALITIES:
            ends = (read(tree, None if Printed.of(tree) else self._was_rounded) for tree in (a, b))
            return rounded if Enclosure.overlaps(*map(enclosed, ends)) and x != y else wrong
        allowed = printed.stands_for(relation, truncated) if printed else claimed
        if value in allowed:
            return rounded
        if (first := Printed.of(a)) and printed:
            is_shorter = first.digits.places and claimed in first.stands_for("=")
            return rounded if is_shorter else wrong
        if value.overlaps(allowed) and value.width < NARROW:
            return replace(rounded, notes=("It lies within the value's certified enclosure.",))
        if value.overlaps(allowed):
            return replace(wrong, verdict="inconclusive", notes=("The enclosure is too wide.",))
        if not printed:
            allowed = enclosed(read(b, self._loose(b, _new_terms(a, b, x))))
        if enclosed(read(a, self._loose(a))).overlaps(allowed):
            return replace(rounded, notes=("Its operands may be rounded.",))
        if relation == "≈" and not printed and not _states_its_precision(b):
            if miss(wrong) <= NEAR:
                return rounded
            raise InputError("≈ between two expressions does not say how near they are")
        return replace(wrong, notes=tuple(_slips(value.midpoint, printed)))

    def _loose(self, tree: Formula, new: Collection[Written] = ()) -> Loose:
        """Beside a number with many more digits, one of up to three is exact."""
        longest = max((len(_digits(x)) for x in numerals(tree) if x.places), default=0)
        return lambda x: (
            x in new
            or self._was_rounded(x)
            or (self._may_be_rounded(x) and len(_digits(x)) >= min(4, longest - 3))
        )


def _new_terms(a: Formula, b: Formula, value: Scalar) -> set[Written]:
    """Where the value has more places than the right side shows, its new numbers are rounded."""
    needed = decimal_places(value) if isinstance(value, Fraction) else None
    if needed is not None and needed <= max((x.places or 0 for x in numerals(b)), default=0):
        return set()
    is_sum = calls(b) <= {"+", "-"}
    new = set(numerals(b)) - set(numerals(a))
    return {x for x in new if x.places or (is_sum and 2 * WHOLE * x >= 1)}


def _digits(typed: Written) -> str:
    return str(int(typed / last_place(typed)))


def _states_its_precision(tree: Formula) -> bool:
    """As 0.5 + 1.339 does, whereas exp(-1.095) may be a true approximation."""
    return calls(tree) <= set("+-*/") and any((x.places or 0) > 2 for x in numerals(tree))


def midpoint(value: Value | None) -> Fraction:
    return Enclosure.of(value or 0).midpoint


def miss(found: Finding) -> Fraction:
    """How far the claim is from the value, as a share of the larger."""
    value, claimed = midpoint(found.value), midpoint(found.claimed)
    return abs(value - claimed) / (max(abs(value), abs(claimed)) or 1)


def _badness(found: Finding) -> tuple[int, bool]:
    """A later reading is the likelier only if it is nearly right."""
    return ("exact", "rounded", "inconclusive", "wrong").index(found.verdict), miss(found) > NEAR


def _readings(left: Side, right: Side) -> Iterator[tuple[Formula, Formula, int | None]]:
    for a, b in product(left.readings, right.readings):
        yield a, b, None
        functions = calls(a) | calls(b)
        for base in LOG_BASES if "log" in functions else ():
            yield a, b, base
        # In (1/4)100 = 25% and 20 + 5 = 25%, the sign is only a unit.
        scaled = 100 in numerals(a) or (calls(a) & {"+", "-"} and calls(a) <= {"+", "-", "%"})
        if "%" in functions and scaled:
            yield _without_percent(a), _without_percent(b), None


def _without_percent(tree: Formula) -> Formula:
    return rewrite(
        tree, lambda x: x.parts[0] if isinstance(x, Call) and x.function == "%" else None
    )


def _holds(x: Scalar, relation: str, y: Scalar) -> bool:
    return bool(exact_value(call(relation, Name("x"), Name("y")), {"x": x, "y": y}))


def _plain(value: Enclosure) -> Fraction | Enclosure:
    return value if value.width else value.lower


def _slips(value: Fraction, printed: Printed | None) -> Iterator[str]:
    if printed is None or not value:
        return
    allowed, places = printed.stands_for("="), printed.digits.places or 0
    if -value in allowed:
        yield "Possible cause: the sign."
    elif any(value * Fraction(10) ** shift in allowed for shift in (-3, -2, -1, 1, 2, 3)):
        yield "Possible cause: the decimal point is misplaced."
    elif abs(value / printed.scale - printed.digits) * 10**places < 1 and places:
        right = fixed_text(value / abs(printed.scale), places)
        yield f"To the places printed, it rounds to {right}."
