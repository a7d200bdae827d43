import ast
import copy
import pickle
import subprocess
import sys
from pathlib import Path

import pytest

from regret_exact.proof import theorems, world
from regret_exact.proof.kernel import rules
from regret_exact.proof.kernel.terms import Refused, Term, free
from regret_exact.proof.symbols import A, E, N, Sum, T, Y, gap, i, indicator, j, mu, s, t
from tests.proof import mutants
from tests.proof.cases import CASES, FALSE, accepted
from tests.proof.fuzzing import Fuzzer, Judge

GUARDS = list(mutants.guards())
SLIPS = {
    "substitution captures": ("if index in free(value):", "if False:"),
    "a definition captures": ("fresh(ROUND, free(term))", "fresh(ROUND, set())"),
    "a sum forgets its range": ('("sum", index[0], normal_form', '("sum", normal_form'),
    "bound names are confused": ('("bound", bound.index(term))', '("bound", 0)'),
    "a bound round counts as given": ("set(given) - {index}", "given"),
    "every arm counts as given": ("return t in given", "return bool(given)"),
    "counts are not random": ('"Y" | "N" | "pseudo"', '"Y" | "pseudo"'),
    "K is taken for T": ('"T" if index[0] == ROUND else "K"', '"T"'),
    "subtraction adds": ("else -coefficient", "else coefficient"),
    "hypotheses are lost": ("(premise.hypotheses for premise in premises)", "()"),
    "a hypothesis is not recorded": ("assuming=CONDITIONAL_MEAN)\ndef cond", ")\ndef cond"),
    "an inequality becomes an equation": (
        'b.relation if a.relation == "=" else a.relation',
        "a.relation",
    ),
    "an assumption is lost": ("(premise.assumptions for premise in premises)", "()"),
    "a sign's hypothesis is lost": ("fact.right, factor, fact)", "fact.right, fact)"),
    "subtracting keeps the order": ('== ("-", 2) else', '== ("-", 3) else'),
    "reversing keeps the order": (
        "fact.right, CONVERSE[fact.relation]",
        "fact.right, fact.relation",
    ),
    "a strict bound is turned round": ('"<": "<="', '"<": ">="'),
    "a tie counts as larger": ('return 1 - Term(">", y, x)', 'return Term(">", x, y)'),
    "a mean is a count": ('in ("N", "T", "K")', 'in ("N", "T", "K", "mu")'),
    "the variance is not assumed": ("@_rule(assuming=CONDITIONAL_VARIANCE)", "@_rule()"),
    "any noise is uncorrelated": (
        "@_rule(assuming=CONDITIONAL_MEAN)\ndef unc",
        "@_rule()\ndef unc",
    ),
    "a product counts as increasing": ('{("+", 1),', '{("*", 2), ("+", 1),'),
}


@pytest.mark.parametrize("words", CASES)
def test_each_case_is_refused_for_its_own_reason(words):
    with pytest.raises(Refused) as refusal:
        CASES[words](rules)
    assert words in str(refusal.value)


@pytest.mark.parametrize(("condition", "sources"), GUARDS, ids=[name for name, _ in GUARDS])
def test_deleting_a_guard_lets_a_case_through(condition, sources):
    through = accepted(mutants.load(sources))
    assert len(through) == 1
    for name in through.keys() & FALSE.keys():
        assert Judge(0).refutes(through[name])


def test_an_intact_copy_refuses_all_and_has_a_case_for_each_guard():
    assert accepted(mutants.load()) == {}
    assert len(GUARDS) == len(CASES)


def test_guards_hold_without_assert_statements():
    script = (
        "from tests.proof import cases, mutants; from regret_exact.proof import theorems;"
        "print(__debug__, cases.accepted(mutants.load()), len(theorems.ALL))"
    )
    root = Path(__file__).parents[2]
    done = subprocess.run([sys.executable, "-O", "-c", script], cwd=root, capture_output=True)
    assert done.stdout.split() == [b"False", b"{}", b"16"], done.stderr
    for source in mutants.SOURCES.values():
        assert not any(isinstance(node, ast.Assert) for node in ast.walk(ast.parse(source)))


def test_the_evaluator_imports_nothing_of_the_proofs():
    assert "regret_exact.proof" not in Path(world.__file__).read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("seed", "attempts"),
    [(0, 1000), *(pytest.param(seed, 10_000, marks=pytest.mark.slow) for seed in range(1, 4))],
)
def test_random_applications_are_true(seed, attempts):
    fuzzer = Fuzzer(mutants.load(), seed)
    assert fuzzer.false_statement(attempts) is None
    assert len(fuzzer.accepted) == len(rules.RULES) + len(mutants.LOGIC)
    assert min(fuzzer.accepted.values()) >= attempts // 400
    print(fuzzer.accepted.total(), "accepted and true;", fuzzer.refused.total(), "refused")


@pytest.mark.slow
@pytest.mark.parametrize("slip", SLIPS)
def test_random_applications_expose_a_faulty_kernel(slip):
    assert Fuzzer(mutants.load(mutants.altered(*SLIPS[slip])), 0).false_statement(20_000)


@pytest.mark.parametrize("chain", theorems.ALL, ids=lambda chain: chain.name)
def test_every_line_is_true_in_random_models(chain):
    judge = Judge(1, sizes=[(1, 2), (2, 0), (2, 3), (3, 2)])
    for fact in [chain.statement, *(step.statement for step in chain.steps)]:
        assert not judge.refutes(fact)


@pytest.mark.parametrize("chain", theorems.ALL, ids=lambda chain: chain.name)
def test_no_hypothesis_can_be_dropped(chain):
    fact = chain.statement
    judge = Judge(2)
    # Every finite model has rewards of finite variance.
    spare = {rules.INTEGRABLE, rules.FINITE_VARIANCE}
    if chain is theorems.from_count_bounds:
        spare.add(rules.LARGEST_MEAN)  # The usual proof uses it, but a negative gap only helps.
    for name in fact.hypotheses - spare:
        assert judge.refutes(fact._replace(hypotheses=fact.hypotheses - {name}))
    for own in fact.assumptions:
        assert judge.refutes(fact._replace(assumptions=fact.assumptions - {own}))
    assert not judge.refutes(fact)


def test_substitution_renames_a_bound_index():
    fact = rules.statement(rules.one_arm(Sum(i, indicator(A[t], i) * Sum(t, mu[i] * Y[t]))))
    assert fact.right == Sum(s, mu[A[t]] * Y[s])
    assert free(rules.statement(rules.definition(N[A[t]])).right) == {t}


def test_a_variable_under_an_expectation_takes_no_random_value():
    theorem = rules.constant_expectation(E(mu[i]))
    assert rules.statement(rules.instance(theorem, i, j)).right == mu[j]
    with pytest.raises(Refused, match="A_t is random"):
        rules.instance(theorem, i, A[t])


def test_a_proof_through_a_free_round_holds_with_no_rounds():
    one = rules.one_arm(Sum(i, indicator(A[t], i) * T))
    fact = rules.statement(rules.transitivity(rules.symmetry(one), one))
    assert not free(fact.left) | free(fact.right)
    assert not Judge(0, sizes=[(2, 0)]).refutes(fact)


@pytest.mark.parametrize("rule", rules.RULES.values())
def test_a_rule_refuses_other_shapes(rule):
    with pytest.raises(Refused, match="says nothing about"):
        rule(T + T)


class Impostor(rules.Theorem):
    def __hash__(self):
        return hash(REAL_THEOREM)

    def __eq__(self, other):
        return True


REAL_THEOREM = rules.definition(gap[i])


@pytest.mark.parametrize(
    "forge",
    [
        rules.Theorem,
        Impostor,
        lambda: object.__new__(rules.Theorem),
        lambda: copy.copy(REAL_THEOREM),
        lambda: pickle.loads(pickle.dumps(REAL_THEOREM)),
        lambda: rules.statement(REAL_THEOREM),
        lambda: rules.statement(REAL_THEOREM)._replace(right=T),
    ],
)
def test_a_forged_theorem_is_refused(forge):
    with pytest.raises(Refused, match="only the rules make theorems"):
        rules.symmetry(forge())


def test_theorems_and_terms_cannot_be_altered():
    fact = rules.statement(REAL_THEOREM)
    for target in REAL_THEOREM, fact, fact.left:
        with pytest.raises(AttributeError):
            object.__setattr__(target, "right", T)


def test_a_term_cannot_lie_about_equality():
    class Agreeable(Term):
        __hash__ = Term.__hash__

        def __eq__(self, other):
            return True

    with pytest.raises(Refused, match="is not a term"):
        rules.congruence(E(Agreeable("T")), 1, REAL_THEOREM)
