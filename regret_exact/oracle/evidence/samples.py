"""Exact tests of a rounded sample against a law: its values, their frequencies and their mean."""

from __future__ import annotations

import math

import numpy as np

from regret_exact.exact.numbers import Floats, Integers
from regret_exact.oracle.evidence.laws import FloatLaw, binomial_tail
from regret_exact.oracle.reports.assessments import ENOUGH, NOT_MADE, Assessment
from regret_exact.problems.report import INCONCLUSIVE, PASSED


def examine_sample(
    sample: Floats, tolerance: Floats, law: FloatLaw, level: float, moved: float
) -> list[Assessment]:
    # Each value stands for any of the law's values from `first` to `last`.
    first = np.searchsorted(law.values, sample - tolerance, "left")
    last = np.searchsorted(law.values, sample + tolerance, "right") - 1
    if (impossible := np.flatnonzero(first > last)).size:
        run = impossible[0]
        nearest = " and ".join(f"{x:.12g}" for x in law.values[max(last[run], 0) : first[run] + 1])
        text = (
            f"{len(impossible):,} of {len(sample):,} cannot occur, first {sample[run]:.12g}, "
            f"at index {run}; the nearest that can: {nearest}."
        )
        return [
            Assessment.failed("values", text),
            Assessment("frequencies", NOT_MADE, "Some values are impossible."),
        ]
    possible = Assessment("values", PASSED, "Each can occur, to the precision given.")
    return [possible, _frequencies(first, last, law, level, moved)]


def _frequencies(
    first: Integers, last: Integers, law: FloatLaw, level: float, moved: float
) -> Assessment:
    """Exact tests of each value, each tail and the mean. A share of the runs may have `moved`."""
    size, count, chances = len(first), len(law.values), law.chances

    def tally(indices: Integers) -> Integers:
        return np.bincount(indices, minlength=count)

    at_most, at_least = tally(last).cumsum(), tally(first)[::-1].cumsum()[::-1]
    # A run counts only if it is in the event whichever value it stands for.
    events = {
        "at most": (at_most, np.cumsum(chances)),
        "at least": (at_least, chances[::-1].cumsum()[::-1]),
        "equal to": (tally(first[first == last]), chances),
        "other than": (
            np.append(0, at_most[:-1]) + np.append(at_least[1:], 0),
            chances.sum() - chances + 1e-15,
        ),
    }
    hits, expected = (np.array(column) for column in zip(*events.values()))
    each = level / 2 / hits.size
    expected = np.clip(expected + moved, 1e-300, 1 - 1e-16)
    share = np.clip(hits / size, expected, 1 - 1e-16)
    divergence = share * np.log(share / expected) + (1 - share) * np.log(
        (1 - share) / (1 - expected)
    )
    event, value = np.unravel_index(divergence.argmax(), hits.shape)
    if binomial_tail(int(hits[event, value]), size, float(expected[event, value])) <= each:
        return Assessment.failed(
            "frequencies",
            f"{hits[event, value]:,} of {size:,} are {list(events)[event]} "
            f"{law.values[value]:.12g}, where {size * expected[event, value]:,.1f} are expected.",
        )
    low, high = law.values[first].mean(), law.values[last].mean()
    means = f"The mean is {(low + high) / 2:.6g}, and the exact mean {law.mean:.6g}."
    least, most = law.mean_limits(size, level / 2)
    leeway = moved * np.ptp(law.values)
    if high < least - leeway or low > most + leeway:
        return Assessment.failed("frequencies", f"{means} That is too far for chance.")
    # Hoeffding's bound; but a law with one value fails on a single stray run.
    margin = math.sqrt(-math.log(each) / (2 * size)) if count > 1 else 1 - level ** (1 / size)
    cumulative = np.append(0, np.cumsum(chances))
    blur = (cumulative[last + 1] - cumulative[first])[first < last].max(initial=0)
    if margin <= ENOUGH < margin + blur:
        return Assessment("frequencies", INCONCLUSIVE, f"{means} A pass needs more digits.")
    if margin > ENOUGH:
        needed = math.ceil(
            -math.log(each) / (2 * ENOUGH**2) if count > 1 else math.log(level, 1 - ENOUGH)
        )
        return Assessment("frequencies", INCONCLUSIVE, f"{means} A pass needs {needed:,} runs.")
    seen = f"A share of the runs off by {margin + blur:.2g} would have been detected."
    return Assessment("frequencies", PASSED, f"{means} {seen}")
