"""The Markdown cells of a Jupyter notebook, each row with its line in the file."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import replace

from regret_exact.documents.formats import markdown
from regret_exact.documents.formats.segments import Segment, Source
from regret_exact.exact.errors import InputError

_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"')
_SOURCE = re.compile(rf'"source"\s*:\s*({_STRING.pattern}|\[(?:[\s,]*+{_STRING.pattern})*+\s*\])')


def read(source: Source) -> Iterator[Segment]:
    try:
        notebook = json.loads(source.text)
        sheets = notebook.get("worksheets", [notebook])  # Only format 3 has them.
        cells = [cell for sheet in sheets for cell in sheet["cells"]]
        texts = ["".join(x["source"]) if x["cell_type"] == "markdown" else "" for x in cells]
    except (ValueError, RecursionError, AttributeError, TypeError, KeyError) as error:
        line = f":{error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
        raise InputError(
            f"{source.file}{line}: It is not a notebook. Save it again from Jupyter."
        ) from None
    stored = _stored_cells(source)
    for number, text in enumerate(texts, 1):
        if text:
            lines = next((lines for cell, lines in stored if cell == text), [1])
            text = re.sub("\r\n?", "\n", text)
            yield from markdown.read(replace(source, text=text, lines=lines, cell=number))
        yield "\n\n"


def _stored_cells(source: Source) -> Iterator[tuple[str, list[int]]]:
    """Each cell's text, with the line of each row, since parsed JSON has no positions."""
    for found in _SOURCE.finditer(source.text):
        parts, lines = ["\n"], []
        for string in _STRING.finditer(source.text, *found.span(1)):
            part = json.loads(string[0])
            starts = parts[-1].endswith("\n") + part[:-1].count("\n")
            lines += [source.row(string.start()) + 1] * starts
            parts.append(part)
        yield "".join(parts[1:]), lines or [1]
