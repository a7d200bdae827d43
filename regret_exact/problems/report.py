"""What every check ends in, whether of claims or of another implementation."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Final, Literal, TypeAlias

Verdict: TypeAlias = Literal["passed", "failed", "inconclusive"]
PASSED: Final = "passed"
FAILED: Final = "failed"
INCONCLUSIVE: Final = "inconclusive"


@dataclass(frozen=True, repr=False)
class Report(ABC):
    """A subclass adds its findings and prints them; it is declared with `repr=False` too."""

    verdict: Verdict

    @abstractmethod
    def __str__(self) -> str: ...

    def __repr__(self) -> str:
        return str(self)

    def __bool__(self) -> bool:
        # So that a bare `assert report` can fail.
        return self.verdict == PASSED

    @property
    def exit_status(self) -> int:
        return {PASSED: 0, FAILED: 1, INCONCLUSIVE: 3}[self.verdict]

    def assert_passed(self) -> None:
        """Raises an AssertionError with the whole report, on "inconclusive" too."""
        __tracebackhide__ = True  # pytest then shows the caller's line.
        if not self:
            raise AssertionError(str(self))


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    """The verdict on several checks together. With none at all, nothing is known."""
    return min(verdicts, key=(FAILED, INCONCLUSIVE, PASSED).index, default=INCONCLUSIVE)
