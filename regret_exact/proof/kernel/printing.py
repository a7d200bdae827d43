"""Terms as text, in the order written. Where brackets go is decided here, for every style."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any, TypeAlias

from regret_exact.exact.formatting import short_text

Printable: TypeAlias = tuple[Any, ...]
"""A term, or one of the forms that exist only in print, such as ("()", term)."""
Spelling: TypeAlias = Callable[[Printable, list[str]], str]
"""Writes an operator, given its term and its written arguments."""

SIGNS = {"=": "=", ">=": "≥", "<=": "≤", ">": ">", "<": "<"}
PLAIN: Mapping[str, str] = {
    "T": "T",
    "K": "K",
    "mu*": "μ*",
    "max gap": "Δ_max",
    "mu": "μ_{}",
    "variance": "σ²_{}",
    "b": "b_{}",
    "c": "c_{}",
    "d": "d_{}",
    "A": "A_{}",
    "Y": "Y_{}",
    "+": "{} + {}",
    "-": "{} - {}",
    "*": "{} {}",
    "same": "1{{{} = {}}}",
    "sum": "Σ_{} {}",
    "E": "E[{}]",
    "E|": "E[{0} | H_{{{1}-1}}, A_{1}]",
    "gap": "Δ_{}",
    "N": "N_{}(T)",
    "pseudo": "R̄_T",
    "realized": "R_T",
    **{relation: f"{{}} {sign} {{}}" for relation, sign in SIGNS.items()},
    # Only in print:
    "()": "({})",
    "negative": "-{}",
    "square": "{}²",
    "Var": "Var[{}]",
    "indicator": "1{{{}}}",
    "sum where": "Σ_{{{}: {}}} {}",
    "where": "{} where {}",
}


def written(term: Printable, style: Spelling) -> str:
    """The term with just the brackets that keep its meaning."""

    def bracketed(part: Printable, needed: bool) -> str:
        return written(("()", part) if needed else part, style)

    match term:
        case ("number" | "round" | "arm" | "real", _):
            return style(term, [])
        case ("+" | "-", x, y):
            parts = [written(x, style), bracketed(y, _is_loose(y))]
        case ("*", ("number", -1), x):
            return style(("negative", x), [bracketed(x, _is_loose(x))])
        case ("*", ("+" | "-" | "sum", *_) as x, y) if x == y:
            return style(("square", x), [bracketed(x, True)])
        case ("*", x, y):
            left = bracketed(x, x[0] in ("+", "-") or _last_factor(x)[0] == "sum")
            parts = [left, bracketed(y, _is_loose(y) or _first_factor(y)[0] == "number")]
        case ("E", ("*", ("-", x, mean) as centred, again)) if (mean, again) == (("E", x), centred):
            return style(("Var", x), [written(x, style)])
        case ("sum", index, ("*", condition, body)) if condition[0] in SIGNS:
            parts = [written(index, style), _compared(condition, style)]
            return style(("sum where", index), [*parts, bracketed(body, _is_loose(body))])
        case ("sum", index, body):
            parts = [written(index, style), bracketed(body, _is_loose(body))]
        case (relation, _, _) if relation in SIGNS:
            return style(("indicator", term), [_compared(term, style)])
        case _:
            parts = [written(part, style) for part in term[1:]]
    return style(term, parts)


def written_claim(claim: Printable, style: Spelling) -> str:
    """A comparison as a statement. An indicator on both sides says where it is claimed."""
    match claim:
        case ("=" | ">=" | "<=" as sign, ("*", where, x), ("*", again, y)) if (
            where == again and where[0] in SIGNS
        ):
            parts = [_compared((sign, x, y), style), _compared(where, style)]
            return style(("where", claim), parts)
    return _compared(claim, style)


def plain(term: Printable) -> str:
    """For a terminal or a message, where the term may be a malformed one."""
    try:
        return written(term, plain_style)
    except (LookupError, TypeError, AttributeError):
        return f"Term{tuple(term)}"


def plain_statement(fact: Printable) -> str:
    return f"{plain(fact[0])} {SIGNS[fact[1]]} {plain(fact[2])}"


def plain_style(term: Printable, parts: list[str]) -> str:
    match term:
        case ("round" | "arm" | "real", name):
            return str(name)
        case ("number", value):
            return short_text(value) if isinstance(value, Fraction) else repr(value)
        case (_, ("A", _)):
            parts = [f"{{{parts[0]}}}"]
    return PLAIN[term[0]].format(*parts)


def _compared(comparison: Printable, style: Spelling) -> str:
    return style(comparison, [written(side, style) for side in comparison[1:]])


def _is_loose(term: Printable) -> bool:
    """Whether the term is a sum or a difference, or starts with a minus sign."""
    first = _first_factor(term)
    return term[0] in ("+", "-") or (first[0] == "number" and first[1] < 0)


def _first_factor(term: Printable) -> Printable:
    return _first_factor(term[1]) if term[0] == "*" else term


def _last_factor(term: Printable) -> Printable:
    return _last_factor(term[2]) if term[0] == "*" else term
