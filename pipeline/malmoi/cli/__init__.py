"""The `malmoi` command.

Commands parse, call the library and show. They import the library late, so that help is quick.
"""

import os
import sys

import typer

from malmoi.cli import (
    building,
    classify,
    counting,
    duplicates,
    files,
    overview,
    queries,
    report,
    rewriting,
    serve,
    text,
    upkeep,
)
from malmoi.errors import MalmoiError
from malmoi.support.startup import collect_rarely

app = typer.Typer(
    help="Language models, TF-IDF, PMI, word vectors and query repair from Korean text.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
_COMMANDS = (
    building.build,
    building.init,
    upkeep.status,
    upkeep.diff,
    upkeep.verify,
    upkeep.rollback,
    upkeep.accept,
    upkeep.prune,
    text.analyze,
    rewriting.rewrite,
    queries.search,
    queries.complete,
    queries.similar,
    counting.keywords,
    counting.topics,
    counting.collocations,
    counting.associations,
    counting.new_words,
    overview.themes,
    overview.trends,
    overview.rising,
    duplicates.duplicates,
    text.score,
    text.next_tokens,
    text.generate,
    classify.classify,
    files.evaluate,
    files.export,
    report.report,
    serve.serve,
)
for command in _COMMANDS:
    if command is text.next_tokens:
        app.command("next")(command)
    elif command in (files.evaluate, files.export):
        app.command(cls=files.ListingCommand)(command)
    else:
        app.command()(command)


def main() -> None:
    # Under cron the locale may be ASCII, and a Windows pipe is CP949.
    _set_encoding(sys.stdin, "utf-8-sig", errors="strict")
    _set_encoding(sys.stdout, "utf-8", errors="replace")
    _set_encoding(sys.stderr, "utf-8", errors="replace")
    collect_rarely()
    try:
        app(prog_name="malmoi")
    except MalmoiError as error:
        summary = getattr(error, "summary", {})  # of a build that was held back
        _fail(str(error), error.exit_status, **summary)
    except OSError as error:
        where = f": {os.fsdecode(error.filename)}" if error.filename else ""
        _fail(f"{error.strerror or error}{where}", 1)


def _set_encoding(stream: object, encoding: str, errors: str) -> None:
    if hasattr(stream, "reconfigure"):
        stream.reconfigure(encoding=encoding, errors=errors)


def _fail(message: str, status: int, **details: object) -> None:
    from malmoi.cli.output import print_json, printable

    print(f"malmoi: {printable(message)}", file=sys.stderr)
    if "--json" in sys.argv:
        print_json({**details, "error": message})
    sys.exit(status)
