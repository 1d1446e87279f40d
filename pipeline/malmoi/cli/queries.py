"""Commands that take a query or a word."""

import sys
from typing import Annotated

import typer

import malmoi
from malmoi.cli.options import Csv, Json, Model, Out, Top
from malmoi.cli.output import printable, show_frame

_LONGEST_EXCERPT = 150  # characters of a document in the table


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
    if like:
        found = built.tfidf.similar(query, k)
    elif exact:
        found = built.tfidf.search(query, k, method=method)
    else:
        found = built.search(query, k, method=method)

    searched = found.attrs.get("query", query)
    if searched != query:
        notice = f'Searching for "{searched}". Pass --exact to search as typed.'
        print(printable(notice), file=sys.stderr)
    if found.empty:
        print("No document matches.", file=sys.stderr)

    if as_json or csv:
        show_frame(found.assign(query=searched), as_json=as_json, csv=csv)
    elif not found.empty:
        excerpts = [_excerpt(text) for text in found["text"]]
        show_frame(found.assign(text=excerpts), as_json=False)


def _excerpt(text: str) -> str:
    return text if len(text) <= _LONGEST_EXCERPT else text[:_LONGEST_EXCERPT] + "…"


def similar(
    out: Out,
    word: Annotated[str, typer.Argument(metavar="WORD")],
    model: Model = None,
    k: Top = 10,
    csv: Csv = None,
    as_json: Json = False,
) -> None:
    """List the terms whose vectors are nearest to a word's."""
    neighbours = malmoi.load(out).vectors(model).similar(word, k=k)
    show_frame(neighbours, as_json=as_json, csv=csv)
