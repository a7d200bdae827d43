"""Times regret_exact beside its peers on the same problems, and checks that the answers agree.

    python -m benchmarks.versus [WORD ...] [--no-peers]

Words select the jobs whose names contain one of them; an unknown word lists the names.
Each side runs in a new process: first other problems as a warm-up, then the job. "First call"
is the job in another new process, with nothing warmed up but the import of the package. A job
whose first call is long is run only that once; of the others, the median of five is given.
"""

import multiprocessing
import resource
import sys
import time
from collections import namedtuple
from concurrent.futures import ProcessPoolExecutor
from fractions import Fraction
from functools import partial

from benchmarks import peers

TWO, THREE = ["0.60", "0.45"], ["0.60", "0.45", "0.30"]
TEN = [f"{mean}/20" for mean in range(5, 15)]
LONG_SECONDS = 4
EPSILON_GREEDY = "EpsilonGreedy(0.1)"
POINT = {"p": "3/5", "q": "9/20"}
Job = namedtuple("Job", "horizon ours peer_name peer agree", defaults=[None] * 3)


def laws(policy, means, horizon, arithmetic="exact"):
    from regret_exact import Bandit, analyze

    result = analyze(Bandit.bernoulli(means), policy, horizon, arithmetic=arithmetic)
    pmfs = [dict(result.pseudo_regret.pmf), dict(result.realized_regret.pmf)]
    return pmfs if arithmetic == "exact" else result.expected_counts[1]


def regret(policy, means, arithmetic, horizon):
    from regret_exact import Bandit, analyze

    result = analyze(Bandit.bernoulli(means), policy, horizon, arithmetic=arithmetic)
    return result.pseudo_regret.mean


def symbolic_regret(horizon):
    from regret_exact import Bandit, analyze

    return analyze(Bandit.bernoulli(["p", "q"], best=0), EPSILON_GREEDY, horizon).pseudo_regret.mean


def bayes_value(horizon):
    from regret_exact import policies

    return policies.BayesOptimal().value(horizon, arithmetic="bounds")


def bayes_moments(horizon):
    from regret_exact import Bandit, analyze

    result = analyze(Bandit.bernoulli([0.3, 0.5]), "BayesOptimal", horizon, arithmetic="bounds")
    return result.total_reward.mean, result.total_reward.variance


def grid(horizon):
    from regret_exact import analyze_grid

    axis = [Fraction(step, 99) for step in range(100)]
    return analyze_grid([axis, axis], EPSILON_GREEDY, horizon, arithmetic="bounds").worst


def equal(ours, theirs):
    return ours == theirs


def near(ours, theirs):
    return abs(float(ours) - theirs) < 1e-9


def equal_at_point(ours, theirs):
    return ours.subs(POINT) == theirs


def versus_icepool(policy, weights, means, horizon):
    peer = partial(peers.icepool_laws, weights, means)
    return Job(horizon, partial(laws, policy, means), "icepool", peer, equal)


bounds = partial(laws, EPSILON_GREEDY, TWO, arithmetic="bounds")
storm = partial(peers.storm_second_count, means=TWO)
storm_parametric = partial(peers.storm_symbolic_regret, point=POINT)
dictionary = partial(peers.rational_dictionary_thompson, TWO)

JOBS = {
    "epsilon-100": versus_icepool(EPSILON_GREEDY, peers.epsilon_greedy_weights, TWO, 100),
    "epsilon-200": Job(200, partial(laws, EPSILON_GREEDY, TWO)),
    "bounds-100": Job(100, bounds, "Storm", storm, near),
    "symbolic-40": Job(40, symbolic_regret, "Storm, parametric", storm_parametric, equal_at_point),
    "ucb1-100": versus_icepool("UCB1", peers.ucb1_weights, TWO, 100),
    "three-arms-25": versus_icepool(EPSILON_GREEDY, peers.epsilon_greedy_weights, THREE, 25),
    "thompson-40": Job(40, partial(laws, "Thompson", TWO), "gmpy2 dictionary", dictionary, equal),
    "bounds-200": Job(200, bounds),
    "grid-200": Job(200, grid),
    "bayes-value-400": Job(400, bayes_value),
    "bayes-moments-400": Job(400, bayes_moments),
}
REACH = {
    "ten-uniform": ("Uniform", TEN, "exact", [1000]),
    "ten-round-robin": ("RoundRobin", TEN, "exact", [1000]),
    "ten-commit": ("ExploreThenCommit(10)", TEN, "exact", [1000]),
    "ten-ucb1": ("UCB1(clock=horizon)", TEN, "bounds", [500, 1000]),
    "ten-moss": ("MOSS", TEN, "bounds", [500, 1000]),
    "ten-moss-first": ("MOSS(ties=first)", TEN, "bounds", [500, 1000]),
    "long-ucb1": ("UCB1", TWO, "bounds", [1000, 2000, 5000]),
    "long-ucb1-35-55": ("UCB1", ["0.35", "0.55"], "bounds", [1000, 2000, 5000]),
    "long-thompson": ("Thompson", TWO, "bounds", [1000]),
    "three-ucb1": ("UCB1", ["0.7", "0.8", "0.9"], "bounds", [200, 400]),
}
JOBS |= {
    f"{name}-T{horizon}": Job(horizon, partial(regret, *problem))
    for name, (*problem, horizons) in REACH.items()
    for horizon in horizons
}


def warm_up():
    """Other problems, large enough to load the compiled kernels."""
    laws("EpsilonGreedy(0.2)", ["0.7", "0.2"], 110)
    laws("BayesOptimal(2, 1)", ["0.7", "0.2"], 70, "bounds")
    symbolic_regret(5)
    regret("Greedy", TEN, "bounds", 20)
    time.sleep(0.3)  # BLAS's idle threads spin for a while, and would hold the second core.


def import_only():
    from regret_exact import analyze  # noqa: F401


def timed(function, horizon, before):
    before()
    start = time.perf_counter()
    answer = function(horizon)
    seconds = time.perf_counter() - start
    return answer, seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def in_new_process(function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def typical(*job):
    """The median of five runs, if they are short."""
    runs = [in_new_process(timed, *job)]
    if runs[0][1] < LONG_SECONDS:
        runs += [in_new_process(timed, *job) for _ in range(4)]
    return sorted(runs, key=lambda run: run[1])[len(runs) // 2]


def main(arguments):
    words = [word for word in arguments if word != "--no-peers"] or [""]
    if not (names := [name for name in JOBS if any(word in name for word in words)]):
        raise SystemExit("\n".join(JOBS))
    in_new_process(warm_up)  # Compiles the kernels, if this is a new install.
    print("| job | ours, s | first call, s | MB | peer | peer, s | peer MB | times faster |")
    print("|---" * 8 + "|")
    for name in names:
        horizon, ours, peer_name, peer, agree = JOBS[name]
        answer, first, memory = typical(ours, horizon, import_only)
        seconds = typical(ours, horizon, warm_up)[1] if first < LONG_SECONDS else first
        row = [name, f"{seconds:.3g}", f"{first:.3g}", f"{memory:.0f}", "", "", "", ""]
        if peer and "--no-peers" not in arguments:
            theirs, peer_seconds, peer_memory = in_new_process(
                timed, peer, horizon, partial(peer, 5)
            )
            if not agree(answer, theirs):
                raise SystemExit(f"{name}: the answers differ")
            ratio = peer_seconds / seconds
            row[4:] = peer_name, f"{peer_seconds:.3g}", f"{peer_memory:.0f}", f"{ratio:.0f}"
        print("| " + " | ".join(row) + " |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
