"""Users' text as a page or a plot may show it: without private details, and never as markup."""

from collections.abc import Iterable
from html import escape
from typing import TYPE_CHECKING

from malmoi.korean.normalize import masked

if TYPE_CHECKING:
    import pandas as pd

_LONGEST = 160  # characters in a cell


def public(text: str) -> str:
    """On one line, and without private details."""
    line = "".join(character if character.isprintable() else " " for character in masked(text))
    return masked(line)  # joining lines can bring the parts of a number together


def html_table(frame: "pd.DataFrame") -> str:
    alignments = ["right" if dtype.kind in "iuf" else "left" for dtype in frame.dtypes]
    head = _html_row("th", frame.columns, alignments)
    body = "\n".join(_html_row("td", row, alignments) for row in frame.itertuples(index=False))
    return f"<table><thead>{head}</thead><tbody>\n{body}\n</tbody></table>"


def _html_row(tag: str, values: Iterable[object], alignments: list[str]) -> str:
    cells = []
    for value, alignment in zip(values, alignments, strict=True):
        text = escape(_cell(value))
        cells.append(f'<{tag} style="text-align:{alignment}">{text}</{tag}>')
    return f"<tr>{''.join(cells)}</tr>"


def _cell(value: object) -> str:
    if value is None or value != value:  # only NaN differs from itself
        return ""
    if isinstance(value, float):
        return f"{value:,.1f}" if abs(value) >= 10 else f"{value:.3g}"
    if isinstance(value, int) and not isinstance(value, bool):
        return f"{value:,}"
    text = public(str(value))
    if not text and str(value).strip():
        return "(private)"
    # Cut after masking: half a number would not be found.
    return text if len(text) <= _LONGEST else text[:_LONGEST] + "…"
