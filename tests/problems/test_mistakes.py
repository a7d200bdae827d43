from fractions import Fraction as F

import pytest

from regret_exact.formulas.grammar import parse
from regret_exact.problems import check, problem_from
from regret_exact.problems.mistakes import mistakes
from regret_exact.problems.relations import Judge

PATH = {"means": "0.60,0.45", "assignments": "A,B,B", "rewards": "1,0,1"}
COUNTS = {"means": "12,10,7", "expected_counts": "40,35,25", "horizon": 100}
POLICY = {"means": "0.60,0.40", "policy": "Fixed([0.75, 0.25])", "horizon": 1}


def finding(problem, name, value, **options):
    return check(problem | {"claims": {name: value}}, **options).findings[0]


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


def test_mistakes_are_named_in_any_formula():
    finding = Judge(PATH).relation("realized_regret/T + 1 = 1.10")
    assert (finding.verdict, finding.mistakes) == ("wrong", ("swapped",))
