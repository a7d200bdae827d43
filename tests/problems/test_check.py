from fractions import Fraction as F
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from regret_exact import Bandit, Enclosure, InputError, tree
from regret_exact.exact.formatting import fixed_text
from regret_exact.exact.gate import exact
from regret_exact.formulas.grammar import parse
from regret_exact.problems import check, problem_from
from regret_exact.problems.judging import judge
from regret_exact.problems.mistakes import mistakes

PATH = {"means": "0.60,0.45", "assignments": "A,B,B", "rewards": "1,0,1"}
COUNTS = {"means": "12,10,7", "expected_counts": "40,35,25", "horizon": 100}
POLICY = {"means": "0.60,0.40", "policy": "Fixed([0.75, 0.25])", "horizon": 1}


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


@pytest.mark.parametrize(
    ("problem", "name", "value", "causes"),
    [
        (PATH, "realized_regret", "0", ("clipped",)),
        (PATH, "realized_regret", "0.30", ("swapped",)),
        (PATH, "pseudo_regret", "-0.20", ("swapped",)),
        (PATH, "pseudo_regret", "0.15", ("shortfalls",)),
        (PATH, "realized_regret", "-0.65", ("wrong best arm",)),
        (PATH, "reward_noise", "0.50", ("reversed",)),
        (PATH, "pseudo_regret", "0.77", ()),
        (COUNTS, "expected_pseudo_regret", "-5", ("wrong best arm",)),
        (COUNTS, "gaps", "?,?,3", ("wrong best arm",)),
        (COUNTS, "contributions", {"C": 75}, ("wrong best arm",)),
        (POLICY, "expected_realized_regret", "0.27", ("clipped",)),
        (POLICY, "expected_pseudo_regret", "0.03", ("shortfalls",)),
        (POLICY, "pseudo_regret_variance", "0.2475", ("swapped",)),
        (POLICY, "P(realized_regret < 0)", "0", ("clipped", "swapped")),
    ],
)
def test_diagnoses(problem, name, value, causes):
    found = finding(problem, name, value)
    assert (found.verdict, found.mistakes) == ("wrong", causes)


def test_a_mistake_that_changes_nothing_is_not_offered():
    path = problem_from(PATH | {"rewards": "0,1,0"}).path
    found = {mistake.name: mistake.value for mistake in mistakes(path, parse("realized_regret"))}
    assert found == {"swapped": F("0.3"), "wrong best arm": F("0.35"), "reversed": F("-0.8")}


def test_near_misses_are_explained():
    thirds = {"means": "1,0", "expected_counts": "1/3,200/3"}
    assert "rounds to 66.67" in str(finding(thirds, "expected_pseudo_regret", "66.66"))
    assert "must be exact" in str(finding(thirds, "expected_pseudo_regret", "67"))
    assert "strict" in str(finding(thirds, "expected_pseudo_regret", "66.67", strict=True))


@pytest.mark.parametrize("relation", ["<", "<=", "=", ">=", ">"])
def test_tail_probabilities_against_the_tree(relation):
    keys = {"means": "0.5,0.25", "policy": "thompson", "horizon": 4}
    leaves = tree(Bandit.bernoulli([0.5, 0.25]), "thompson", 4).leaves
    variables = {
        "realized_regret": lambda path: path.realized_regret,
        "total_reward": lambda path: path.total_reward,
        "count(B)": lambda path: path.counts[1],
    }
    for name, of in variables.items():
        signs = [("<", "=", ">")[(of(x.path) >= 1) + (of(x.path) > 1)] for x in leaves]
        chance = sum(x.probability for x, sign in zip(leaves, signs) if sign in relation)
        assert finding(keys, f"P({name} {relation} 1)", chance).verdict == "exact"


def test_variances_and_other_claims_of_a_policy():
    claims = {
        "pseudo_regret_variance": "3/400",
        "realized_regret_variance": "99/400",
        "total_reward_variance": "0.2475",
        "regret_covariance": "3/400",
        "negative_regret_probability": "55%",
        "expected_total_reward": 0.55,
        "benchmark": 0.6,
    }
    assert [x.verdict for x in check(POLICY | {"claims": claims}).findings] == ["exact"] * 7
    with pytest.raises(InputError, match="There are 4 paths"):
        finding(POLICY, "path_probabilities", [0.45, 0.3])


@pytest.mark.parametrize(
    ("extra", "name", "value", "verdict"),
    [
        ({"best": "A"}, "expected_pseudo_regret", "(p - q)/4", "exact"),
        ({"best": "A"}, "expected_pseudo_regret", "0.25*p - q/3", "wrong"),
        ({}, "expected_pseudo_regret", "max(q, p) - 3*p/4 - q/4", "exact"),
        ({}, "expected_pseudo_regret", "(p - q)/4", "inconclusive"),
        ({}, "expected_pseudo_regret", "(p - q)/3", "wrong"),
        ({}, "expected_counts", "0.75,0.25", "exact"),
        ({}, "negative_regret_probability", "p", "wrong"),
        ({}, "P(total_reward > 0)", "(3*p + q)/4", "exact"),
        ({"means": "0.6,0.4", "policy": "Fixed(['1-e', 'e'])"}, "gaps", "0,0.2", "exact"),
        (
            {"means": "0.6,0.4", "policy": "Fixed(['1-e', 'e'])"},
            "expected_realized_regret",
            "e",
            "wrong",
        ),
        ({"means": "Beta(1,1),Beta(1,1)"}, "expected_pseudo_regret", "1/6", "exact"),
        ({"means": "Beta(1,1),Beta(1,1)"}, "expected_pseudo_regret", "1/5", "wrong"),
    ],
)
def test_symbols_and_priors(extra, name, value, verdict):
    assert finding(POLICY | {"means": "p,q"} | extra, name, value).verdict == verdict


@pytest.mark.parametrize(
    ("change", "broken"),
    [
        ({"claims": {"gaps": "0,2,5", "contributions": "0,70,125"}}, []),
        ({"expected_counts": "40,35,20"}, ["counts add"]),
        ({"claims": {"expected_counts": "45,35,25"}}, ["counts add"]),
        ({"claims": {"gaps": "-2,0,3"}}, ["no gap", "gaps are"]),
        ({"claims": {"gaps": "0,2,3"}}, ["gaps are"]),
        ({"claims": {"contributions": "0,2,5"}}, ["a gap"]),
        (
            {
                "means": "1,2/3,1/3",
                "expected_counts": "100/3,100/3,?",
                "claims": {
                    "gaps": "0,0.33,0.67",
                    "expected_counts": "33.3,33.3,33.3",
                    "contributions": "0,11.11,22.22",
                },
            },
            [],
        ),
    ],
)
def test_each_check_on_a_decomposition_can_fail(change, broken):
    report = check(COUNTS | change)
    failures = [" ".join(x.text.split()[:2]) for x in report.findings if x.verdict == "fails"]
    assert (failures, report.verdict) == (broken, "failed" if broken else "passed")


@pytest.mark.parametrize("problem", [PATH, COUNTS, POLICY, PATH | {"claims": {"gaps": "?,?"}}])
def test_no_claims_is_not_a_pass(problem):
    with pytest.raises(AssertionError, match="inconclusive"):
        check(problem).assert_passed()


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("right", 0),
        ("rounded right", 0),
        ("rounded --strict", 1),
        ("right wrong silent", 1),
        ("right silent", 3),
        ("right --arithmetic bounds", 3),
        ("rounded --arithmetic bounds", 0),
        ("wrong --arithmetic bounds", 1),
        ("absent wrong", 2),
        ("", 2),
    ],
)
def test_exit_status(run, line, status):
    problem = 'means = [0.6, 0.4]\npolicy = \'Fixed(["2/3", "1/3"])\'\nhorizon = 1\n[claims]\n'
    Path("silent").write_text(problem)
    for name, value in {"right": '"1/15"', "rounded": "0.067", "wrong": "0.066"}.items():
        Path(name).write_text(f"{problem}expected_pseudo_regret = {value}")
    done = run(f"check {line}")
    assert done.status == status
    assert ("claimed 0.066" in done.out) == ("wrong" in line)
