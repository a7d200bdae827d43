"""A column of cells, and numbers as other programs print them."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import count

import numpy as np
from numpy.typing import NDArray

from regret_exact.exact.arrays import starts_of
from regret_exact.exact.numbers import Floats, Integers, Mask

MISSING = {"NA", "N/A", "n/a", "#N/A", "<NA>", "NULL", "null", "None", "NaN", "nan", "-nan"}
LARGEST = 1e100
"""Sums and squares of smaller numbers cannot overflow."""
FLOAT_ERROR = 1e-6
"""Allowed besides rounding, relative to the size of the terms, so that 32-bit floats pass."""
SAMPLE = 5000
MIN_DIGITS = 2
"""Nobody prints one significant digit, though a column of 0.9 and 0.1 looks that way."""

BLANKS = ' \t\r\n\xa0\ufeff"'
"""Around a cell. Joined files have a byte-order mark in the middle."""
TEXT = np.dtypes.StringDType()
_PLAIN = str.maketrans("−–,", "--.")
_DECIMAL = re.compile(r"(\d*)(?:[.,](\d*))?(?:e(-?\d{1,3}))?$")


@dataclass(frozen=True)
class LogColumn:
    """Row i holds `entries[codes[i]]`, so that a cell that repeats is looked at once."""

    entries: NDArray[np.generic]
    """Text, where "" is an empty cell; or, from an array in memory, numbers."""
    codes: NDArray[np.integer]

    @classmethod
    def of_texts(cls, cells: Sequence[str]) -> LogColumn:
        places = defaultdict[str, int](count().__next__)
        codes = np.fromiter(map(places.__getitem__, cells), np.int32, len(cells))
        texts = (cell.strip(BLANKS) for cell in places)
        return cls(np.array(["" if text in MISSING else text for text in texts], TEXT), codes)

    @classmethod
    def of_values(cls, values: Iterable[object]) -> LogColumn:
        """Each value keeps its own digits, whatever the types of the others."""
        if hasattr(values, "dtype"):
            values = array = np.asarray(values)
            if array.dtype == float or array.dtype.kind in "iu":
                return cls(*np.unique(array.reshape(len(array)), return_inverse=True))
        return cls.of_texts([str(float(x) if isinstance(x, Fraction) else x) for x in values])

    @classmethod
    def joined(cls, parts: Sequence[LogColumn]) -> LogColumn:
        starts = starts_of(np.array([len(part.entries) for part in parts])).tolist()
        codes = [part.codes + start for part, start in zip(parts, starts)]
        return cls(np.concatenate([part.entries for part in parts]), np.concatenate(codes))

    def only(self, rows: Mask) -> LogColumn:
        used, codes = np.unique(self.codes[rows], return_inverse=True)
        return LogColumn(self.entries[used], codes)

    def __getitem__(self, row: int) -> str:
        return str(self.entries[self.codes[row]])

    @cached_property
    def empty(self) -> Mask:
        marks = self.entries == "" if self.entries.dtype == TEXT else np.isnan(self.entries)
        return np.asarray(marks[self.codes])

    def holding(self, mark: str) -> Mask:
        """Which rows have this mark in their text."""
        if self.entries.dtype != TEXT:
            return np.zeros(len(self.codes), bool)
        places = np.strings.find(self.entries.astype(TEXT, copy=False), mark)
        return np.asarray(places >= 0).take(self.codes)

    @cached_property
    def numbers(self) -> Floats:
        """Floats, and NaN for a cell that holds no number."""
        try:
            values = self.entries.astype(float)
        except ValueError:
            values = np.array(list(map(as_number, self.entries.tolist())))
        return np.asarray(values[self.codes])

    @cached_property
    def categories(self) -> tuple[list[str], Integers]:
        """The different cells, numbers rising and then texts, and each row's place among them."""
        texts = list(map(str, self.entries.tolist()))
        names = sorted(set(texts), key=_natural)
        places = dict(zip(names, count()))
        return names, np.array([places[text] for text in texts])[self.codes]

    def equal_to(self, value: str) -> Mask:
        """Which cells hold this text in any letter case, or this number in any spelling."""
        names, codes = self.categories
        number = as_number(value)
        same = [name.casefold() == value.casefold() or as_number(name) == number for name in names]
        return np.asarray(np.array(same)[codes])


def _natural(text: str) -> tuple[float, str, str]:
    """Puts 9 before 10, and run9 before run10."""
    if math.isnan(number := as_number(text)):
        return math.inf, re.sub(r"\d+", lambda digits: digits[0].zfill(20), text), text
    return number, "", text


def as_number(text: str) -> float:
    plain = text.translate(_PLAIN).lower()
    try:
        return float({"true": "1", "false": "0"}.get(plain, plain))
    except ValueError:
        return math.nan


@dataclass(frozen=True)
class NumberColumn:
    """A column of numbers, with NaN for an empty cell, and the most digits that any cell shows."""

    values: Floats
    places: int
    digits: int

    @classmethod
    def of(cls, column: LogColumn, values: Floats) -> NumberColumn:
        places, digits = 0, MIN_DIGITS
        # Looking at fewer cells can only widen the tolerance.
        for cell in column.entries[:: len(column.entries) // SAMPLE + 1].tolist():
            # Languages print a whole float as 3.0, which says nothing of its precision.
            text = str(cell).lower().replace("+", "").translate(_PLAIN).removesuffix(".0")
            if parts := _DECIMAL.match(text.lstrip("-")):
                whole, fraction, exponent = parts.groups("")
                shown = (whole + fraction if fraction else whole.rstrip("0")).lstrip("0")
                places = max(places, len(fraction) - int(exponent or 0))
                digits = max(digits, len(shown))
        return cls(values, min(places, 300), min(digits, 17))

    @cached_property
    def rounding(self) -> Floats:
        """Half a unit in each value's last place, whether places or digits were held fixed."""
        with np.errstate(divide="ignore"):
            leading = np.floor(np.log10(np.abs(self.values)))
        half: Floats = 10.0 ** np.fmax(leading + 1 - self.digits, -self.places) / 2
        return half
