"""`regret-exact trace`."""

from textwrap import fill

from regret_exact.cli.commands import Purpose
from regret_exact.cli.document_options import LayoutOptions, PageOptions
from regret_exact.cli.options import BudgetOptions, File, Json, ProblemOptions
from regret_exact.cli.output import emit, ending
from regret_exact.cli.tables import text_table
from regret_exact.engine.trace import Trace, TracedRound
from regret_exact.exact.errors import InputError
from regret_exact.exact.formatting import describe, short_text
from regret_exact.formulas.tree import substitute, written_out
from regret_exact.model.beta import Beta
from regret_exact.notes import derive, tracing
from regret_exact.notes.printer import Printer
from regret_exact.policies.policy import Quantity
from regret_exact.problems.claims import REGRETS, in_words
from regret_exact.problems.reader import FORMAT, about, printable_text
from regret_exact.problems.records import Record
from regret_exact.problems.storage import to_json
from regret_exact.problems.traces import trace_from

PURPOSE = Purpose.WRITE


def command(
    options: ProblemOptions,
    limits: BudgetOptions,
    layout: LayoutOptions,
    page: PageOptions,
    file: File = None,
    json: Json = False,
) -> None:
    """Follow a policy by hand along a history: its scores, its chances and its next choice.

    Means are optional, and add both regrets. --arms may be their number.

    Example: regret-exact trace --policy ucb1 --assignments A,B,A --rewards 1,0,1
    """
    json = json or (ending(page.output) == "json" and page.format is None)
    format = page.screen_format(layout != LayoutOptions(digits=layout.digits))
    if json and format != "text":
        raise InputError("--json goes with no other format, and no option for typesetting.")
    keys = options.read_keys(file, keep=["policy", "horizon"])
    if stray := sorted(keys.keys() & {"expected_counts", "total_reward"}):
        raise InputError(f"A trace has no use for {stray[0]}. Give the reward of each round.")
    with about(file):
        result = trace_from(keys, **limits.read())
    if format == "text":
        emit(to_json(_record(result)) if json else _text(result, layout.digits), page.output)
    else:
        title, unit = (printable_text(keys.get(key), key) for key in ("title", "unit"))
        page.write(derive(result, title=title, unit=unit, **layout.read()), format)


def _text(trace: Trace, digits: int) -> str:
    places = tracing.places(trace.rounds, Printer(digits=digits).digits)
    name, columns, rows = trace.arms.__getitem__, tracing.columns(trace, places), []
    for at, each in enumerate(trace.rounds):
        paid = {each.arm: short_text(each.reward or 0) + " (impossible)" * each.is_impossible}
        for arm, pulls in enumerate(each.counts.pulls):
            cells = (x.text(x.values[at][arm]) for x in columns)
            rows.append([str(at + 1) * (not arm), name(arm), str(pulls), *cells, paid.get(arm, "")])
    heads = ("≈ " * (not x.is_exact) + x.name for x in columns)
    table = text_table(rows, ["round", "arm", "count", *heads, "reward"]).rstrip()
    said = []
    if found := tracing.worked_arm(trace):
        each, arm = found
        formula, values = tracing.with_values(each, arm, trace.arms)
        said += [
            f"The score of arm {name(arm)} in round {each.counts.round} is",
            f"    {written_out(formula)}",
            f"  = {written_out(substitute(formula, values))}",
            _alone(each.quantities["score"][arm], places, "  = ", "  ≈ "),
        ]
    coming = tracing.next_choice(trace.rounds[-1], name, lambda x: _alone(x, digits, "", "about "))
    said += (fill(sentence, 96) for sentence in [*coming, *tracing.remarks(trace, name)])
    totals = [f"probability of these assignments: {describe(trace.probability, digits)}"]
    if trace.path is not None:
        totals += (f"{in_words(x)}: {describe(getattr(trace.path, x), digits)}" for x in REGRETS)
    parts = [repr(trace.policy), table, *map("\n".join, (said, totals))]
    return "\n\n".join(filter(None, parts)) + "\n"


def _alone(value: Quantity, places: int, if_exact: str, if_rounded: str) -> str:
    column = tracing.TraceColumn("", [[value]], places)
    return (if_exact if column.is_exact else if_rounded) + column.text(value)


def _record(trace: Trace) -> Record:
    def stored(value: Quantity) -> object:
        return [value.alpha, value.beta] if isinstance(value, Beta) else value

    def of_round(each: TracedRound) -> Record:
        data: Record = {"round": each.counts.round, "counts": list(each.counts.pulls)}
        data |= {tracing.plural(x): list(map(stored, y)) for x, y in each.quantities.items()}
        data["probabilities"] = list(each.probabilities)
        if each.arm is not None:
            data |= {"arm": trace.arms[each.arm], "reward": each.reward}
            data |= {"possible": not each.is_impossible, "explored": each.explored}
        return data

    head: Record = {"format": FORMAT, "kind": "trace", "arms": list(trace.arms)}
    head |= {"policy": repr(trace.policy), "probability": trace.probability}
    regrets = {name: getattr(trace.path, name) for name in REGRETS if trace.path is not None}
    return head | regrets | {"rounds": list(map(of_round, trace.rounds))}
