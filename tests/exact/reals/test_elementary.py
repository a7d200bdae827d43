from fractions import Fraction as F

import numpy as np
import pytest

from regret_exact.formulas.grammar import parse
from regret_exact.formulas.intervals import bounds
from tests.formulas.reference import mp, real


@pytest.mark.parametrize(
    ("text", "reference", "points"),
    [
        ("ln(x)", mp.log, lambda rng: np.append(np.exp(rng.uniform(-740, 709, 300)), [5e-324, 1])),
        ("x*x", lambda x: x * x, lambda rng: np.array([1e-200, 3e-160, 0.1])),
        ("ln(x)", mp.log, lambda rng: 1 + rng.uniform(-0.5, 1, 300) ** 5),
        ("exp(x)", mp.exp, lambda rng: np.append(rng.uniform(-760, 720, 300), [0, 358, 1e300])),
        ("exp(x)", mp.exp, lambda rng: rng.normal(size=300) ** 3),
        ("normal_cdf(x)", mp.ncdf, lambda rng: np.append(rng.uniform(-40, 10, 300), [0, 38])),
        ("x^0.3", lambda x: x ** real(F(3, 10)), lambda rng: np.append(rng.random(99) ** 99, 0)),
        (
            "x*x*x",
            lambda x: x**3,
            lambda rng: rng.normal(size=99) * 10.0 ** rng.integers(-200, 200, 99),
        ),
    ],
)
def test_series_enclose_the_truth_tightly(text, reference, points):
    x = points(np.random.default_rng(0))
    ends = bounds(parse(text), {"x": x})
    for point, lower, upper in zip(x.tolist(), ends.lower.tolist(), ends.upper.tolist()):
        truth = reference(mp.mpf(point))
        assert lower <= truth <= upper
        assert abs(truth) > 1e308 or upper - lower <= 1e-12 * abs(truth) + 1e-299


def test_a_long_array_is_read_in_blocks_with_the_same_result():
    x = np.random.default_rng(0).random((3, 7000))
    whole, row = (bounds(parse("kl_upper(x, exp(x))"), {"x": each}) for each in (x, x[2]))
    assert np.allclose(whole.lower[2], row.lower, rtol=1e-12)
    assert np.allclose(whole.upper[2], row.upper, rtol=1e-12)
