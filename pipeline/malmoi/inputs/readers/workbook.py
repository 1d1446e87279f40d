"""Excel workbooks: which sheets are read, and what merged cells mean."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import replace
from itertools import zip_longest
from operator import attrgetter

from malmoi.inputs.readers.grid import LOOKAHEAD, Record, header_of, no_rows, rows_from
from malmoi.inputs.readers.header import are_names, filled, named_texts
from malmoi.inputs.readers.rows import Rows, name_key
from malmoi.inputs.readers.sheets import Sheet, read_sheets
from malmoi.inputs.settings import DocumentsSettings

_LINE = attrgetter("line")


def read_workbook(data: bytes, name: str, settings: DocumentsSettings) -> list[Rows]:
    """The sheets with the named columns. Where none is named: the longest, and those with its columns."""
    sheets = [_rows(sheet, settings) for sheet in read_sheets(data, name, settings.sheet)]
    sheets = [sheet for sheet in sheets if len(sheet.table)]
    if not sheets:
        return [no_rows()]
    chosen = [sheet for sheet in sheets if _has_named_columns(sheet, settings)] or sheets
    longest = max(chosen, key=lambda sheet: len(sheet.table))
    if not (settings.text and _has_named_columns(longest, settings)):
        chosen = [sheet for sheet in chosen if _columns(sheet) >= _columns(longest)]
    titles = [sheet.part for sheet in chosen]
    if others := [sheet.part for sheet in sheets if sheet.part not in titles]:
        longest.notes.append(
            f"Left out sheets with other columns: {', '.join(others)}. See documents.sheet."
        )
    return chosen


def _has_named_columns(sheet: Rows, settings: DocumentsSettings) -> bool:
    columns = set(map(name_key, sheet.table.column_names))
    others = filter(None, (settings.id, settings.label, settings.date))
    has_text = not settings.text or not columns.isdisjoint(map(name_key, named_texts(settings)))
    return has_text and columns.issuperset(map(name_key, others))


def _columns(sheet: Rows) -> set[str]:
    names = sheet.table.column_names
    return {name_key(name) for name in names if not name.startswith("column_")}


def _rows(sheet: Sheet, settings: DocumentsSettings) -> Rows:
    if not sheet.records:
        return no_rows()
    width = max(len(record.fields) for record in sheet.records)
    head = list(_padded(sheet.records[:LOOKAHEAD], width))
    header = header_of(head, settings)
    for below in head:
        if header.line and below.line == header.line + 1 and _continues(header, below, sheet):
            names = zip_longest(header.fields, below.fields)
            header = below._replace(fields=[lower or upper for upper, lower in names])
    _fill_merged_rows(sheet, below_line=header.line)
    # A stray cell may lie thousands of empty columns away.
    used = sorted({at for record in sheet.records for at, cell in enumerate(record.fields) if cell})
    header = header._replace(fields=[header.fields[at] or f"column_{at + 1}" for at in used])
    records = (
        record._replace(fields=[record.fields[at] for at in used])
        for record in _padded(sheet.records, width)
    )
    return replace(rows_from(records, header), part=sheet.title)


def _padded(records: list[Record], width: int) -> Iterator[Record]:
    for record in records:
        yield record._replace(fields=record.fields + [""] * (width - len(record.fields)))


def _continues(header: Record, below: Record, sheet: Sheet) -> bool:
    """A header has a second row if one of its cells reaches down into it, or spans several of its names."""
    for (top, left), (bottom, right) in sheet.merges:
        if not top < header.line <= bottom + 1:
            continue
        spans_names = filled(below.fields[left : right + 1]) > 1 and are_names(below.fields)
        if bottom >= header.line or spans_names:
            return True
    return False


def _fill_merged_rows(sheet: Sheet, below_line: int) -> None:
    """A cell that spans several rows gives each of them its value."""
    for (top, left), (bottom, _) in sheet.merges:
        first = bisect_left(sheet.records, top + 1, key=_LINE)
        spanned = sheet.records[first : bisect_right(sheet.records, bottom + 1, key=_LINE)]
        if top < below_line or not spanned or len(spanned[0].fields) <= left:
            continue
        for record in spanned[1:]:
            record.fields.extend([""] * (left + 1 - len(record.fields)))
            record.fields[left] = spanned[0].fields[left]
