"""Commands that take a query or a word."""

import sys
from typing import Annotated

import typer

import malmoi
from malmoi.cli.options import Csv, Json, Model, Out, Top
from malmoi.cli.output import printable, show_frame


def search(
    out: Out,
    query: Annotated[str, typer.Argument(metavar="QUERY")],
    k: Top = 10,
    method: Annotated[str, typer.Option(help="bm25, cosine or likelihood.")] = "bm25",
    like: Annotated[
        bool, typer.Option("--like", help="QUERY is a document's id: find similar documents.")
    ] = False,
    exact: Annotated[
        bool, typer.Option("--exact", help="Search for the query as typed, without rewriting.")
    ] = False,
    csv: Csv = None,
    as_json: Json = False,
) -> None:
    """Find the documents that match a query best."""
    built = malmoi.load(out)
    found = (
        built.tfidf.similar(query, k)
        if like
        else (built.tfidf if exact else built).search(query, k, method=method)
    )
    if found.attrs.setdefault("query", query) != query:
        print(
            printable(f'Searching for "{found.attrs["query"]}". Pass --exact to search as typed.'),
            file=sys.stderr,
        )
    if found.empty:
        print("No document matches.", file=sys.stderr)
    if as_json or csv:
        show_frame(found.assign(query=found.attrs["query"]), as_json=as_json, csv=csv)
    elif not found.empty:
        show_frame(
            found.assign(text=[t if len(t) <= 150 else t[:150] + "…" for t in found["text"]]),
            as_json=False,
        )


def similar(
    out: Out,
    word: Annotated[str, typer.Argument(metavar="WORD")],
    model: Model = None,
    k: Top = 10,
    csv: Csv = None,
    as_json: Json = False,
) -> None:
    """List the terms whose vectors are nearest to a word's."""
    show_frame(malmoi.load(out).vectors(model).similar(word, k=k), as_json=as_json, csv=csv)
