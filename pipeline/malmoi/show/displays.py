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

        query = escape(public(self["query"]))
        rewritten = escape(public(self["rewritten"]))
        lines = [
            f"{query} → <b>{rewritten}</b>",
            "Documents: {before:,} → {after:,}".format(**self["hits"]),
        ]
        if self["related"]:
            lines.append("Related: " + escape(public(", ".join(self["related"]))))
        paragraph = f"<p>{'<br>'.join(lines)}</p>"

        rows = []
        for unknown in self["unknown"]:
            rows += _candidate_rows(unknown)
        if not rows:
            return paragraph
        columns = ["unknown", "candidate", "reason", "confidence", "outcome"]
        return paragraph + html_table(pd.DataFrame(rows, columns=columns))


def _candidate_rows(unknown: dict[str, Any]) -> list[tuple[Any, ...]]:
    text = unknown["text"]
    rows: list[tuple[Any, ...]] = []
    for candidate in unknown["candidates"]:
        word = candidate["word"]
        outcome = "replaces it" if word == unknown["replacement"] else "suggested"
        rows.append((text, word, candidate["reason"], candidate["confidence"], outcome))
    for blocked in unknown["blocked"]:
        rows.append((text, blocked["word"], blocked["reason"], None, "blocked"))
    if not rows:
        rows.append((text, None, None, None, "left as typed"))
    return rows


def stage_table(build: FinishedBuild) -> "pd.DataFrame":
    """A row per stage. A reused stage has the time of the run that made it."""
    import pandas as pd

    rows = []
    for name, output in build.manifest.stages.items():
        megabytes = sum(table.bytes for table in output.tables.values()) / 1e6
        tables = ", ".join(f"{table} {record.rows:,}" for table, record in output.tables.items())
        contents = tables or f"skipped: {output.skipped}"
        rows.append((name, round(output.seconds, 2), round(megabytes, 2), contents))
    return pd.DataFrame(rows, columns=["stage", "seconds", "MB", "rows"])


def build_html(build: FinishedBuild) -> str:
    sizes = "{documents:,} documents, {rejected:,} rejected rows".format(**build.summary)
    heading = f"<p><b>malmoi build {escape(build.id)}</b>: {sizes}</p>"
    return heading + html_table(stage_table(build))


def model_html(output: Output, model: object) -> str:
    """Its settings and, if it declares a preview, a few rows of what it has learnt."""
    settings = ", ".join(f"{name}={value}" for name, value in output.settings.items())
    heading = f"<p><b>{output.stage}</b>: {escape(public(settings))}</p>"
    preview = MODELS[output.stage].preview
    if not preview:
        return heading
    return heading + html_table(preview(model))
