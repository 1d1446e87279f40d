"""The command that writes the report."""

from pathlib import Path
from typing import Annotated

import typer

import malmoi
from malmoi.cli.options import Json, Out
from malmoi.cli.output import print_json

_DEFAULT_OUTPUT = Path("report.html")


def report(
    out: Out,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="The file to write.")
    ] = _DEFAULT_OUTPUT,
    as_json: Json = False,
) -> None:
    """Write one HTML file about the live build, which opens offline."""
    from malmoi.show.report.page import write_report

    with malmoi.load(out) as build:
        write_report(build, output)
    if as_json:
        print_json({"path": str(output)})
    elif output.is_file():
        print(f"Wrote {output}.")
