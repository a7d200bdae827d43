"""Terms and what they mean. This file and rules.py are all that a general proof trusts.

A model has K >= 1 arms with real means mu_i, a real benchmark mu*, a horizon T >= 0, and a
probability space on which each round t has a random arm A_t and a random real reward Y_t. Nothing
is assumed about how arms are chosen. An index is a variable or A_t, so none is out of range. There
is a first round even if T = 0: no sum reaches it, but hypotheses cover it.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from itertools import count, product
from typing import Any

from regret_exact.exact.errors import InputError
from regret_exact.exact.gate import rational
from regret_exact.proof.kernel.printing import plain

ROUND, ARM, REAL = "round", "arm", "real"
LETTERS = {ROUND: "tsu", ARM: "ijka", REAL: "bcd"}
"""A variable, such as ("round", "t"), is never random. Its name shows its sort."""
COMPARISONS = ("=", ">", ">=", "<", "<=")
"""As a term, a comparison is its indicator: 1 if it holds, else 0."""
SIGNATURES: dict[tuple[str, ...], str] = {
    ("T",): REAL,
    ("K",): REAL,
    ("mu*",): REAL,
    ("max gap",): REAL,  # the largest of mu* - mu_i
    ("mu", ARM): REAL,
    **{(name, ARM): REAL for name in ("variance", *LETTERS[REAL])},  # any number for each arm
    ("A", ROUND): ARM,
    ("Y", ROUND): REAL,
    ("+", REAL, REAL): REAL,
    ("-", REAL, REAL): REAL,
    ("*", REAL, REAL): REAL,
    ("same", ARM, ARM): REAL,  # 1 if the arms are the same, else 0
    **{(sign, REAL, REAL): REAL for sign in COMPARISONS},
    ("sum", ROUND, REAL): REAL,  # over 1..T
    ("sum", ARM, REAL): REAL,  # over 1..K
    ("E", REAL): REAL,
    ("E|", REAL, ROUND): REAL,  # given the history H_{t-1} and the arm A_t
    ("gap", ARM): REAL,  # these four are given by `definition`
    ("N", ARM): REAL,
    ("pseudo",): REAL,
    ("realized",): REAL,
}

MAX_MONOMIALS = 2000
Form = tuple[Any, ...]
"""Nested tuples of names and coefficients, which stand for a term and can be sorted."""


class Refused(InputError):
    """What the kernel does not accept. The arguments are a condition and the terms for its gaps."""

    def __str__(self) -> str:
        return str(self.args[0].format(*self.args[1:]))


def require(holds: bool, condition: str, *culprits: object) -> None:
    if not holds:
        raise Refused(condition, *culprits)


class Term(tuple[Any, ...]):
    """An operator and its arguments. Any can be built; a theorem holds only well-sorted ones."""

    __slots__ = ()

    def __new__(cls, *parts: object) -> Term:
        return super().__new__(cls, parts)

    def __getnewargs__(self) -> tuple[object, ...]:
        return tuple(self)

    def __add__(self, other: object) -> Term:
        return Term("+", self, as_term(other))

    def __sub__(self, other: object) -> Term:
        return Term("-", self, as_term(other))

    def __mul__(self, other: object) -> Term:
        return Term("*", self, as_term(other))

    def __radd__(self, other: object) -> Term:
        return as_term(other) + self

    def __rsub__(self, other: object) -> Term:
        return as_term(other) - self

    def __rmul__(self, other: object) -> Term:
        return as_term(other) * self

    def __neg__(self) -> Term:
        return -1 * self

    def __gt__(self, other: object) -> Term:  # type: ignore[override]
        return Term(">", self, as_term(other))

    def __ge__(self, other: object) -> Term:  # type: ignore[override]
        return Term(">=", self, as_term(other))

    def __lt__(self, other: object) -> Term:  # type: ignore[override]
        return Term("<", self, as_term(other))

    def __le__(self, other: object) -> Term:  # type: ignore[override]
        return Term("<=", self, as_term(other))

    def __bool__(self) -> bool:
        if len(self) and self[0] in COMPARISONS:
            raise Refused(
                "{} is a term, neither True nor False. Prove it with at_least or at_most, "
                "or pass it to assume, one comparison at a time.",
                self,
            )
        return True

    def __repr__(self) -> str:
        return plain(self)


def as_term(value: object) -> Term:
    return value if isinstance(value, Term) else Term("number", +rational(value, "a coefficient"))


def arguments(term: Term) -> list[Term]:
    return [part for part in term if isinstance(part, Term)]


def subterms(term: Term) -> Iterator[Term]:
    yield term
    for part in arguments(term):
        yield from subterms(part)


def sort_of(term: Term) -> str:
    """Refuses a term that has no meaning."""
    is_term = type(term) is Term and len(term) > 0 and type(term[0]) is str
    require(is_term, "{!r} is not a term", term)
    match term:
        case ("number", value):
            require(type(value) is Fraction, "a number must be a Fraction, and {!r} is not", value)
            return REAL
        case ("round" | "arm" | "real" as sort, name):
            fits = type(name) is str and re.fullmatch(f"[{LETTERS[sort]}][0-9]*", name)
            require(bool(fits), "{!r} is not a name for a variable of sort {}", name, sort)
            return str(sort)
    signature = (term[0], *map(sort_of, term[1:]))
    require(signature in SIGNATURES, "{} has an argument of the wrong sort", term)
    match term:
        case ("sum", index, _):
            require(index[0] in LETTERS, "a sum runs over a variable, and {} is not one", index)
        case ("E" | "E|", body, *_):
            # All else is bounded, so rewards of finite variance make such a body integrable.
            require(degree(body) <= 2, "{} may not be integrable: it multiplies 3 rewards", body)
    return SIGNATURES.get(signature, REAL)


def degree(term: Term) -> int:
    """The most rewards that are multiplied together."""
    match term:
        case ("Y" | "realized", *_):
            return 1
        case ("E", _):
            return 0
        case ("*", x, y):
            return degree(x) + degree(y)
    return max(map(degree, arguments(term)), default=0)


def free(term: Term) -> set[Term]:
    match term:
        case ("round" | "arm" | "real", _):
            return {term}
        case ("sum", index, body):
            return free(body) - {index}
    return set().union(*map(free, arguments(term)))


def is_known(term: Term, given: Iterable[Term] = ()) -> bool:
    """Whether the term is not random, once the arms of the given rounds are known."""
    match term:
        case ("E", _):
            return True
        case ("A", t):
            return t in given
        case ("Y" | "N" | "pseudo" | "realized" | "E|", *_):
            return False
        case ("sum", index, body):
            return is_known(body, set(given) - {index})
    return all(is_known(part, given) for part in arguments(term))


def fresh(sort: str, taken: set[Term]) -> Term:
    names = (f"{letter}{n or ''}" for n in count() for letter in LETTERS[sort])
    return next(Term(sort, name) for name in names if Term(sort, name) not in taken)


def substitute(term: Term, variable: Term, value: Term) -> Term:
    if variable not in free(term):
        return term
    match term:
        case ("round" | "arm" | "real", _):
            return value
        case ("sum", index, body) if index in free(value):
            renamed = fresh(index[0], free(body) | free(value))
            term = Term("sum", renamed, substitute(body, index, renamed))
        case ("E" | "E|", *_):
            # An expectation captures randomness as a sum captures its index.
            require(is_known(value), "{} is random, so it cannot move into {}", value, term)
    return Term(term[0], *(substitute(part, variable, value) for part in arguments(term)))


def polynomial(term: Term, atom: Callable[[Term], Form]) -> dict[Form, Fraction | int]:
    """The term multiplied out: a coefficient, never 0, for each sorted tuple of atoms."""
    total: dict[Form, Fraction | int] = defaultdict(int)
    match term:
        case ("number", value):
            total[()] = value
        case ("+" | "-" as sign, x, y):
            total.update(polynomial(x, atom))
            for monomial, coefficient in polynomial(y, atom).items():
                total[monomial] += coefficient if sign == "+" else -coefficient
        case ("*", x, y):
            left, right = polynomial(x, atom), polynomial(y, atom)
            if len(left) * len(right) > MAX_MONOMIALS:
                raise InputError(f"A product may multiply out to at most {MAX_MONOMIALS} terms.")
            for a, b in product(left, right):
                total[tuple(sorted(a + b))] += left[a] * right[b]
        case _:
            return {(atom(term),): 1}
    return {monomial: coefficient for monomial, coefficient in total.items() if coefficient}


def normal_form(term: Term, bound: tuple[Term, ...] = ()) -> Form:
    """Equal for terms that are the same polynomial, at every depth and up to bound names."""

    def atom(term: Term) -> Form:
        match term:
            case ("round" | "arm" | "real", _):
                return ("bound", bound.index(term)) if term in bound else tuple(term)
            case ("sum", index, body):
                return ("sum", index[0], normal_form(body, (index, *bound)))
        return (term[0], *(normal_form(part, bound) for part in arguments(term)))

    return tuple(sorted(polynomial(term, atom).items()))
