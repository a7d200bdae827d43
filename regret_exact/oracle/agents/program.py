"""An agent in any language: a program that reads lines, and answers only `choose`.

new 3 12345      start afresh, with 3 arms and this seed
choose           print an arm, counted from 0, and flush
update 2 0.5     arm 2 paid 0.5
"""

from __future__ import annotations

import os
import re
import signal
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from select import select
from tempfile import TemporaryFile
from threading import Event, Thread
from typing import Self

from regret_exact.exact.errors import InputError, quoted
from regret_exact.oracle.agents.driver import Breakdown, NoAgent
from regret_exact.oracle.reports.wording import report_line

PATIENCE = 10.0
"""Seconds for one answer, the program's start included."""
LOOKS = 10
GRACE = 0.5
"""Seconds to end by itself once its input is closed."""
AWAKE = 1e-4
"""Seconds of watching for an answer before sleeping. Waking a core takes longer than most do."""
LONGEST_ANSWER = 1 << 16
SHOWN_BYTES = 1000
SURPLUS = "The program printed more arms than asked for. Answer only choose."
"""A surplus answer shifts all later ones, so no choice seen before it is noticed can be judged."""
_ANSWER = re.compile(rb"\s*(\d{1,9})(?:\.0*)?((?:[ \t,]+[-+.\w]+)*)\s*")


class Program:
    """A factory, and the agent that it gives. One process serves every run until it breaks down."""

    def __init__(self, command: Sequence[str], timeout: float, reports: bool) -> None:
        self.command, self.timeout, self.reports = command, timeout, reports
        self._child: _Child | None = None
        self._has_answered = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        if self._child and _ANSWER.match(self._child.stop()[0]) and error is None:
            raise InputError(SURPLUS)

    def __call__(self, arms: int, seed: int) -> Self:
        # The last run's last update is never sent: no answer would show whether it was taken.
        self._arms, self._unsent = arms, f"new {arms} {seed}\n"
        self._ahead: tuple[int, list[float] | None] | None = None
        return self

    def update(self, arm: int, reward: float) -> None:
        self._unsent = f"update {arm} {reward}\n"

    def choose(self) -> int:
        (arm, _), self._ahead = self._ahead or self._ask(), None
        return arm

    def scores(self) -> list[float] | None:
        """The numbers that follow the next arm on its line, if any do."""
        self._ahead = self._ask()
        return self._ahead[1]

    probabilities = scores

    def _ask(self) -> tuple[int, list[float] | None]:
        child = self._child = self._child or _Child(self.command, self.timeout)
        answer = child.exchange(request := f"{self._unsent}choose\n")
        parts = _ANSWER.fullmatch(answer)
        if parts and answer[-1:] == b"\n" and int(parts[1]) < self._arms and not child.timed_out:
            with suppress(ValueError):
                numbers = list(map(float, parts[2].replace(b",", b" ").split()))
                if len(numbers) in (0, self._arms * self.reports):
                    self._has_answered = True
                    return int(parts[1]), numbers or None
        self._child = None
        raise self._breakdown(child, request, answer)

    def _breakdown(self, child: _Child, request: str, answer: bytes) -> Exception:
        unread, errors, status = child.stop()
        printed = (answer + unread).splitlines()
        if len(printed) > 1 and all(map(_ANSWER.fullmatch, printed)):
            return NoAgent(SURPLUS)
        if child.timed_out and answer:
            what = "answered only once its input was closed. End each answer's line, and flush it"
        elif child.timed_out:
            what = (
                f"gave no answer in {self.timeout:g} s. Read one line at a time and flush each "
                "answer, or raise the timeout"
            )
        elif answer:
            what = f"must answer with one line, an arm from 0 to {self._arms - 1}"
            what += f" and then {self._arms} numbers" * self.reports
            what += ". Print anything else to standard error"
        else:
            what = f"ended with {'signal' if status < 0 else 'status'} {abs(status)}"
        details = [
            ("sent", ", then ".join(map(repr, request.splitlines()))),
            ("received", quoted(answer.decode(errors="replace"), 200) if answer else "nothing"),
            *zip(["stderr", *[""] * len(errors)], errors),
        ]
        if not self._has_answered:
            lines = (report_line(*detail) for detail in details)
            return NoAgent("\n".join([f"The program {what}.", *lines]))
        crashed = not (answer or child.timed_out)
        return Breakdown(f"the program {what}", tuple(details), crashed, child.timed_out)


class _Child:
    """The process. Reads block, and a second thread ends a wait that is too long."""

    def __init__(self, command: Sequence[str], timeout: float) -> None:
        self._errors = TemporaryFile()  # noqa: SIM115
        pipe = subprocess.PIPE
        try:
            self._process = subprocess.Popen(
                command, 0, stdin=pipe, stdout=pipe, stderr=self._errors, start_new_session=True
            )
        except OSError as error:
            self._errors.close()
            raise NoAgent(
                f"Cannot run {quoted(command[0])}: {error.strerror}. Give the command's words "
                "apart, as in: perl agent.pl, or ./agent for a program in this folder."
            ) from None
        assert self._process.stdin
        assert self._process.stdout
        self._input, self._output = self._process.stdin, self._process.stdout
        self.timed_out, self._exchanges, self._waiting = False, 0, False
        self._stopping = Event()
        self._watcher = Thread(target=self._watch, args=(timeout,), daemon=True)
        self._watcher.start()

    def exchange(self, request: str) -> bytes:
        self._exchanges, self._waiting, answer = self._exchanges + 1, True, b""
        with suppress(OSError, ValueError):  # What it printed before it ended is still there.
            self._input.write(request.encode())
            # Where select takes no pipes, as on Windows, it raises and the read below waits.
            until = time.perf_counter() + AWAKE
            while not select([self._output], [], [], 0)[0] and time.perf_counter() < until:
                os.sched_yield()
        while b"\n" not in answer and len(answer) < LONGEST_ANSWER:
            if not (more := self._output.read(LONGEST_ANSWER)):
                break
            answer += more
        self._waiting = False
        return answer

    def stop(self) -> tuple[bytes, list[str], int]:
        """Its unread output, the end of its standard error, and its exit status."""
        self._stopping.set()
        self._watcher.join()
        with self._output, self._errors as errors:
            errors.seek(max(errors.seek(0, os.SEEK_END) - SHOWN_BYTES, 0))
            lines = errors.read().decode(errors="replace").splitlines()
            shown = ["".join(c if c.isprintable() else " " for c in line) for line in lines]
            if os.name == "posix":  # A process that escaped could keep the pipe open for ever.
                os.set_blocking(self._output.fileno(), False)
            unread = self._output.read(LONGEST_ANSWER) or b""
        return unread, [line for line in shown if line.strip()], self._process.wait()

    def _watch(self, timeout: float) -> None:
        seen, looks = 0, 0
        while looks < LOOKS and not self._stopping.wait(timeout / LOOKS):
            if self._process.poll() is not None:  # Its children may be holding the pipe open.
                break
            looks = looks + 1 if self._waiting and seen == self._exchanges else 0
            seen = self._exchanges
        self.timed_out = looks == LOOKS
        self._end()

    def _end(self) -> None:
        """Closes its input, which flushes what it held back, and then ends all that it started."""
        import psutil

        family = []
        with suppress(psutil.Error):
            if self._process.poll() is None:
                family = psutil.Process(self._process.pid).children(recursive=True)
        self._input.close()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(GRACE)
        for member in [*family, self._process]:
            with suppress(psutil.Error):
                member.kill()
        if hasattr(os, "killpg"):  # Orphans are in no family, but still in its group.
            with suppress(OSError):
                os.killpg(self._process.pid, signal.SIGKILL)
