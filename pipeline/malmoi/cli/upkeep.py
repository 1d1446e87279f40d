"""Commands that look after an output folder."""

from pathlib import Path
from typing import Annotated, Any

import typer

import malmoi
from malmoi.cli.options import Json, Out, Top
from malmoi.cli.output import print_json, printable, show_table


def status(out: Out, as_json: Json = False) -> None:
    """Show the builds, and the live one's tables."""
    built = malmoi.load(out)
    builds = malmoi.history(out)
    if as_json:
        details = {"created": built.manifest.created, "tables": built.files, "builds": builds}
        print_json({**built.summary, **details})
        return

    build_rows = [(build["build"], build["documents"], build["state"]) for build in builds]
    show_table(["build", "documents", "state"], build_rows)
    print()

    stages = built.manifest.stages
    table_rows = []
    for stage, output in stages.items():
        for name, table in output.tables.items():
            table_rows.append((stage, name, table.rows, table.bytes / 1e6))
    show_table(["stage", "table", "rows", "MB"], table_rows)
    for name, output in stages.items():
        if output.skipped:
            print(printable(f"{name} was skipped: {output.skipped}."))


def diff(
    out: Out,
    old: Annotated[
        str | None, typer.Argument(metavar="[OLD]", help="Default: the build before NEW.")
    ] = None,
    new: Annotated[
        str | None, typer.Argument(metavar="[NEW]", help="Default: a held build, or the live one.")
    ] = None,
    queries: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Show how these queries' rewrites changed.")
    ] = None,
    k: Top = 20,
    as_json: Json = False,
) -> None:
    """Show what changed between two builds."""
    from malmoi.queries.rewrite.log import read_log

    logged = read_log(queries) if queries else ()
    changes = malmoi.diff(out, old, new, queries=logged, k=k)
    if as_json:
        print_json(changes)
    else:
        _show_changes(changes, k, with_rewrites=queries is not None)


def _show_changes(changes: dict[str, Any], k: int, *, with_rewrites: bool) -> None:
    documents = changes["documents"]
    sizes = "{old:,} → {new:,}".format(**documents)
    edits = "{added:,} added, {removed:,} removed, {edited:,} edited".format(**documents)
    lines = ["{old} → {new}".format(**changes), f"documents: {sizes} ({edits})"]
    for kind, ids in changes["ids"].items():
        if ids:
            rest = f" and {len(ids) - k:,} more, which --json lists" if len(ids) > k else ""
            lines.append(f"  {kind}: {', '.join(ids[:k])}{rest}")

    if "terms" in changes:
        terms = changes["terms"]
        for kind, total in terms["totals"].items():
            line = f"{total:,} {kind} terms"
            examples = ["{term} ({old:,} → {new:,})".format(**row) for row in terms[kind]]
            if examples:
                line += ": " + ", ".join(examples)
            lines.append(line)

    if with_rewrites:
        lines.append(f"{len(changes['rewrites']):,} rewrites changed")
        for row in changes["rewrites"]:
            lines.append("  {query}: {old} → {new}".format(**row))
    print("\n".join(map(printable, lines)))


def rollback(
    out: Out,
    build: Annotated[
        str | None, typer.Argument(metavar="[BUILD]", help="Default: the one before the live one.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Make an earlier build live again."""
    _show_live(malmoi.rollback(out, build), as_json)


def accept(out: Out, as_json: Json = False) -> None:
    """Make the build that was held back live."""
    _show_live(malmoi.accept(out), as_json)


def _show_live(build: str, as_json: bool) -> None:
    if as_json:
        print_json({"build": build})
    else:
        print(f"Build {build} is live.")


def verify(out: Out, as_json: Json = False) -> None:
    """Check every file against its checksum, and set damaged ones aside."""
    faults = malmoi.verify(out)
    if as_json:
        print_json({"ok": not faults, "faults": faults})
    elif faults:
        for fault in faults:
            print(printable("{problem}: {file}".format(**fault)))
        print(
            "Build again to make the live build whole. "
            "An earlier build that lost files of its own is dropped."
        )
    else:
        print("Every file is whole.")
    if faults:
        raise typer.Exit(1)


def prune(
    out: Out,
    keep: Annotated[int | None, typer.Option(min=1, help="Default: as the recipe said.")] = None,
    as_json: Json = False,
) -> None:
    """Remove all but the last builds, and whatever only they needed."""
    removed = malmoi.prune(out, keep)
    if as_json:
        print_json({"removed": removed})
    elif removed:
        print(f"Removed {', '.join(removed)}.")
    else:
        print("No build was removed.")
