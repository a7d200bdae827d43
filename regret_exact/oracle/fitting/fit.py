"""A policy that fits, and how it reads."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR
from fractions import Fraction

from regret_exact.exact.formatting import decimal_text
from regret_exact.policies import Policy


@dataclass(frozen=True)
class Fit:
    policy: Policy
    changes: Mapping[str, object]
    ranges: Mapping[str, tuple[float, float]]
    """For each changed constant, the values that fit lie between these."""

    def __str__(self) -> str:
        return keywords_text(self.changes)

    @property
    def range_text(self) -> str:
        """Such as: c between 3.98 and 4.02, with clock='round'."""
        ranges = " and ".join(f"{name} {_between(*ends)}" for name, ends in self.ranges.items())
        ranged = {part for name in self.ranges for part in name.split("=")}
        rest = keywords_text({name: x for name, x in self.changes.items() if name not in ranged})
        return f"{ranges}, with {rest}" if ranges and rest else ranges


def fits_text(fits: Sequence[Fit]) -> str:
    ranges = fits[0].range_text
    return " or ".join(map(str, fits)) + f" ({ranges})" * bool(ranges)


def keywords_text(change: Mapping[str, object]) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in change.items())


def _between(low: float, high: float) -> str:
    least = decimal_text(Fraction(repr(low)), 3, ROUND_FLOOR)
    if high == math.inf:
        return f"above {least}"
    return f"between {least} and {decimal_text(Fraction(repr(high)), 3, ROUND_CEILING)}"
