"""Every write: to a standard stream, or to a file that is replaced only once it is complete."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from shutil import copymode
from tempfile import TemporaryDirectory
from typing import Annotated, TextIO

from click.exceptions import Exit

from regret_exact.cli.parameters import Option
from regret_exact.exact.errors import InputError


def _check_destination(destination: Path) -> None:
    if ending(destination) == "toml":
        raise InputError(f"-o would write over a problem file, {str(destination)!r}. Name another.")
    if not os.path.isdir(destination.parent):
        raise InputError(f"Cannot write {str(destination)!r}: its folder does not exist.")


Output = Annotated[
    Path | None,
    Option(
        "--output", "-o", check=_check_destination, help="Write to this file, not standard output."
    ),
]


def ending(destination: Path | None) -> str:
    """Such as "json". It chooses the format where no option does."""
    return destination.suffix[1:].casefold() if destination else ""


@contextmanager
def replacing(destination: Path) -> Iterator[Path]:
    """A scratch path with the same name, which replaces the destination if the block succeeds."""
    with _reporting(repr(str(destination))):
        if destination.exists() and not destination.is_file():
            yield destination  # A device or a pipe is written to, never replaced.
            return
        target = Path(os.path.realpath(destination))
        with TemporaryDirectory(dir=target.parent, prefix=".") as folder:
            scratch = Path(folder, destination.name)
            yield scratch
            if target.exists():
                copymode(target, scratch)
            scratch.replace(target)


def emit(text: str | Iterable[str], destination: Path | None) -> None:
    """Writes a result, whole or in pieces."""
    pieces = [text] if isinstance(text, str) else text
    if destination is None:
        with _reporting("the output"):
            _print(pieces, sys.stdout)
    elif (descriptor := _descriptor(destination)) is not None:
        with _reporting(repr(str(destination))):
            _write(pieces, os.dup(descriptor))
    else:
        with replacing(destination) as scratch:
            _write(pieces, scratch)


def complain(message: str) -> None:
    with suppress(OSError):
        _print([f"error: {message}\n"], sys.stderr)


def _print(pieces: Iterable[str], stream: TextIO | None) -> None:
    if stream is None:
        raise OSError(0, "It is closed")
    stream.flush()
    if stream not in (sys.__stdout__, sys.__stderr__):
        return stream.writelines(pieces)  # The caller's own, as in a notebook.
    # Python's own streams may miss a short write, repeat a failed one at exit, or refuse μ.
    return _write(pieces, os.dup(1 if stream is sys.__stdout__ else 2))


def _write(pieces: Iterable[str], file: Path | int) -> None:
    with open(file, "w", encoding="utf-8", errors="backslashreplace", newline="\n") as stream:
        stream.writelines(pieces)


def _descriptor(path: Path) -> int | None:
    """The open file that a name like /dev/stdout stands for. Opening it again would erase it."""
    for name in (path, path.parent / path.readlink() if os.path.islink(path) else path):
        if name.name.isdecimal() and name.parent.resolve() == Path("/dev/fd").resolve():
            return int(name.name)
    return None


@contextmanager
def _reporting(what: str) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise Exit(141) from None  # The reader has had enough, as `head` does.
    except OSError as error:
        raise InputError(f"Cannot write {what}: {error.strerror}.") from None
