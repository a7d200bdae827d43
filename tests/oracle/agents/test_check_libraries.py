"""river and MABWiser, through the adapters and the table of the how-to."""

import re
from pathlib import Path

import pytest

from regret_exact import policies
from regret_exact.oracle import check_policy

pytestmark = pytest.mark.external
PAGE = (Path(__file__).parents[3] / "docs/how-to/test-a-policy.md").read_text(encoding="utf-8")
ROW = r"^\| (river|MABWiser) \| `(.+)\)` \| `([^`]+)`(?:, with `long_run=(\w+)`)?"
PASSING = re.findall(ROW, PAGE, re.MULTILINE)


def factory(library, call):
    """`call` is the library's policy as the page spells it, less the closing bracket."""
    from mabwiser.mab import LearningPolicy
    from river import bandit, proba

    names = {"bandit": bandit, "proba": proba, "LearningPolicy": LearningPolicy}
    exec(re.search(r'title="adapters.py"\n(.*?)```', PAGE, re.DOTALL)[1], names)
    agent = {
        "river": f"River(bandit.{call}, seed=seed), n_arms)".replace("(, ", "("),
        "MABWiser": f"MABWiser(LearningPolicy.{call}), n_arms, seed)",
    }
    return eval(f"lambda n_arms, seed: {agent[library]}", names)


def test_the_table_was_read():
    assert len(PASSING) == PAGE.count("\n| river") + PAGE.count("\n| MABWiser") > 0


@pytest.mark.parametrize(("library", "call", "policy", "long_run"), PASSING)
def test_policies_that_follow_their_documentation_pass(library, call, policy, long_run):
    check_policy(
        factory(library, call), policy, long_run=long_run.replace("_", "") or None
    ).assert_passed()


def test_rivers_ucb_with_a_beta_has_no_bonus():
    agents = factory("river", "UCB(delta=1, reward_obj=proba.Beta()")
    report = check_policy(agents, policies.UCB1(opening="random"))
    assert (report.verdict, len(report.fault.history)) == ("failed", 3)
    assert list(report.conventions) == ["c=0"]


def test_mabwisers_softmax_favours_the_leader():
    report = check_policy(factory("MABWiser", "Softmax(tau=1"), policies.Softmax(1, opening="none"))
    assert report.verdict == "failed"
    assert max(report.fault.expected) == pytest.approx(0.731, abs=0.001)
    runs = sum(report.fault.counts)
    share, error = max(report.fault.counts) / runs, (0.761 * 0.239 / runs) ** 0.5
    assert 0.731 + 2 * error < share < 0.761 + 4 * error
