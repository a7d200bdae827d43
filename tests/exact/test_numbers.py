import copy
import pickle
from fractions import Fraction as F

from regret_exact.exact.gate import exact


def test_typed_digits_survive_copies_but_not_arithmetic():
    for typed in (pickle.loads(pickle.dumps(exact("0.60"))), copy.deepcopy(exact("60%"))):
        assert (typed.text, typed.places) == ("0.60", 2)
    assert type(exact("0.60") + 0) is F
