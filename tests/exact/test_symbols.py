from fractions import Fraction as F
from itertools import product

import sympy
from hypothesis import given
from hypothesis import strategies as st

from regret_exact.exact.symbols import Region

p, q = sympy.symbols("p q")


@given(st.lists(st.tuples(*[st.integers(-2, 2)] * 3), min_size=1, max_size=3))
def test_bounds_are_met_at_the_corners_of_a_linear_region(rows):
    (a, b, c), *cuts = rows
    region = Region().with_probabilities([p, q])
    cuts = [cut for cut in cuts if cut[:2] != (0, 0)]
    for x, y, z in cuts:
        region = region.requiring(x * p + y * q + z, "a cut")
    lines = [*cuts, (1, 0, 0), (0, 1, 0), (-1, 0, 1), (0, -1, 1)]
    corners = [
        (F(y * w - z * v, d), F(z * u - x * w, d))
        for (x, y, z), (u, v, w) in product(lines, lines)
        if (d := x * v - y * u)
    ]
    inside = [(s, t) for s, t in corners if all(x * s + y * t + z >= 0 for x, y, z in lines)]
    assert region.is_empty == (not inside)
    if values := [a * s + b * t + c for s, t in inside]:
        assert region.bounds(a * p + b * q + c) == (min(values), max(values))
