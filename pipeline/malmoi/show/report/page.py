"""Fills the report's template. The page holds no script and loads nothing."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from importlib.resources import files
from pathlib import Path
from typing import Any

from malmoi.errors import InputError
from malmoi.show.build import Build
from malmoi.show.displays import stage_table
from malmoi.show.markup import html_table, public
from malmoi.show.plots.gallery import Gallery
from malmoi.show.plots.plot import Panels, Plot, Size
from malmoi.show.report import sections
from malmoi.support.files import exporting

# Plots are drawn for a phone and never enlarged. A wider page sets them side by side.
_PLOT_SIZE = Size(316, 420)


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
        notes += [f"{output.stage}: {note}" for note in output.notes]
    with exporting(path) as draft, ThreadPoolExecutor(1) as background:
        # The tables are found in compiled code, on another core than the plots.
        for library in ("numba", "scipy.sparse"):  # two threads must not import one at once
            import_module(library)
        findings = background.submit(list, _findings(build))
        page = template.render(
            build=build,
            sizes=sections.sizes(build),
            labels=sections.labels(build),
            figures=list(_figures(build)),
            stages=stage_table(build),
            notes=notes,
            rejected=sections.rejected(build),
            new_words=sections.new_words(build),
            change=sections.change(build),
            findings=findings.result(),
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


def _figures(build: Build) -> Iterator[dict[str, Any]]:
    """Plots. One that this build cannot give says why, and does not stop the report."""
    parts: list[tuple[str, str, Callable[[Gallery], dict[str, Any]]]] = [
        (
            "Common nouns",
            "Up to 100 of the commonest. The larger, the commoner.",
            lambda gallery: _drawn(gallery.cloud(k=100)),
        ),
        (
            "Associations",
            "The 10 commonest nouns, each with up to 4 terms that occur near it.",
            lambda gallery: _drawn(gallery.network(k=10)),
        ),
        (
            "Zipf curve",
            "Each term's count against its rank. Only a few terms are named.",
            lambda gallery: _drawn(gallery.zipf()),
        ),
        (
            "Keywords",
            "The top 10 by TF-IDF weight or, for a label, by its weight above the collection's. "
            "The number of documents is in brackets.",
            lambda gallery: _drawn(gallery.keywords(k=10)),
        ),
        (
            "Words that are used alike",
            "Up to 120 of the commonest nouns, grouped by their vectors. "
            "Words share a box if they are among each other's nearest.",
            lambda gallery: _listed(gallery.vectors(k=120)),
        ),
        (
            "Terms over time",
            "Up to 6 common nouns whose share of all terms changes most. "
            "Nearly empty periods are left out.",
            lambda gallery: _drawn(gallery.trends(k=6)),
        ),
    ]
    for title, caption, draw in parts:
        try:
            yield {"title": title, "caption": caption, **draw(Gallery(build, _PLOT_SIZE))}
        except InputError as error:
            yield {"title": title, "why_not": str(error)}


def _drawn(plot: Plot) -> dict[str, Any]:
    if isinstance(plot, Panels):
        return {"panels": plot.svgs(), "note": plot.note}
    return {"svg": plot.svg()}


def _listed(plot: Plot) -> dict[str, Any]:
    """Groups of words as text, which wraps to any width."""
    return {"groups": plot.data.sort_values("y").groupby("group")["term"].agg(list).tolist()}
