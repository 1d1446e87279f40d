"""Decides which of a source's columns are the text, id, label and date, and keeps the others beside them."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from malmoi.errors import InputError
from malmoi.inputs.dates import dates_of
from malmoi.inputs.readers.header import SENTENCE, TEXT_NAMES, named_texts
from malmoi.inputs.readers.json_shapes import value_at
from malmoi.inputs.readers.rows import Rows, name_key, nested_rows, strings, with_columns
from malmoi.inputs.settings import DocumentsSettings
from malmoi.inputs.truths import truths_of
from malmoi.korean.jamo import SYLLABLES

FIRST_ROWS = 200  # tell whether a column holds Korean text
_ROLES = ("id", "label", "date", "version", "deleted")

# Working columns. No source's column begins with a space.
WRITTEN_DATE = " date"
VERSION = " version"
DELETED = " deleted"


class DocumentColumns:
    """Chooses once, from the sample of a table, and treats all of its batches alike."""

    def __init__(self, sample: Rows, source: str, settings: DocumentsSettings) -> None:
        self._sample = sample = with_paths(sample, settings)
        self._source = source
        self._settings = settings
        self._notes: list[str] = []
        self._undated = 0
        self._first_undated = ""

        self._named = _named_roles(settings)
        found = {role: _find(sample.table, name) for role, name in self._named.items()}
        self.roles = {role: name for role, name in found.items() if name}  # and their columns
        self._texts: list[str] = []  # chosen at the first row that is no deletion
        if sample.is_plain_text:
            self._texts = ["text"]
            if {*settings.text, *self._named.values()} - set(sample.table.column_names):
                self._notes.append(
                    "A text file has no columns, so --text, --id, --label and --date do not apply to it."
                )

    def of(self, rows: Rows) -> tuple[pa.Table, list[int]]:
        """A row for each of `rows`, and those of them whose text is an object or an array, and so is missing."""
        rows = with_paths(rows, self._settings)
        table = with_columns(rows.table, self._sample.table.column_names)
        columns = {role: self._values(table, role) for role in ("id", "label")}
        if "date" in self._named:
            columns[WRITTEN_DATE] = self._values(table, "date")
            columns["date"] = self._dates(columns[WRITTEN_DATE])
        if "version" in self._named:
            columns[VERSION] = self._values(table, "version")
        if "deleted" in self._named:
            columns[DELETED] = self._deletions(table)

        if not self._texts:
            self._choose_texts(are_all_deleted=pc.all(self._deletions(table)).as_py())
        nested = sorted({row for name in self._texts for row in rows.nested.get(name, ())})
        columns["text"] = _without(_joined(table, self._texts), nested)

        # The date is also kept as given: it may hold a time, or be unreadable.
        used = {self.roles.get("id"), self.roles.get("label")}
        if len(self._texts) == 1:
            used.update(self._texts)
        if not self._texts:  # there are only deletions so far, and any other column may be the text
            used.update(set(table.column_names) - set(self.roles.values()))
        for name in table.column_names:
            if name not in used:
                kept = name
                while kept in columns or kept == "doc":
                    kept = f"source_{kept}"
                columns[kept] = _blank_as_missing(table[name])
        return pa.table(columns), nested

    def notes(self) -> list[str]:
        """For the user, on the batches so far."""
        if not self._undated:
            return self._notes
        undated = (
            f'{self._source}: the column "{self.roles["date"]}" has {self._undated:,} values that give no date, '
            f'such as "{self._first_undated[:30]}". Write the year first, then the month and the day.'
        )
        return [*self._notes, undated]

    def _choose_texts(self, *, are_all_deleted: bool) -> None:
        """And refuse a table that lacks a column. Deletions need only their ids."""
        sample = self._sample
        has_only_ids = sample.table.column_names == [self.roles.get("id")]
        if has_only_ids and "deleted" in self._named:
            raise InputError(
                f"{self._source} holds only ids. To delete those documents, "
                f'add a column "{self._named["deleted"]}" with true in every row.'
            )
        if not are_all_deleted:
            others = np.flatnonzero(pc.invert(self._deletions(sample.table))).tolist()
            telling = taken(sample, others) if others else sample
            self._texts = _text_columns(telling, self._source, self._settings, self._notes)
        for role in ("id",) if are_all_deleted else ("id", "label", "date"):
            if role in self._named and role not in self.roles:
                advice = f"Pass --{role} with one of them."
                raise no_column(self._source, self._named[role], sample.table.column_names, advice)

    def _values(self, table: pa.Table, role: str) -> pa.ChunkedArray:
        return _trimmed(table[self.roles[role]]) if role in self.roles else _nulls(table)

    def _deletions(self, table: pa.Table) -> pa.ChunkedArray:
        where = f'{self._source}: the column "{self.roles.get("deleted")}"'
        return truths_of(self._values(table, "deleted"), where)

    def _dates(self, written: pa.ChunkedArray) -> pa.ChunkedArray:
        """They are read together with the sample's, which may show that the month comes first."""
        sample = self._values(self._sample.table, "date")
        values = pa.chunked_array([*sample.chunks, *written.chunks], sample.type)
        dates = dates_of(values)[len(sample) :]
        unread = written.filter(dates.is_null()).drop_null()
        if len(unread) and not self._undated:
            self._first_undated = unread[0].as_py()
        self._undated += len(unread)
        return dates


def with_paths(rows: Rows, settings: DocumentsSettings) -> Rows:
    """With a column for each dotted path that the settings name."""
    for path in [*named_texts(settings), *_named_roles(settings).values()]:
        rows = _with_path(rows, path)
    return rows


def taken(rows: Rows, chosen: list[int]) -> Rows:
    """Some of the readable rows."""
    nested = {}
    for name, found in rows.nested.items():
        if positions := np.flatnonzero(np.isin(chosen, found)).tolist():
            nested[name] = positions
    table = rows.table.take(np.array(chosen, np.int64))
    lines = [rows.lines[row] for row in chosen]
    return replace(rows, table=table, lines=lines, nested=nested, unreadable=[])


def no_column(source: str, name: str, columns: Iterable[str], advice: str) -> InputError:
    return InputError(f'{source} has no column "{name}". Its columns: {_listed(columns)}. {advice}')


def _named_roles(settings: DocumentsSettings) -> dict[str, str]:
    return {role: name for role in _ROLES if (name := getattr(settings, role)) is not None}


def likeliest_text(rows: Rows) -> str:
    """A column, or a dotted path into one that holds objects."""
    table = rows.table
    columns = {name: table[name] for name in table.column_names if not _is_all_nested(rows, name)}
    for name, nested in rows.nested.items():
        example = json.loads(table[name][nested[0]].as_py())
        columns |= {path: strings([text]) for path, text in _strings_in(example, name)}

    def likeness(name: str) -> tuple[bool, float]:
        return name_key(name.rpartition(".")[2]) in TEXT_NAMES, _korean_words(columns[name])

    return max(columns, key=likeness, default="COL")


def _text_columns(
    rows: Rows, source: str, settings: DocumentsSettings, notes: list[str]
) -> list[str]:
    if not settings.text:
        name = _obvious_text(rows, source)
        notes.append(f'The text is the column "{name}".')
        return [name]
    names = []
    for given in settings.text:
        parts = [given] if given in rows.table.column_names else given.split(",")
        names += [_named_text(rows, part.strip(), source) for part in parts]
    for name in names:
        if _is_all_nested(rows, name):
            raise InputError(
                f'{source}: "{name}" holds objects or arrays, not text. Pass --text {likeliest_text(rows)}.'
            )
    return names


def _obvious_text(rows: Rows, source: str) -> str:
    table = rows.table
    flat = [name for name in table.column_names if not _is_all_nested(rows, name)]
    alone = flat if table.num_columns == 1 else []
    named = [name for name in flat if name_key(name) in TEXT_NAMES]
    korean = [name for name in flat if _korean_words(table[name]) >= 1.5]
    name = next((names[0] for names in (alone, named, korean) if len(names) == 1), None)
    if name is None:
        raise InputError(
            f"{source} has no obvious text column. Its columns: {_listed(table.column_names)}. "
            f"Pass --text {likeliest_text(rows)}."
        )
    is_beside_a_number = name.endswith(("요", "다")) and any(map(str.isdigit, table.column_names))
    if SENTENCE.search(name) or is_beside_a_number:
        raise InputError(
            f'{source} seems to have no header: its first row holds "{name[:40]}". '
            "Pass --set documents.header=false, or name that column with --text."
        )
    return str(name)


def _named_text(rows: Rows, name: str, source: str) -> str:
    found = _find(rows.table, name)
    if found is None:
        advice = f"Pass --text {likeliest_text(rows)}."
        raise no_column(source, name, rows.table.column_names, advice)
    return found


def _find(table: pa.Table, name: str) -> str | None:
    if name in table.column_names:
        return name
    alike = (column for column in table.column_names if name_key(column) == name_key(name))
    return next(alike, None)


def _with_path(rows: Rows, path: str) -> Rows:
    """With a column `review.body`, if the column `review` holds objects that have a `body`."""
    for name, nested in rows.nested.items():
        if path in rows.table.column_names or not name_key(path).startswith(f"{name_key(name)}."):
            continue
        values = [None] * len(rows.table)
        for row, text in zip(nested, rows.table[name].take(nested).to_pylist(), strict=True):
            values[row] = value_at({name: json.loads(text)}, path)
        if any(value is not None for value in values):
            inner = {path: found} if (found := nested_rows(values)) else {}
            table = rows.table.append_column(path, strings(values))
            return replace(rows, table=table, nested=rows.nested | inner)
    return rows


def _strings_in(value: Any, path: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield path, value
    elif isinstance(value, dict):
        for key, inner in value.items():
            yield from _strings_in(inner, f"{path}.{key}")


def _is_all_nested(rows: Rows, name: str) -> bool:
    values = len(rows.table) - rows.table[name].null_count
    return name in rows.nested and len(rows.nested[name]) == values


def _listed(columns: Iterable[str]) -> str:
    return ", ".join(name[:40] for name in list(columns)[:30])


def _korean_words(column: pa.ChunkedArray) -> float:
    """How many a value holds, on average."""
    counts = pc.count_substring_regex(column[:FIRST_ROWS], f"[{SYLLABLES}\u1100-\u11ff]+")
    return float(pc.mean(counts).as_py() or 0)


def _joined(table: pa.Table, names: list[str]) -> pa.ChunkedArray:
    if not names:
        return _nulls(table)
    text = table[names[0]]
    for name in names[1:]:
        first = _blank_as_missing(text)
        second = _blank_as_missing(table[name])
        both = pc.binary_join_element_wise(first, second, pa.scalar("\n", pa.large_string()))
        text = pc.coalesce(both, first, second)
    return text


def _without(column: pa.ChunkedArray, rows: list[int]) -> pa.ChunkedArray:
    if not rows:
        return column
    return pc.if_else(pc.is_in(pa.array(range(len(column))), pa.array(rows)), None, column)


def _nulls(table: pa.Table) -> pa.ChunkedArray:
    return pa.chunked_array([pa.nulls(len(table), pa.large_string())])


def _trimmed(column: pa.ChunkedArray) -> pa.ChunkedArray:
    return _blank_as_missing(pc.utf8_trim_whitespace(column))


def _blank_as_missing(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """A CSV file cannot tell the two apart, and the same rows must give the same table in every format."""
    is_blank = pc.equal(pc.binary_length(column), 0)
    return pc.if_else(is_blank, None, column) if pc.any(is_blank).as_py() else column
