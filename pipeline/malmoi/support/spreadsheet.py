"""Writes a table as CSV or as a workbook, in which users' text stays text."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

from malmoi.errors import InputError
from malmoi.support.workbook import write_workbook

if TYPE_CHECKING:
    import pandas as pd

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_OTHER_SPREADSHEETS = ".xls .xlsb .xlsm .xlt .xltm .xltx .ods .fods .numbers .cell".split()


def write_csv(
    frame: "pd.DataFrame", path: Path, *, for_excel: bool = True, suffix: str | None = None
) -> None:
    """A name that ends in .xlsx gets a workbook. For a draft, `suffix` is that of its final name."""
    suffix = (path.suffix if suffix is None else suffix).lower()
    if suffix in _OTHER_SPREADSHEETS:
        raise InputError(f"malmoi does not write {suffix} files. End the name in .xlsx or .csv.")
    if suffix == ".xlsx":
        write_workbook(frame, path)
        return
    safe = frame.map(_as_text).rename(columns=_as_text)
    # Korean Excel takes a file without a byte order mark for CP949.
    encoding = "utf-8-sig" if for_excel else "utf-8"
    safe.to_csv(path, index=False, encoding=encoding, lineterminator="\r\n")


def _as_text(value: Any) -> Any:
    if isinstance(value, str) and _FORMULA.match(value):
        return f"'{value}"
    return value
