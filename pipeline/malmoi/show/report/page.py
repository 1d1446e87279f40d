"""Fills the report's template. The page holds no script and loads nothing."""

from collections.abc import Callable
from importlib.resources import files
from pathlib import Path

from malmoi.errors import InputError
from malmoi.show.build import Build
from malmoi.show.displays import stage_table
from malmoi.show.markup import html_table, public
from malmoi.show.plots.plot import Plot
from malmoi.show.report import sections
from malmoi.support.files import exporting


def write_report(build: Build, path: str | Path) -> None:
    """Write the report on a build."""
    from jinja2 import Environment, StrictUndefined  # after malmoi.plots has said what to install

    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"table": html_table, "public": public}
    template = environment.from_string(
        files("malmoi.show.report").joinpath("page.html").read_text(encoding="utf-8")
    )
    plots: list[tuple[str, str, Callable[[], Plot]]] = [
        ("Common nouns", "The larger, the commoner.", lambda: build.plot.cloud()),
        (
            "Keywords",
            "TF-IDF weight in a group, above the collection's.",
            lambda: build.plot.keywords(k=15),
        ),
        (
            "Associations",
            "Common nouns, and the terms that occur near them.",
            lambda: build.plot.network(),
        ),
        ("Word vectors", "Nouns that are used alike lie together.", lambda: build.plot.vectors()),
        (
            "Terms over time",
            "The common nouns whose share of all terms changes most.",
            lambda: build.plot.trends(),
        ),
        ("Zipf curve", "Each term's count against its rank.", lambda: build.plot.zipf()),
    ]
    with exporting(path) as draft:
        page = template.render(
            build=build,
            sizes=sections.sizes(build),
            figures=[
                {"title": title, "caption": caption, **_drawn(plot)}
                for title, caption, plot in plots
            ],
            stages=stage_table(build),
            notes=[note for output in build.manifest.stages.values() for note in output.notes],
            rejected=sections.rejected(build),
            new_words=build.pmi.new_words(15).drop(columns="score") if build.has("pmi") else None,
            change=sections.change(build),
        )
        draft.write_text(page, encoding="utf-8")


def _drawn(plot: Callable[[], Plot]) -> dict[str, str]:
    """A plot that this build cannot give says why, and does not stop the report."""
    try:
        return {"svg": plot().svg(), "why_not": ""}
    except InputError as error:
        return {"svg": "", "why_not": str(error)}
