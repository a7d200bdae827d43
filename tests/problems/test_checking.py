import pytest

from regret_exact.problems import check

PATH = {"means": "0.6,0.45", "assignments": "A,B"}
COUNTS = {"means": "12,10,7", "expected_counts": "40,35,25", "horizon": 100}
POLICY = {"means": "0.60,0.40", "policy": "Fixed([0.75, 0.25])", "horizon": 1}


def test_a_report_is_true_only_if_it_passed():
    assert check(PATH | {"claims": {"pseudo_regret": "0.15"}})
    assert not check(PATH | {"claims": {"pseudo_regret": "0.25"}})
    assert not check(PATH)


@pytest.mark.parametrize("problem", [PATH, COUNTS, POLICY, PATH | {"claims": {"gaps": "?,?"}}])
def test_no_claims_is_not_a_pass(problem):
    with pytest.raises(AssertionError, match="inconclusive"):
        check(problem).assert_passed()
