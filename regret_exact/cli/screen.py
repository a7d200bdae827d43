"""Records as tables for people. Long fractions are abbreviated, and rounding is marked."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import lru_cache

from regret_exact.cli.tables import text_table
from regret_exact.exact.enclosure import Enclosure
from regret_exact.exact.formatting import (
    decimal_text,
    describe,
    enclosure_text,
    rounded,
    short_text,
)
from regret_exact.exact.numbers import Value, Written, is_symbolic, tidy
from regret_exact.problems.claims import LAWS, REGRETS, in_words
from regret_exact.problems.records import PATH_TERMS, Record

DIGITS = 6
MAX_POLYNOMIAL = 3000
MAX_INLINE = 24
"""In the table of arms, a longer number has its decimal on a second line."""

# Books differ on these names, so each is shown with its formula.
_FORMULAS = {
    "pseudo_regret": "Σ (μ* − μ[A_t])",
    "realized_regret": "T μ* − Σ Y_t",
    "reward_noise": "Σ (μ[A_t] − Y_t)",
    "total_reward": "Σ Y_t",
    "benchmark": "T μ*",
}


def screen(data: Record) -> str:
    return "\n".join(filter(None, _sections(data)))


def _plain(value: Value | int) -> str:
    """A value that needs no second form: as typed, a short exact decimal, or else a fraction."""
    if isinstance(value, Fraction) and not isinstance(value, Written):
        return _decimal_or_fraction(value)
    return _shortened(value)


@lru_cache(maxsize=4096)
def _decimal_or_fraction(value: Fraction) -> str:
    return decimal_text(value, 12) if rounded(value, 12) == value else short_text(value)


def _shortened(value: Value | int) -> str:
    text = short_text(value)
    if len(text) <= MAX_POLYNOMIAL:
        return text
    start = re.split(r"(?<=.{70}) (?=[+-] )", text, maxsplit=1)[0]
    return f"{start} … (a long polynomial, whole in --json and --csv)"


@lru_cache(maxsize=4096, typed=True)
def _both(value: Value | int) -> tuple[str, str]:
    """The fraction and its decimal, as in ("1/3", "≈ 0.333333"). Other values have no decimal."""
    if not isinstance(value, Fraction | int):
        return _shortened(value), ""
    fraction, *decimal = describe(value, DIGITS).rsplit(" ", 2 if value.denominator > 1 else 0)
    return fraction, " ".join(decimal)


def _decimal(value: Value | int) -> str:
    """For tables too wide for fractions."""
    if isinstance(value, Enclosure):
        return enclosure_text(value, DIGITS + 1)
    exact, decimal = _both(value)
    return decimal.replace("= ", "  ") or (exact if is_symbolic(value) else f"  {exact}")


def _sections(data: Record) -> Iterator[str]:
    yield _heading(data)
    views = {"policy": _policy, "path": _path, "counts": _counts, "tree": _tree, "grid": _grid}
    views |= {"values": _formulas, "extremum": _extremum}
    yield from views.get(data["kind"], _comparison)(data)


def _heading(data: Record) -> str:
    keys = ("name", "policy", "horizon", "unit")
    rows = [(f"{key.capitalize()}:", str(data[key])) for key in keys if key in data]
    if "priors" in data:
        rows.append(("Priors:", f"{', '.join(data['priors'])}; everything is averaged over them"))
    if not data.get("exact", True):
        rows.append(("Numbers:", "[lower, upper] is a certified enclosure of the true value"))
    return (f"{data['title']}\n" if "title" in data else "") + text_table(rows)


def _values(rows: Iterable[tuple[str, Value | int]]) -> str:
    return text_table((label, " ".join(_both(value))) for label, value in rows)


def _defined(name: str) -> str:
    return f"{in_words(name)} {_FORMULAS[name]}"


def _policy(data: Record) -> Iterator[str]:
    rows = [(f"expected {_defined(name)}", data[name]["mean"]) for name in LAWS]
    rows += [
        (f"variance of {in_words(x)}", data[x]["variance"]) for x in LAWS if "variance" in data[x]
    ]
    if "negative_regret_probability" in data:
        rows.append(("P(realized regret < 0)", data["negative_regret_probability"]))
    if "joint_regret" in data:
        rows.append(("covariance of the two regrets", data["joint_regret"]["covariance"]))
    yield _values(rows)
    yield _arms(data)

    named = {in_words(name): data[name] for name in LAWS}
    named |= {f"count of {arm}": law for arm, law in zip(data["arms"], data.get("counts", ()))}
    if columns := {name: law["quantiles"] for name, law in named.items() if "quantiles" in law}:
        quantiles = ([row[0][0], *(x for _, x in row)] for row in zip(*columns.values()))
        yield text_table(([*map(_plain, row)] for row in quantiles), ["quantile", *columns])
    for name, law in named.items():
        # The law of the total reward is that of realized regret, mirrored.
        if "pmf" in law and (name != in_words("total_reward") or "priors" in data):
            yield _law([name], (([x], p) for x, p in law["pmf"]))
    if "joint_regret" in data:
        yield _law([in_words(name) for name in REGRETS], data["joint_regret"]["pmf"])
    if "rounds" in data:
        yield _rounds(data)


def _arms(data: Record) -> str:
    rows = []
    keys = ("arms", "means", "gaps", "expected_counts", "contributions")
    for arm, mean, gap, *values in zip(*map(data.__getitem__, keys)):
        start, cells = [arm, _plain(mean), _plain(gap)], list(map(_both, values))
        if all(len(" ".join(cell)) <= MAX_INLINE or not cell[1] for cell in cells):
            rows.append([*start, *(" ".join(cell).rstrip() for cell in cells)])
        else:
            fractions, decimals = zip(*cells)
            rows += [[*start, *fractions], ["", "", "", *decimals]]
    prior = "prior " if "priors" in data else ""
    header = ["arm", f"{prior}mean", f"{prior}gap", "expected count", "contribution"]
    return text_table(rows, header)


def _law(names: list[str], pmf: Iterable[tuple[Sequence[Value], Value]]) -> str:
    rows = ([*map(_plain, values), *_both(chance)] for values, chance in pmf)
    return text_table(rows, [*names, "probability", ""])


def _rounds(data: Record) -> str:
    curves = data["rounds"]
    rounds = zip(curves["arm_probabilities"], curves["regret"], curves["cumulative_regret"])
    rows = (
        [str(t), *map(_decimal, [*chances, *regrets])]
        for t, (chances, *regrets) in enumerate(rounds, 1)
    )
    arms = (f"P({arm})" for arm in data["arms"])
    return text_table(rows, ["round", *arms, "expected regret", "cumulative"])


def _path(data: Record) -> Iterator[str]:
    names = ("pseudo_regret", "benchmark", "total_reward", "realized_regret", "reward_noise")
    yield _values((_defined(name), data[name]) for name in names if name in data)
    arms = zip(data["arms"], data["means"], data["gaps"], data["counts"])
    rows = ([arm, *map(_plain, (mean, gap, n, tidy(gap * n)))] for arm, mean, gap, n in arms)
    yield text_table(rows, ["arm", "mean", "gap", "count", "contribution"])


def _counts(data: Record) -> Iterator[str]:
    yield _values((f"expected {_defined(name)}", data[f"expected_{name}"]) for name in LAWS)
    yield _arms(data)


def _tree(data: Record) -> Iterator[str]:
    rows = (
        [
            " ".join(f"{x}:{_plain(y)}" for x, y in zip(path["assignments"], path["rewards"])),
            *(_plain(path[name]) for name in PATH_TERMS),
            *_both(path["probability"]),
        ]
        for path in data["paths"]
    )
    yield text_table(rows, ["arm:reward", *map(in_words, PATH_TERMS), "probability", ""])
    means = ((f"expected {_defined(name)}", data[name]["mean"]) for name in REGRETS)
    yield _values([("paths", len(data["paths"])), *means])


def _formulas(data: Record) -> Iterator[str]:
    yield text_table([_one_line(text), _labelled(x)] for text, x in data["values"].items())


def _extremum(data: Record) -> Iterator[str]:
    place = ", ".join(f"{name} = {_plain(x)}" for name, x in data["at"].items())
    yield text_table([["Value:", _labelled(data["value"])], ["At:", place]])


def _labelled(value: Value) -> str:
    """For a table with no heading to say what [lower, upper] is."""
    return describe(value) if isinstance(value, Enclosure) else " ".join(_both(value))


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _grid(data: Record) -> Iterator[str]:
    worst, means = data["worst"], [f"mean of {arm}" for arm in data["arms"]]
    if "values" in worst:
        yield _grid_values([data])
    elif "points" in data:
        rows = ([*map(_plain, x["means"]), *_both(x["regret"])] for x in data["points"])
        yield text_table(rows, [*means, "expected regret", ""])
    place = ", ".join(map(_plain, worst["means"]))
    yield _values([(f"largest expected regret, at means {place}:", worst["regret"])])


def _grid_values(grids: Sequence[Record]) -> str:
    """A row for each point, and for each policy if there are several."""
    rows = (
        [*names, *map(_plain, x["means"]), *map(_decimal, [x["regret"], *x["values"].values()])]
        for grid in grids
        for names in [[grid["name"]] if grids[1:] else []]
        for x in grid.get("points", [grid["worst"]])
    )
    means = [f"mean of {arm}" for arm in grids[0]["arms"]]
    values = map(_one_line, grids[0]["worst"]["values"])
    return text_table(rows, [*["policy"] * bool(grids[1:]), *means, "expected regret", *values])


def _comparison(data: Record) -> Iterator[str]:
    alternatives = data["alternatives"]
    if "values" in alternatives[0].get("worst", ()):
        is_exact = all(each["exact"] for each in alternatives)
        yield _heading({"horizon": alternatives[0]["horizon"], "exact": is_exact})
        yield _grid_values(alternatives)
        return
    if columns := [_headline(each) for each in alternatives if each["kind"] != "tree"]:
        shared = (label for label in columns[0] if all(x[label] is not None for x in columns))
        rows = ([label, *(_decimal(column[label]) for column in columns)] for label in shared)
        yield text_table(rows, ["", *(each["name"] for each in alternatives)])
    for each in alternatives:
        yield from _sections(each)


def _headline(data: Record) -> Record:
    """The figures that are set side by side."""
    if data["kind"] == "values":
        return {_one_line(text): value for text, value in data["values"].items()}
    if data["kind"] == "extremum":
        return {"extreme": data["value"]}
    if data["kind"] == "grid":
        return {"largest expected regret": data["worst"]["regret"]}
    figures = {"expected regret": data.get("expected_pseudo_regret")}
    if data["kind"] == "policy":
        figures["expected regret"] = data["pseudo_regret"]["mean"]
        for name in REGRETS:
            figures[f"variance of {in_words(name)}"] = data[name].get("variance")
        figures["P(realized regret < 0)"] = data.get("negative_regret_probability")
    return figures | {
        f"expected count of {arm}": n for arm, n in zip(data["arms"], data["expected_counts"])
    }
