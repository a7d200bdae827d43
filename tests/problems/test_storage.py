import json
from contextlib import suppress
from fractions import Fraction as F
from pathlib import Path

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from regret_exact import (
    Allocation,
    Bandit,
    Distribution,
    InputError,
    analyze,
    compare,
    tree,
)
from regret_exact.exact.formatting import exact_text
from regret_exact.formulas.stored import read_expression
from regret_exact.problems import from_json, load_result, record, to_json

UCB = "--means 0.6,0.45 --policy ucb1 --horizon 3"
STORED = Path(__file__).with_name("stored")
p, q = sympy.symbols("p q")


def test_a_stored_format_may_be_spelled_otherwise(run):
    text = run(f"analyze {UCB} --json").out
    assert to_json(from_json(text.replace('"format": 1', '"format": 1.0'))) == text


def test_the_documented_keys():
    result = analyze(Bandit.bernoulli([0.6, 0.4]), "Fixed([0.75, 0.25])", 1)
    expected = json.loads("""
    {"format": 1, "horizon": 1, "arms": ["A", "B"], "gaps": ["0", "1/5"],
     "expected_counts": ["3/4", "1/4"], "contributions": ["0", "1/20"],
     "pseudo_regret": {"mean": "1/20", "variance": "3/400", "pmf": [["0", "3/4"], ["1/5", "1/4"]]},
     "realized_regret":
        {"mean": "1/20", "variance": "99/400", "pmf": [["-2/5", "11/20"], ["3/5", "9/20"]]},
     "total_reward":
        {"mean": "11/20", "variance": "99/400", "pmf": [["0", "9/20"], ["1", "11/20"]]}}
    """)
    assert json.loads(to_json(result)).items() >= expected.items()


def test_results_stored_in_format_1_still_open():
    stored = {file.stem: load_result(file) for file in STORED.glob("*.json")}
    assert Distribution.of(stored["policy"]["realized_regret"]["pmf"]).mean == F(1, 20)
    assert stored["policy"]["rounds"]["arm_probabilities"] == [[F(3, 4), F(1, 4)]]
    assert stored["path"]["realized_regret"] == F(-1, 5)
    assert [x["expected_pseudo_regret"] for x in stored["comparison"]["alternatives"]] == [35, 50]
    assert stored["tree"]["paths"][2]["probability"] == F(1, 10)
    assert stored["symbolic"]["pseudo_regret"]["mean"] == sympy.Max(p, q) - p / 2 - q / 2
    assert F(1, 10) in stored["enclosures"]["pseudo_regret"]["mean"]
    assert stored["grid"]["worst"]["regret"] == F(1, 2)


@pytest.mark.parametrize(
    "make",
    [
        lambda: record(analyze(Bandit.bernoulli(["π", "1/2"]), "epsilongreedy(e)", 3), joint=True),
        lambda: record(analyze(Bandit.bernoulli(["Beta(1,2)"] * 2), "thompson", 3), rounds=True),
        lambda: record(compare(Bandit.bernoulli([0.6, 0.4]), ["ucb1", "greedy"], 4), counts=True),
        lambda: record(tree(Bandit.bernoulli(["p", "p - d"], ["lower", "2"]), "greedy", 3)),
        lambda: record(Allocation(Bandit.from_means([F(1, 7**9000), 0]), [1, 2])),
    ],
)
def test_round_trip(make):
    data = make()
    assert from_json(to_json(data)) == data


def test_stored_enclosures_contain_the_exact_values():
    bandit = Bandit.bernoulli([0.6, 0.45])
    stored = from_json(to_json(analyze(bandit, "thompson", 8, arithmetic="bounds")))
    truth = analyze(bandit, "thompson", 8).realized_regret
    assert [x for x, _ in stored["realized_regret"]["pmf"]] == list(truth.values)
    assert all(truth.pmf(x) in chance for x, chance in stored["realized_regret"]["pmf"])


@settings(max_examples=50)
@given(st.lists(st.tuples(st.fractions(), *[st.integers(0, 3)] * 3), max_size=5))
def test_polynomials_read_back(terms):
    best = sympy.Max(p, q / 2 - 1, sympy.Rational(1, 3))
    polynomial = sympy.Add(*(sympy.Rational(c) * p**a * q**b * best**m for c, a, b, m in terms))
    assert read_expression(exact_text(polynomial)) == polynomial


@pytest.mark.slow
def test_a_polynomial_too_long_for_sympys_reader_reads_back():
    terms = (sympy.Rational(a - 7, b + 1) * p**a * q**b for a in range(62) for b in range(62))
    assert read_expression(exact_text(polynomial := sympy.Add(*terms))) == polynomial


def test_values_read_back_whatever_they_are_called():
    values = {
        "horizon": -sympy.sqrt(p - p**2) / (3 * q - 2) ** 2 + sympy.E * abs(p - q),
        "lower": sympy.log(7) / (p * q) - sympy.exp(-p / 2) * sympy.sqrt(2) + p ** sympy.S("3/2"),
    }
    data = {"format": 1, "kind": "values", "values": values}
    assert from_json(to_json(data)) == data


@settings(max_examples=300)
@given(
    st.lists(st.sampled_from([*"pq27/*(),-.", "10", "**", " + ", " - ", "Max(p, q)"]), max_size=6)
)
def test_whatever_is_read_means_what_sympy_takes_it_to_mean(pieces):
    with suppress(InputError):
        assert read_expression(text := "".join(pieces)) == sympy.sympify(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"format": 2}', "This is format 2"),
        ("[1]", "not a stored result"),
        ('{"format": 1,', "not valid JSON"),
        pytest.param("[" * 100_000, "not valid JSON", id="deep"),
        ('{"format": 1, "gaps": ' + "[" * 20 + "]" * 20 + "}", "nested"),
        ('{"format": 1, "gaps": [0.1]}', "is a string"),
        ('{"format": 1, "gaps": ["1/0"]}', "not a fraction"),
        ('{"format": 1, "gaps": ["print(1)"]}', "no function"),
        ('{"format": 1, "gaps": ["9**999999999"]}', "too large"),
        ('{"format": 1, "gaps": ["(p"]}', "not a fraction"),
        ('{"format": 1, "gaps": [{"lower": "2", "upper": "1"}]}', "wrong order"),
    ],
)
def test_bad_stored_results(text, message):
    with pytest.raises(InputError, match=message):
        from_json(text)
