from fractions import Fraction as F

import pytest
from hypothesis import given
from hypothesis import strategies as st

from regret_exact import Enclosure
from regret_exact.exact.formatting import fixed_text
from regret_exact.exact.gate import exact
from regret_exact.problems import check
from regret_exact.problems.judging import judge


def finding(problem, name, value, **options):
    return check(problem | {"claims": {name: value}}, **options).findings[0]


@pytest.mark.parametrize(
    ("claimed", "truth", "lenient", "strict"),
    [
        ("0.30", F(3, 10), "exact", "exact"),
        ("2/3", F(2, 3), "exact", "exact"),
        ("0.67", F(2, 3), "rounded", "wrong"),
        ("67%", F(2, 3), "rounded", "wrong"),
        ("0.66", F(2, 3), "wrong", "wrong"),
        ("0.670", F(2, 3), "wrong", "wrong"),
        ("67/100", F(2, 3), "wrong", "wrong"),
        ("35", F("35.01"), "wrong", "wrong"),
        ("35.0", F("35.01"), "rounded", "wrong"),
        ("0.12", F(1, 8), "rounded", "wrong"),
        ("-0.13", F(-1, 8), "rounded", "wrong"),
        ("0.33", Enclosure(F("0.331"), F("0.332")), "rounded", "wrong"),
        ("0.33", Enclosure(F("0.334"), F("0.336")), "inconclusive", "wrong"),
        ("0.33", Enclosure(F("0.336"), F("0.337")), "wrong", "wrong"),
        ("0.33", Enclosure(F("0.329"), F("0.331")), "rounded", "inconclusive"),
        ("1/3", Enclosure(F("0.333"), F("0.334")), "inconclusive", "inconclusive"),
        ("0", Enclosure.of(0), "exact", "exact"),
        ("1.23e3", F(1234), "rounded", "wrong"),
        ("1.23e3", F(1236), "wrong", "wrong"),
        ("1230", F(1234), "wrong", "wrong"),
    ],
)
def test_judgements(claimed, truth, lenient, strict):
    assert judge(exact(claimed), truth) == lenient
    assert judge(exact(claimed), truth, strict=True) == strict


@given(st.fractions(-100, 100), st.integers(1, 8), st.sampled_from([-1, 1]))
def test_the_rounded_value_passes_and_its_neighbours_do_not(truth, places, step):
    typed = fixed_text(truth, places)
    assert judge(exact(typed), truth) == ("exact" if F(typed) == truth else "rounded")
    neighbour = fixed_text(F(typed) + F(step, 10**places), places)
    is_tie = abs(F(neighbour) - truth) == F(1, 2 * 10**places)
    assert judge(exact(neighbour), truth) == ("rounded" if is_tie else "wrong")


def test_near_misses_are_explained():
    thirds = {"means": "1,0", "expected_counts": "1/3,200/3"}
    assert "rounds to 66.67" in str(finding(thirds, "expected_pseudo_regret", "66.66"))
    assert "must be exact" in str(finding(thirds, "expected_pseudo_regret", "67"))
    assert "strict" in str(finding(thirds, "expected_pseudo_regret", "66.67", strict=True))
