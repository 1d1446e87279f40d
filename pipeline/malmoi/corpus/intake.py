"""Reads the sources' rows as documents, and tells of each unusable one why it is."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from malmoi.corpus.rejections import LINE, RAW, REASON, SOURCE, WORKING, Rejections
from malmoi.inputs.columns import DELETED, DocumentColumns, no_column
from malmoi.inputs.readers.rows import Rows, name_key, storable
from malmoi.inputs.sample import sampled
from malmoi.inputs.settings import LONGEST_TEXT, DocumentsSettings
from malmoi.inputs.sources import Source
from malmoi.support.arrays import hashes_of


class Intake:
    def __init__(
        self,
        settings: DocumentsSettings,
        crashes: Sequence[int],
        rejections: Rejections,
        scratch: Path,
    ) -> None:
        self._settings = settings
        self._crashes = np.array(crashes, np.uint64)
        self._rejections = rejections
        self._scratch = scratch
        self._spellings: dict[str, str] = {}  # of each column, as the first source has it
        self._roles: set[str] = set()  # those for which some source has a column
        self.notes: dict[str, None] = {}

    def read(self, source: Source) -> Iterator[pa.Table]:
        """A table for each batch, with the working columns of `Rejections`."""
        for sample, batches in sampled(source.read(self._settings), self._settings, self._scratch):
            name = f"{source.name}, {sample.part}" if sample.part else source.name
            self._note(f"{name}: {note}" for note in sample.notes)
            if sample.is_plain_text and self._settings.unit == "line":
                advice = "For one per file: --set documents.unit=file"
                self._note([f"Each line of a text file is a document. {advice}"])
            yield from self._read_table(sample, batches, name)

    def check(self) -> None:
        """After the last source. One file may lack the columns for corrections, but not all."""
        for role in ("version", "deleted"):
            name = getattr(self._settings, role)
            if name and self._spellings and role not in self._roles:
                advice = f"Set documents.{role} to one of them, or leave it out."
                raise no_column("The input", name, self._spellings.values(), advice)

    def _read_table(self, sample: Rows, batches: Iterable[Rows], name: str) -> Iterator[pa.Table]:
        number = len(self._rejections.sources)
        self._rejections.sources.append(name)
        columns = DocumentColumns(self._respelled(sample), name, self._settings)
        for rows in batches:
            if rows.unreadable:
                self._rejections.add(_unreadable(rows, number))
            if len(rows.table):
                yield self._documents(self._respelled(rows), columns, number)
        self._note(columns.notes())
        self._roles.update(columns.roles)

    def _note(self, notes: Iterable[str]) -> None:
        self.notes |= dict.fromkeys(notes)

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

    def _documents(self, rows: Rows, columns: DocumentColumns, source: int) -> pa.Table:
        table, nested = columns.of(rows)
        faults = self._faults(rows, table, nested)
        unusable = np.array(list(faults), np.int64)
        reasons = []
        raws = []
        for row, values in zip(faults, rows.table.take(unusable).to_pylist(), strict=True):
            is_blank = not any(value and value.strip() for value in values.values())
            reasons.append("empty row" if is_blank and len(values) > 1 else faults[row])
            raws.append(json.dumps(values, ensure_ascii=False))

        # For each row, its position among the unusable ones, or null.
        positions = pc.index_in(np.arange(len(table)), pa.array(unusable))
        working = {
            SOURCE: pa.array(np.full(len(table), source, np.int32)),
            LINE: pa.array(rows.lines, pa.int64()),
            REASON: pa.array(reasons, pa.string()).take(positions),
            RAW: pa.array(raws, pa.large_string()).take(positions),
        }
        for name, column in working.items():
            table = table.append_column(name, column)
        return table

    def _faults(self, rows: Rows, table: pa.Table, nested: list[int]) -> dict[Any, str]:
        """By row, why its text cannot be used."""
        texts = table["text"]
        has_text = pc.match_substring_regex(texts, r"[^\pZ\pC]").fill_null(False)
        if DELETED in table.column_names:  # a deletion needs only its id
            has_text = pc.or_(has_text, pc.and_(table[DELETED], table["id"].is_valid()))

        faults: dict[Any, str] = {}
        for row in np.flatnonzero(pc.invert(has_text)):
            faults[row] = "no article" if rows.blanks_are_usual else "no text"
        faults |= dict.fromkeys(nested, "its text is an object or an array")
        for row in np.flatnonzero(pc.binary_length(texts).fill_null(0).to_numpy() > LONGEST_TEXT):
            if len(texts[row].as_py()) > LONGEST_TEXT:  # bytes are quicker to count
                faults[row] = f"longer than {LONGEST_TEXT:,} characters"
        if len(self._crashes):
            for row in np.flatnonzero(np.isin(hashes_of(texts.fill_null("")), self._crashes)):
                faults[row] = "Kiwi dies on it"
        return faults


def _unreadable(rows: Rows, source: int) -> pa.Table:
    records = [
        {SOURCE: source, LINE: row.line, REASON: row.reason, RAW: storable(row.raw)}
        for row in rows.unreadable
    ]
    return pa.Table.from_pylist(records, WORKING)
