"""The symbols and words of a document: the named notations, and any that the author prefers."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import accumulate

from regret_exact.exact.errors import InputError, quoted, suggestion
from regret_exact.exact.gate import one_of

MAX_SYMBOL = 40
SYMBOLS = {
    "pseudo_regret": r"\bar{R} \bar{L} \tilde{R}",
    "realized_regret": r"R \hat{R} \hat{L}",
    "expected_regret": r"L \rho",
    "mean": r"\mu \theta m",
    "best_mean": r"\mu^* \theta^* m^*",
    "gap": r"\Delta \delta d",
    "count": "N M C",
    "estimate": r"\hat{\mu} \hat{\theta} Q",
    "reward_sum": "S G W",
    "variance": r"\hat{\sigma}^2 V",
    "score": "U B I",
    "assignment": "A I J",
    "reward": "Y X Z",
    "history": r"H \mathcal{H} \mathcal{F}",
    "horizon": r"T n \tau \mathsf{T}",
    "arms": r"K k \kappa \mathsf{K}",
    "round": r"t s u \mathsf{t}",
    "arm": r"i a j \mathsf{i}",
    "expectation": r"\mathbb{E} \mathrm{E}",
    "probability": r"\mathbb{P} \Pr",
    "indicator": r"\mathbf{1} \mathbb{I}",
}
"""The symbols that can be replaced, each with those that it moves to when its own is taken."""
_BARE = ("horizon", "arms", "round", "arm")
"""These never carry an index, so they could be mistaken for an arm's label."""


@dataclass(frozen=True)
class Notation:
    """A field that is named in `SYMBOLS` is the TeX of that symbol, without its indices."""

    pseudo_regret: str = r"\bar{R}"
    realized_regret: str = "R"
    expected_regret: str = ""
    """Empty if the expected pseudo-regret has no symbol of its own."""
    mean: str = r"\mu"
    best_mean: str = r"\mu^*"
    gap: str = r"\Delta"
    count: str = "N"
    estimate: str = r"\hat{\mu}"
    reward_sum: str = "S"
    variance: str = r"\hat{\sigma}^2"
    score: str = "U"
    assignment: str = "A"
    reward: str = "Y"
    history: str = "H"
    horizon: str = "T"
    arms: str = "K"
    round: str = "t"
    arm: str = "i"
    expectation: str = r"\mathbb{E}"
    probability: str = r"\mathbb{P}"
    indicator: str = r"\mathbf{1}"
    brackets: tuple[str, str] = ("(", ")")
    event_brackets: tuple[str, str] = ("(", ")")
    regret_in_brackets: bool = False
    """R(T) rather than R_T."""
    arm_in_brackets: bool = False
    """mu(a) rather than mu_a; and N_t(a), over the rounds before t, rather than N_a(t - 1)."""
    numbered: bool = False
    """Whether arms without names of their own are 1, 2, ... rather than A, B, ..."""
    words: tuple[tuple[str, str], ...] = ()
    """Our words and phrases, each with the book's."""

    @classmethod
    def of(
        cls,
        name: str,
        symbols: Mapping[str, str] | None = None,
        labels: Iterable[str] = (),
        taken: Iterable[str] = (),
    ) -> Notation:
        """A named notation with some symbols replaced, as in {"gap": "d"}.

        A symbol moves aside for those, for the arms' labels, and for TeX that is `taken`.
        """
        usual = NOTATIONS[one_of(name, "notation", tuple(NOTATIONS))]
        chosen = {_field(key): _checked(tex, key) for key, tex in (symbols or {}).items()}
        in_use = dict.fromkeys(map(_plain, taken), "a symbol in the problem")
        labelled = dict.fromkeys(labels, "an arm")

        def user(field: str, tex: str) -> str | None:
            return in_use.get(_plain(tex)) or (labelled.get(tex) if field in _BARE else None)

        for field, tex in chosen.items():
            if other := user(field, tex):
                raise InputError(f"{tex} cannot stand for both {field} and {other}. Change one.")
            in_use[_plain(tex)] = field
        kept = {x: getattr(usual, x) for x in SYMBOLS if x not in chosen and getattr(usual, x)}
        for field in [x for x, tex in kept.items() if user(x, tex)]:
            spare = (x for x in SYMBOLS[field].split() if x not in kept.values())
            if (free := next((x for x in spare if not user(field, x)), None)) is None:
                raise InputError(f"No usual symbol is left for {field}. Give one: {field}=TEX.")
            kept[field] = free
        if (mean := chosen.get("mean") or kept["mean"]) != usual.mean:
            # What is named after the mean follows it.
            starred, hatted = _scripted(mean, "^", "*"), usual.estimate.replace(usual.mean, mean)
            for field, tex in (("best_mean", starred), ("estimate", hatted)):
                if field in kept and not user(field, tex) and tex not in kept.values():
                    kept[field] = tex
        return replace(usual, **kept, **chosen)  # type: ignore[arg-type]

    def pseudo(self, horizon: object = None) -> str:
        return self._regret(self.pseudo_regret, horizon)

    def realized(self, horizon: object = None) -> str:
        return self._regret(self.realized_regret, horizon)

    def expected_pseudo(self, horizon: object = None) -> str:
        if self.expected_regret:
            return self._regret(self.expected_regret, horizon)
        return self.expected(self.pseudo(horizon))

    def mean_of(self, arm: object = None) -> str:
        return self._of_arm(self.mean, arm)

    def gap_of(self, arm: object = None) -> str:
        return self._of_arm(self.gap, arm)

    def count_of(self, arm: object = None, rounds: object = None) -> str:
        """After so many rounds, by default all."""
        return self.tally(self.count, arm, self.horizon if rounds is None else rounds)

    def estimate_of(self, arm: object = None, rounds: object = None) -> str:
        return self.tally(self.estimate, arm, rounds)

    def tally(self, symbol: str, arm: object = None, rounds: object = None) -> str:
        """A symbol for an arm's record after so many rounds, by default those before this one."""
        arm, done = self.arm if arm is None else arm, str(self.past if rounds is None else rounds)
        if not self.arm_in_brackets:
            return f"{subscripted(symbol, arm)}({done})"
        coming = int(done) + 1 if done.isdigit() else f"{done}+1".removesuffix("-1+1")
        return f"{subscripted(symbol, coming)}({arm})"

    def assignment_at(self, time: object = None) -> str:
        return subscripted(self.assignment, self.round if time is None else time)

    def reward_at(self, time: object = None) -> str:
        return subscripted(self.reward, self.round if time is None else time)

    def history_at(self, time: object = None) -> str:
        return subscripted(self.history, self.past if time is None else time)

    @property
    def past(self) -> str:
        return f"{self.round}-1"

    def over_time(self, index: str | None = None) -> str:
        return rf"\sum_{{{index or self.round}=1}}^{{{self.horizon}}}"

    def over_arms(self, index: str | None = None) -> str:
        return rf"\sum_{{{index or self.arm}=1}}^{{{self.arms}}}"

    def expected(self, body: str) -> str:
        return _applied(self.expectation, body, *self.brackets)

    def chance(self, event: str) -> str:
        return _applied(self.probability, event, *self.event_brackets)

    def whether(self, event: str) -> str:
        return rf"{self.indicator}\{{{event}\}}"

    def unused(self, letter: str) -> str:
        """A letter for something else, with a prime if this notation uses it."""
        return letter + "'" * any(getattr(self, field) == letter for field in SYMBOLS)

    def _regret(self, symbol: str, horizon: object) -> str:
        time = self.horizon if horizon is None else horizon
        return f"{symbol}({time})" if self.regret_in_brackets else subscripted(symbol, time)

    def _of_arm(self, symbol: str, arm: object) -> str:
        arm = self.arm if arm is None else arm
        return f"{symbol}({arm})" if self.arm_in_brackets else subscripted(symbol, arm)


_SQUARE = ("[", "]")
NOTATIONS = {
    "bar": Notation(),
    "script": Notation(
        r"\mathcal{R}^{ps}", r"\mathcal{R}", brackets=_SQUARE, event_brackets=_SQUARE, numbered=True
    ),
    # Lattimore and Szepesvári, Bandit Algorithms.
    "lattimore": Notation(
        realized_regret=r"\hat{R}",
        expected_regret="R",
        count="T",
        reward="X",
        horizon="n",
        arms="k",
        indicator=r"\mathbb{I}",
        brackets=_SQUARE,
        numbered=True,
        words=(
            ("expected pseudo-regret", "regret"),
            ("realized regret", "random regret"),
            ("*gap*", "*suboptimality gap*"),
        ),
    ),
    # Slivkins, Introduction to Multi-Armed Bandits. It has no name for our realized regret.
    "slivkins": Notation(
        pseudo_regret="R",
        realized_regret=r"\hat{R}",
        count="n",
        estimate=r"\bar{\mu}",
        assignment="a",
        reward="r",
        arm="a",
        probability=r"\Pr",
        brackets=_SQUARE,
        event_brackets=_SQUARE,
        regret_in_brackets=True,
        arm_in_brackets=True,
        numbered=True,
        words=(("pseudo-regret", "regret"), ("realized regret", "observed regret")),
    ),
    # Sutton and Barto, Reinforcement Learning. It defines no regret, and R is its reward.
    "sutton": Notation(
        pseudo_regret=r"\bar{L}",
        realized_regret="L",
        mean="q_*",
        best_mean="v_*",
        estimate="Q",
        reward="R",
        arms="k",
        arm="a",
        probability=r"\Pr",
        brackets=_SQUARE,
        event_brackets=(r"\{", r"\}"),
        arm_in_brackets=True,
        numbered=True,
        words=(
            ("arm", "action"),
            ("round", "step"),
            ("mean reward", "value"),
            ("largest mean", "largest value"),
            ("sample mean", "sample average"),
        ),
    ),
}


def subscripted(symbol: str, index: object) -> str:
    return _scripted(symbol, "_", str(index))


def product(*factors: str) -> str:
    """Symbols side by side, with a space wherever a command would swallow the next letter."""
    text = ""
    for factor in factors:
        text += " " * bool(re.search(r"\\[a-zA-Z]+$", text) and factor[:1].isalpha()) + factor
    return text


def _applied(operator: str, body: str, left: str, right: str) -> str:
    if r"\sum" in body:
        left, right = r"\left" + left, r"\right" + right
    return operator + left + body + right


def _scripted(symbol: str, mark: str, script: str) -> str:
    base = f"{{{symbol}}}" if mark in symbol else symbol
    return base + mark + (script if len(script) == 1 else f"{{{script}}}")


def _plain(tex: str) -> str:
    """One spelling for \\bar R and \\bar{R}."""
    return re.sub(r"[{}\s]", "", tex)


def _field(key: str) -> str:
    field = key.strip().casefold().replace("-", "_")
    if field not in SYMBOLS:
        raise InputError(f"There is no symbol {quoted(key)}. {suggestion(field, SYMBOLS)}")
    return field


def _checked(tex: object, name: str) -> str:
    text = str(tex).strip()
    depths = list(accumulate((c == "{") - (c == "}") for c in text))
    shaped = re.fullmatch(r"(?:\\[a-zA-Z]|[a-zA-Z0-9{}*' ]|[_^](?=[^_^} ]))+", text)
    scripts = max(map(text.count, "^_"))
    if not shaped or len(text) > MAX_SYMBOL or scripts > 1 or min(depths) < 0 or depths[-1]:
        raise InputError(
            rf"The symbol for {name} must be short TeX such as n or \tilde{{R}}, not {quoted(tex)}."
        )
    return text
