"""Writes a table as an Excel workbook. Text is never read as a formula, a number or a date."""

import math
import re
from datetime import date, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from malmoi.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

_MOST_ROWS = 1_048_575  # below the header
_MOST_COLUMNS = 16_384
_LONGEST_CELL = 32_767  # UTF-16 units
_EXACT_BELOW = 10**15  # Excel rounds a number to 15 digits
_FIRST_YEAR = 1900
_ADVICE = "End the name in .csv instead."

# A workbook spells what XML cannot hold as _x001B_, so a text's own "_x001B_" is escaped too.
_ESCAPED = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")


def write_workbook(frame: "pd.DataFrame", path: Path) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    rows = _rows(frame)
    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet("Sheet1")
    sheet.freeze_panes = "A2"

    def cell_of(value: Any) -> Any:
        if not isinstance(value, str):
            return value
        cell = WriteOnlyCell(sheet, value)
        cell.data_type = "s"  # openpyxl takes =1+1 for a formula, and #N/A for an error
        cell.quotePrefix = True  # so it stays text when someone edits the cell
        return cell

    for row in rows:
        sheet.append([cell_of(value) for value in row])
    workbook.save(path)


def _rows(frame: "pd.DataFrame") -> list[list[Any]]:
    """With the header. All are checked before the first is written."""
    if len(frame) > _MOST_ROWS or len(frame.columns) > _MOST_COLUMNS:
        raise InputError(
            f"A sheet holds {_MOST_ROWS:,} rows of {_MOST_COLUMNS:,} columns, "
            f"and this table has {len(frame):,} of {len(frame.columns):,}. {_ADVICE}"
        )
    values = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
    rows = [[_storable(value) for value in row] for row in (frame.columns, *values)]
    for number, row in enumerate(rows):
        for column, value in zip(frame.columns, row, strict=True):
            if isinstance(value, str) and len(value.encode("utf-16-le")) > 2 * _LONGEST_CELL:
                raise InputError(
                    f'A cell holds {_LONGEST_CELL:,} characters, and "{column}" has more '
                    f"in row {number:,}. {_ADVICE}"
                )
    return rows


def _storable(value: Any) -> Any:
    """The value itself if Excel keeps it as it is, and otherwise its text."""
    match value:
        case None:
            return None
        case int() if abs(value) < _EXACT_BELOW:
            return value
        case float() if math.isfinite(value):
            return value
        case datetime() if value.tzinfo:
            return value.isoformat()
        case date() if value.year >= _FIRST_YEAR:
            return value
    text = str(value).encode(errors="replace").decode()  # without lone surrogates
    return _ESCAPED.sub(lambda found: f"_x{ord(found[0]):04X}_", text)
