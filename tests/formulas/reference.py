"""Values by mpmath at 400 bits, as the independent check."""

import mpmath

from regret_exact.formulas.exactly import exact_value
from regret_exact.formulas.grammar import parse

mp = mpmath.mp.clone()

mp.prec = 400


def value(text, **scope):
    return exact_value(parse(text), scope)


def real(x):
    return mp.mpf(x.numerator) / x.denominator


def bisect(below, low, high):
    low, high = mp.mpf(low), mp.mpf(high)
    for _ in range(130):
        middle = (low + high) / 2
        low, high = (middle, high) if below(middle) else (low, middle)
    return low


def kl(p, q):
    return sum(a * mp.log(a / b) for a, b in [(p, q), (1 - p, 1 - q)] if a)


def kl_upper(p, level):
    return p if p == 1 or not level else bisect(lambda q: kl(p, q) < level, p, 1)


def beta_quantile(level, a, b):
    return bisect(lambda x: mp.betainc(a, b, 0, x, regularized=True) < level, 0, 1)
