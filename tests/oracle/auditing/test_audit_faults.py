"""Each planted fault fails the audit with default settings, and the right suspect is named."""

import math

import pytest

from regret_exact import Bandit, InputError
from regret_exact.oracle import audit
from tests.oracle import simulators as sim
from tests.oracle.simulators import Simulator, changed

BANDIT = Bandit.bernoulli([0.6, 0.45])
GREEDY = "EpsilonGreedy(0.1)"
THREE = (0.6, 0.45, 0.3)


def peeks(self, agent):
    draws = [self.draw(arm) for arm in agent.arms]
    arm = draws.index(max(draws))
    agent.update(arm, draws[arm])
    return arm, draws[arm], None


def peeks_when_exploring(self, agent):
    if agent.played < 2 or self.rng.random() < 0.7:
        return Simulator.play(self, agent)
    return peeks(self, agent)


def peeks_unseen_in_the_actions(self, agent):
    """Each arm is still chosen half of the time."""
    draws = [self.draw(arm) for arm in agent.arms]
    arm = draws.index(1) if sum(draws) == 1 else self.rng.randrange(2)
    return arm, draws[arm], None


def shares_a_uniform(self, agent):
    """The actions are right, and overall so are the means, nearly."""
    uniform = self.rng.random()
    chances = agent.chances()
    arm = chances.index(min(chances) if uniform < min(chances) else max(chances))
    arm = self.policy_rng.randrange(2) if chances[0] == chances[1] else arm
    agent.update(arm, reward := int(uniform < self.means[arm]))
    return arm, reward, chances[arm]


def never_updates(self, agent):
    arm, propensity = agent.choose()
    return arm, self.draw(arm), propensity


def updates_with_zero(self, agent):
    arm, reward, propensity = never_updates(self, agent)
    agent.update(arm, 0)
    return arm, reward, propensity


def reseeding(*generators, period=1):
    def start(self):
        for name in generators:
            getattr(self, name).seed(f"{name} {self.run % period}")
        return Simulator.start(self)

    return start


def keeps_the_agent(self):
    fresh = Simulator.start(self)
    return vars(self).setdefault("kept", fresh)


def keeps_the_totals(self):
    totals = (self.pseudo, self.realized) if self.run else (0, 0)
    agent = Simulator.start(self)
    self.pseudo, self.realized = totals
    return agent


def generator(chance):
    return {"draw": lambda self, arm: int(self.rng.random() < chance(self, arm))}


def redraws_the_means(self):
    self.shift = self.rng.choice([-0.3, 0.3])
    return Simulator.start(self)


def reuses_a_uniform(self, arm):
    if self.t % 2:
        self.uniform = self.rng.random()
    return int(self.uniform < self.means[arm])


def logs(function):
    """Other regret columns, from the right ones."""

    def regrets(self, arm, reward):
        before = self.pseudo, self.realized
        return function(self, *Simulator.regrets(self, arm, reward), before)

    return {"regrets": regrets}


def adds(pseudo=None, realized=None):
    """Other terms in the regrets, as functions of the simulator, the arm and the reward."""

    def regrets(self, arm, reward):
        self.pseudo += pseudo(self, arm, reward) if pseudo else 0.6 - self.means[arm]
        self.realized += realized(self, arm, reward) if realized else 0.6 - reward
        return self.pseudo, self.realized

    return {"regrets": regrets}


def against_draws(self, arm, reward):
    return self.draw(0) - reward if arm else 0


SIMULATOR_FAULTS = {
    "other means": (generator(lambda s, arm: [0.5, 0.45][arm]), "mismatched generator"),
    "higher means": (generator(lambda s, arm: [0.6, 0.6][arm]), "mismatched generator"),
    "comparison reversed": (generator(lambda s, arm: 1 - s.means[arm]), "mismatched generator"),
    "returns the mean": ({"draw": lambda s, arm: s.means[arm]}, "mismatched generator"),
    "gaussian": ({"draw": lambda s, arm: s.rng.gauss(s.means[arm])}, "mismatched generator"),
    "never pays": ({"draw": lambda s, arm: 0}, "mismatched generator"),
    "stale uniform": ({"draw": reuses_a_uniform}, "mismatched generator"),
    "means redrawn for each run": (
        {"start": redraws_the_means, **generator(lambda s, arm: s.means[arm] + s.shift)},
        "mismatched generator",
    ),
    "means read one place off": (generator(lambda s, arm: s.means[arm - 1]), "arm numbering"),
    "drift": (generator(lambda s, arm: s.means[arm] + (s.t - 15) / 60), "drifting means"),
    "rewards of -1 and 1": ({"draw": lambda s, a: 2 * Simulator.draw(s, a) - 1}, "another scale"),
    "sees the rewards first": ({"play": peeks}, "look-ahead"),
    "sometimes sees them": ({"play": peeks_when_exploring}, "look-ahead"),
    "one uniform for choice and reward": ({"play": shares_a_uniform}, "look-ahead"),
    "one seed": ({"start": reseeding("rng", "policy_rng")}, "reused random numbers"),
    "one seed for rewards": ({"start": reseeding("rng")}, "reused random numbers"),
    "one seed for the policy": ({"start": reseeding("policy_rng")}, "reused random numbers"),
    "two workers, one seed": (
        {"start": reseeding("rng", "policy_rng", period=100)},
        "reused random numbers",
    ),
    "updates with 0": ({"play": updates_with_zero}, "missing update"),
    "never updates": ({"play": never_updates}, "missing update"),
    "one agent for all runs": ({"start": keeps_the_agent}, "bookkeeping"),
    "realized for pseudo": (logs(lambda s, p, r, _: (r, r)), "the other regret"),
    "pseudo for realized": (logs(lambda s, p, r, _: (p, p)), "the other regret"),
    "clipped total": (logs(lambda s, p, r, _: (p, max(r, 0))), "clipping"),
    "absolute total": (logs(lambda s, p, r, _: (p, abs(r))), "clipping"),
    "clipped terms": (adds(realized=lambda s, arm, y: max(0.6 - y, 0)), "clipping"),
    "divided by t": (logs(lambda s, p, r, _: (p / s.t, r / s.t)), "another scale"),
    "percent": (logs(lambda s, p, r, _: (100 * p, r)), "another scale"),
    "sign reversed": (logs(lambda s, p, r, _: (p, -r)), "another scale"),
    "one round behind": (logs(lambda s, p, r, before: before), "bookkeeping"),
    "terms, not totals": (logs(lambda s, p, r, b: (p - b[0], r - b[1])), "bookkeeping"),
    "totals never reset": ({"start": keeps_the_totals}, "bookkeeping"),
    "benchmark of 1": (adds(realized=lambda s, arm, y: 1 - y), "another benchmark"),
    "wrong best arm": (adds(pseudo=lambda s, arm, y: 0.45 - s.means[arm]), "another benchmark"),
    "counts mistakes": (adds(pseudo=lambda s, arm, y: arm), "another scale"),
    "benchmark from t - 1": (logs(lambda s, p, r, _: (p, r - 0.6)), "another benchmark"),
    "best arm's draws": (adds(realized=against_draws), "another benchmark"),
    "gaps in another order": (adds(pseudo=lambda s, arm, y: 0.15 * (1 - arm)), "arm numbering"),
    "gap times shortfalls": (adds(pseudo=lambda s, arm, y: 0.15 * arm * (1 - y)), "coding error"),
    "one wrong cell": (
        logs(lambda s, p, r, _: (p + 0.15 * ((s.run, s.t) == (77, 29)), r)),
        "coding error",
    ),
}


@pytest.mark.parametrize("name", SIMULATOR_FAULTS)
def test_simulator_faults(name):
    methods, suspect = SIMULATOR_FAULTS[name]
    report = audit(changed(Simulator, **methods)().log(".2f"), BANDIT, GREEDY, arm_base=0)
    assert (report.verdict, report.suspects) == ("failed", (suspect,)), report


def first_leader(self, scores):
    return self.evenly([scores.index(max(scores))])


def explores(candidates):
    def choose(self):
        if self.played in self.arms:
            return self.played, 1
        greedy = self.rng.choices(self.arms, sim.Opening.later(self))[0]
        exploring = self.rng.random() < self.epsilon
        return self.rng.choice(candidates(self, greedy)) if exploring else greedy, None

    return choose


def logs_the_branch(self):
    if self.played in self.arms:
        return self.played, 1
    if self.rng.random() < self.epsilon:
        return self.rng.choice(self.arms), self.epsilon / len(self.arms)
    return self.rng.choices(self.arms, sim.Opening.later(self))[0], 1 - self.epsilon


def stale_index(self, arm, reward):
    sim.Agent.update(self, arm, reward)
    vars(self).setdefault("indices", {})[arm] = sim.UCB1.score(self, arm)


def bonus_from_the_round(self, arm):
    return self.means[arm] + math.sqrt(2 * math.log(self.played + 1) / self.pulls[arm])


def counts_trials(self, arm):
    return self.rng.betavariate(1 + self.sums[arm], 1 + self.pulls[arm])


def redraws_along_the_cdf(self):
    chances = self.chances()
    arm = next((a for a in self.arms if self.rng.random() < sum(chances[: a + 1])), self.arms[-1])
    return arm, chances[arm]


def dirichlet_argmax(self):
    chances = self.chances()
    arm = max(self.arms, key=lambda a: chances[a] and self.rng.gammavariate(chances[a], 1))
    return arm, chances[arm]


def unpulled_scores_zero(self):
    return self.leaders([self.pulls[arm] and self.score(arm) for arm in self.arms])


POLICY_FAULTS = {
    "ties to the first": (GREEDY, {"leaders": first_leader}, "another convention", "ties='first'"),
    "never explores the last": (
        GREEDY,
        {"choose": explores(lambda s, greedy: s.arms[:-1])},
        "coding error",
        "was chosen in",
    ),
    "explores only the others": (
        GREEDY,
        {"choose": explores(lambda s, greedy: [arm for arm in s.arms if arm != greedy])},
        "another convention",
        "explore='others'",
    ),
    "branch propensity": (GREEDY, {"choose": logs_the_branch}, "branch propensity", "It is 0.9"),
    "stale index": (
        "UCB1",
        {"update": stale_index, "score": lambda s, arm: s.indices[arm]},
        "coding error",
        "allows only",
    ),
    "unpulled scores 0": (
        "UCB1",
        {"chances": unpulled_scores_zero},
        "another convention",
        "opening='none', unpulled=0",
    ),
    "ln(N + 1)": ("UCB1", {"score": bonus_from_the_round}, "another convention", "clock='round'"),
    "beta counts trials": ("Thompson", {"draw": counts_trials}, "coding error", "was chosen in"),
    "no update": ("Thompson", {"update": lambda *_: None}, "missing update", "were the first"),
    "new uniform at each step": (
        "Exp3(0.2)",
        {"choose": redraws_along_the_cdf},
        "coding error",
        "was chosen in",
    ),
    "epsilon reversed": (
        GREEDY,
        {"epsilon": 0.9},
        "another convention",
        "epsilon=0.9 (epsilon between",
    ),
    "first arm's propensity": (
        "Softmax(0.2)",
        {"choose": lambda s: (sim.Agent.choose(s)[0], s.chances()[0])},
        "bookkeeping",
        "the first arm's",
    ),
    "inverse propensity": (
        "Softmax(0.2)",
        {"choose": lambda s: next((a, 1 / p) for a, p in [sim.Agent.choose(s)])},
        "another scale",
        "1 / propensity",
    ),
}


@pytest.mark.parametrize("name", POLICY_FAULTS)
def test_policy_faults(name):
    policy, methods, suspect, words = POLICY_FAULTS[name]
    log = Simulator(changed(sim.AGENTS[policy], **methods), THREE, runs=600).log()
    report = audit(log, Bandit.bernoulli(THREE), policy, budget=0)
    assert (report.verdict, report.suspects) == ("failed", (suspect,)), report
    assert words in " ".join(str(report).split())


def test_softmax_sampled_as_the_argmax_of_a_dirichlet_draw():
    agent = changed(sim.Softmax, temperature=1, choose=dirichlet_argmax)
    log = Simulator(agent, (0.9, 0.1), runs=1500).log()
    report = audit(log, Bandit.bernoulli([0.9, 0.1]), "Softmax(1)")
    assert (report["actions"].verdict, report["propensity"].verdict) == ("failed", "passed")


def test_look_ahead_is_named_when_the_actions_look_right():
    simulator = changed(Simulator, play=peeks_unseen_in_the_actions)(means=(0.5, 0.5))
    report = audit(simulator.log(), Bandit.bernoulli([0.5, 0.5]), "uniform")
    assert report["actions"].verdict == "passed"
    assert "look-ahead" in report.suspects


def test_look_ahead_is_among_the_suspects_without_a_policy():
    report = audit(changed(Simulator, play=peeks)().log(), BANDIT)
    assert report.suspects == ("mismatched generator", "look-ahead")
    assert report["averages"].verdict == "failed"


def test_the_other_regret_in_the_smallest_case():
    log = {"t": [1], "arm": [0], "reward": [1], "pseudo_regret": [-0.5]}
    assert audit(log, Bandit.bernoulli([0.5])).suspects == ("the other regret",)


def test_every_run_reports_the_overall_mean():
    log = Simulator().log()
    means = [sum(log["pseudo_regret"][t::30]) / 200 for t in range(30)]
    report = audit(log | {"pseudo_regret": means * 200}, BANDIT, GREEDY)
    assert report.suspects == ("bookkeeping",)
    assert "mean over all runs" in str(report)


def test_the_benchmark_is_the_best_sample_mean():
    def play(self, agent):
        self.seen = agent.means
        return Simulator.play(self, agent)

    estimated = logs(lambda s, p, r, _: (p, r + s.t * (max(s.seen) - 0.6)))
    report = audit(changed(Simulator, play=play, **estimated)().log(), BANDIT, GREEDY)
    assert report.suspects == ("another benchmark",)
    assert "best sample mean" in str(report)


def test_an_arm_never_appears():
    log = Simulator(changed(sim.Agent, choose=lambda s: (1, 0.5))).log()
    with pytest.raises(InputError, match="from 0 or from 1"):
        audit(log, BANDIT, "uniform")
    for base in (0, 1):
        assert "arm numbering" in audit(log, BANDIT, "uniform", arm_base=base).suspects


def test_faults_that_show_without_means_or_a_policy():
    repeated = changed(Simulator, start=reseeding("rng", "policy_rng"))().log()
    assert audit(repeated).suspects == ("reused random numbers",)
    branch = Simulator(changed(sim.EpsilonGreedy, choose=logs_the_branch)).log()
    assert audit(branch).suspects == ("branch propensity",)


def test_rewards_outside_the_policy_are_the_logs_fault():
    log = Simulator(sim.Thompson).log()
    log = {name: log[name] for name in ("run", "t", "arm")} | {"reward": [-1, 1] * 3000}
    report = audit(log, BANDIT, "thompson")
    assert (report["actions"].verdict, report.suspects) == ("not made", ("another scale",))


def test_the_right_mean_with_the_wrong_law():
    bandit = Bandit.finite([0, 0.1, 0.2], [[0.25, 0.5, 0.25]])
    flat = changed(Simulator, draw=lambda s, arm: s.rng.randrange(3) / 10)(sim.Agent, (0.1,))
    report = audit(flat.log(), bandit)
    assert report.suspects == ("mismatched generator",)
    assert report["averages"].verdict == "passed"


def test_a_reward_that_one_arm_cannot_give():
    log = {"t": [1, 2, 3], "arm": [0, 1, 1], "reward": [1, 0, 1]}
    report = audit(log, Bandit.bernoulli([0.5, 0]))
    assert "row 3 (the run, t = 3), arm 1 gives 1" in report["rewards"].text


def test_a_gaussian_generator_with_another_mean():
    shifted = changed(Simulator, draw=lambda s, arm: s.rng.gauss(s.means[arm] - 0.3 * arm, 2))
    log = shifted(sim.Agent, (12, 10)).log()
    report = audit(log, Bandit.from_means([12, 10]), "uniform", reward_sd=2)
    assert report.suspects == ("mismatched generator",)


def test_two_faults_are_both_named():
    both = changed(Simulator, **generator(lambda s, arm: 0.3), **logs(lambda s, p, r, _: (r, r)))
    report = audit(both().log(), BANDIT, GREEDY)
    assert report.suspects == ("mismatched generator", "the other regret")


@pytest.mark.slow
@pytest.mark.parametrize("name", SIMULATOR_FAULTS)
def test_simulator_faults_over_many_seeds(name):
    methods, suspect = SIMULATOR_FAULTS[name]
    for seed in range(1, 7):
        log = changed(Simulator, **methods)(seed=seed).log(".2f")
        report = audit(log, BANDIT, GREEDY, arm_base=0, budget=0)
        assert (report.verdict, report.suspects) == ("failed", (suspect,)), report


def test_a_suspect_must_be_able_to_explain_the_evidence():
    def sticky(self):
        return (self.pulls.index(1) if self.played == 1 else self.rng.randrange(2)), None

    report = audit(Simulator(changed(sim.Agent, choose=sticky)).log(), BANDIT, "uniform")
    assert (report.verdict, report.suspects) == ("failed", ("coding error",))
    generous = changed(Simulator, **generator(lambda s, arm: 0.8))(sim.RoundRobin)
    assert audit(generous.log(), BANDIT, "RoundRobin").suspects == ("mismatched generator",)


def test_a_log_that_never_leaves_one_arm_shows_nothing_of_its_policy():
    log = Simulator(changed(sim.Agent, choose=lambda s: (0, 1))).log()
    report = audit(log, BANDIT, "UCB1(opening=none, unpulled=0, ties=first)", budget=0)
    assert (report.verdict, "never leaves arm 0" in str(report)) == ("inconclusive", True)
    audit(log, BANDIT, "Fixed([1, 0])").assert_passed()
