from fractions import Fraction
from functools import cache, partial

import pytest

from regret_exact.oracle import check_policy
from regret_exact.oracle.agents import check
from tests.oracle import float_agents as a
from tests.oracle.faulty_agents import FAULTS, DirichletSampler

SUBTLE = [
    "CoinSlightlyOff",
    "EpsilonLagsARound",
    "ExploresByRounding",
    "ExploresSlightlyMore",
    "NoImportanceWeight",
    "StopsExploring",
]
"""These need most of the default samples, so they run with the slow tests."""


@cache
def checked(name):
    return check_policy(*FAULTS[name])


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=[pytest.mark.slow] if index % 4 else [])
        for index, name in enumerate(name for name in FAULTS if name not in SUBTLE)
    ],
)
def test_default_settings_catch(name, monkeypatch):
    monkeypatch.setattr(check, "variants", lambda *_: [])  # A search for hints takes far longer.
    report = check_policy(*FAULTS[name])
    assert report.verdict == "failed"
    with pytest.raises(AssertionError, match=r"^failed: "):
        report.assert_passed()


@pytest.mark.slow
@pytest.mark.parametrize("name", FAULTS)
def test_no_lucky_seed_is_needed(name, monkeypatch):
    assert check_policy(*FAULTS[name], seed=1).verdict == "failed"
    monkeypatch.setattr(check, "variants", lambda *_: [])
    assert {check_policy(*FAULTS[name], seed=seed).verdict for seed in (2, 3)} == {"failed"}


@pytest.mark.parametrize(
    ("name", "arms", "rounds", "conventions"),
    [
        ("TiesGoFirst", 2, 0, ["ties='first'"]),
        ("TiesGoLast", 2, 2, ["ties='last'"]),
        ("TiesAreDrawn", 2, 2, ["ties='uniform'"]),
        ("NeverExploresTheLastArm", 2, 0, []),
        ("ExploresOtherArmsOnly", 2, 2, ["explore='others'"]),
        ("RefreshesOnlyThePlayedArm", 2, 2, []),
        ("UnpulledScoresZero", 2, 1, ["opening='none', unpulled=0"]),
        ("ClockRunsAhead", 3, 4, ["clock='round'"]),
        ("OpensAtRandom", 2, 0, ["opening='random'", "opening='none', unpulled='inf'"]),
        ("BetaCountsTrials", 2, 1, []),
        ("NeverUpdated", 2, 1, []),
        pytest.param("PriorAddedTwice", 2, 1, ["alpha=2, beta=2"], marks=pytest.mark.slow),
        ("NewUniformAtEachStep", 3, 0, []),
    ],
)
def test_the_shortest_history_and_the_fitting_conventions(name, arms, rounds, conventions):
    report = checked(name)
    assert (report.fault.arms, len(report.fault.history)) == (arms, rounds)
    assert list(report.conventions) == conventions
    for variant in report.conventions.values():
        check_policy(FAULTS[name][0], variant, samples=3000, long_run=300).assert_passed()
    assert ("consistent with" in str(report)) == bool(conventions)


def test_wrong_frequencies_are_reported_beside_the_right_ones():
    fault = checked("BetaCountsTrials").fault
    ((arm, reward),) = fault.history
    assert (reward, fault.expected[arm]) == (1, Fraction(2, 3))
    assert fault.counts[arm] / sum(fault.counts) == pytest.approx(0.5, abs=0.1)
    assert "uses its seed" in str(checked("SharesOneSeed"))


@pytest.mark.parametrize("name", ["ClockRunsAhead", "StrayExploration", "ByteCounters"])
def test_the_seed_and_the_history_replay_an_impossible_choice(name):
    (factory, policy), fault = FAULTS[name], checked(name).fault
    agent = factory(fault.arms, fault.seed)
    for arm, reward in fault.history:
        assert agent.choose() == arm
        agent.update(arm, int(reward))
    choice = agent.choose()
    assert fault.observed == f"arm {choice}"
    assert fault.expected == policy.probabilities(fault.history, fault.arms)
    assert fault.expected[choice] == 0


def test_a_fault_under_other_conventions_points_to_those():
    agent = partial(FAULTS["RefreshesOnlyThePlayedArm"][0], opening="random")
    assert "opening='random' comes nearer" in check_policy(agent, "ucb1", 2).hints[0]


def test_state_that_outlives_a_run_is_named():
    kept = {}

    def stale(arms, seed):
        agent = kept.setdefault(arms, a.UCB1(arms, seed))
        agent.rng.seed(seed)
        return agent

    assert "keeps state between runs" in " ".join(check_policy(stale, "ucb1", 2).hints)
    assert not checked("NeverUpdated").hints


def test_a_late_exception_is_the_cause_of_the_assertion():
    report = checked("WeightsOverflow")
    assert len(report.fault.history) > 10_000
    assert "choose() raised ValueError" in str(report)
    assert len(str(report)) < 600
    with pytest.raises(AssertionError) as caught:
        report.assert_passed()
    assert isinstance(caught.value.__cause__, ValueError)


@pytest.mark.parametrize("name", ["ClockRunsAhead", "TiesGoLast"])
def test_the_check_stops_at_the_fault(name):
    (factory, policy), agents = FAULTS[name], []
    check_policy(lambda *arguments: agents.append(factory(*arguments)) or agents[-1], policy)
    assert sum(agent.played for agent in agents) < 30_000


@pytest.mark.slow
def test_following_up_a_suspicion_finds_more_of_a_fault_at_the_limit():
    # This sampler is off by 0.015 at most. Giving `samples` rules out the further runs.
    def failures(**options):
        agent = partial(DirichletSampler, temperature=3)
        reports = (check_policy(agent, "Softmax(3)", 2, seed=seed, **options) for seed in range(4))
        return [report.verdict for report in reports].count("failed")

    with_more, without = failures(), failures(samples=150_000)
    print(f"Found in {with_more} of 4 checks, and in {without} without following up")
    assert with_more > without
