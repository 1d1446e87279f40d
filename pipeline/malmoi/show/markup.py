"""Users' text as a page or a plot may show it: without private details, and never as markup."""

from html import escape
from typing import TYPE_CHECKING

from malmoi.korean.normalize import masked

if TYPE_CHECKING:
    import pandas as pd

_LONGEST = 160  # characters in a cell
_LONG = 24  # characters from which a column is prose, and needs a line of its own on a phone


def public(text: str) -> str:
    """On one line, and without private details."""
    line = "".join(character if character.isprintable() else " " for character in masked(text))
    return masked(line)  # joining lines can bring the parts of a number together


def html_table(frame: "pd.DataFrame") -> str:
    """Each cell names its column, so that a narrow page can set a row's cells under each other."""
    names = [_cell(name) for name in frame.columns]
    rows = [[_cell(value) for value in row] for row in frame.itertuples(index=False)]
    attributes = []
    for i, (name, dtype) in enumerate(zip(names, frame.dtypes, strict=True)):
        alignment = "right" if dtype.kind in "iuf" else "left"
        kind = "prose" if any(len(row[i]) >= _LONG for row in rows) else "short"
        attributes.append(
            f'class="{kind}" data-column="{escape(name)}" style="text-align:{alignment}"'
        )
    head = _html_row("th", names, attributes)
    body = "\n".join(_html_row("td", row, attributes) for row in rows)
    return f"<table><thead>{head}</thead><tbody>\n{body}\n</tbody></table>"


def _html_row(tag: str, texts: list[str], attributes: list[str]) -> str:
    cells = zip(texts, attributes, strict=True)
    return "<tr>" + "".join(f"<{tag} {own}>{escape(text)}</{tag}>" for text, own in cells) + "</tr>"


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
