"""Sorts the rows of the sources into usable and rejected ones."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from malmoi.errors import InputError
from malmoi.inputs.columns import document_columns
from malmoi.inputs.readers.rows import Rows, storable
from malmoi.inputs.settings import LONGEST_TEXT, DocumentsSettings
from malmoi.inputs.sources import Source
from malmoi.support.arrays import hashes_of

_USUAL_SHARE, _USUAL_ROWS = 0.05, 10  # that may be rejected
_HARMLESS = (
    "empty row",
    "repeats the header",
    "no article",
)  # these lose nothing, and do not count


class Rejected(NamedTuple):
    source: str
    line: int
    reason: str
    raw: str


class Intake:
    def __init__(self, settings: DocumentsSettings, crashes: Sequence[int]) -> None:
        self._settings, self._crashes = settings, np.array(crashes, np.uint64)
        self._usable = 0
        self.rejected: list[Rejected] = []
        self.notes: list[str] = []

    def usable(self, source: Source) -> Iterator[pa.Table]:
        for rows in source.read(self._settings):
            name = f"{source.name}, {rows.part}" if rows.part else source.name
            self.notes += [f"{name}: {note}" for note in rows.notes]
            rejected = [
                Rejected(name, row.line, row.reason, storable(row.raw)) for row in rows.unreadable
            ]
            if len(rows.table) and len(table := self._sorted_out(rows, name, rejected)):
                self._usable += len(table)
                yield table
            self.rejected += sorted(rejected)

    def check(self) -> None:
        """Stop where so much was rejected that the input is probably being misread."""
        lost = [row for row in self.rejected if row.reason not in _HARMLESS]
        cause = "The input has no rows."
        if lost:
            reason, times = Counter(row.reason for row in lost).most_common(1)[0]
            first = next(row for row in lost if row.reason == reason)
            cause = f"{times:,} were rejected for: {reason} (the first is {first.source}, line {first.line})."
        if not self._usable:
            raise InputError(f"There is no usable text to build from. {cause}")
        rows, share = self._usable + len(lost), self._settings.max_rejected
        if len(lost) > (max(_USUAL_SHARE * rows, _USUAL_ROWS) if share is None else share * rows):
            raise InputError(
                f"{len(lost):,} of {rows:,} rows cannot be used, so nothing was built. {cause} Mend the input, "
                f"or accept this with --set documents.max_rejected={np.ceil(100 * len(lost) / rows) / 100:g}"
            )

    def _sorted_out(self, rows: Rows, name: str, rejected: list[Rejected]) -> pa.Table:
        if rows.is_plain_text and self._settings.unit == "line":
            self.notes.append(
                "Each line of a text file is a document. For one per file: --set documents.unit=file"
            )
        table = document_columns(rows, name, self._settings, self.notes)
        texts = table["text"].fill_null("")
        problems = {
            "no article" if rows.blanks_are_usual else "no text": pc.invert(
                pc.match_substring_regex(texts, r"[^\pZ\pC]")
            ),
            f"longer than {LONGEST_TEXT:,} characters": pc.greater(
                pc.utf8_length(texts), LONGEST_TEXT
            ),
            "Kiwi dies on it": np.isin(hashes_of(texts), self._crashes)
            if len(self._crashes)
            else [],
        }
        is_usable = np.ones(len(table), dtype=bool)
        for reason, flags in problems.items():
            found = np.flatnonzero(np.asarray(flags))
            is_usable[found] = False
            for row, values in zip(found.tolist(), rows.table.take(found).to_pylist(), strict=True):
                is_empty = len(values) > 1 and not any(
                    value and value.strip() for value in values.values()
                )
                raw = json.dumps(values, ensure_ascii=False)
                rejected.append(
                    Rejected(name, rows.lines[row], "empty row" if is_empty else reason, raw)
                )
        return table.filter(is_usable)
