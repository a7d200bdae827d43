"""Finite models, in which any term has a value. This shares no code with the kernel."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from operator import add, eq, ge, gt, le, lt, mul, sub
from typing import Any, NamedTuple, TypeAlias

from regret_exact.exact.errors import TooLarge
from regret_exact.model.history import History

Move: TypeAlias = tuple[int, Fraction, Fraction]
"""An arm, a reward, and the probability of both, given the history."""
Spelled: TypeAlias = tuple[Any, ...]
"""A term, read only as nested tuples of an operator and its arguments."""
Variables: TypeAlias = Mapping[str, Any]
"""An index for a round or an arm, a fraction for a constant, and a tuple for one of each arm."""

MAX_PATHS = 5000
MAX_ROUNDS = 50


class Witness(NamedTuple):
    """Where two sides of a statement are not as it claims. Rounds and arms count from 0."""

    variables: Variables
    path: History
    left: Fraction
    right: Fraction


@dataclass(frozen=True)
class World:
    """Any law on paths, and the means that regret is measured with. The two need not agree."""

    means: tuple[Fraction, ...]
    best_mean: Fraction
    paths: tuple[History, ...]
    probabilities: tuple[Fraction, ...]
    variances: tuple[Fraction, ...] = ()
    """The stated ones, if any."""

    @classmethod
    def grown(
        cls,
        means: tuple[Fraction, ...],
        best_mean: Fraction,
        horizon: int,
        moves: Callable[[History], Iterable[Move]],
    ) -> World:
        law = {History((), len(means)): Fraction(1)}
        for played in range(horizon):
            longer: dict[History, Fraction] = defaultdict(Fraction)
            for history, probability in law.items():
                for arm, reward, chance in moves(history):
                    if chance:
                        longer[history.after(arm, reward)] += probability * chance
                if len(longer) > MAX_PATHS or played == MAX_ROUNDS:
                    raise TooLarge(
                        f"A counterexample may have {MAX_PATHS:,} paths of {MAX_ROUNDS} rounds. "
                        f"A horizon of {played} would fit."
                    )
            law = longer
        return cls(means, best_mean, tuple(law), tuple(law.values()))

    @property
    def horizon(self) -> int:
        return len(self.paths[0])

    def values(self, term: Spelled, variables: Variables) -> list[Any]:
        """The value of a term on each path."""
        match term:
            case ("round" | "arm" | "real", name):
                return [variables[name]] * len(self.paths)
            case ("b" | "c" | "d" as name, arm):
                return [variables[f"{name}_"][x] for x in self.values(arm, variables)]
            case ("number", value):
                return [Fraction(value)] * len(self.paths)
            case ("sum", (sort, name), body):
                rows = [self.values(body, {**variables, name: x}) for x in self._range(sort)]
                return list(map(sum, zip([Fraction(0)] * len(self.paths), *rows)))
            case ("E", body):
                return self._averaged(self.values(body, variables), [None] * len(self.paths))
            case ("E|", body, (_, name)):
                t = variables[name]
                known = [(path[:t], path[t][0]) for path in self.paths]
                return self._averaged(self.values(body, variables), known)
        columns = [self.values(part, variables) for part in term[1:]]
        if term[0] in _OPERATIONS:
            return list(map(_OPERATIONS[term[0]], *columns))
        return [self._on_path(term[0], *row) for row in zip(self.paths, *columns)]

    def value(self, term: Spelled, **variables: int) -> Fraction:
        """Of a term that is not random."""
        return Fraction(self.values(term, variables)[0])

    def witness(
        self,
        left: Spelled,
        relation: str,
        right: Spelled,
        assuming: Iterable[Spelled] = (),
        at: Mapping[str, int] | None = None,
    ) -> Witness | None:
        """The first place where a statement fails, or None if it holds here.

        Only those values of the constants count at which the comparisons in `assuming` hold.
        Rounds and arms that `at` names are tried at that value alone.
        """
        claims = list(assuming)
        for constants in self._choices([left, right, *claims], ("real", "per arm")):
            assumed = not any(self._failure(x, sign, y, constants) for sign, x, y in claims)
            if assumed and (
                found := self._failure(left, relation, right, {**constants, **(at or {})})
            ):
                return found
        return None

    def _failure(
        self, left: Spelled, relation: str, right: Spelled, given: Variables
    ) -> Witness | None:
        for indices in self._choices([left, right], ("round", "arm"), given):
            named = {**indices, **given}
            for path, x, y in zip(self.paths, self.values(left, named), self.values(right, named)):
                if not _OPERATIONS[relation](x, y):
                    return Witness(named, path, Fraction(x), Fraction(y))
        return None

    def _choices(
        self, terms: list[Spelled], sorts: tuple[str, ...], given: Container[str] = ()
    ) -> Iterator[Variables]:
        unbound = {x for term in terms for x in _unbound(term)}
        variables = sorted(x for x in unbound if x[0] in sorts and x[1] not in given)
        for choice in product(*(self._range(sort) for sort, _ in variables)):
            yield {name: x for (_, name), x in zip(variables, choice)}

    def _range(self, sort: str) -> Iterable[object]:
        """Every round, every arm, or a few constants: small, large, and where a bound is tight."""
        arms = range(len(self.means))
        if sort == "real":
            gaps = [self.best_mean - mean for mean in self.means]
            share = Fraction(1, self.horizon or 1)
            return dict.fromkeys([Fraction(5, 2), *gaps, max(gaps) / 3, share, Fraction(-7, 3)])
        if sort == "per arm":
            counts = (self.value(("E", ("N", ("arm", "i"))), i=arm) for arm in arms)
            large = tuple(Fraction(self.horizon + arm) for arm in arms)
            return [tuple(counts), large, tuple(-x for x in large)]
        return range(self.horizon) if sort == "round" else arms

    def _averaged(self, values: list[Fraction], known: Sequence[object]) -> list[Fraction]:
        """Over the paths that agree on what is known."""
        mass: dict[object, Fraction] = defaultdict(Fraction)
        total: dict[object, Fraction] = defaultdict(Fraction)
        for value, case, probability in zip(values, known, self.probabilities):
            mass[case] += probability
            total[case] += probability * value
        means = {case: total[case] / mass[case] for case in mass}
        return [means[case] for case in known]

    def _on_path(self, operator: str, path: History, index: int = 0) -> Fraction | int:
        match operator:
            case "T":
                return len(path)
            case "K":
                return len(self.means)
            case "mu*":
                return self.best_mean
            case "mu":
                return self.means[index]
            case "gap":
                return self.best_mean - self.means[index]
            case "max gap":
                return self.best_mean - min(self.means)
            case "variance":
                return self.variances[index]
            case "A":
                return path[index][0]
            case "Y":
                return path[index][1]
            case "N":
                return sum(arm == index for arm, _ in path)
            case "pseudo":
                return len(path) * self.best_mean - sum(self.means[arm] for arm, _ in path)
            case "realized":
                return len(path) * self.best_mean - sum(reward for _, reward in path)
        raise ValueError(f"There is no operator {operator!r}.")


_OPERATIONS: dict[str, Callable[[Fraction, Fraction], Fraction | bool]] = {
    **{"+": add, "-": sub, "*": mul},
    **{"same": eq, "=": eq, ">": gt, ">=": ge, "<": lt, "<=": le},
}


def _unbound(term: Spelled) -> Iterator[tuple[str, str]]:
    match term:
        case ("round" | "arm" | "real" as sort, name):
            yield sort, name
        case ("b" | "c" | "d" as name, arm):
            yield "per arm", f"{name}_"
            yield from _unbound(arm)
        case ("sum", index, body):
            yield from (variable for variable in _unbound(body) if variable != index)
        case (operator, *parts) if operator != "number":
            for part in parts:
                yield from _unbound(part)
