"""Records as CSV. Each result is given whole, and beside it as a rounded decimal."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import lru_cache
from typing import TypeAlias

from regret_exact.cli.tables import csv_label
from regret_exact.exact.enclosure import Enclosure
from regret_exact.exact.formatting import decimal_text, exact_text
from regret_exact.exact.numbers import Value
from regret_exact.problems.claims import PER_ARM
from regret_exact.problems.records import PATH_TERMS, Record
from regret_exact.problems.storage import PLAIN_KEYS

_Row: TypeAlias = list[tuple[str, "Value | str"]]
"""A row, each cell after its heading. A user's label may repeat one of ours."""


def spreadsheet(data: Record) -> str:
    views = {"tree": _paths, "grid": _points, "values": _values, "extremum": _extremum}
    buffer = io.StringIO()
    writer = csv.writer(buffer, lineterminator="\n")
    for each in data.get("alternatives", [data]):
        name: _Row = [("name", csv_label(each["name"]))] if "name" in each else []
        for row in views.get(each["kind"], _quantities)(each):
            if not buffer.tell():
                writer.writerow(_headings(name + row))
            writer.writerow(text for _, x in name + row for text in _texts(x))
    return buffer.getvalue()


def _headings(row: _Row) -> Iterator[str]:
    for heading, cell in row:
        yield from [heading] if isinstance(cell, str) else [heading, f"{heading}_decimal"]


def _texts(cell: Value | str) -> Iterable[str]:
    if isinstance(cell, Enclosure):
        return exact_text(cell), decimal_text(cell.midpoint, 17)
    return [cell] if isinstance(cell, str) else _exactly(cell)


@lru_cache(maxsize=4096, typed=True)
def _exactly(number: Value | int) -> tuple[str, str]:
    text = exact_text(number)
    if isinstance(number, Fraction | int):
        return text, decimal_text(number, 17)
    # A spreadsheet would take -p + 1 for a formula. SymPy reads it the same in brackets.
    return f"({text})" if text.startswith("-") else text, ""


def _paths(data: Record) -> Iterator[_Row]:
    for path in data["paths"]:
        yield [
            ("assignments", csv_label(" ".join(path["assignments"]))),
            ("rewards", " ".join(map(exact_text, path["rewards"]))),
            *((name, path[name]) for name in ("probability", *PATH_TERMS)),
        ]


def _points(data: Record) -> Iterator[_Row]:
    for point in data.get("points", [data["worst"]]):
        yield [
            *((f"mean_{arm}", mean) for arm, mean in zip(data["arms"], point["means"])),
            ("regret", point["regret"]),
            *((f"expected_count_{x}", n) for x, n in zip(data["arms"], point["expected_counts"])),
            *((csv_label(label), value) for label, value in point.get("values", {}).items()),
        ]


def _values(data: Record) -> Iterator[_Row]:
    for label, value in data["values"].items():
        yield [("formula", csv_label(label)), ("value", value)]


def _extremum(data: Record) -> Iterator[_Row]:
    yield [("value", data["value"]), *((f"at_{name}", x) for name, x in data["at"].items())]


def _quantities(data: Record) -> Iterator[_Row]:
    """One number a row."""

    def rows(key: str, entry: Record | Value, arm: str = "", at: str = "") -> Iterator[_Row]:
        """Of a number, or of a dictionary of statistics, which may be lists of [at, value]."""
        for name, value in entry.items() if isinstance(entry, dict) else [("", entry)]:
            start: _Row = [("quantity", key), ("arm", csv_label(arm)), ("statistic", name)]
            for x, number in value if isinstance(value, list) else [([], value)]:
                place = " ".join(_exactly(y)[0] for y in (x if isinstance(x, list) else [x]))
                yield [*start, ("at", place or at), ("value", number)]

    for key, value in data.items():
        if key in ("means", *PER_ARM):
            for arm, entry in zip(data["arms"], value):
                yield from rows(key, entry, arm)
        elif key == "rounds":
            for t, (chances, *regrets) in enumerate(zip(*value.values()), 1):
                for arm, chance in zip(data["arms"], chances):
                    yield from rows(key, {"arm_probabilities": chance}, arm, str(t))
                yield from rows(key, dict(zip(("regret", "cumulative_regret"), regrets)), at=str(t))
        elif key == "rewards":
            for t, (arm, reward) in enumerate(zip(data["assignments"], value), 1):
                yield from rows(key, reward, arm, str(t))
        elif key not in PLAIN_KEYS:
            yield from rows(key, value)
