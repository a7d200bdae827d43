import pickle
import random
from fractions import Fraction as F

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from regret_exact import Bandit, InputError, analyze, tree
from regret_exact import policies as P
from regret_exact.policies.setting import Setting
from regret_exact.policies.spelling import built_in
from tests.policies import textbook as book
from tests.policies.cases import POLICIES, TWO, matches, runs_on, same_law


@pytest.mark.parametrize(("policy", "rule"), POLICIES, ids=lambda x: repr(x)[:30].split(" at ")[0])
def test_probabilities_follow_the_textbook_rule(policy, rule):
    generator = random.Random(1)
    for arms in (2, 3):
        if not runs_on(policy, Bandit.bernoulli([0.5] * arms), 8):
            continue
        for _ in range(6):
            history = []
            for _ in range(8):
                expected = rule(history, arms, 8)
                found = policy.probabilities(history, arms, 8)
                assert all(map(matches, found, expected)), history
                (arm,) = generator.choices(range(arms), list(map(float, expected)))
                history.append((arm, generator.randint(0, 1)))


def test_every_built_in_policy_has_a_textbook_rule():
    assert {type(policy) for policy, _ in POLICIES} == set(built_in().values())


@pytest.mark.parametrize("policy", [policy for policy, _ in POLICIES], ids=lambda p: repr(p)[:30])
def test_one_spelling_serves_python_and_text(policy):
    policy = policy.within(Setting.of(TWO, 5))
    assert eval(repr(policy), vars(P)) == P.as_policy(repr(policy)) == policy
    assert pickle.loads(pickle.dumps(policy)) == policy
    with pytest.raises(AttributeError):
        policy.anything = 1


@pytest.mark.parametrize(
    ("text", "policy"),
    [
        ("ucb1", P.UCB1()),
        (" KL-UCB ( C = 2 ) ", P.KLUCB(2)),
        ("epsilon_greedy(10%, ties=First)", P.EpsilonGreedy(0.1, ties="first")),
        ("EpsilonGreedy(epsilon=1/3, opening=“none”)", P.EpsilonGreedy("1/3", opening="none")),
        ("greedy(opening=none, unpulled=inf)", P.Greedy(opening="none", unpulled=float("inf"))),
        ("schedule([1, 2, é])", P.Schedule(["1", "2", "é"])),
    ],
)
def test_text_as_people_type_it(text, policy):
    assert P.as_policy(text) == policy


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("thomson", "Did you mean Thompson"),
        ("EpsilonGreedy", "missing a required argument"),
        ("EpsilonGreedy(eps=0.1)", "Did you mean epsilon"),
        ("EpsilonGreedy(epsilon=0,1)", "decimal point"),
        ("EpsilonGreedy(0,1)", "too many"),
        ("EpsilonGreedy(1.5)", "between 0 and 1"),
        ("UCB1(c=__import__('os').getpid())", "cannot stand here"),
        ("UCB1(c=9**9**9)", "exponent"),
        ("UCB1(c=-1)", "c must be"),
        ("UCB1(c=1, c=2)", "UCB1"),
        ("UCB1(ties=random)", "one of uniform, first, last"),
        ("Fixed([0.5, 0.4])", "add to 9/10"),
        ("Fixed([[1]])", "nested"),
        ("Fixed(" + "[" * 5000, "nested more than"),
        ("Thompson([1, 2], [1, 2, 3])", "different numbers"),
    ],
)
def test_bad_text_names_the_cause(text, message):
    with pytest.raises(InputError, match=message):
        P.as_policy(text)


@settings(max_examples=400)
@given(
    st.sampled_from(sorted(built_in())),
    st.lists(
        st.sampled_from([*"()[],=*-/'%\\ \0é{}:", "1", "0.5", "c", "1e400", "ties", "p", "inf"])
    ),
)
def test_any_text_gives_a_policy_or_a_message(name, pieces):
    try:
        policy = P.as_policy(f"{name}({''.join(pieces)})")
    except InputError as error:
        assert str(error).count("\n") in (0, 2)  # noqa: PT017
    else:
        assert P.as_policy(repr(policy)) == policy


@pytest.mark.parametrize(
    ("policy", "bandit", "message"),
    [
        (P.Thompson(), Bandit.finite([0, 2], [[0.5, 0.5]]), "rewards of 0 or 1"),
        (P.KLUCB(), Bandit.finite([-1, 1], [[0.5, 0.5]]), r"rewards in \[0, 1\]"),
        (P.BiasedCoin(0.6), Bandit.bernoulli([0.5] * 3), "needs 2 arms"),
        (P.Schedule([0, 1]), TWO, "lists 2 arms"),
        (P.Schedule(["A", "B", "C"]), TWO, "no arm 'C'"),
        (P.EpsilonGreedy([0.1, 0.1]), TWO, "round 3 needs one"),
        (P.UCB1(), Bandit.from_means([1, 2]), "reward distributions"),
    ],
)
def test_a_policy_refuses_a_bandit_outside_its_domain(policy, bandit, message):
    with pytest.raises(InputError, match=message):
        analyze(bandit, policy, 3)


def test_indices_closer_than_floats_can_tell_are_decided():
    # An arm with 4 pulls matches one with a single reward of 0 at the mean sqrt(2 ln 5) / 2.
    level = book.mp.sqrt(2 * book.mp.log(5)) / 2
    below = F(int(level * 10**40), 10**40)
    for mean, expected in ((below, (1, 0)), (below + F(1, 10**40), (0, 1))):
        assert P.UCB1().probabilities([(0, 0)] + [(1, mean)] * 4) == expected


def test_klucb_orders_indices_that_all_but_reach_one():
    near = 1 - F(1, 10**9)
    assert P.KLUCB().probabilities([(0, near), (1, near), (1, near)]) == (1, 0)
    assert P.KLUCB().probabilities([(0, near), (1, 1), (1, 1)]) == (0, 1)


def test_thompson_with_jeffreys_prior():
    # With x = sin^2 u, Beta(1/2, 1/2) has the CDF 2u/pi and Beta(3/2, 1/2) the density
    # (4/pi) sin^2 u, so the first arm is best with probability 1/2 + 2/pi^2.
    first, second = P.Thompson(0.5, 0.5).probabilities([(0, 1)])
    assert matches(first, 0.5 + 2 / book.mp.pi**2)
    assert matches(second, 0.5 - 2 / book.mp.pi**2)


@pytest.mark.parametrize("means", [[0.6, 0.45], [1, 0.3], [0.2, 0.5, 0.7]])
def test_fractional_priors_on_layers_match_the_series_state_by_state(means):
    bandit, policy = Bandit.bernoulli(means), P.Thompson([0.5, 2.25, 1][: len(means)], "1/3")
    horizon = 12 // len(means) - 1
    assert same_law(
        analyze(bandit, policy, horizon).pseudo_regret, tree(bandit, policy, horizon).pseudo_regret
    )


def test_a_subclass_with_a_new_rule_loses_its_parents_shortcuts():
    class Stubborn(P.Thompson):
        def rule(self, counts, memory, setting):
            return F(0), F(1)

    assert analyze(TWO, Stubborn(), 4).expected_counts == (0, 4)


def test_a_history_knows_its_arms():
    history = tree(Bandit.bernoulli([0.5] * 3), "uniform", 1).levels[1][0].history
    assert P.Uniform().probabilities(history) == (F(1, 3),) * 3
    with pytest.raises(InputError, match="at most 999"):
        P.Uniform().probabilities([(10**8, 1)])


def test_thompson_with_many_arms_or_strong_priors():
    assert P.Thompson().probabilities([], arms=70) == (F(1, 70),) * 70
    assert P.Thompson(90, 2000).probabilities() == (F(1, 2), F(1, 2))
