"""Commands that look after an output folder."""

from pathlib import Path
from typing import Annotated

import typer

import malmoi
from malmoi.cli.options import Json, Out, Top
from malmoi.cli.output import print_json, printable, show_table


def status(out: Out, as_json: Json = False) -> None:
    """Show the builds, and the live one's tables."""
    built, builds = malmoi.load(out), malmoi.history(out)
    if as_json:
        print_json(
            {
                **built.summary,
                "created": built.manifest.created,
                "tables": built.files,
                "builds": builds,
            }
        )
        return
    show_table(
        ["build", "documents", "state"], [(b["build"], b["documents"], b["state"]) for b in builds]
    )
    print()
    stages = built.manifest.stages
    rows = [
        (s, name, t.rows, t.bytes / 1e6)
        for s, output in stages.items()
        for name, t in output.tables.items()
    ]
    show_table(["stage", "table", "rows", "MB"], rows)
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

    found = malmoi.diff(out, old, new, queries=read_log(queries) if queries else (), k=k)
    if as_json:
        print_json(found)
        return
    lines = ["{old} → {new}".format(**found)]
    lines += [
        "documents: {old:,} → {new:,} ({added:,} added, {removed:,} removed, {edited:,} edited)".format(
            **found["documents"]
        )
    ]
    for kind, total in found.get("terms", {}).get("totals", {}).items():
        terms = ", ".join(
            "{term} ({old:,} → {new:,})".format(**row) for row in found["terms"][kind]
        )
        lines.append(f"{total:,} {kind} terms" + (f": {terms}" if terms else ""))
    lines += [f"{len(found['rewrites']):,} rewrites changed"] if queries else []
    lines += ["  {query}: {old} → {new}".format(**row) for row in found["rewrites"]]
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
        print("\n".join(printable("{problem}: {file}".format(**fault)) for fault in faults))
        print(
            "Build again to make the live build whole. An earlier build that lost files of its own is dropped."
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
    else:
        print(f"Removed {', '.join(removed)}." if removed else "No build was removed.")
