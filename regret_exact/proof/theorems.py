"""The general theorems, for every K, every T and every policy. Importing this checks them."""

from collections.abc import Iterable

from regret_exact.exact.errors import InputError
from regret_exact.exact.gate import sequence, whole
from regret_exact.proof.chain import Chain, assume
from regret_exact.proof.symbols import (
    A,
    E,
    N,
    Sum,
    T,
    Var,
    Y,
    best_mean,
    equal,
    gap,
    i,
    indicator,
    max_gap,
    mu,
    per_arm,
    pseudo_regret,
    realized_regret,
    suboptimal,
    t,
    variable,
    variance,
)

noise = Sum(t, mu[A[t]] - Y[t])

decomposition = (
    Chain(realized_regret, "Realized regret is pseudo-regret plus noise")
    .equals(T * best_mean - Sum(t, Y[t]), by="definition")
    .equals(Sum(t, best_mean - mu[A[t]]) + noise, by=["linear_sum", "constant_sum"])
    .equals(pseudo_regret + noise, by="definition")
)

expected_reward = (
    Chain(E(Y[t]), "The expected reward of one round")
    .equals(E(E(Y[t], given=t)), by="tower")
    .equals(E(mu[A[t]]), by="conditional_mean")
)

equal_expectations = (
    Chain(E(realized_regret), "The two regrets have the same expectation")
    .equals(E(pseudo_regret + noise), by=decomposition)
    .equals(E(pseudo_regret) + Sum(t, E(mu[A[t]]) - E(Y[t])), by="linear_expectation")
    .equals(E(pseudo_regret) + Sum(t, 0), by=expected_reward)
    .equals(E(pseudo_regret), by="constant_sum")
)

arm_by_arm = (
    Chain(pseudo_regret, "Pseudo-regret, arm by arm")
    .equals(Sum(t, best_mean - mu[A[t]]), by="definition")
    .equals(Sum(t, Sum(i, indicator(A[t], i) * gap[i])), by=["one_arm", "definition"])
    .equals(Sum(i, gap[i] * Sum(t, indicator(A[t], i))), by=["swap_sums", "linear_sum"])
    .equals(Sum(i, gap[i] * N[i]), by="definition")
)

expected_arm_by_arm = (
    Chain(E(pseudo_regret), "Expected pseudo-regret, arm by arm")
    .equals(E(Sum(i, gap[i] * N[i])), by=arm_by_arm)
    .equals(Sum(i, gap[i] * E(N[i])), by="linear_expectation")
)

suboptimal_arms = (
    Chain(E(pseudo_regret), "Only suboptimal arms contribute")
    .equals(Sum(i, gap[i] * E(N[i])), by=expected_arm_by_arm)
    .equals(Sum(i, suboptimal(i) * (gap[i] * E(N[i]))), by="zero_gap")
)

realized_arm_by_arm = (
    Chain(E(T * best_mean - Sum(t, Y[t])), "Expected realized regret, arm by arm")
    .equals(
        T * best_mean - Sum(t, E(mu[A[t]])),
        by=["linear_expectation", "constant_expectation", expected_reward],
    )
    .equals(
        E(Sum(t, best_mean - mu[A[t]])),
        by=["linear_expectation", "constant_expectation", "linear_sum", "constant_sum"],
    )
    .equals(E(pseudo_regret), by="definition")
    .equals(Sum(i, gap[i] * E(N[i])), by=expected_arm_by_arm)
)

counts = (
    Chain(Sum(i, N[i]), "The counts add to the horizon")
    .equals(Sum(i, Sum(t, indicator(A[t], i))), by="definition")
    .equals(Sum(t, Sum(i, indicator(A[t], i))), by="swap_sums")
    .equals(Sum(t, 1), by="one_arm")
    .equals(T, by="constant_sum")
)

expected_counts = (
    Chain(Sum(i, E(N[i])), "The expected counts add to the horizon")
    .equals(E(Sum(i, N[i])), by="linear_expectation")
    .equals(E(T), by=counts)
    .equals(T, by="constant_expectation")
)

nonnegative = (
    Chain(pseudo_regret, "Pseudo-regret is never negative")
    .equals(Sum(t, gap[A[t]]), by="definition")
    .at_least(Sum(t, 0), by="nonnegative_gap")
    .equals(0, by="constant_sum")
)

b, c = per_arm("b"), variable("c")
count_bound = assume("count bound", E(N[i]) <= b[i], where=gap[i] > 0)
threshold = assume("threshold", c >= 0)

from_count_bounds = (
    Chain(E(pseudo_regret), "Bounds on the counts bound the regret")
    .equals(Sum(i, gap[i] * E(N[i]), where=gap[i] > 0), by=suboptimal_arms)
    .at_most(Sum(i, gap[i] * b[i], where=gap[i] > 0), by=[count_bound, "nonnegative_gap"])
)

largest_gap = (
    Chain(pseudo_regret, "No round costs more than the largest gap")
    .equals(Sum(t, gap[A[t]]), by="definition")
    .at_most(Sum(t, max_gap), by="largest_gap")
    .equals(T * max_gap, by="constant_sum")
)

large_gaps = Sum(i, gap[i] * E(N[i]), where=gap[i] > c)
gap_split = (
    Chain(E(pseudo_regret), "Small gaps and large gaps")
    .equals(Sum(i, gap[i] * E(N[i])), by=expected_arm_by_arm)
    .equals(
        Sum(i, gap[i] * E(N[i]), where=gap[i] <= c) + large_gaps, by=["definition", "linear_sum"]
    )
    .at_most(
        Sum(i, c * E(N[i]), where=gap[i] <= c) + large_gaps, by=["condition", "nonnegative_count"]
    )
    .at_most(
        Sum(i, c * E(N[i])) + large_gaps, by=["drop_condition", threshold, "nonnegative_count"]
    )
    .equals(c * T + large_gaps, by=["linear_sum", expected_counts])
)

other_counts = Sum(i, E(N[i]), where=gap[i] > 0)
optimal_counts = (
    Chain(Sum(i, E(N[i]), where=equal(gap[i], 0)), "The optimal arms get the other rounds")
    .equals(Sum(i, E(N[i])) - other_counts, by=["definition", "zero_gap", "linear_sum"])
    .equals(T - other_counts, by=expected_counts)
)

noise_mean = (
    Chain(E(noise), "The noise has mean zero")
    .equals(Sum(t, E(mu[A[t]]) - E(Y[t])), by="linear_expectation")
    .equals(Sum(t, 0), by=expected_reward)
    .equals(0, by="constant_sum")
)

squared_noise = (mu[A[t]] - Y[t]) * (mu[A[t]] - Y[t])
noise_variance = (
    Chain(Var(noise), "The variance of the noise")
    .equals(E(noise * noise), by=noise_mean)
    .equals(Sum(t, E(squared_noise)), by="uncorrelated_noise")
    .equals(Sum(t, E(E(squared_noise, given=t))), by="tower")
    .equals(Sum(t, E(variance[A[t]])), by="conditional_variance")
    .equals(Sum(t, E(Sum(i, indicator(A[t], i) * variance[i]))), by="one_arm")
    .equals(
        Sum(i, variance[i] * E(N[i])),
        by=["definition", "swap_sums", "linear_sum", "linear_expectation"],
    )
)

TWO_REGRETS = (decomposition, expected_reward, equal_expectations, nonnegative)
BY_ARM = (
    arm_by_arm,
    expected_arm_by_arm,
    suboptimal_arms,
    realized_arm_by_arm,
    counts,
    expected_counts,
)
BASIC = TWO_REGRETS + BY_ARM
FURTHER = (from_count_bounds, largest_gap, gap_split, optimal_counts, noise_mean, noise_variance)
ALL = BASIC + FURTHER
NAMED = {name: chain for chain in ALL for name, value in list(globals().items()) if value is chain}
"""In order, by the names that they have here."""


def with_cited(numbers: Iterable[object] | None) -> tuple[Chain, ...]:
    """The theorems with these numbers, and all that their proofs rest on, in order; or all."""
    if numbers is None:
        return ALL
    listed = sequence(numbers, "the theorems")
    needed = [ALL[whole(x, "a theorem's number", 1, len(ALL)) - 1] for x in listed]
    if not needed:
        raise InputError(f"Name at least one theorem, by its number from 1 to {len(ALL)}.")
    for chain in reversed(ALL):
        if chain in needed:
            needed += (x for step in chain.steps for x in step.reasons if isinstance(x, Chain))
    return tuple(chain for chain in ALL if chain in needed)


def cited(*chains: Chain) -> str:
    """Some of these by number, as in "Theorems 2, 3 and 8"."""
    *others, last = (str(ALL.index(chain) + 1) for chain in chains)
    return f"Theorems {', '.join(others)} and {last}" if others else f"Theorem {last}"
