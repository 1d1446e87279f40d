"""Shows results on standard output."""

import json
import math
import re
import shutil
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

_LONGEST_EXCERPT = 150  # characters of a document in a table
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]+")


def printable(text: str) -> str:
    """Users' text on one line, unable to send the terminal a command."""
    return _CONTROL.sub(" ", text)


def excerpt(text: str) -> str:
    return text if len(text) <= _LONGEST_EXCERPT else text[:_LONGEST_EXCERPT] + "…"


def print_json(value: Mapping[str, Any]) -> None:
    """JSON has no infinity and no NaN: they are null."""
    finite = {name: None if _is_missing(item) else item for name, item in value.items()}
    print(json.dumps(finite, ensure_ascii=False), flush=True)


def show_frames(
    frames: Iterable["pd.DataFrame"], *, as_json: bool, csv: Path | None = None
) -> None:
    """Each as it comes or, in a file, all together."""
    if csv is None:
        for frame in frames:
            show_frame(frame, as_json=as_json)
        return
    parts = list(frames)
    if parts:
        import pandas as pd

        show_frame(pd.concat(parts), as_json=as_json, csv=csv)


def show_frame(frame: "pd.DataFrame", *, as_json: bool, csv: Path | None = None) -> None:
    if csv:
        from malmoi.support.files import exporting
        from malmoi.support.spreadsheet import write_csv

        with exporting(csv) as draft:
            write_csv(frame, draft, suffix=csv.suffix)
        print(f"Wrote {len(frame):,} rows to {csv}.", file=sys.stderr)
        if not as_json:
            return
    rows = frame.to_dict("records")
    if as_json:
        for row in rows:
            print_json(row)
    else:
        show_table(list(frame.columns), [list(row.values()) for row in rows])


def show_table(header: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    """Columns that line up with Hangul. On a terminal a line is cut at the window's edge."""
    from rich.cells import cell_len, set_cell_size

    lines = [list(header)]
    for row in rows:
        lines.append([_cell(value) for value in row])
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    right_aligned = [_has_numbers(rows, column) for column in range(len(header))]
    window = shutil.get_terminal_size().columns if sys.stdout.isatty() else math.inf

    for line in lines:
        cells = []
        for cell, width, to_right in zip(line, widths, right_aligned, strict=True):
            padding = " " * (width - cell_len(cell))
            cells.append(padding + cell if to_right else cell + padding)
        text = "  ".join(cells).rstrip()
        if cell_len(text) > window:
            text = set_cell_size(text, int(window) - 1) + "…"
        print(text)


def _has_numbers(rows: Sequence[Sequence[Any]], column: int) -> bool:
    return any(isinstance(row[column], int | float) for row in rows)


def _is_missing(value: Any) -> bool:
    return isinstance(value, float) and not math.isfinite(value)


def _cell(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, float):
        if math.isnan(value):
            return ""
        if 0 < abs(value) < 0.001:
            return f"{value:.2e}"
        return f"{value:,.3f}"
    if isinstance(value, int):
        return f"{value:,}"
    return printable(str(value))
