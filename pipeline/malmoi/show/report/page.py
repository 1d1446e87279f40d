"""Fills the report's template. The page holds no script and loads nothing."""

from collections.abc import Callable, Iterator
from importlib.resources import files
from pathlib import Path
from typing import Any

from malmoi.errors import InputError
from malmoi.show.build import Build
from malmoi.show.displays import stage_table
from malmoi.show.markup import html_table, public
from malmoi.show.plots.plot import Plot
from malmoi.show.report import sections
from malmoi.support.files import exporting


def write_report(build: Build, path: str | Path) -> None:
    """Write the report on a build."""
    # Imported here, after malmoi.show.plots has said what to install.
    from jinja2 import Environment, StrictUndefined

    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["table"] = html_table
    environment.filters["public"] = public
    source = files("malmoi.show.report").joinpath("page.html").read_text(encoding="utf-8")
    template = environment.from_string(source)

    notes: list[str] = []
    for output in build.manifest.stages.values():
        notes += output.notes
    with exporting(path) as draft:
        page = template.render(
            build=build,
            sizes=sections.sizes(build),
            figures=_figures(build),
            findings=_findings(build),
            stages=stage_table(build),
            notes=notes,
            rejected=sections.rejected(build),
            new_words=sections.new_words(build),
            change=sections.change(build),
        )
        draft.write_text(page, encoding="utf-8")


def _findings(build: Build) -> Iterator[dict[str, Any]]:
    """Tables. One that this build cannot give says why."""
    parts = {
        "Themes": sections.themes,
        "Rising words": sections.rising,
        "Duplicates": sections.duplicates,
    }
    for title, find in parts.items():
        try:
            caption, rows = find(build)
        except InputError as error:
            caption, rows = str(error), None
        yield {"title": title, "caption": caption, "rows": rows}


def _figures(build: Build) -> list[dict[str, str]]:
    # Lambdas, because `build.plot` itself may raise, and `_figure` is to catch that too.
    return [
        _figure("Common nouns", "The larger, the commoner.", lambda: build.plot.cloud()),
        _figure(
            "Keywords",
            "TF-IDF weight in a group, above the collection's.",
            lambda: build.plot.keywords(k=15),
        ),
        _figure(
            "Associations",
            "Common nouns, and the terms that occur near them.",
            lambda: build.plot.network(),
        ),
        _figure(
            "Word vectors", "Nouns that are used alike lie together.", lambda: build.plot.vectors()
        ),
        _figure(
            "Terms over time",
            "The common nouns whose share of all terms changes most.",
            lambda: build.plot.trends(),
        ),
        _figure("Zipf curve", "Each term's count against its rank.", lambda: build.plot.zipf()),
    ]


def _figure(title: str, caption: str, draw: Callable[[], Plot]) -> dict[str, str]:
    """A plot that this build cannot give says why, and does not stop the report."""
    figure = {"title": title, "caption": caption, "svg": "", "why_not": ""}
    try:
        figure["svg"] = draw().svg()
    except InputError as error:
        figure["why_not"] = str(error)
    return figure
