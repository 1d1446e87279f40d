"""Reads the columns that a person added to the review file, so that the next export keeps them."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from malmoi.inputs.archives import is_archive
from malmoi.inputs.formats import format_of
from malmoi.inputs.lists import UserList, read_list
from malmoi.inputs.readers.rows import name_key
from malmoi.queries.rewrite.review import REVIEW, PairKey, key_of_row

EVIDENCE = ("exported", "reason", "confidence", "searches", "typed_hits", "replacement_hits")

# Two columns may have one name, and two rows one pair. The number tells them apart.
Column = tuple[str, int]
RowKey = tuple[PairKey, int]


@dataclass
class NotedRow:
    pair: list[str]  # typed, replacement and kind, as they were written
    cells: dict[Column, str] = field(default_factory=dict)


@dataclass
class Notes:
    columns: list[Column] = field(default_factory=list)
    rows: dict[RowKey, NotedRow] = field(default_factory=dict)


def read_notes(review: Path) -> Notes:
    """Where several copies of the file have a cell, the one that was saved last counts."""
    notes = Notes()
    for path in sorted(_copies(review), key=lambda path: path.stat().st_mtime_ns):
        seen: Counter[PairKey] = Counter()
        for sheet in read_list(path, REVIEW):
            _add_sheet(notes, sheet, seen)
    return notes


def _copies(review: Path) -> Iterator[Path]:
    """The file, and what a spreadsheet's "Save as" makes of it: synonyms.review.xlsx."""
    for path in review.parent.glob("*"):
        is_list = is_archive(path) or format_of(path.name)
        is_copy = path == review or (path.stem == review.stem and is_list)
        if is_copy and path.is_file() and path.stat().st_size > 0:
            yield path


def _add_sheet(notes: Notes, sheet: UserList, seen: Counter[PairKey]) -> None:
    if not sheet.named:
        return
    added = _added_columns(sheet)
    notes.columns += [column for column in added.values() if column not in notes.columns]
    for entry, cells in zip(sheet.entries, sheet.rows, strict=True):
        pair = entry.cells[1:]
        key = key_of_row(*pair)
        row = notes.rows.setdefault((key, seen[key]), NotedRow(pair))
        seen[key] += 1
        row.cells.update({column: _cell(cells, at) for at, column in added.items()})


def _added_columns(sheet: UserList) -> dict[int, Column]:
    """By their positions."""
    assert sheet.header
    names = [name.strip() for name in sheet.header.fields]
    added = {}
    for at, column in enumerate(_numbered(names)):
        name, number = column
        is_ours = at in sheet.named.values() or (name_key(name) in EVIDENCE and number == 0)
        is_used = name or any(_cell(cells, at) for cells in sheet.rows)
        if is_used and not is_ours:
            added[at] = column
    return added


def _numbered(names: Iterable[str]) -> Iterator[Column]:
    seen: Counter[str] = Counter()
    for name in names:
        yield name, seen[name]
        seen[name] += 1


def _cell(cells: list[str], at: int) -> str:
    return cells[at] if at < len(cells) else ""
