"""The command that lists duplicate documents."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

import malmoi
from malmoi.cli.options import Csv, Json, Out
from malmoi.cli.output import excerpt, show_frame, show_table

if TYPE_CHECKING:
    import pandas as pd

_GROUPS_SHOWN = 20
_TEXTS_SHOWN = 3  # of a group


def duplicates(
    out: Out,
    threshold: Annotated[
        float, typer.Option(help="The least similarity, up to 1 for exact duplicates.")
    ] = 0.8,
    k: Annotated[
        int | None,
        typer.Option(
            "-k",
            "--top",
            min=1,
            help=f"How many groups. Default: {_GROUPS_SHOWN}, or all with --csv and --json.",
        ),
    ] = None,
    csv: Csv = None,
    as_json: Json = False,
) -> None:
    """List the groups of documents that are the same or nearly so."""
    built = malmoi.load(out)
    found = built.duplicates(threshold)
    print(_summary(found, built.summary["documents"]), file=sys.stderr)

    texts = built.stored("documents").read("id", "text").to_pandas()
    found = found.merge(texts, on="id", how="left")
    if as_json or csv:
        show_frame(found[found["group"] <= (k or len(found))], as_json=as_json, csv=csv)
    elif not found.empty:
        _show_groups(found[found["group"] <= (k or _GROUPS_SHOWN)])


def _summary(found: "pd.DataFrame", documents: int) -> str:
    if found.empty:
        return "No document has a duplicate."
    groups = found["group"].nunique()
    noun = "group" if groups == 1 else "groups"
    return f"{len(found):,} of {documents:,} documents have a duplicate, in {groups:,} {noun}."


def _show_groups(found: "pd.DataFrame") -> None:
    """Each group's commonest wordings, with the number of their copies and the id of the first."""
    rows = []
    for group, documents in found.groupby("group"):
        wordings = documents.groupby("text", sort=False)["id"].agg(["size", "first"])
        wordings = wordings.sort_values("size", ascending=False, kind="stable")
        heading: list[object] = [group, len(documents)]
        for text, copies, first in wordings.head(_TEXTS_SHOWN).itertuples():
            rows.append([*heading, copies, first, excerpt(text)])
            heading = [None, None]
        if others := int(wordings["size"].iloc[_TEXTS_SHOWN:].sum()):
            rows.append([None, None, None, None, f"and {others:,} more"])
    show_table(["group", "documents", "copies", "id", "text"], rows)
