from fractions import Fraction as F

import pytest

from regret_exact import Distribution, Enclosure, InputError


def test_a_law():
    law = Distribution.of([(3, 0.25), (-0.5, 0.25), (9, 0), (1, 0.25), (1, 0.25)])
    assert dict(law.pmf) == {F(-1, 2): F(1, 4), 1: F(1, 2), 3: F(1, 4)}
    assert (law.pmf(-0.5), law.pmf("3"), law.pmf(2)) == (F(1, 4), F(1, 4), 0)
    assert (law.mean, law.moment(2), law.variance) == (F(9, 8), F(45, 16), F(99, 64))
    assert (law.cdf(1), law.below(1), law.cdf(-1)) == (F(3, 4), F(1, 4), 0)
    assert [law.quantile(x) for x in (0, 0.25, 0.26, 0.75, 1)] == [F(-1, 2), F(-1, 2), 1, 1, 3]
    assert law.map(lambda x: (x, 2 * x)).covariance == 2 * law.variance
    with pytest.raises(InputError, match="add to 1"):
        Distribution.of({0: 0.5})


def test_an_undecidable_quantile_is_an_enclosure():
    half = Enclosure(F(49, 100), F(51, 100))
    law = Distribution.of({0: half, 10: half})
    assert (law.quantile(0.1), law.quantile(0.9)) == (0, 10)
    assert law.quantile(0.5) == Enclosure(F(0), F(10))
    assert Enclosure(F(49, 10), F(51, 10)) in law.mean
