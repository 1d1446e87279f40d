"""The rewrite command."""

import codecs
import sys
from collections.abc import Iterator
from functools import lru_cache
from io import BufferedReader
from typing import TYPE_CHECKING, Annotated, Any, cast

import typer

import malmoi
from malmoi.cli.options import Json, Out
from malmoi.cli.output import print_json, printable
from malmoi.errors import InputError

if TYPE_CHECKING:
    from malmoi.queries.rewrite.log import LogSummary

_MOST_UNSOLVED = 10
_BLOCK_BYTES = 1 << 20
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
    from malmoi.queries.rewrite.log import LogSummary, stream_log

    show = print_json if as_json else _show
    rewriter = malmoi.load(out).rewriter
    rewritten = lru_cache(maxsize=_CACHED_QUERIES)(rewriter)
    if queries:
        for query in queries:
            show(rewritten(query))
        return
    summary = LogSummary()
    for number, query, count in stream_log(_piped_blocks(), "Standard input"):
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


def _piped_blocks() -> Iterator[str]:
    """Whole lines, as many as have arrived. A file that was redirected comes at once, in any encoding."""
    from malmoi.inputs.text import decode

    stream = cast(BufferedReader, sys.stdin.buffer)
    while block := stream.read() if stream.seekable() else stream.read1(_BLOCK_BYTES):
        if block.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            block += stream.read()
        elif not block.endswith(b"\n"):
            block += stream.readline()
        yield decode(block, "Standard input")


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
