"""Sorts the rows of the sources into usable and rejected ones."""

import json
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from malmoi.errors import InputError
from malmoi.inputs.columns import DocumentColumns
from malmoi.inputs.readers.grid import REPEATED_HEADER, TITLE
from malmoi.inputs.readers.rows import Rows, name_key, storable
from malmoi.inputs.sample import sampled
from malmoi.inputs.settings import LONGEST_TEXT, DocumentsSettings
from malmoi.inputs.sources import Source
from malmoi.support.arrays import hashes_of

# What may be rejected by default, whichever is more.
_USUAL_SHARE = 0.05
_USUAL_ROWS = 10
_HARMLESS = ("empty row", "no article", REPEATED_HEADER, TITLE)  # these lose nothing


class Rejected(NamedTuple):
    source: str
    line: int
    reason: str
    raw: str


class Intake:
    def __init__(self, settings: DocumentsSettings, crashes: Sequence[int], scratch: Path) -> None:
        self._scratch = scratch
        self._settings = settings
        self._crashes = np.array(crashes, np.uint64)
        self._usable = 0
        self._spellings: dict[str, str] = {}  # of each column, as the first source has it
        self.rejected: list[Rejected] = []
        self.notes: list[str] = []

    def usable(self, source: Source) -> Iterator[pa.Table]:
        for sample, batches in sampled(source.read(self._settings), self._settings, self._scratch):
            name = f"{source.name}, {sample.part}" if sample.part else source.name
            self.notes += [f"{name}: {note}" for note in sample.notes]
            columns = None
            if len(sample.table):
                columns = DocumentColumns(self._respelled(sample), name, self._settings)
            for rows in batches:
                rejected = [
                    Rejected(name, row.line, row.reason, storable(row.raw))
                    for row in rows.unreadable
                ]
                if columns and len(rows.table):
                    table = self._sorted_out(self._respelled(rows), columns, name, rejected)
                    self._usable += len(table)
                    if len(table):
                        yield table
                self.rejected += sorted(rejected)
            if columns:
                self.notes += columns.notes()

    def check(self) -> None:
        """Stop where so much was rejected that the input is probably being misread."""
        lost = [row for row in self.rejected if row.reason not in _HARMLESS]
        cause = "The input has no rows."
        if lost:
            ((reason, times),) = Counter(row.reason for row in lost).most_common(1)
            first = next(row for row in lost if row.reason == reason)
            cause = f"{times:,} were rejected for: {reason} (the first is {first.source}, line {first.line})."
        if not self._usable:
            raise InputError(f"There is no usable text to build from. {cause}")
        rows = self._usable + len(lost)
        share = self._settings.max_rejected
        most = max(_USUAL_SHARE * rows, _USUAL_ROWS) if share is None else share * rows
        if len(lost) > most:
            raise InputError(
                f"{len(lost):,} of {rows:,} rows cannot be used, so nothing was built. {cause} Mend the input, "
                f"or accept this with --set documents.max_rejected={math.ceil(100 * len(lost) / rows) / 100:g}"
            )

    def _respelled(self, rows: Rows) -> Rows:
        """`Cat` in one file and `cat` in the next are one column. In one file they are two."""
        if rows.is_plain_text:
            return rows
        uses = Counter(map(name_key, rows.table.column_names))
        names = {}
        for name in rows.table.column_names:
            key = name_key(name)
            names[name] = self._spellings.setdefault(key, name) if uses[key] == 1 else name
        nested = {names[name]: found for name, found in rows.nested.items()}
        return replace(rows, table=rows.table.rename_columns(names), nested=nested)

    def _sorted_out(
        self, rows: Rows, columns: DocumentColumns, name: str, rejected: list[Rejected]
    ) -> pa.Table:
        if rows.is_plain_text and self._settings.unit == "line":
            self.notes.append(
                "Each line of a text file is a document. For one per file: --set documents.unit=file"
            )
        table, nested = columns.of(rows)
        texts = table["text"].fill_null("")
        reasons: dict[Any, str] = {}  # by row
        for row in np.flatnonzero(pc.invert(pc.match_substring_regex(texts, r"[^\pZ\pC]"))):
            reasons[row] = "no article" if rows.blanks_are_usual else "no text"
        reasons |= dict.fromkeys(nested, "its text is an object or an array")
        for row in np.flatnonzero(pc.greater(pc.utf8_length(texts), LONGEST_TEXT)):
            reasons[row] = f"longer than {LONGEST_TEXT:,} characters"
        if len(self._crashes):
            for row in np.flatnonzero(np.isin(hashes_of(texts), self._crashes)):
                reasons[row] = "Kiwi dies on it"

        unusable = np.array(list(reasons), np.int64)
        for row, values in zip(reasons, rows.table.take(unusable).to_pylist(), strict=True):
            is_blank = not any(value and value.strip() for value in values.values())
            reason = "empty row" if is_blank and len(values) > 1 else reasons[row]
            raw = json.dumps(values, ensure_ascii=False)
            rejected.append(Rejected(name, rows.lines[row], reason, raw))
        is_usable = np.ones(len(table), dtype=bool)
        is_usable[unusable] = False
        return _without_padding(table.filter(is_usable))


def _without_padding(table: pa.Table) -> pa.Table:
    """Without the columns that have neither a name nor a value."""
    unnamed = [name for name in table.column_names if name.startswith("column_")]
    return table.drop_columns([name for name in unnamed if table[name].null_count == len(table)])
