"""The options of every command that writes a document."""

from dataclasses import dataclass
from typing import Annotated, TypedDict

from regret_exact.cli.options import NotationName, Symbols, read_symbols
from regret_exact.cli.output import Output, emit, ending
from regret_exact.cli.parameters import Option
from regret_exact.exact.errors import InputError
from regret_exact.exact.gate import one_of
from regret_exact.notes.document import FORMATS, Document
from regret_exact.notes.layout import Page
from regret_exact.notes.printer import Printer
from regret_exact.problems.lists import items

Width = Annotated[str, Option(metavar="article|beamer|twocolumn|EMS", help="Where it will be set.")]

_ENDINGS = {"tex": "latex", "md": "markdown", "rmd": "markdown", "qmd": "quarto", "yml": "quarto"}


@dataclass(frozen=True)
class PageOptions:
    """Which part of a document is written, in what format, and where to."""

    piece: Annotated[
        list[str] | None,
        Option(
            metavar="LIST",
            help="Only these tables, equations, trees or theorems; 'list' names them.",
        ),
    ] = None
    define: Annotated[
        bool, Option(help="Define the terms. Leave that out if your text has done it.")
    ] = True
    width: Width = "article"
    format: Annotated[
        str | None,
        Option(metavar="|".join(FORMATS), help="By default, what the ending of -o says."),
    ] = None
    standalone: Annotated[bool, Option(help="A whole document, not a fragment to include.")] = False
    output: Output = None

    def read_format(self, default: str = "latex", *others: str) -> str:
        """The format that is named, or else the one that the output's ending implies."""
        if ending(self.output) == "pdf":
            raise InputError("This writes no PDF. Use --standalone -o FILE.tex, and then pdflatex.")
        Page.of(self.width)
        if self.format is None:
            return _ENDINGS.get(ending(self.output), default)
        named = _ENDINGS.get(self.format.casefold(), self.format)
        return one_of(named, "format", (*others, *FORMATS))

    def screen_format(self, styled: object, *others: str) -> str:
        """For a command that writes plain text unless an option asks for typesetting."""
        styled = styled or self.piece or self.standalone or self.width != "article"
        format = self.read_format("latex" if styled else "text", "text", *others)
        if styled and format not in FORMATS:
            raise InputError(
                "Options for typesetting, such as --piece and --notation, need --format latex, "
                "markdown or quarto."
            )
        return format

    def text(self, document: Document, format: str) -> str:
        names = [name for text in self.piece or () for name in items(text, "--piece")]
        if names == ["list"]:
            return "".join(f"{name}\n" for name in document.pieces)
        chosen = document.piece(*names) if names else document
        return chosen.render(format, self.standalone, width=self.width, define=self.define)

    def write(self, document: Document, format: str) -> None:
        emit(self.text(document, format), self.output)


class LayoutKeywords(TypedDict):
    """Keyword arguments for `derive` and `exercises`."""

    compact: bool
    notation: str | None
    symbols: dict[str, str]
    numbers: str
    decimal_comma: bool
    digits: int


@dataclass(frozen=True)
class LayoutOptions:
    """How a derivation is set out and its numbers are printed."""

    compact: Annotated[bool, Option(help="Fewer steps and less prose.")] = False
    notation: NotationName = None
    symbol: Symbols = None
    numbers: Annotated[
        str, Option(metavar="auto|fractions|decimals", help="auto follows the inputs.")
    ] = "auto"
    decimal_comma: Annotated[bool, Option(help="0,60 for 0.60.")] = False
    digits: Annotated[int, Option(help="Significant digits of a rounded number.")] = Printer.digits

    def read(self) -> LayoutKeywords:
        return LayoutKeywords(
            compact=self.compact,
            notation=self.notation,
            symbols=read_symbols(self.symbol, self.notation),
            numbers=self.numbers,
            decimal_comma=self.decimal_comma,
            digits=self.digits,
        )
