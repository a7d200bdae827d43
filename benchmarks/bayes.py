"""Times the Bayesian policies, each job once and after a warm-up: python -m benchmarks.bayes"""

import sys
import time
from functools import partial

from regret_exact import Bandit, analyze, policies
from regret_exact.oracle import audit, simulate

TWO = Bandit.bernoulli([0.60, 0.45])
TEN = Bandit.bernoulli([f"{25 + 5 * arm}/100" for arm in range(10)])


def regret(policy, horizon, arithmetic="bounds"):
    return analyze(TWO, policy, horizon, arithmetic=arithmetic).pseudo_regret.mean


def optimal_value(horizon):
    return policies.BayesOptimal().value(horizon, arithmetic="bounds")


def optimal_moments(horizon):
    bandit = Bandit.bernoulli([0.3, 0.5])
    successes = analyze(bandit, "BayesOptimal", horizon, arithmetic="bounds").total_reward
    return successes.mean, successes.variance


def jobs(small):
    """The small ones only load the compiled kernels."""
    horizon, runs = (90, 20) if small else (148, 1000)
    for policy in ("Whittle()", "Gittins(0.99)", "Thompson()", "GaussianThompson()"):
        yield f"{policy}, T=148, bounds", partial(regret, policy, horizon)
    yield (
        "Thompson(10000, 10000), T=3, exact",
        partial(regret, "Thompson(10000, 10000)", 3, "exact"),
    )
    yield "Bayes-optimal value, T=400", partial(optimal_value, 90 if small else 400)
    yield "Bayes-optimal mean and variance, T=400", partial(optimal_moments, 90 if small else 400)
    log = simulate(TEN, "Thompson", 1000, runs, seed=1).columns
    yield "audit, a million rows of ten-arm Thompson", partial(audit, log, TEN, "Thompson")
    if "--long" in sys.argv and not small:
        yield "Thompson(), T=1000, bounds", partial(regret, "Thompson", 1000)


if __name__ == "__main__":
    for _, job in jobs(small=True):
        job()
    print("| job | seconds | CPU seconds |\n|---|--:|--:|")
    for name, job in jobs(small=False):
        clock, cpu = time.perf_counter(), time.process_time()
        job()
        clock, cpu = time.perf_counter() - clock, time.process_time() - cpu
        print(f"| {name} | {clock:.2f} | {cpu:.2f} |", flush=True)
