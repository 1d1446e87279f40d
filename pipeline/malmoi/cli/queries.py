"""Commands that take a query or a word."""

import sys
from typing import Annotated

import typer

import malmoi
from malmoi.cli.options import Conditions, Csv, Json, Model, Out, Top, where_from
from malmoi.cli.output import excerpt, printable, show_frame
from malmoi.errors import InputError


def search(
    out: Out,
    query: Annotated[str, typer.Argument(metavar="QUERY")],
    k: Top = 10,
    method: Annotated[
        str, typer.Option(help="bm25, meaning, hybrid, cosine or likelihood.")
    ] = "bm25",
    like: Annotated[
        bool, typer.Option("--like", help="QUERY is a document's id: find similar documents.")
    ] = False,
    exact: Annotated[
        bool, typer.Option("--exact", help="Search for the query as typed, without rewriting.")
    ] = False,
    where: Conditions = None,
    columns: Annotated[
        list[str] | None,
        typer.Option("--columns", "--column", metavar="COL", help="Show this column too."),
    ] = None,
    csv: Csv = None,
    as_json: Json = False,
) -> None:
    """Find the documents that match a query best."""
    from malmoi.corpus.subsets import column_names

    built = malmoi.load(out)
    if like and (where or columns):
        raise InputError("--where and --columns do not go with --like.")
    if like:
        found = built.tfidf.similar(query, k)
    else:
        chosen = where_from(where)
        shown = column_names(columns or ())
        found = built.search(query, k, method=method, where=chosen, columns=shown, exact=exact)

    searched = found.attrs.get("query", query)
    if searched != query:
        notice = f'Searching for "{searched}". Pass --exact to search as typed.'
        print(printable(notice), file=sys.stderr)
    if found.empty:
        print("No document matches.", file=sys.stderr)

    if as_json or csv:
        show_frame(found.assign(query=searched), as_json=as_json, csv=csv)
    elif not found.empty:
        excerpts = [excerpt(text) for text in found["text"]]
        show_frame(found.assign(text=excerpts), as_json=False)


def complete(
    out: Out,
    text: Annotated[str, typer.Argument(metavar="TEXT")],
    k: Top = 10,
    csv: Csv = None,
    as_json: Json = False,
) -> None:
    """List the queries that a half-typed one may become."""
    show_frame(malmoi.load(out).complete(text, k), as_json=as_json, csv=csv)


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
