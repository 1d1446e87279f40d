"""Commands that show what the counting models found."""

from typing import Annotated

import typer

import malmoi
from malmoi.cli.options import Conditions, Csv, Json, Out, Top, where_from
from malmoi.cli.output import show_frame
from malmoi.errors import InputError

Measure = Annotated[
    str | None, typer.Option(metavar="MEASURE", help="Rank by count, pmi, ppmi, npmi or llr.")
]


def keywords(
    out: Out,
    doc: Annotated[str | None, typer.Option(metavar="ID", help="Of one document.")] = None,
    label: Annotated[
        str | None, typer.Option(metavar="L", help="Of one label, or one group of --by.")
    ] = None,
    by: Annotated[
        list[str] | None,
        typer.Option(metavar="COL", help="Per value of columns, or per year, month, week, day."),
    ] = None,
    where: Conditions = None,
    k: Top = 10,
    csv: Csv = None,
    as_json: Json = False,
) -> None:
    """List the terms that describe a document, a label, each group or the collection."""
    terms = malmoi.load(out).tfidf.keywords(
        doc=doc, label=label, by=by or None, k=k, where=where_from(where)
    )
    show_frame(terms, as_json=as_json, csv=csv)


def topics(
    out: Out,
    label: Annotated[
        str | None, typer.Argument(metavar="[LABEL]", help="Default: every label.")
    ] = None,
    text: Annotated[
        list[str] | None, typer.Option("--text", help="Score this text under each label instead.")
    ] = None,
    where: Conditions = None,
    k: Top = 10,
    csv: Csv = None,
    as_json: Json = False,
) -> None:
    """List each label's own words, or score texts under each label."""
    model = malmoi.load(out).topics
    if text and where:
        raise InputError("--where does not go with --text.")
    if text:
        show_frame(model.score(text), as_json=as_json, csv=csv)
        return
    if label is None:
        words = model.words_by_label(k, where=where_from(where))
    else:
        words = model.words(label, k, where=where_from(where))
        words.insert(0, "label", label)
    show_frame(words, as_json=as_json, csv=csv)


def collocations(
    out: Out,
    word: Annotated[
        str | None, typer.Argument(metavar="[WORD]", help="Default: the whole collection.")
    ] = None,
    by: Measure = None,
    k: Top = 20,
    csv: Csv = None,
    as_json: Json = False,
) -> None:
    """List pairs of terms that stand next to each other."""
    pairs = malmoi.load(out).pmi.collocations(word, k, by=by)
    show_frame(pairs, as_json=as_json, csv=csv)


def associations(
    out: Out,
    word: Annotated[str, typer.Argument(metavar="WORD")],
    by: Measure = None,
    where: Conditions = None,
    k: Top = 10,
    csv: Csv = None,
    as_json: Json = False,
) -> None:
    """List the terms that occur near a word."""
    terms = malmoi.load(out).pmi.associations(word, k, by=by, where=where_from(where))
    show_frame(terms, as_json=as_json, csv=csv)


def new_words(
    out: Out,
    min_count: Annotated[int, typer.Option(min=1)] = 5,
    k: Top = 30,
    csv: Csv = None,
    as_json: Json = False,
) -> None:
    """List recurring words that Kiwi cuts up or does not know."""
    words = malmoi.load(out).pmi.new_words(k, min_count=min_count)
    show_frame(words, as_json=as_json, csv=csv)
