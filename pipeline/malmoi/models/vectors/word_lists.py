"""Reads the word lists that vectors are judged on."""

import csv
import math
import re
import unicodedata
from pathlib import Path
from typing import TypeVar

from malmoi.errors import InputError
from malmoi.inputs.lists import read_entries

T = TypeVar("T")

_SEPARATORS = "\t,;|"
_HEADING = re.compile(
    r"[a-d]|(w|word|term|synonym|source|target|left|right|단어|낱말|어휘|표제어|유의어|동의어|비슷한 ?말)[ _]?[a-d\d]?",
    re.IGNORECASE,
)


def read_words(path: Path, columns: int) -> list[list[str]]:
    """Lines of so many words each."""
    rows = _rows(path, columns)
    has_header = all(_HEADING.fullmatch(cell) for cell in rows[0][1])
    return _not_empty([cells for _, cells in rows[has_header:]], path)


def read_scored_pairs(path: Path) -> list[tuple[str, str, float]]:
    pairs = []
    for position, (line, (first, second, score)) in enumerate(_rows(path, 3)):
        if (value := _number(score)) is not None:
            pairs.append((first, second, value))
        elif position:  # the first line may be a header
            raise InputError(f'{path}, line {line}: the score "{score}" is not a number.')
    return _not_empty(pairs, path)


def _rows(path: Path, columns: int) -> list[tuple[int, list[str]]]:
    """The numbered lines' cells. A line that starts with `:` names a section, as in word2vec's analogy questions."""
    lines = [
        (n, unicodedata.normalize("NFC", text))
        for n, text in read_entries(path)
        if not text.startswith(":")
    ]
    lines = _not_empty([(n, text) for n, text in lines if text.strip(f'{_SEPARATORS} "')], path)
    separator = next(
        (mark for mark in _SEPARATORS if 2 * sum(mark in text for _, text in lines) > len(lines)),
        " ",
    )
    rows = []
    for line, text in lines:
        try:
            cells = next(csv.reader([text], delimiter=separator, skipinitialspace=True))
        except csv.Error as error:
            raise InputError(f"{path}, line {line}: {error}.") from None
        cells = [cell.strip() for cell in cells if cell.strip()]
        if len(cells) != columns:
            raise InputError(
                f'{path}, line {line}: "{text[:80]}" should have {columns} values, but has {len(cells)}. '
                "Separate them by tabs or commas, and start any other line with #."
            )
        rows.append((line, cells))
    return rows


def _number(text: str) -> float | None:
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def _not_empty(rows: list[T], path: Path) -> list[T]:
    if not rows:
        raise InputError(f"{path} holds no words.")
    return rows
