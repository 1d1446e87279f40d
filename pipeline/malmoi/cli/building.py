"""Commands that make a build, or a recipe for one."""

import errno
import os
import shlex
import signal
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

import malmoi
from malmoi.cli.options import Json
from malmoi.cli.output import print_json, printable, show_table
from malmoi.errors import InputError, MalmoiError
from malmoi.inputs.urls import hiding_credentials, scheme_of
from malmoi.korean.tags import is_noun

Encoding = Annotated[str | None, typer.Option(help="Default: UTF-8, UTF-16 or CP949, as found.")]

_DEFAULT_RECIPE = Path("malmoi.toml")
_MOST_REASONS = 5  # for rejected rows, in the summary


def _column(help: str) -> Any:
    return typer.Option(metavar="COL", help=help)


def build(
    sources: Annotated[
        list[str],
        typer.Argument(
            metavar="SOURCE...",
            help="Files, folders, globs, s3:// or database URLs, or RECIPE.toml.",
        ),
    ],
    out: Annotated[
        Path | None, typer.Option("--out", metavar="OUT", help="The folder to build into.")
    ] = None,
    text: Annotated[list[str] | None, _column("The text column; several are joined.")] = None,
    id: Annotated[str | None, _column("The id column. Default: a hash of the text.")] = None,
    label: Annotated[str | None, _column("The label column.")] = None,
    date: Annotated[str | None, _column("The date column.")] = None,
    encoding: Encoding = None,
    only: Annotated[
        list[str] | None,
        typer.Option(metavar="STAGE,...", help="Build these stages and what they need."),
    ] = None,
    assignments: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="STAGE.KEY=VALUE", help="A setting, such as lm.order=4."),
    ] = None,
    workers: Annotated[int | None, typer.Option(metavar="N", help="Default: all cores.")] = None,
    memory: Annotated[
        str | None,
        typer.Option(metavar="SIZE", help="Such as 2GB. Default: half of what is allowed."),
    ] = None,
    cluster: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Work on shards on this Dask cluster.")
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only show what would be built, and why.")
    ] = False,
    accept: Annotated[
        bool, typer.Option("--accept", help="Go live even if documents or stages were lost.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Build models from Korean text, reusing what has not changed."""
    from malmoi.cli.progress import Bar, LogLines

    choices: dict[str, Any] = {
        "out": out,
        "text": text or None,
        "id": id,
        "label": label,
        "date": date,
        "encoding": encoding,
        "only": ",".join(only or []) or None,
        "workers": workers,
        "memory": memory,
        "cluster": cluster,
        "settings": dict(_parse_assignment(given) for given in assignments or []),
    }
    watcher = Bar() if sys.stderr.isatty() else LogLines()
    with closing(watcher), _stopping_cleanly():
        if dry_run:
            steps = malmoi.dry_run(sources, watcher=watcher, **choices)
            _show_forecast(steps, as_json)
            return
        built = malmoi.build(sources, accept=accept, watcher=watcher, **choices)
    if as_json:
        print_json(built.summary)
    else:
        _summarize(built, out or built.path)


@contextmanager
def _stopping_cleanly() -> Iterator[None]:
    """Turns Ctrl-C, SIGTERM and a full disk into a message."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    safe = "The live build is whole, and the same command goes on from here."
    try:
        yield
    except KeyboardInterrupt:
        raise MalmoiError(f"The build was stopped. {safe}") from None
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise MalmoiError(
            f"The disk is full ({os.strerror(error.errno)}). Free some space. {safe}"
        ) from None


def _show_forecast(steps: list[dict[str, str]], as_json: bool) -> None:
    if as_json:
        stages = {}
        for step in steps:
            name = step.pop("stage")
            stages[name] = step
        print_json({"dry_run": True, "stages": stages})
    else:
        show_table(["stage", "action", "why"], [list(step.values()) for step in steps])


@hiding_credentials()
def _parse_assignment(given: str) -> tuple[str, str]:
    key, equals, value = given.partition("=")
    if not equals:
        raise InputError(f'--set takes STAGE.KEY=VALUE, such as lm.order=4; not "{given}".')
    return key.strip(), value.strip()


def _summarize(built: "malmoi.Build", out: Path) -> None:
    summary = built.summary
    documents, texts, rows = (
        f"{summary[key]:,} {noun}{'' if summary[key] == 1 else 's'}"
        for key, noun in (("documents", "document"), ("analyzed", "text"), ("rejected", "row"))
    )
    print(f"Build {built.id} is live: {documents}, {texts} analysed, {rows} rejected.")
    if built.summary["rejected"]:
        _show_rejections(built)
    command = shlex.join(_next_command(built, out))
    print("Try next: malmoi", printable(command))


def _show_rejections(built: "malmoi.Build") -> None:
    """A few of the reasons, each with its first row."""
    from malmoi.corpus.rejections import kinds_of

    rejected = built.arrow("rejected")
    reasons = kinds_of(rejected["reason"])
    for entry in reasons.value_counts().to_pylist()[:_MOST_REASONS]:
        reason = entry["values"]
        first_row = reasons.index(reason).as_py()
        example = rejected.slice(first_row, 1).to_pylist()[0]
        line = example["line"]  # a query's rows have none
        where = f"{example['source']}, line {line}" if line else f"a row of {example['source']}"
        print(printable(f"  {entry['counts']:,} for {reason}, such as {where}"))


def _next_command(built: "malmoi.Build", out: Path) -> list[str]:
    """A search for a common noun, if the build can search."""
    if not built.has("tfidf"):
        return ["status", str(out)]
    common = built.arrow("vocabulary")[:200].to_pylist()
    nouns = [row["term"] for row in common if is_noun(row["pos"]) and len(row["term"]) > 1]
    query = nouns[0] if nouns else common[0]["term"]
    return ["search", str(out), query]


def init(
    sources: Annotated[
        list[str], typer.Argument(metavar="SOURCE...", help="Files, folders or globs.")
    ],
    output: Annotated[
        Path, typer.Option(metavar="FILE", help="The recipe to write.")
    ] = _DEFAULT_RECIPE,
    encoding: Encoding = None,
    as_json: Json = False,
) -> None:
    """Write a commented recipe for these files."""
    from malmoi.inputs.starter import write_starter

    if any(map(scheme_of, sources)):
        raise InputError("init reads only files. For a database or a bucket, see docs/sources.md.")
    with hiding_credentials():
        write_starter(sources, output, encoding)
    if as_json:
        print_json({"recipe": str(output)})
    else:
        quoted = shlex.quote(str(output))
        print(f"Wrote {output}. Check its columns, then run: malmoi build {quoted}")
