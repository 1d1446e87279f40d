"""Commands that tell what the documents are about, and how that changes."""

from typing import Annotated

import typer

import malmoi
from malmoi.cli.options import Conditions, Csv, Json, Out, Top, where_from
from malmoi.cli.output import excerpt, show_frame


def themes(
    out: Out,
    k: Annotated[int, typer.Option("-k", "--top", min=1, help="How many themes.")] = 12,
    where: Conditions = None,
    documents: Annotated[
        bool, typer.Option("--documents", help="List each document's theme instead.")
    ] = False,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    csv: Csv = None,
    as_json: Json = False,
) -> None:
    """Find what the documents are about, without labels."""
    built = malmoi.load(out)
    found = (built.themes_of if documents else built.themes)(k, where_from(where), seed=seed)
    if not (documents or as_json or csv):
        found["example"] = found["example"].map(excerpt)
    show_frame(found, as_json=as_json, csv=csv)


def trends(
    out: Out,
    words: Annotated[list[str], typer.Argument(metavar="WORD...")],
    by: Annotated[
        list[str] | None,
        typer.Option(metavar="PERIOD", help="year, month (the default), week or day; and columns."),
    ] = None,
    where: Conditions = None,
    csv: Csv = None,
    as_json: Json = False,
) -> None:
    """Count words or phrases in each period."""
    counts = malmoi.load(out).trends(words, by or "month", where=where_from(where))
    show_frame(counts, as_json=as_json, csv=csv)


def rising(
    out: Out,
    period: Annotated[str, typer.Argument(metavar="PERIOD", help="Such as 2026-03, or FROM..TO.")],
    against: Annotated[
        str | None, typer.Option(metavar="PERIOD", help="Default: all earlier text.")
    ] = None,
    where: Conditions = None,
    k: Top = 20,
    csv: Csv = None,
    as_json: Json = False,
) -> None:
    """List the words that rose in a period."""
    words = malmoi.load(out).rising(period, against, k, where=where_from(where))
    show_frame(words, as_json=as_json, csv=csv)
