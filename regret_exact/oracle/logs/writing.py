"""A log as text. Its columns repeat few values, so each value is printed once for many rows."""

from __future__ import annotations

import csv
import io
import json
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from regret_exact.exact.arrays import group, pack
from regret_exact.exact.numbers import Floats, Integers

SEPARATORS = {"csv": ",", "tsv": "\t", "jsonl": ","}
"""By format."""
BYTES_AT_ONCE = 1 << 23


def log_text(
    columns: Mapping[str, Floats | Integers], labels: Sequence[str], format: str
) -> Iterator[str]:
    """In pieces. The column "arm" holds places among the labels."""
    separator = SEPARATORS[format]
    marks = ["", *[separator] * (len(columns) - 1)]
    if format == "jsonl":
        marks, end = [f'{mark or "{"}"{name}":' for mark, name in zip(marks, columns)], b"}\n"
        cells = [json.dumps(label, ensure_ascii=False) for label in labels]
    else:
        yield separator.join(columns) + "\n"
        cells, end = [_quoted(label, separator) for label in labels], b"\n"
    arms = np.array([cell.encode(errors="backslashreplace") for cell in cells])
    step = BYTES_AT_ONCE // (64 + arms.itemsize)
    for start in range(0, len(columns["arm"]), step):
        fields = []
        for mark, (name, column) in zip(marks, columns.items()):
            part = column[start : start + step]
            texts, places = (arms, part.astype(np.intp)) if name == "arm" else _printed(part)
            fields.append(np.strings.add(mark.encode(), texts).take(places))
        # Each field is padded with zero bytes to one width.
        rows = np.rec.fromarrays([*fields, np.full(len(part), end)])
        yield rows.tobytes().translate(None, b"\0").decode()


def _printed(numbers: Floats | Integers) -> tuple[NDArray[np.bytes_], Integers]:
    """The distinct numbers as text, and each one's place among them."""
    if numbers.dtype == float:
        distinct, places = np.unique(numbers, return_inverse=True)
    else:
        places, examples = group(*pack([numbers.astype(np.int64)]))
        distinct = numbers[examples]
    return np.array(list(map(repr, distinct.tolist())), bytes), places


def _quoted(cell: str, separator: str) -> str:
    csv.writer(text := io.StringIO(), delimiter=separator).writerow([cell])
    return text.getvalue().removesuffix("\r\n")
