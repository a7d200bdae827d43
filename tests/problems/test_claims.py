import pytest

from regret_exact import Bandit, InputError, tree
from regret_exact.problems import check

POLICY = {"means": "0.60,0.40", "policy": "Fixed([0.75, 0.25])", "horizon": 1}


def finding(problem, name, value, **options):
    return check(problem | {"claims": {name: value}}, **options).findings[0]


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
    ("keys", "claims"),
    [
        ({"means": "p,q"}, {"P(total_reward = 2)": "pq"}),
        ({"means": "p,q"}, {"benchmark": "2*MAX(p, q)"}),
        ({"means": "p,0"}, {"expected_pseudo_regret": "p"}),
        ({"means": "p,q"}, {"expected_pseudo_regret": "abs(p - q)"}),
        ({"means": "T,n", "best": "A"}, {"expected_pseudo_regret": "T - n"}),
        ({"means": "p,q"}, {"expected_pseudo_regret": "p - q", "assume": "p >= q"}),
        ({"means": "0.6,0.4"}, {"p(Realized-Regret < 0,1)": "24%", "E(average(B))": 0.4}),
        (
            {"means": "0.60,0.40", "policy": "Fixed([0.75, 0.25])", "horizon": 1},
            {"expected_pseudo_regret": "0.75(0)+0.25(0.60-0.40)", "statements": ["T = 1"]},
        ),
    ],
)
def test_claims_as_books_write_them(keys, claims):
    report = check({"policy": "RoundRobin", "horizon": 2, "claims": claims} | keys, strict=True)
    assert {finding.verdict for finding in report.findings} <= {"exact", "proved"}
    assert report


def test_symbols_that_are_named_like_quantities(run):
    line = "check --policy uniform --horizon 4 --means"
    claim = "--assume 'gap >= 0' --claim 'E(pseudo_regret) <= T*gap'"
    assert "proved" in run(f"{line} mu,mu-gap {claim}").out
    shown = run(f"{line} horizon,q --claim 'T <= 1'").out
    assert ("wrong" in shown, "T = 4" in shown, "horizon = " in shown) == (True, True, True)


def test_nothing_that_is_said_twice_is_dropped():
    keys = {"means": "p,q", "assignments": "B"}
    assumed = {"assume": "p >= q", "Assume": "q >= p", "pseudo_regret": 0}
    assert check(keys | {"claims": assumed})
    with pytest.raises(InputError, match="names an arm twice"):
        check(keys | {"claims": {"counts": {"B": 0, "b": 1}}})
