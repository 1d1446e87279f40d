"""Commands that score a build on a file, or write one."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

import malmoi
from malmoi.cli.options import Json, Model, Out
from malmoi.cli.output import print_json, show_table


class ListingCommand(TyperCommand):
    """Its help lists what the models declare. They are imported only when that help is shown."""

    def format_epilog(self, ctx: Any, formatter: Any) -> None:
        from malmoi.stages import EVALUATIONS, EXPORTS

        is_export = self.name == "export"
        title = "Formats" if is_export else "Kinds"
        names = EXPORTS if is_export else EVALUATIONS
        with formatter.section(title):
            formatter.write_text(", ".join(names))


def evaluate(
    out: Out,
    kind: Annotated[str, typer.Argument(metavar="KIND", help="One of those below.")],
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="The cases with their right answers.")
    ],
    model: Model = None,
    text: Annotated[
        str | None, typer.Option(metavar="COL", help="For perplexity and classify.")
    ] = None,
    label: Annotated[str | None, typer.Option(metavar="COL", help="For classify.")] = None,
    method: Annotated[
        str | None, typer.Option(help="For retrieval: bm25, cosine or likelihood.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Score a build on your own cases."""
    built = malmoi.load(out)
    figures = built.evaluate(kind, file, model=model, text=text, label=label, method=method)
    if as_json:
        print_json(figures)
        return
    # A figure is a single value, or a list of rows that gets a table of its own.
    scalars = [(name, value) for name, value in figures.items() if not isinstance(value, list)]
    tables = [value for value in figures.values() if isinstance(value, list) and value]
    show_table(["figure", "value"], scalars)
    for rows in tables:
        print()
        show_table(list(rows[0]), [list(row.values()) for row in rows])


def export(
    out: Out,
    format: Annotated[str, typer.Argument(metavar="FORMAT", help="One of those below.")],
    path: Annotated[Path, typer.Argument(metavar="PATH", help="The file to write.")],
    model: Model = None,
    binary: Annotated[
        bool | None, typer.Option("--binary/--no-binary", help="Default: if PATH ends in .bin.")
    ] = None,
    k: Annotated[
        int | None,
        typer.Option("-k", "--top", min=1, help="For edges, phrases, dictionary and nori."),
    ] = None,
    queries: Annotated[
        Path | None, typer.Option(metavar="FILE", help="For synonyms: a query log.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Write part of a build in a format that other tools read."""
    from malmoi.queries import review_beside
    from malmoi.queries.engines.mapping import mapping_beside

    malmoi.load(out).export(format, path, model=model, binary=binary, k=k, queries=queries)
    review = review_beside(path) if format == "synonyms" else None
    if as_json:
        written = {"format": format, "path": str(path), "bytes": path.stat().st_size}
        if review:
            written["review"] = str(review)
            written["mapping"] = str(mapping_beside(review))
        print_json(written)
    elif path.is_file():
        print(f"Wrote {path} ({path.stat().st_size:,} bytes).")
        if review:
            print(f"With nori, the engine also needs {mapping_beside(review)}.")
            print(f"Accept or refuse its rules in {review}, and name that file as rewrite.review.")
