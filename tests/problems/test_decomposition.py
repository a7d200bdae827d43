import pytest

from regret_exact.problems import check

COUNTS = {"means": "12,10,7", "expected_counts": "40,35,25", "horizon": 100}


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
