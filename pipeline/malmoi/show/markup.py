"""Users' text as a page or a plot may show it: without private details, and never as markup."""

from collections.abc import Iterable
from html import escape
from typing import TYPE_CHECKING

from malmoi.korean.normalize import masked

if TYPE_CHECKING:
    import pandas as pd

_LONGEST = 160  # characters in a cell


def public(text: str) -> str:
    """On one line, without URLs, e-mail addresses, telephone and registration numbers."""
    line = "".join(character if character.isprintable() else " " for character in masked(text))
    return masked(line)  # joining lines can bring the parts of a number together


def html_table(frame: "pd.DataFrame") -> str:
    sides = ["right" if dtype.kind in "iuf" else "left" for dtype in frame.dtypes]

    def line(tag: str, values: Iterable[object]) -> str:
        cells = zip(sides, map(escape, map(_cell, values)), strict=True)
        return (
            "<tr>"
            + "".join(f'<{tag} style="text-align:{side}">{text}</{tag}>' for side, text in cells)
            + "</tr>"
        )

    body = "\n".join(line("td", row) for row in frame.itertuples(index=False))
    return f"<table><thead>{line('th', frame.columns)}</thead><tbody>\n{body}\n</tbody></table>"


def _cell(value: object) -> str:
    if value is None or value != value:  # NaN
        return ""
    if isinstance(value, int | float) and not isinstance(value, bool):
        return (
            f"{value:,}"
            if isinstance(value, int)
            else f"{value:,.1f}"
            if abs(value) >= 10
            else f"{value:.3g}"
        )
    text = public(str(value)) or ("(private)" if str(value).strip() else "")
    return (
        text if len(text) <= _LONGEST else text[:_LONGEST] + "…"
    )  # cut last: half a number would not be found
