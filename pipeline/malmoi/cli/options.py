"""The arguments that several commands share."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from malmoi.errors import InputError

Out = Annotated[Path, typer.Argument(metavar="OUT", help="The folder that holds the build.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object per line.")]
Csv = Annotated[
    Path | None, typer.Option("--csv", metavar="FILE", help="Write the table to a file for Excel.")
]
Model = Annotated[
    str | None, typer.Option(help="word2vec (the default, if the build has it) or fasttext.")
]
Conditions = Annotated[
    list[str] | None,
    typer.Option(
        "--where", metavar="COL=VALUE", help="Only these documents. Dates: date=FROM..TO."
    ),
]
Top = Annotated[int, typer.Option("-k", "--top", min=1, help="How many results.")]


def where_from(pairs: list[str] | None) -> dict[str, list[str]]:
    from malmoi.corpus.subsets import conditions

    return conditions(pairs or (), "=")


def given_or_piped(arguments: list[str] | None) -> Iterator[str]:
    """The arguments or, without any, the lines of standard input as they arrive."""
    if arguments:
        yield from arguments
        return
    try:
        for line in sys.stdin:
            yield line.rstrip("\r\n")
    except UnicodeDecodeError:
        raise InputError(
            "Standard input is not UTF-8. Convert it first: iconv -f cp949 -t utf-8"
        ) from None
