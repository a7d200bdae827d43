"""Tables of results for notebooks."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from html import escape
from itertools import islice
from typing import TypeAlias

from regret_exact.exact.formatting import describe, short_text
from regret_exact.exact.numbers import Value, is_symbolic

_Cell: TypeAlias = "Value | int | str"

MAX_ROWS = 64
MAX_TYPESET_TERMS = 40


def html_table(caption: str, header: Sequence[str], rows: Iterable[Sequence[_Cell]]) -> str:
    """Strings stay text; numbers show their fraction and decimal; short formulas are typeset."""
    shown = list(islice(rows, MAX_ROWS + 1))
    if len(shown) > MAX_ROWS:
        shown[-1] = [f"… only the first {MAX_ROWS} rows are shown"]
    lines = [[f"<th>{_text(name)}</th>" for name in header]]
    lines += [[f"<td>{_cell(value)}</td>" for value in row] for row in shown]
    body = "".join(f"<tr>{''.join(cells)}</tr>" for cells in lines)
    return f"<table><caption>{_text(caption)}</caption>{body}</table>"


def _cell(value: _Cell) -> str:
    if isinstance(value, str):
        return _text(value)
    if not is_symbolic(value):
        return _text(describe(value))
    if len(value.args) > MAX_TYPESET_TERMS:
        return _text(f"{short_text(value)[:200]} … ({len(value.args)} terms)")
    from sympy import latex

    return f"${escape(latex(value))}$"


def _text(text: str) -> str:
    # Both of MathJax's class names, so that a dollar in a label starts no formula.
    return f'<span class="tex2jax_ignore mathjax_ignore">{escape(text)}</span>'
