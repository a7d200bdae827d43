"""The Beta distribution, as a prior for a Bernoulli mean."""

from __future__ import annotations

import re
from dataclasses import dataclass
from fractions import Fraction

from regret_exact.exact.errors import InputError, quoted
from regret_exact.exact.formatting import short_text
from regret_exact.exact.gate import positive

MAX_PARAMETER = 10_000


@dataclass(frozen=True, init=False, repr=False)
class Beta:
    alpha: Fraction
    beta: Fraction

    def __init__(self, alpha: object = 1, beta: object = 1) -> None:
        for name, value in (("alpha", alpha), ("beta", beta)):
            parameter = positive(value, f"a Beta prior's {name}")
            if parameter > MAX_PARAMETER:
                raise InputError(f"A Beta prior's {name} must be at most {MAX_PARAMETER:,}.")
            object.__setattr__(self, name, parameter)

    @classmethod
    def read(cls, value: object) -> Beta | None:
        """The prior that this value stands for, as in "Beta(1,1)"; None if it is no prior."""
        if isinstance(value, Beta):
            return value
        if not isinstance(value, str) or not re.match(r"\s*beta\s*\(", value, re.IGNORECASE):
            return None
        inside = value.partition("(")[2].rstrip()
        parameters = inside[:-1].split(";" if ";" in inside else ",")
        if len(parameters) != 2 or not inside.endswith(")"):
            raise InputError(f"A prior has two parameters, as in Beta(1,1), not {quoted(value)}.")
        return cls(*parameters)

    @property
    def mean(self) -> Fraction:
        return self.alpha / (self.alpha + self.beta)

    @property
    def is_integral(self) -> bool:
        return self.alpha.denominator == self.beta.denominator == 1

    def after(self, successes: Fraction | int, failures: Fraction | int) -> Beta:
        """The posterior, to which the limit on typed parameters does not apply."""
        posterior = object.__new__(Beta)
        object.__setattr__(posterior, "alpha", self.alpha + successes)
        object.__setattr__(posterior, "beta", self.beta + failures)
        return posterior

    def __repr__(self) -> str:
        return f"Beta({short_text(self.alpha)}, {short_text(self.beta)})"
