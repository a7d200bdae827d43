"""Problems from files, or from the same keys in a mapping. Nothing in them is run as code."""

from __future__ import annotations

import pathlib
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike
from typing import TypeVar

from regret_exact.engine.analysis import Analysis
from regret_exact.exact.errors import InputError, quoted, suggestion
from regret_exact.exact.gate import rational, whole
from regret_exact.formulas.exactly import number
from regret_exact.model.allocation import Allocation
from regret_exact.model.bandit import MAX_HORIZON, Bandit
from regret_exact.model.path import Path
from regret_exact.policies import as_policy
from regret_exact.policies.setting import Setting
from regret_exact.problems.claims import QUANTITIES, ClaimReader, folded, one_or_more
from regret_exact.problems.lists import assigned, decimal_commas, labels, listed, paired, rows
from regret_exact.problems.problem import (
    Alternatives,
    CountsProblem,
    PathProblem,
    PolicyProblem,
    Problem,
    Single,
    unsolved,
)
from regret_exact.problems.toml import read_toml

FORMAT = 1
MAX_ALTERNATIVES = 100
MAX_COUNTS_HORIZON = 10**30
MAX_TEXT = 500
UNKNOWN_BEST_MEAN = "mu_star"
"""The symbol that gaps are measured from, where no means are given."""
KINDS = ("policy", "assignments", "expected_counts")
KEYS = (
    *("format", "title", "unit", "arms", "best", "means", "gaps", "outcomes", "probabilities"),
    *(*KINDS, "horizon", "rewards", "total_reward", "claims"),
)
_NEVER_CLAIMED = set(KEYS).difference(*QUANTITIES.values())
_Read = TypeVar("_Read")


def load_problem(path: str | PathLike[str]) -> Problem:
    """The problem in a TOML file."""
    with about(path):
        return problem_from(read_toml(path))


def example_files() -> list[pathlib.Path]:
    """The worked examples that ship with the package, in order."""
    return sorted(pathlib.Path(__file__).with_name("examples").glob("*.toml"))


def problem_from(keys: Mapping[str, object]) -> Problem:
    """The problem with a file's keys. A policy may also be a `Policy` or a function."""
    return _unambiguously(_problem, checked_keys(keys))


def bandit_from(keys: Mapping[str, object], bernoulli: bool = True) -> Bandit:
    """The arms that checked keys describe. Means alone are Bernoulli, or else any real means."""
    return _unambiguously(lambda keys: _bandit(keys, bernoulli), keys)


def part_from(keys: Mapping[str, object]) -> Single | Bandit | None:
    """As much as checked keys give: one problem, its arms alone, or nothing."""
    if keys.keys() & set(KINDS[1:]) or {"policy", "horizon"} <= keys.keys():
        if isinstance(problem := problem_from(keys), Alternatives):
            raise InputError("This takes one policy or one list of counts, not several.")
        return problem
    has_arms = keys.keys() & {"means", "outcomes", "gaps"}
    return bandit_from(keys, "policy" in keys) if has_arms else None


def checked_keys(keys: Mapping[str, object]) -> dict[str, object]:
    """The keys in their usual spelling, without those that are None."""
    checked = {folded(key): value for key, value in keys.items()}
    if len(checked) < len(keys):
        raise InputError("A key is given twice, in two spellings. Give it once.")
    require_format(checked.get("format", FORMAT))
    for key in checked:
        if key not in KEYS:
            is_claim = key in ("statements", "assume") or any(key in x for x in QUANTITIES.values())
            advice = "Put claims below a line [claims]." if is_claim else suggestion(key, KEYS)
            raise InputError(f"There is no key {quoted(key)}. {advice}")
    return {key: value for key, value in checked.items() if value is not None}


def claims_table(keys: Mapping[str, object]) -> Mapping[str, object]:
    if not isinstance(table := keys.get("claims", {}), Mapping):
        raise InputError("claims must be a table: a line [claims], then lines name = value.")
    return table


def with_horizons(keys: Mapping[str, object]) -> tuple[dict[str, object], Sequence[int]]:
    """The keys at the last horizon of a range such as 1:100, and every horizon that they name."""
    horizon = keys.get("horizon")
    if horizon is None or _is_name(horizon):
        return dict(keys), []
    if not (isinstance(horizon, str) and ":" in horizon):
        return dict(keys), [whole(horizon, "horizon")]
    if keys.keys() & set(KINDS[1:]):
        raise InputError("A range of horizons needs a policy.")
    ends = [
        whole(x, "each end of a range of horizons", 0, MAX_HORIZON) for x in horizon.split(":", 1)
    ]
    if ends[0] > ends[1]:
        raise InputError(f"The range {quoted(horizon)} is empty. Put the smaller horizon first.")
    return {**keys, "horizon": ends[1]}, range(ends[0], ends[1] + 1)


def require_format(version: object) -> None:
    if (found := whole(version, "format", 1)) > FORMAT:
        raise InputError(
            f"This is format {quoted(found)}, and this version reads format {FORMAT}. "
            "Upgrade regret-exact."
        )


@contextmanager
def about(source: object) -> Iterator[None]:
    """Starts the message of an input error with the file or alternative that it is about."""
    try:
        yield
    except InputError as error:
        if source is not None:
            error.args = (f"{printable(source)}: {error}",)
        raise


def printable(name: object) -> str:
    """A file's name, which may hold any character, on one line."""
    return str(name) if str(name).isprintable() else ascii(str(name))


def _unambiguously(
    read: Callable[[Mapping[str, object]], _Read], keys: Mapping[str, object]
) -> _Read:
    """The means fix the number of arms, so 12,5,10,5 is refused if 12.5 and 10.5 would fit too."""
    if means := paired(keys.get("means")):
        counts = keys.get("expected_counts")
        for other in [{}, {"expected_counts": paired(counts)}] if paired(counts) else [{}]:
            try:
                read({**keys, "means": means, **other})
            except InputError:
                continue
            raise decimal_commas(str(keys["means"]), "means")
    return read(keys)


def _problem(keys: Mapping[str, object]) -> Problem:
    for key, value in claims_table(keys).items():
        if folded(key) in _NEVER_CLAIMED and not isinstance(value, Mapping):
            raise InputError(f"{key} stands below the line [claims]. Move it above that line.")
    kinds = [kind for kind in KINDS if kind in keys]
    if len(kinds) != 1:
        found = f", not {' and '.join(kinds)}" if kinds else ""
        found += ". Those two together are for trace and check" * (kinds == list(KINDS[:2]))
        raise InputError(f"Give exactly one of policy, assignments and expected_counts{found}.")
    kind, given = kinds[0], keys[kinds[0]]
    if kind != "assignments" and (stray := sorted({"rewards", "total_reward"} & keys.keys())):
        raise InputError(f"{stray[0]} belongs to one path. Give assignments in place of {kind}.")
    bandit = _bandit(keys, bernoulli=kind == "policy")
    title, unit = (printable_text(keys.get(key), key) for key in ("title", "unit"))
    read, result = _KIND_READERS[kind]

    def single(value: object, table: Mapping[str, object], name: str | None = None) -> Single:
        with about(name):
            problem = read(value, keys, bandit)
            reader = ClaimReader(bandit.arms, unsolved(problem).symbols)
            claims = tuple(reader.table(table, result))
            assumed = (one_or_more(table[x], "assume") for x in table if folded(x) == "assume")
            assumptions = tuple(reader.assumption(x) for texts in assumed for x in texts)
        return replace(
            problem, title=title, unit=unit, name=name, claims=claims, assumptions=assumptions
        )

    if kind == "assignments" or not isinstance(given, Mapping):
        return single(given, claims_table(keys))
    named = {printable_text(name, "a name") or "": value for name, value in given.items()}
    if not 1 <= len(named) == len(given) <= MAX_ALTERNATIVES or "" in named:
        raise InputError(f"{kind} must have 1 to {MAX_ALTERNATIVES} alternatives, each named.")
    tables = _claims_by_name(claims_table(keys), list(named))
    problems = tuple(single(value, tables.get(name, {}), name) for name, value in named.items())
    return Alternatives(bandit=bandit, title=title, unit=unit, problems=problems)


def _bandit(keys: Mapping[str, object], bernoulli: bool) -> Bandit:
    arms, best = labels(keys.get("arms")), keys.get("best")
    given = [key for key in ("means", "outcomes", "probabilities", "gaps") if key in keys]
    if given == ["gaps"] and not bernoulli:
        gaps = [rational(gap, "a gap") for gap in listed(keys["gaps"], "gaps")]
        if min(gaps, default=1) != 0:
            raise InputError("No gap is negative, and the best arm's is 0. List that arm too.")
        top = number(UNKNOWN_BEST_MEAN)
        return Bandit.from_means([top - gap for gap in gaps], arms, best or gaps.index(min(gaps)))
    if "gaps" in given:
        advice = "Put claims below a line [claims]." if given[1:] else "Give the means."
        raise InputError(f"gaps stand only in place of the means of a path or of counts. {advice}")
    if given == ["means"]:
        build = Bandit.bernoulli if bernoulli else Bandit.from_means
        return build(listed(keys["means"], "means"), arms, best)
    if given != ["outcomes", "probabilities"]:
        raise InputError("Give either means, or both outcomes and probabilities.")
    per_arm = isinstance(text := keys["outcomes"], str) and text.count("[") > 1
    outcomes = rows(text, "outcomes") if per_arm else listed(text, "outcomes")
    return Bandit.finite(outcomes, rows(keys["probabilities"], "probabilities"), arms, best)


def _policy(given: object, keys: Mapping[str, object], bandit: Bandit) -> Single:
    policy, horizon = as_policy(given), keys.get("horizon")
    if horizon is None:
        raise InputError("A policy needs a horizon, the number of rounds.")
    if isinstance(horizon, str) and ":" in horizon:
        raise InputError("This takes one horizon. A range of them is for check.")
    if _is_name(horizon):
        return PolicyProblem(bandit=bandit, policy=policy, horizon=str(horizon).strip())
    policy = policy.within(Setting.of(bandit, horizon))
    return PolicyProblem(bandit=bandit, policy=policy, horizon=whole(horizon, "horizon"))


def _path(given: object, keys: Mapping[str, object], bandit: Bandit) -> Single:
    rewards = listed(keys["rewards"], "rewards") if "rewards" in keys else None
    path = Path(bandit, assigned(given, bandit.arms), rewards, keys.get("total_reward"))
    if (horizon := whole(keys.get("horizon", path.horizon), "horizon")) != path.horizon:
        raise InputError(
            f"There are {path.horizon} assignments, but horizon is {quoted(horizon)}. "
            "Give one assignment a round, or leave horizon out."
        )
    return PathProblem(bandit=bandit, path=path)


def _counts(given: object, keys: Mapping[str, object], bandit: Bandit) -> Single:
    allocation = Allocation(bandit, listed(given, "expected_counts"), keys.get("horizon"))
    whole(allocation.horizon, "horizon", maximum=MAX_COUNTS_HORIZON)
    return CountsProblem(bandit=bandit, allocation=allocation)


_KIND_READERS = dict(zip(KINDS, [(_policy, Analysis), (_path, Path), (_counts, Allocation)]))


def _is_name(horizon: object) -> bool:
    """Of one letter, so that a word such as "ten" is still refused."""
    return isinstance(horizon, str) and bool(re.fullmatch(r"\s*[^\W\d](_?\w)?\s*", horizon))


def _claims_by_name(
    claims: Mapping[str, object], names: list[str]
) -> dict[str, Mapping[str, object]]:
    grouped: dict[str, Mapping[str, object]] = {}
    for key, table in claims.items():
        if not isinstance(table, Mapping):
            raise InputError(f"Group the claims by alternative, as in [claims.{quoted(names[0])}].")
        matches = [key] if key in names else [x for x in names if folded(x) == folded(key)]
        if len(matches) != 1:
            raise InputError(
                f"There is no alternative {quoted(key)}. {suggestion(str(key), names)}"
            )
        if matches[0] in grouped:
            raise InputError(f"{matches[0]} has two tables of claims. Join them.")
        grouped[matches[0]] = table
    return grouped


def printable_text(value: object, what: str) -> str | None:
    if value is None:
        return None
    text = " ".join(value.split()) if isinstance(value, str) else None
    # Persian and emoji need the two joiners, which do not count as printable.
    if text is None or len(text) > MAX_TEXT or not re.sub("[\u200c\u200d]", "", text).isprintable():
        raise InputError(
            f"{what} must be printable text of at most {MAX_TEXT} characters, not {quoted(value)}."
        )
    return text or None
