from random import Random

import numpy as np
import pytest

from regret_exact.engine.sweeping.words import Words
from regret_exact.exact.arrays import objects


@pytest.mark.parametrize("bits", [32, 40, 56])
@pytest.mark.parametrize("all_ones", [False, True])
def test_overlaid_words_equal_sums_of_python_integers(bits, all_ones):
    """With every bit set, the carries are as large as they can be."""
    random = Random(bits)
    number = (lambda size: 2**size - 1) if all_ones else random.getrandbits
    lengths = np.array([random.randint(1, 6) for _ in range(300)])
    places = np.array([random.randint(0, 3) + 9 * (stretch >= 200) for stretch in range(300)])
    integers = [number(4 * bits - 12) for _ in range(lengths.sum())]
    factors = [number(random.choice([0, 1, bits, 5 * bits + 3])) for _ in lengths]
    expected, remaining = [0] * 18, iter(integers)
    for place, length, factor in zip(places, lengths, factors):
        for index in range(place, place + length):
            expected[index] += factor * next(remaining)
    words = Words.of(objects(integers), bits, 4)
    # The same numbers, with carries that wait in the second word.
    lent = words.values[:, 2] & np.uint64(2 ** (63 - bits) - 1)
    words.values[:, 2] -= lent
    words.values[:, 1] += lent << np.uint64(bits)
    assert words.integers().tolist() == integers
    assert words.overlaid(lengths, objects(factors), places, 18, [0, 200, 300]).tolist() == expected
