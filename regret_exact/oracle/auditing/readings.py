"""When the actions fail: what the simulator may be doing instead."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from regret_exact.exact.errors import InputError
from regret_exact.oracle.auditing.replay import WEIGHED_ROWS, Replay, Retelling
from regret_exact.oracle.fitting.fit import fits_text
from regret_exact.oracle.fitting.neighbourhood import MARGIN
from regret_exact.oracle.fitting.search import built_in_fits, variants
from regret_exact.oracle.logs.log import Log
from regret_exact.oracle.reports.assessments import Reason, Suspect

GLANCED_ROWS = 2_000
FEW_ROWS = 300
MANY_CELLS = 2_000_000
SAMPLE = np.s_[:2000, :500]


MISREADINGS: list[tuple[Callable[[Retelling], Retelling], Reason]] = [
    (
        lambda x: x.reshaped(-1, 1),
        (Suspect.NO_UPDATE, "Every choice is made as if it were the first."),
    ),
    (
        lambda x: replace(x, rewards=0 * x.rewards),
        (Suspect.NO_UPDATE, "The choices are made as if every reward were 0."),
    ),
    (
        lambda x: x.reshaped(1, -1),
        (Suspect.BOOKKEEPING, "The actions fit one long run: the policy is never reset."),
    ),
]


def identified(log: Log, logged: Retelling) -> str:
    """A sentence on the built-in policies that the actions fit."""
    # A log that hardly leaves one arm fits most policies.
    if log.arms.size - log.pulls.max() < FEW_ROWS or log.arms.size * len(log.labels) > MANY_CELLS:
        return ""
    if not (fits := built_in_fits(logged.sample(GLANCED_ROWS), logged, most=3)[0]):
        return " No built-in one was found to fit."
    ranges = f" ({fits[0].range_text})" * bool(fits[0].ranges)
    others = "".join(f" or {fit.policy!r}" for fit in fits[1:])
    return f" The actions fit {fits[0].policy!r}{ranges}{others}."


def explain(log: Log, replay: Replay, level: float) -> Iterator[Reason]:
    """The likeliest mistake that fits, if any does."""
    logged, policy = replay.told, replay.policy

    def mistakes() -> Iterator[tuple[float, Reason]]:
        """Those that fit, each with its loss."""
        for misread, reason in MISREADINGS:
            with suppress(InputError):  # The reading may need more rounds than the policy lists.
                if misread(logged).follows(policy):
                    yield misread(logged.sample(WEIGHED_ROWS)).loss(policy) - MARGIN, reason
        if fits := variants(policy, logged.sample(GLANCED_ROWS), logged):
            why = f"The actions fit {fits_text(fits)}."
            yield logged.loss(fits[0].policy), (Suspect.CONVENTION, why)

    if replay.upper.all() and replay.test.departure(level) is None:
        yield Suspect.REUSE, "The runs copy each other, as when they share the policy's seed."
        return
    # Fitting is not enough: a mistake that changes nothing for this policy may fit too.
    loss, reason = min(mistakes(), default=(math.inf, None))
    unplayed = np.flatnonzero(log.pulls == 0).tolist()
    if reason and loss < logged.loss(policy) - 2 * MARGIN:
        yield reason
    elif unplayed in ([0], [len(log.labels) - 1]):
        why = "Are the arms numbered from 1 in one place and from 0 in another?"
        yield Suspect.NUMBERING, f"Arm {log.labels[unplayed[0]]} never appears. {why}"
    elif _is_settled_by_history(log, replay):
        why = "Runs with one history always choose alike: a shared seed, or no randomization."
        yield Suspect.REUSE, why


def _is_settled_by_history(log: Log, replay: Replay) -> bool:
    """Whether runs with equal histories never part, though the policy often should part them."""
    arms, rewards = log.arms[SAMPLE], log.rewards.values[SAMPLE]
    history, chances_missed = np.zeros(len(arms), np.int64), 0.0
    for played, chosen in enumerate(arms.T):
        _, first, history = np.unique(history, return_index=True, return_inverse=True)
        if (chosen != chosen[first[history]]).any():
            return False
        later = np.arange(len(arms)) != first[history]
        chances_missed += (1 - replay.chances[SAMPLE][:, played])[later].sum()
        history = history * len(arms) + np.unique(rewards[:, played], return_inverse=True)[1]
    return chances_missed > 10
