"""After a failure: what the agent does instead. Nothing here can change the verdict."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from regret_exact.oracle.agents.batch import Batch
from regret_exact.oracle.agents.report import Fault
from regret_exact.oracle.agents.trial import Trial
from regret_exact.oracle.fitting.neighbourhood import Evidence
from regret_exact.oracle.fitting.search import usual_conventions
from regret_exact.policies.policy import Policy

GLANCED_CHOICES = 1_000
FITTING_CHOICES = {False: 2_000, True: 10_000}
WEIGHED_CHOICES = 40_000
EARLY_RUNS = 400
REPEATED_CHOICES = 200


def evidence(trials: Sequence[Trial]) -> tuple[Evidence, Evidence]:
    """A glance at some new runs; and those with all the others."""
    glanced, weighed, everything = [], [], []
    for trial in trials:
        # The check stopped early, so there may be too few runs to tell the variants apart.
        rounds, scripts = min(trial.plan.depth, 7), trial.scripts
        numbers = np.arange(scripts.sequences(rounds))[: GLANCED_CHOICES // 3 // rounds]
        runs = trial.play([*scripts.numbered(numbers, rounds), *trial.mixture(GLANCED_CHOICES)])
        glanced.append(trial.judged(runs))
        runs = [*runs, *(run for batch in reversed(trial.batches) for run in batch)]
        runs += trial.play(trial.mixture(FITTING_CHOICES[trial.is_randomized]))
        kept = np.searchsorted(np.cumsum([len(run.arms) for run in runs]), WEIGHED_CHOICES) + 1
        weighed.append(trial.judged(runs[:kept]))
        everything.append(trial.judged(runs))
    return _Runs(glanced, glanced), _Runs(weighed, everything)


def other_causes(trials: Sequence[Trial], fault: Fault) -> Iterator[str]:
    """For a fault that no variant of the policy explains."""
    trial = next(trial for trial in trials if trial.scripts.arms == fault.arms)
    # Faulty code often has its own conventions too, and the shortest history then shows those.
    if (rounds := len(fault.history) + 1) <= trial.plan.depth:
        early = [trial.judged(trial.play(trial.scripts.numbered(np.arange(EARLY_RUNS), rounds)))]
        if fit := usual_conventions(trial.reference.policy, _Runs(early, early)):
            yield f"no variant fits, but up to here {fit} comes nearer: state that, and check again"
    (script,) = trial.scripts.sampled(1, min(REPEATED_CHOICES, max(trial.plan.lengths())))
    if len({tuple(run.arms) for run in trial.play([script] * 3, fault.seed)}) > 1:
        yield "one seed gives different runs: the agent ignores it, or keeps state between runs"
    elif fault.counts and max(fault.counts) == sum(fault.counts):
        yield "if the agent draws here, check that it uses its seed"


@dataclass(frozen=True)
class _Runs:
    weighed: list[Batch]
    tested: list[Batch]

    def loss(self, policy: Policy) -> float:
        return sum(batch.loss(policy) for batch in self.weighed)

    def follows(self, policy: Policy) -> bool:
        return all(batch.follows(policy) for batch in self.tested)
