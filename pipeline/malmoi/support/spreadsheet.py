"""Writes a table as CSV in which users' text stays text."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")


def write_csv(frame: "pd.DataFrame", path: Path, *, for_excel: bool = True) -> None:
    """Korean Excel takes a file without a byte order mark for CP949."""
    safe = frame.map(_as_text).rename(columns=_as_text)
    encoding = "utf-8-sig" if for_excel else "utf-8"
    safe.to_csv(path, index=False, encoding=encoding, lineterminator="\r\n")


def _as_text(value: Any) -> Any:
    if isinstance(value, str) and _FORMULA.match(value):
        return f"'{value}"
    return value
