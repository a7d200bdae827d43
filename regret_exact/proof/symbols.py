"""The names with which terms are written. They combine by +, -, * and comparisons."""

from __future__ import annotations

from regret_exact.exact.errors import InputError, quoted
from regret_exact.exact.gate import one_of
from regret_exact.proof.kernel.terms import (
    ARM,
    COMPARISONS,
    LETTERS,
    REAL,
    ROUND,
    Term,
    as_term,
    sort_of,
)


def variable(name: str) -> Term:
    """A round (t, s, u), an arm (i, j, k, a) or a real constant (b, c, d); digits may follow."""
    for sort, letters in LETTERS.items():
        if isinstance(name, str) and name.rstrip("0123456789") in set(letters):
            return Term(sort, name)
    raise InputError(
        f"{quoted(name)} cannot name a variable. Use t, s or u for a round, i, j, k or a for an "
        "arm, and b, c or d for a real constant; digits may follow."
    )


class _Indexed:
    def __init__(self, operator: str, sort: str) -> None:
        self._operator, self._sort = operator, sort

    def __getitem__(self, index: Term) -> Term:
        return Term(self._operator, _index(index, self._sort))


def _index(index: object, sort: str) -> Term:
    if not isinstance(index, Term) or sort_of(index) != sort:
        example = "an arm such as i or A[t]" if sort == ARM else "a round such as t"
        raise InputError(
            f"The index must be {example}, not {quoted(index)}. "
            "K and T are free, so a number or an offset could be out of range."
        )
    return index


T, K, best_mean, max_gap = Term("T"), Term("K"), Term("mu*"), Term("max gap")
pseudo_regret, realized_regret = Term("pseudo"), Term("realized")
t, s, i, j = map(variable, "tsij")
A, Y = _Indexed("A", ROUND), _Indexed("Y", ROUND)
mu, variance, gap, N = (_Indexed(name, ARM) for name in ("mu", "variance", "gap", "N"))


def per_arm(name: str) -> _Indexed:
    """A real constant for each arm, as in per_arm("b")[i]."""
    return _Indexed(one_of(name, "name", tuple(LETTERS[REAL])), ARM)


def Sum(index: Term, body: object, where: Term | None = None) -> Term:
    """Over every round or every arm, as the index is one; or those `where` a comparison holds."""
    return Term("sum", index, as_term(body) if where is None else comparison(where) * body)


def comparison(claim: object) -> Term:
    if not isinstance(claim, Term) or claim[0] not in COMPARISONS:
        raise InputError(
            f"Expected a comparison of terms such as gap[i] > 0, not {quoted(claim)}. "
            "For an equation write equal(x, y), since == asks whether two terms are spelled alike."
        )
    return claim


def equal(left: object, right: object) -> Term:
    return Term("=", as_term(left), as_term(right))


def E(body: object, given: Term | None = None) -> Term:
    """The expectation; with a round t, given the history H_{t-1} and the arm A_t."""
    if given is None:
        return Term("E", as_term(body))
    return Term("E|", as_term(body), _index(given, ROUND))


def Var(body: Term) -> Term:
    return E((body - E(body)) * (body - E(body)))


def indicator(arm: Term, other: Term) -> Term:
    """1 if the two arms are the same, else 0."""
    pair = _index(arm, ARM), _index(other, ARM)
    return Term("same", *sorted(pair, key=lambda index: index[0] != "A"))


def suboptimal(arm: Term) -> Term:
    """1 if the arm's gap is above 0, else 0."""
    return gap[arm] > 0
