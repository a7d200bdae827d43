"""Instance proofs as documents. The three kinds of statement keep their own headings."""

from __future__ import annotations

from collections.abc import Mapping

from regret_exact.notes.arithmetic import chain, side_by_side
from regret_exact.notes.blocks import Block, Tabular
from regret_exact.notes.derivations.rules import policy_name
from regret_exact.notes.document import Document
from regret_exact.notes.printer import Printer
from regret_exact.notes.theorems.formulas import tex
from regret_exact.notes.wording import Wording, wording
from regret_exact.proof import Instance

MAX_TERMS = 40
"""A longer polynomial is described, not printed."""


def instance_notes(
    instance: Instance, notation: str | None = None, symbols: Mapping[str, str] | None = None
) -> Document:
    bandit, horizon = instance.bandit, instance.horizon
    n = wording(bandit.arms, notation or "bar", symbols, Printer().following(bandit.means)).notation
    printer = Printer(names={} if bandit.best is not None else {bandit.best_mean: n.best_mean})
    words = Wording(bandit.arms, n, printer)
    policy = "" if instance.policy is None else f"The policy is {policy_name(instance.policy)}. "
    laws = [
        [
            words.name(at),
            words.series(y for y, _ in arm.possible),
            words.series(p for _, p in arm.possible),
        ]
        for at, arm in enumerate(bandit.distributions)
    ]
    rows = [
        [f"${tex(x.left, n)}={tex(x.right, n)}$", x.where, "holds" if x.holds else "**fails**"]
        for x in instance.identities
    ]
    if instance.policy_symbols:
        policy += (
            rf"The policy's probabilities are left as {instance.policy_symbols:,} symbols $\pi_n$, "
            "none of them shared between histories. "
        )
    expected = n.expected(n.pseudo(horizon))
    blocks: list[Block] = [
        f"**General theorem.** The regret identities are checked from a list of rules for every "
        f"${n.arms}$, every ${n.horizon}$ and every policy. This second route uses none of those.",
        f"**Identity for this ${n.arms}$ and ${n.horizon}$.** {policy}The rewards have these laws.",
        *words.numbering(),
        Tabular(["Arm", "Rewards", "Probabilities"], laws, "lll"),
        "Both sides of each identity are multiplied out on the whole tree, and compared as "
        "polynomials.",
        Tabular(["Identity", "Where", "Result"], rows, "lll"),
    ]
    if instance.terms <= MAX_TERMS:
        equation = chain(expected, printer.number(instance.expected_regret), end=".")
        blocks += ["The expected pseudo-regret is", equation]
    else:
        blocks.append(f"The polynomial ${expected}$ has {instance.terms:,} terms.")
    if (values := instance.values) is not None:
        printer = Printer().following(values.bandit.means)
        means = words.numbers(map(printer.given, values.bandit.means))
        first = chain(expected, *printer.result(values.pseudo_regret.mean))
        second = chain(
            n.expected(n.realized(horizon)), *printer.result(values.realized_regret.mean)
        )
        blocks += [
            f"**Value for these numbers.** With means {means},",
            side_by_side([first, second]),
        ]
        if not values.is_exact:
            blocks.append("Both are rounded from certified enclosures.")
        if not instance.values_agree:
            blocks.append("**These disagree with the identities.**")
    size = f"${n.arms}={len(bandit.arms)}$, ${n.horizon}={horizon}$"
    title = f"{size} and {'every' if instance.policy is None else 'one'} policy"
    return Document(title, blocks, n.words)
