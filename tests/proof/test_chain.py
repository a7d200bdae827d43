from dataclasses import replace
from fractions import Fraction
from functools import reduce
from itertools import product

import pytest

from regret_exact import InputError
from regret_exact.proof import Chain, StepRefused, assume, theorems
from regret_exact.proof.kernel.terms import Term, as_term, normal_form
from regret_exact.proof.symbols import (
    A,
    E,
    K,
    N,
    Sum,
    T,
    Y,
    best_mean,
    gap,
    i,
    indicator,
    j,
    max_gap,
    mu,
    per_arm,
    pseudo_regret,
    realized_regret,
    s,
    suboptimal,
    t,
    variable,
)
from tests.proof.fuzzing import Fuzzer, Judge
from tests.proof.mutants import load

LINEAR = ["linear_expectation", "constant_expectation", "linear_sum", "constant_sum"]
MEAN = ("conditional mean", "integrable rewards")


@pytest.mark.parametrize(
    ("name", "text", "hypotheses"),
    [
        ("decomposition", "R_T = R̄_T + Σ_t (μ_{A_t} - Y_t)", ()),
        ("expected_reward", "E[Y_t] = E[μ_{A_t}]", MEAN),
        ("equal_expectations", "E[R_T] = E[R̄_T]", MEAN),
        ("nonnegative", "R̄_T ≥ 0", ("largest mean",)),
        ("arm_by_arm", "R̄_T = Σ_i Δ_i N_i(T)", ()),
        ("expected_arm_by_arm", "E[R̄_T] = Σ_i Δ_i E[N_i(T)]", ()),
        ("suboptimal_arms", "E[R̄_T] = Σ_{i: Δ_i > 0} Δ_i E[N_i(T)]", ("largest mean",)),
        ("realized_arm_by_arm", "E[T μ* - Σ_t Y_t] = Σ_i Δ_i E[N_i(T)]", MEAN),
        ("counts", "Σ_i N_i(T) = T", ()),
        ("expected_counts", "Σ_i E[N_i(T)] = T", ()),
        ("from_count_bounds", "E[R̄_T] ≤ Σ_{i: Δ_i > 0} Δ_i b_i", ("largest mean", "count bound")),
        ("largest_gap", "R̄_T ≤ T Δ_max", ()),
        ("gap_split", "E[R̄_T] ≤ c T + Σ_{i: Δ_i > c} Δ_i E[N_i(T)]", ("threshold",)),
        (
            "optimal_counts",
            "Σ_{i: Δ_i = 0} E[N_i(T)] = T - Σ_{i: Δ_i > 0} E[N_i(T)]",
            ("largest mean",),
        ),
        ("noise_mean", "E[Σ_t (μ_{A_t} - Y_t)] = 0", MEAN),
        (
            "noise_variance",
            "Var[Σ_t (μ_{A_t} - Y_t)] = Σ_i σ²_i E[N_i(T)]",
            ("conditional mean", "conditional variance", "finite variance", "integrable rewards"),
        ),
    ],
)
def test_statements_and_hypotheses(name, text, hypotheses):
    chain = getattr(theorems, name)
    assert chain in theorems.ALL
    assert (repr(chain).partition(", assuming")[0], chain.hypotheses) == (text, hypotheses)


def alterations(term):
    """The term with one symbol changed."""
    swaps = {
        "+": lambda: Term("-", *term[1:]),
        "-": lambda: Term("+", *term[1:]),
        "T": lambda: K,
        "mu*": lambda: mu[j],
        "mu": lambda: gap[term[1]],
        "gap": lambda: mu[term[1]],
        "Y": lambda: mu[A[term[1]]],
        "N": lambda: T,
        "A": lambda: j,
        "pseudo": lambda: realized_regret,
        "number": lambda: as_term(term[1] + 1),
        "E": lambda: term[1],
        "sum": lambda: term[2],
        "same": lambda: as_term(1),
        ">": lambda: term[1] < term[2],
        "<=": lambda: term[1] >= term[2],
        "max gap": lambda: gap[j],
        "round": lambda: s,
    }
    if term[0] in swaps:
        yield swaps[term[0]]()
    for place, part in enumerate(term):
        for other in alterations(part) if isinstance(part, Term) else ():
            yield Term(*term[:place], other, *term[place + 1 :])


@pytest.mark.parametrize(
    "chain",
    [*theorems.BASIC, *(pytest.param(x, marks=pytest.mark.slow) for x in theorems.FURTHER)],
    ids=lambda chain: chain.name,
)
def test_an_altered_line_is_refused_or_else_true(chain):
    judge, refused = Judge(3), 0
    for done, step in enumerate(chain.steps):
        before = replace(chain, steps=chain.steps[:done])
        methods = {"=": before.equals, ">=": before.at_least, "<=": before.at_most}
        extend = methods[step.statement.relation]
        for line in alterations(step.statement.right):
            try:
                longer = extend(line, by=step.reasons)
            except StepRefused:
                refused += 1
            else:
                assert not judge.refutes(longer.statement), line
    assert refused >= len(chain.steps)
    print(refused, "refused")


@pytest.mark.parametrize("chain", theorems.ALL, ids=lambda chain: chain.name)
def test_a_chain_with_a_step_cut_out_is_no_theorem(chain):
    with pytest.raises(InputError, match="the next starts at"):
        replace(chain, steps=chain.steps[1:]).statement  # noqa: B018


@pytest.mark.parametrize(
    ("left", "right", "by", "words"),
    [
        (
            E(mu[A[t]] * Y[t]),
            mu[A[t]] * E(Y[t]),
            LINEAR,
            "μ_{A_t} is random, so it cannot leave E[μ_{A_t} Y_t]",
        ),
        (E(gap[i] * N[i]), gap[i] * N[i], LINEAR, "N_i(T) is random"),
        (Sum(t, Y[t]), T * Y[t], "constant_sum", "constant_sum: Y_t depends on t"),
        (Sum(t, 1), K, "constant_sum", "leaves T - K. No rule"),
        (Sum(i, indicator(A[t], i) * E(N[i])), E(N[A[t]]), "one_arm", "A_t is random"),
        (E(Y[t], given=s), mu[A[t]], "conditional_mean", "round s is given"),
        (realized_regret, pseudo_regret, ["definition", *LINEAR], "Σ_t μ_{A_t} - Σ_t Y_t. No rule"),
        (gap[i], best_mean - mu[i], (), 'also cite "definition"'),
        (gap[i], 0, "nonnegative_gap", "use at_least"),
        (T, E(Y[t] * Y[s] * Y[t]), (), "may not be integrable"),
        (T, Sum(A[t], T), (), "a sum runs over a variable"),
        (T, A[t], (), "is an index"),
        (T, "T", (), "must be a number"),
        (T, 1 / 3, (), '"1/3"'),
        (T, T, "towr", "Did you mean tower?"),
        (T, T, [None], "neither a rule nor a chain"),
    ],
)
def test_a_refusal_names_the_line_and_the_cause(left, right, by, words):
    with pytest.raises(StepRefused, match=r"^Line 3 is refused") as refusal:
        Chain(left).equals(left + 0).equals(right, by=by)
    assert words in str(refusal.value)
    assert refusal.value.line == 3


c, d = variable("c"), variable("d")
BOUNDED = assume("bounded", Y[t] <= 1)


@pytest.mark.parametrize(
    ("left", "right", "by", "hypotheses"),
    [
        (T - gap[i], T, "nonnegative_gap", ("largest mean",)),
        (0, N[i], "nonnegative_count", ()),
        (T, T + 1, (), ()),
        (gap[i] * N[i], max_gap * N[i], ["largest_gap", "nonnegative_count"], ()),
        (Sum(t, Y[t]), T, [BOUNDED, "constant_sum"], ("bounded",)),
        (T * best_mean - T, realized_regret, [BOUNDED, "definition", *LINEAR], ("bounded",)),
        (Sum(i, N[i], where=gap[i] > c), Sum(i, N[i]), ["drop_condition", "nonnegative_count"], ()),
        (Sum(i, c, where=gap[i] > c), Sum(i, gap[i], where=gap[i] > c), "condition", ()),
        (c * gap[i], c * max_gap, ["largest_gap", assume("large", c > 2)], ("large",)),
    ],
)
def test_true_bounds_of_a_users_own(left, right, by, hypotheses):
    chain = Chain(left).at_most(right, by=by)
    assert (chain.statement.relation, chain.hypotheses) == ("<=", hypotheses)
    assert not Judge(4).refutes(chain.statement)
    with pytest.raises(StepRefused, match="use at_most"):
        Chain(left).at_least(right, by=by)


def test_a_factor_of_unknown_sign_stops_an_inequality():
    with pytest.raises(StepRefused, match=r"c Δ_i need not increase with Δ_i"):
        Chain(c * gap[i]).at_most(c * max_gap, by="largest_gap")
    with pytest.raises(StepRefused, match='also cite "nonnegative_count"'):
        Chain(gap[i] * N[i]).at_most(max_gap * N[i], by="largest_gap")


def test_a_chain_goes_one_way():
    with pytest.raises(StepRefused, match=r"Line 3 .* not both"):
        Chain(T).at_most(T + 2).at_least(T + 1)


def test_an_assumption_is_about_its_own_constant_and_its_own_arms():
    with pytest.raises(StepRefused):
        Chain(d).at_least(0, by=assume("threshold", c >= 0))
    with pytest.raises(StepRefused):
        Chain(E(N[i])).at_most(per_arm("b")[i], by=theorems.count_bound)


def test_assumptions_that_share_a_name_are_both_carried():
    first, second = assume("small", c <= 1), assume("small", d <= 1)
    chain = Chain(c + d).at_most(2, by=[first, second])
    assert repr(chain) == "c + d ≤ 2, assuming small (c ≤ 1) and small (d ≤ 1)"


@pytest.mark.parametrize(
    ("build", "words"),
    [
        (lambda: bool(gap[i] >= 0), "neither True nor False"),
        (lambda: bool(pseudo_regret >= T), "at_least"),
        (lambda: 0 <= gap[i] <= 1, "one comparison at a time"),
        (lambda: max(T, K), "neither True nor False"),
        (lambda: assume("equal", T == K), "write equal"),
        (lambda: assume("largest mean", T >= K), "a name of its own"),
        (lambda: assume("arm", i >= j), "wrong sort"),
        (lambda: Sum(i, 1, where=gap[i]), "Expected a comparison"),
        (lambda: per_arm("u"), "b, c, d"),
    ],
)
def test_a_comparison_is_never_quietly_true_or_false(build, words):
    with pytest.raises(InputError, match=words):
        build()


@pytest.mark.parametrize(
    ("left", "right", "by"),
    [
        (Sum(t, Y[t]), Sum(s, Y[s]), ()),
        ((T + 1) * (T - 1), T * T - 1, ()),
        (Sum(t, 0.5 * Y[t]), Fraction(1, 2) * Sum(t, Y[t]), "linear_sum"),
        (Sum(i, N[i]), T, ["definition", "swap_sums", "one_arm", "constant_sum"]),
        (Sum(t, Sum(s, Y[t] * mu[A[s]])), Sum(t, Sum(s, Y[s] * mu[A[t]])), "swap_sums"),
        (Sum(i, indicator(i, A[t]) * N[i]), N[A[t]], "one_arm"),
        (E(mu[A[t]] * (Y[t] - mu[A[t]]), given=t), 0, [*LINEAR, "conditional_mean"]),
        (E(Sum(s, Y[s])), Sum(s, E(mu[A[s]])), [*LINEAR, theorems.expected_reward]),
        (Sum(j, gap[j] * N[j]), pseudo_regret, theorems.arm_by_arm),
        (Sum(t, c - Y[t]), realized_regret + T * (c - best_mean), ["definition", *LINEAR]),
        (E(N[i]) * gap[i] * suboptimal(i), gap[i] * E(N[i]), "zero_gap"),
        (suboptimal(i) * gap[i], gap[i], "zero_gap"),
    ],
)
def test_true_steps_of_a_users_own(left, right, by):
    fact = Chain(left).equals(right, by=by).statement
    assert (fact.left, fact.right) == (left, as_term(right))
    assert not Judge(4).refutes(fact)


def test_one_gap_may_be_dropped_and_another_kept():
    chain = Chain(gap[i] + gap[j]).at_least(gap[j], by="nonnegative_gap")
    assert repr(chain) == "Δ_i + Δ_j ≥ Δ_j, assuming largest mean"


def test_a_needless_citation_brings_no_hypothesis():
    line = E(Y[t], given=t) * 0 + gap[i]
    chain = Chain(E(realized_regret) + line).equals(
        E(realized_regret) + best_mean - mu[i],
        by=[theorems.equal_expectations, "conditional_mean", "definition"],
    )
    assert (chain.hypotheses, chain.steps[0].reasons) == (("integrable rewards",), ("definition",))


def test_a_conditional_expectation_holds_almost_surely():
    line = E(mu[A[t]], given=t)
    there_and_back = Chain(mu[A[t]]).equals(line, by=LINEAR).equals(mu[A[t]], by=LINEAR)
    assert there_and_back.scope == "almost surely"
    assert (theorems.decomposition.scope, theorems.expected_counts.scope) == ("on every path", "")


@pytest.mark.parametrize(
    "build", [lambda: mu[1], lambda: Y[t + 1], lambda: mu[t], lambda: Y[i], lambda: variable("T")]
)
def test_an_index_that_could_be_out_of_range_cannot_be_written(build):
    with pytest.raises(InputError):
        build()


@pytest.mark.parametrize(
    "line",
    [
        lambda: reduce(lambda x, _: x * x, range(200), T),
        lambda: reduce(lambda x, _: E(x), range(5000), T),
        lambda: reduce(lambda x, n: x * (variable(f"c{n}") + 1), range(40), T),
    ],
)
def test_a_huge_line_is_refused(line):
    with pytest.raises(StepRefused, match=r"may have|at most"):
        Chain(line())


def test_the_search_only_ever_refuses_or_proves():
    fuzzer, proved = Fuzzer(load(), 5), 0
    for _ in range(60):
        left = fuzzer.term(2)
        by = fuzzer.random.sample([*fuzzer.kernel.names, *theorems.ALL], 6)
        try:
            chain = Chain(left).at_least(fuzzer.varied(left), by=by)
        except StepRefused:
            continue
        proved += 1
        assert not fuzzer.judge.refutes(chain.statement)
    assert proved >= 5


def test_terms_that_print_alike_mean_the_same():
    terms = [Y[t], as_term(2), as_term(-1), suboptimal(i)]
    for _ in range(2):
        pairs = list(product(terms, repeat=2))
        terms += [Term(sign, x, y) for x, y in pairs for sign in "-*"] + [Sum(i, x) for x in terms]
    meanings = {}
    for term in terms:
        assert meanings.setdefault(repr(term), normal_form(term)) == normal_form(term), term
