"""Records as JSON, and back."""

from __future__ import annotations

import json
import re
from collections.abc import Collection
from functools import lru_cache
from math import inf
from os import PathLike
from typing import Unpack

from gmpy2 import mpz

from regret_exact.exact.enclosure import Enclosure
from regret_exact.exact.errors import InputError, quoted
from regret_exact.exact.formatting import json_value
from regret_exact.exact.gate import rational
from regret_exact.exact.numbers import Number, Value
from regret_exact.exact.scale import reduced
from regret_exact.formulas.stored import read_expression
from regret_exact.problems.reader import FORMAT, about, require_format
from regret_exact.problems.records import Details, Record, record
from regret_exact.problems.toml import read_text

MAX_CHARACTERS = 1_000_000_000
MAX_NESTING = 12

PLAIN_KEYS = {
    *("format", "kind", "name", "title", "unit", "exact"),
    *("horizon", "arms", "priors", "policy", "assignments"),
    *("round", "arm", "explored", "possible"),
}
"""Every other key holds exact numbers."""
BY_FORMULA = ("values", "at")
"""These hold numbers under the user's own words, which may be any of the above."""


def to_json(result: object, **details: Unpack[Details]) -> str:
    """What the commands write with --json, for a result or its record. See `record` for details."""
    is_record = isinstance(result, dict) and isinstance(result.get("format"), int)
    return _written(result if is_record else record(result, **details), "") + "\n"


def from_json(text: str) -> Record:
    """The record that `to_json` wrote, with fractions, enclosures and SymPy expressions again."""
    try:
        data = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"It is not valid JSON: {error}.") from None
    if not isinstance(data, dict) or "format" not in data:
        raise InputError('It is not a stored result, which is an object with the key "format".')
    require_format(data["format"])
    restored = data if data.get("kind") == "check" else _restored_keys(data, 0, PLAIN_KEYS)
    return restored | {"format": FORMAT}


def load_result(path: str | PathLike[str]) -> Record:
    """`from_json` for a file."""
    with about(path):
        return from_json(read_text(path, MAX_CHARACTERS))


def _written(data: object, indent: str, plain: Collection[str] = PLAIN_KEYS) -> str:
    """A line for each key and for each entry of a table, so that stored results diff well."""
    inner = indent + "  "
    if isinstance(data, dict):
        lines = (
            f"{json.dumps(key)}: "
            + (json.dumps(x) if key in plain else _written(x, inner, _plain_under(key)))
            for key, x in data.items()
        )
        brackets = "{}"
    elif isinstance(data, list) and data and isinstance(data[0], list | dict):
        lines = (_written(x, inner) if isinstance(x, dict) else _inline(x) for x in data)
        brackets = "[]"
    else:
        return _inline(data)
    return f"{brackets[0]}\n{inner}" + f",\n{inner}".join(lines) + f"\n{indent}{brackets[1]}"


def _inline(data: object) -> str:
    if isinstance(data, list):
        return f"[{', '.join(map(_inline, data))}]"
    if data is None or isinstance(data, float):
        return "null" if data is None else '"inf"'
    return _stored(data)


@lru_cache(maxsize=4096, typed=True)
def _stored(number: Value) -> str:
    """The paths of a tree share few values, and SymPy prints slowly."""
    return json.dumps(json_value(number))


def _plain_under(key: str) -> Collection[str]:
    return () if key in BY_FORMULA else PLAIN_KEYS


def _restored_keys(data: Record, depth: int, plain: Collection[str]) -> Record:
    return {
        key: x if key in plain else _restored(x, depth + 1, _plain_under(key))
        for key, x in data.items()
    }


def _restored(data: object, depth: int, plain: Collection[str] = PLAIN_KEYS) -> object:
    if depth > MAX_NESTING:
        raise InputError(f"A stored result is nested at most {MAX_NESTING} deep.")
    if isinstance(data, list):
        return [_restored(item, depth + 1) for item in data]
    if not isinstance(data, dict):
        return _number(data)
    if data.keys() != {"lower", "upper"} or not plain:
        return _restored_keys(data, depth, plain)
    lower, upper = (rational(data[end], f"an enclosure's {end} end") for end in ("lower", "upper"))
    if lower > upper:
        raise InputError(f"The ends of the enclosure {quoted(data)} are in the wrong order.")
    return Enclosure(lower, upper)


def _number(text: object) -> Number | float | None:
    """Only a score can be null, before it is defined, or "inf", for an arm that is not pulled."""
    if text is None or text == "inf":
        return None if text is None else inf
    if not isinstance(text, str):
        raise InputError(f'A stored number is a string such as "3/5", not {quoted(text)}.')
    if ratio := re.fullmatch(r"(-?[0-9]+)(?:/([1-9][0-9]*))?", text):
        return reduced(mpz(ratio[1], 10), mpz(ratio[2] or "1", 10))
    return read_expression(text)
