import pickle
from fractions import Fraction as F

from regret_exact.formulas.exactly import exact_value
from regret_exact.formulas.grammar import parse
from regret_exact.formulas.tex import tex
from regret_exact.formulas.tree import substitute, written_out


def test_a_loops_variable_is_not_free():
    formula = parse("i + sum(i*c for i in arms)")
    assert written_out(substitute(formula, {"i": 1, "c": F(1, 2)})) == (
        "1 + sum(i * (1/2) for i in arms)"
    )


def test_the_deepest_formula_can_be_read_printed_and_pickled():
    formula = parse("abs(" * 100 + "x" + ")" * 100)
    assert exact_value(formula, {"x": -1}) == 1
    assert tex(formula).count("|") == 200
    assert pickle.loads(pickle.dumps(formula)) == parse(written_out(formula))
