"""What a build, a model and a rewrite show in a notebook cell."""

from html import escape
from typing import TYPE_CHECKING, Any

from malmoi.builds.finished import FinishedBuild
from malmoi.show.markup import html_table, public
from malmoi.stages import MODELS
from malmoi.store.manifest import Output

if TYPE_CHECKING:
    import pandas as pd


class Rewrite(dict[str, Any]):
    """A rewrite's result: plain JSON data, which a notebook shows as a table."""

    def _repr_html_(self) -> str:
        import pandas as pd

        query, rewritten = (escape(public(self[name])) for name in ("query", "rewritten"))
        lines = [
            f"{query} → <b>{rewritten}</b>",
            "Documents: {before:,} → {after:,}".format(**self["hits"]),
        ]
        if self["related"]:
            lines.append("Related: " + escape(public(", ".join(self["related"]))))
        rows = [row for unknown in self["unknown"] for row in _explained(unknown)]
        table = pd.DataFrame(
            rows, columns=["unknown", "candidate", "reason", "confidence", "outcome"]
        )
        return f"<p>{'<br>'.join(lines)}</p>{html_table(table) if rows else ''}"


def _explained(unknown: dict[str, Any]) -> list[tuple[Any, ...]]:
    text, chosen = unknown["text"], unknown["replacement"]
    rows = [
        (
            text,
            c["word"],
            c["reason"],
            c["confidence"],
            "replaces it" if c["word"] == chosen else "suggested",
        )
        for c in unknown["candidates"]
    ]
    rows += [(text, c["word"], c["reason"], None, "blocked") for c in unknown["blocked"]]
    return rows or [(text, None, None, None, "left as typed")]


def stage_table(build: FinishedBuild) -> "pd.DataFrame":
    """A row per stage. A reused stage has the time of the run that made it."""
    import pandas as pd

    rows = []
    for name, output in build.manifest.stages.items():
        megabytes = sum(table.bytes for table in output.tables.values()) / 1e6
        tables = ", ".join(f"{table} {record.rows:,}" for table, record in output.tables.items())
        rows.append(
            (
                name,
                round(output.seconds, 2),
                round(megabytes, 2),
                tables or f"skipped: {output.skipped}",
            )
        )
    return pd.DataFrame(rows, columns=["stage", "seconds", "MB", "rows"])


def build_html(build: FinishedBuild) -> str:
    sizes = "{documents:,} documents, {rejected:,} rejected rows".format(**build.summary)
    return f"<p><b>malmoi build {escape(build.id)}</b>: {sizes}</p>{html_table(stage_table(build))}"


def model_html(output: Output, model: object) -> str:
    """Its settings and, if it declares a preview, a few rows of what it has learnt."""
    settings = ", ".join(f"{name}={value}" for name, value in output.settings.items())
    heading = f"<p><b>{output.stage}</b>: {escape(public(settings))}</p>"
    preview = MODELS[output.stage].preview
    return heading + html_table(preview(model)) if preview else heading
