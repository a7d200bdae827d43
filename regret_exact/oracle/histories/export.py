"""`vectors`: test vectors as JSON, for implementations in any language."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from importlib.resources import files
from typing import Any

from regret_exact.engine.analysis import analyze
from regret_exact.exact.budget import Budget, Progress
from regret_exact.exact.distribution import Distribution
from regret_exact.exact.errors import InputError, TooLarge
from regret_exact.exact.formatting import json_value
from regret_exact.exact.gate import whole
from regret_exact.exact.numbers import Value, is_symbolic
from regret_exact.model.bandit import Bandit
from regret_exact.oracle.evidence.laws import require_numbers
from regret_exact.oracle.histories.walk import Level, Walk
from regret_exact.oracle.reference.runs import Reference
from regret_exact.policies import as_policy
from regret_exact.policies.setting import Setting
from regret_exact.policies.spelling import PolicyLike

FORMAT = 1
DEFAULT_SIZE = 15_000
MAX_SIZE = 500_000
"""In numbers: each history has one for each step and one for each arm."""


def vectors(
    bandit: Bandit,
    policy: PolicyLike,
    horizon: int,
    *,
    depth: int | None = None,
    tolerance: float | str | None = None,
    arithmetic: str = "exact",
    budget: Budget | float | None = None,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """A policy's probabilities after each history, and its regret laws, ready for `json.dump`.

    Histories cover the first `depth` rounds: by default, as many as fit in about a megabyte.
    The laws are those at the horizon. `vectors_schema()` describes the result.
    """
    setting = Setting.of(require_numbers(bandit), whole(horizon, "horizon", 1))
    reference = Reference(as_policy(policy), setting, tolerance)
    asked = None if depth is None else whole(depth, "depth", 1, setting.horizon)
    levels = list(_levels(bandit, reference, asked))
    decisions = [entry for level in levels for entry in _decisions(level, reference)]
    result = analyze(
        bandit, policy, horizon, arithmetic=arithmetic, budget=budget, progress=progress
    )
    return {
        "format": FORMAT,
        "policy": repr(result.policy),
        "arms": list(bandit.arms),
        "means": list(map(_number, bandit.means)),
        "rewards": [_pmf(sorted(arm.possible)) for arm in bandit.distributions],
        "horizon": result.horizon,
        "depth": len(levels),
        "tolerance": reference.tolerance,
        "decisions": decisions,
        "expected_counts": list(map(_number, result.expected_counts)),
        "pseudo_regret": _law(result.pseudo_regret),
        "realized_regret": _law(result.realized_regret),
    }


def vectors_schema() -> dict[str, Any]:
    """The JSON Schema of what `vectors` gives."""
    schema: dict[str, Any] = json.loads((files(__package__) / "vectors.schema.json").read_bytes())
    return schema


def _levels(bandit: Bandit, reference: Reference, depth: int | None) -> Iterator[Level]:
    outcomes = [sorted(x for x, _ in arm.possible) for arm in bandit.distributions]
    walk = Walk([reference.policy], reference.setting, outcomes, merge=False)
    while walk.played < (depth or reference.setting.horizon or 0):
        size = walk.branches * (walk.played + len(outcomes))
        if size > (MAX_SIZE if depth else DEFAULT_SIZE):
            if depth is None:
                return
            raise TooLarge(
                f"There are too many histories for a depth of {depth}; {walk.played} would fit. "
                "The regret laws reach the horizon at any depth."
            )
        yield list(walk.level())


def _decisions(level: Level, reference: Reference) -> Iterator[dict[str, object]]:
    labels = reference.setting.labels
    floats = reference.after([history for history, _ in level])
    lower, upper = floats.lower.T.tolist(), floats.upper.T.tolist()
    for (history, (probabilities,)), low, high in zip(level, lower, upper):
        yield {
            "history": [{"arm": labels[arm], "reward": _number(x)} for arm, x in history],
            "probabilities": list(map(_number, probabilities)),
            "float_tie": None if low == high else {"lower": low, "upper": high},
        }


def _law(law: Distribution) -> dict[str, object]:
    return {
        "mean": _number(law.mean),
        "variance": _number(law.variance),
        "pmf": _pmf(law.pmf.items()),
    }


def _pmf(pairs: Iterable[tuple[Value, Value]]) -> list[dict[str, object]]:
    return [{"value": _number(value), "probability": _number(chance)} for value, chance in pairs]


def _number(value: Value) -> dict[str, object]:
    if is_symbolic(value):
        raise InputError("Test vectors hold numbers, but the policy has a symbol. Give it a value.")
    stored = json_value(value)
    return {**({"exact": stored} if isinstance(stored, str) else stored), "double": float(value)}
