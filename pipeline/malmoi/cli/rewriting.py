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
_CACHED_QUERIES = 16_384  # a log repeats itself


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
    rewriter = malmoi.load(out).rewriter
    rewritten = lru_cache(maxsize=_CACHED_QUERIES)(rewriter)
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
    lines = [_headline(result)]
    for word in result["unknown"] + result["variants"]:
        lines += _word_lines(word)
    if result["drop"]:
        lines.append("  without {text}: {query}  (hits: {hits:,})".format(**result["drop"]))
    if result["related"]:
        lines.append("  related: " + ", ".join(result["related"]))
    print("\n".join(map(printable, lines)), flush=True)


def _headline(result: Any) -> str:
    query = result["query"]
    rewritten = result["rewritten"]
    hits = result["hits"]
    if rewritten == query:
        return f"{query}  (hits: {hits['before']:,})"
    return f"{query} → {rewritten}  (hits: {hits['before']:,} → {hits['after']:,})"


def _word_lines(word: Any) -> list[str]:
    """The candidates for an unknown word, or the other spellings of a known one."""
    is_unknown = "blocked" in word  # a variant has no such key
    heading = word["text"] if is_unknown else f"{word['text']} is also written"
    candidates = ", ".join(
        "{word} ({reason}, {confidence:.2f})".format(**entry) for entry in word["candidates"]
    )
    lines = [f"  {heading}: {candidates or 'nothing near'}"]
    if word.get("blocked"):
        blocked = ", ".join("{word} ({reason})".format(**entry) for entry in word["blocked"])
        lines.append(f"    blocked: {blocked}")
    return lines


def _show_summary(summary: "LogSummary") -> None:
    headline = f"{summary.queries:,} queries, {summary.without_hits:,} without a hit."
    if summary.without_hits:
        share = summary.recovered / summary.without_hits
        headline += f" Rewriting recovers {summary.recovered:,} of those ({share:.1%})."
    lines = [headline]
    if summary.unsolved:
        lines.append("The commonest that are left unsolved:")
        for query, count in summary.unsolved.most_common(_MOST_UNSOLVED):
            lines.append(f"{count:>9,}  {query}")
    print("\n".join(map(printable, lines)), file=sys.stderr)
