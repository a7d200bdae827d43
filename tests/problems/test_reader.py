import re
from contextlib import suppress
from fractions import Fraction as F
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from regret_exact import InputError
from regret_exact.problems import check, example_files, load_problem, problem_from
from regret_exact.problems.reader import KEYS

CLEAN = """means = [0.60, 0.45]
assignments = ["A", "B", "B"]
rewards = [1, 0, 1]
[claims]
realized_regret = -0.20
"""
POLICY = 'means = [0.6, 0.4]\npolicy = "ucb1"\nhorizon = 3\n'
ATOMS = st.sampled_from(["0.5", "1", "A", "?", "p", "ucb1", "", "1,1", "Beta(1,1)", 0, 2, None])
NAMES = st.sampled_from(["A", "gaps", "counts", "benchmark", "pseudo_regret", "P(count(A) > 0)", 1])
VALUES = st.recursive(
    ATOMS, lambda x: st.lists(x, max_size=2) | st.dictionaries(NAMES, x, max_size=2), max_leaves=4
)
KINDS = [{"policy": "ucb1", "horizon": 2}, {"assignments": ["A"]}, {"expected_counts": [1, 1]}]


@pytest.fixture
def load(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "problem.toml").write_bytes(text.encode(encoding))
        return load_problem(tmp_path / "problem.toml")

    return read


def test_assignments_may_be_separated_by_spaces(run):
    line = "analyze --means 2,1 --assignments"
    assert run(line, "A B B") == run(line, "A,B,B")
    assert "Horizon:  1" in run(line, "A A", "--arms", "A,A A").out


def test_a_key_below_the_claims_is_named(run):
    Path("late.toml").write_text('means = [0.5, 0.3]\npolicy = "ucb1"\n[claims]\nhorizon = 4\n')
    assert "horizon stands below the line [claims]" in run("check late.toml").err


def test_typed_digits_are_kept(load):
    problem = load(CLEAN)
    assert [(mean.text, mean.places) for mean in problem.bandit.means] == [("0.60", 2), ("0.45", 2)]
    assert problem.claims[0].statement.parts[1].value.text == "-0.20"


def test_a_long_decimal_never_becomes_a_float(load):
    problem = load(CLEAN.replace("0.60", "0.600_000_000_000_000_000_001"))
    assert problem.bandit.means[0] == F(3, 5) + F(1, 10**21)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("means", "\ufeffmeans"),
        ("\n", "\r\n"),
        ("\n", "\n\n  "),
        ("means", "# Page 12, means = [0,60, 0,45]\nMeans"),
        ("[claims]\nrealized_regret", "[Claims]\nRealized-Regret"),
        ('"A", "B", "B"', '"a", "b", "B"'),
        ("-0.20", '"−0,20"'),
        ("[0.60, 0.45]", '["0,60", "0,45"]'),
        ("[0.60, 0.45]", '"0,60; 0,45"'),
        ("[0.60, 0.45]", '["60%", "9/20"]'),
        ("[1, 0, 1]", "[1,0,1]"),
        ("[1, 0, 1]", "[\n  1,\n  0,\n  1,\n]"),
    ],
)
def test_files_as_people_save_them(load, old, new):
    assert load(CLEAN.replace(old, new)) == load(CLEAN)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("0.60, 0.45", "0,60, 0,45"), "means seems to have decimal commas"),
        (CLEAN.replace("0.60, 0.45", "0,6,0,45"), "means seems to have decimal commas"),
        (CLEAN.replace("0.60, 0.45", "4,5, 3"), "means seems to have decimal commas"),
        (CLEAN.replace("0.60, 0.45", "0,60; 0,45"), "write decimals with points"),
        (CLEAN.replace("-0.20", "-0,20"), "Write decimals with points"),
        (CLEAN.replace("-0.20", "−0.20"), "minus sign"),
        (CLEAN.replace("-0.20", "-1/5"), "quotation marks"),
        (CLEAN.replace('"A"', "“A”"), "straight quotation marks"),
        (CLEAN.replace("= [1", "=\xa0[1"), "no-break space"),
        (f"```toml\n{CLEAN}```", "Remove the lines of ```"),
        ("Example 1\n" + CLEAN, "Start a heading or a remark with #"),
        (CLEAN.replace("means", "mean"), "no key 'mean'. Did you mean means?"),
        (CLEAN.replace("realized", "realised"), "Did you mean realized_regret?"),
        (CLEAN.replace("[claims]\n", ""), "Put claims below a line [claims]"),
        (CLEAN.replace("realized", "expected_realized"), "cannot be claimed of one path"),
        (CLEAN.replace("-0.20", "nan"), "must be finite"),
        (CLEAN.replace("-0.20", "true"), "numbers or text"),
        (CLEAN + "gaps = [0]", "2 arms, but the claim gaps has 1"),
        ("format = 2\nnew_key = 1\n" + CLEAN, "This is format 2"),
        ("MEANS = [1]\n" + CLEAN, "given twice"),
        ("horizon = 4\n" + CLEAN, "3 assignments, but horizon is 4"),
        ('policy = "ucb1"\n' + CLEAN, "not policy and assignments"),
        ('title = "\\u001b[31m"\n' + CLEAN, "printable"),
        ("", "exactly one of"),
        (POLICY + "rewards = [1]", "belongs to one path"),
        (POLICY.replace("horizon = 3", ""), "needs a horizon"),
        (POLICY.replace("ucb1", "os:getcwd"), "There is no policy"),
        (POLICY + "[claims]\nregret = 1", "There is no claim 'regret'"),
        (POLICY.replace('"ucb1"', '{a = "ucb1"}') + "[claims]\ngaps = [0, 0]", "Group the claims"),
        (POLICY.replace('"ucb1"', '{a = "ucb1"}') + "[claims.b]", "no alternative 'b'"),
        (POLICY.replace('"ucb1"', '{a = "ucb"}'), "a: There is no policy"),
        pytest.param("means = " + "[" * 9 + "]" * 9, "nested", id="nested"),
        pytest.param("means = " + "[" * 10**5, "nested", id="deeply nested"),
        pytest.param("a" + ".a" * 10**5 + " = 1", "nested", id="dotted"),
        pytest.param("horizon = " + "1" * 5000, "quotation marks", id="long integer"),
        pytest.param("#" * 5_000_001, "longer than the limit", id="long file"),
    ],
)
def test_errors_name_the_file_and_the_cause(load, text, message):
    with pytest.raises(InputError, match=rf"problem\.toml: .*{re.escape(message)}") as error:
        load(text)
    assert str(error.value).isprintable()


def test_another_encoding_is_named(load):
    with pytest.raises(InputError, match="UTF-8"):
        load(CLEAN, "utf-16")


def test_numbers_in_a_file_are_labels_not_indices(load):
    problem = load("arms = [1, 2]\nmeans = [5, 3]\nassignments = [1,1, 2]\nbest = 1")
    assert problem.path.assignments == (0, 0, 1)


def test_finite_rewards_and_named_policies():
    keys = {"outcomes": [0, 1, 3], "probabilities": "0.5,0.5,0; 0,0.5,0.5", "horizon": 2}
    problem = problem_from(keys | {"policy": {"even": "uniform", "own": lambda counts: 1}})
    regrets = {each.name: each.solve().pseudo_regret.mean for each in problem.problems}
    assert regrets == {"even": F(3, 2), "own": 0}


@settings(max_examples=150)
@given(st.sampled_from(example_files()), st.data())
def test_damaged_files_give_a_result_or_a_message(tmp_path_factory, file, data):
    text = file.read_text(encoding="utf-8")
    start = data.draw(st.integers(0, len(text)))
    patch = data.draw(st.text("01.,;-−\"'[]{}=?/%p#\n\\ ", max_size=3) | st.text(max_size=2))
    damaged = tmp_path_factory.getbasetemp() / "damaged.toml"
    damaged.write_text(text[:start] + patch + text[start + data.draw(st.integers(0, 3)) :], "utf-8")
    with suppress(InputError):
        assert check(damaged, budget=0.2).verdict in ("passed", "failed", "inconclusive")


@settings(max_examples=300)
@given(st.sampled_from(KINDS), st.dictionaries(st.sampled_from(KEYS), VALUES, max_size=2))
def test_odd_values_give_a_result_or_a_message(kind, odd):
    with suppress(InputError):
        report = check({"means": [0.5, 0.25]} | kind | odd)
        assert report.verdict in repr(report)


@pytest.mark.parametrize(
    ("keys", "arms"),
    [
        ({"assignments": "A,B,B"}, None),
        ({"assignments": "A,B,C"}, 4),
        ({"assignments": "A,B", "arms": "A,B,C,D"}, 4),
        ({"assignments": "A,B", "means": "12, 5, 10, 5"}, 4),
        ({"expected_counts": "30,10,5,5"}, 4),
        ({"expected_counts": "30,5,19,5"}, None),
        ({"expected_counts": "30,5,19,5", "horizon": 59}, 4),
        ({"policy": "ucb1", "horizon": 5, "means": "0,1,0,1"}, None),
        ({"policy": "ucb1", "horizon": 5, "means": "1,1,0,0"}, 4),
    ],
)
def test_pairs_are_refused_unless_something_fixes_the_number_of_arms(keys, arms):
    keys = {"means": "12,5,10,5"} | keys
    if arms is None:
        with pytest.raises(InputError, match="decimal commas"):
            problem_from(keys)
    else:
        assert len(problem_from(keys).bandit.arms) == arms


def test_a_files_spacing_settles_decimal_commas(load):
    assert len(load('means = [4, 5, 3, 5]\nassignments = ["A"]').bandit.arms) == 4
    assert len(load('format = 1\nmeans = [4,5,3,5]\nassignments = ["A"]').bandit.arms) == 4
    with pytest.raises(InputError, match="decimal commas"):
        load('means = [4,5,3,5]  # points\nassignments = ["A"]')
