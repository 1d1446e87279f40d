"""The rewrite command."""

import sys
from functools import lru_cache
from typing import TYPE_CHECKING, Annotated, Any

import typer

import malmoi
from malmoi.cli.options import Json, Out, given_or_piped
from malmoi.cli.output import print_json, printable
from malmoi.errors import InputError

if TYPE_CHECKING:
    from malmoi.queries.rewrite.log import LogSummary

_MOST_UNSOLVED = 10


def rewrite(
    out: Out,
    queries: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[QUERY]...",
            help="Default: a query log on standard input, with or without counts.",
        ),
    ] = None,
    as_json: Json = False,
) -> None:
    """Replace the words of a query that the collection does not hold."""
    from malmoi.queries.rewrite.log import LogSummary, query_and_count

    show = print_json if as_json else _show
    rewritten = lru_cache(maxsize=1 << 14)(malmoi.load(out).rewriter)
    if queries:
        for query in queries:
            show(rewritten(query))
        return
    summary = LogSummary()
    for number, line in enumerate(given_or_piped(None), start=1):
        query, count = query_and_count(line)
        try:
            result = rewritten(query)
        except InputError as error:  # one bad line does not end the log
            print(f"Line {number} is left as it is. {error}", file=sys.stderr)
            if as_json:
                print_json({"query": query, "rewritten": query, "error": str(error)})
            continue
        show(result)
        summary.add(result, count)
    _show_summary(summary)


def _show(result: Any) -> None:
    arrow = "{query} → {rewritten}  (hits: {before:,} → {after:,})"
    lines = [arrow if result["rewritten"] != result["query"] else "{query}  (hits: {before:,})"]
    lines[0] = lines[0].format(**result, **result["hits"])
    for word in result["unknown"] + result["variants"]:
        offers = ", ".join(
            "{word} ({reason}, {confidence:.2f})".format(**offer) for offer in word["candidates"]
        )
        lines.append(
            f"  {word['text']}{'' if 'blocked' in word else ' is also written'}: {offers or 'nothing near'}"
        )
        if word.get("blocked"):
            lines.append(
                "    blocked: "
                + ", ".join("{word} ({reason})".format(**entry) for entry in word["blocked"])
            )
    if result["drop"]:
        lines.append("  without {text}: {query}  (hits: {hits:,})".format(**result["drop"]))
    if result["related"]:
        lines.append("  related: " + ", ".join(result["related"]))
    print("\n".join(map(printable, lines)), flush=True)


def _show_summary(summary: "LogSummary") -> None:
    lines = [f"{summary.queries:,} queries, {summary.without_hits:,} without a hit."]
    if summary.without_hits:
        lines[0] += (
            f" Rewriting recovers {summary.recovered:,} of those ({summary.recovered / summary.without_hits:.1%})."
        )
    if summary.unsolved:
        lines.append("The commonest that are left unsolved:")
        lines += [
            f"{count:>9,}  {query}" for query, count in summary.unsolved.most_common(_MOST_UNSOLVED)
        ]
    print("\n".join(map(printable, lines)), file=sys.stderr)
