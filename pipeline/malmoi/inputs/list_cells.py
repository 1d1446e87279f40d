"""Cuts a user's list into cells, in any format that a source may have."""

import io
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import Any

from malmoi.errors import InputError
from malmoi.inputs.readers.delimited import (
    DELIMITERS,
    SEP_LINE,
    cut_line,
    is_spaced,
    records_of,
    with_quotes_as_text,
)
from malmoi.inputs.readers.grid import LOOKAHEAD, Record, no_rows
from malmoi.inputs.readers.json_rows import Item, Whole, json_content, read_json
from malmoi.inputs.readers.rows import Rows, as_string, joined, lines_of
from malmoi.inputs.readers.sheets import read_sheets
from malmoi.inputs.readers.typed import read_parquet
from malmoi.inputs.settings import DocumentsSettings, Format
from malmoi.inputs.text import TextOpener, as_text

COMMA = r"(?<!\d),|,(?!\d{3}(?!\d))"  # not that of 10,000
_SEPARATORS = ["\t", ";", r"\|", COMMA]  # the strongest first
_ARROW = "=>|->|→"
_JSON_LINES = re.compile(r"(?i)\.(jsonl|ndjson)(\.\w+)?$")  # there a lone object is a row
_WEAK_ARROW = r"(?<=\S): | = "


def cut_lines(text: str, *, has_pairs: bool) -> list[Record]:
    """Each line at the separator that most lines have or, if it lacks that, at the strongest that it has."""
    lines = {}
    for number, line in enumerate(lines_of(SEP_LINE.sub("", text)), start=1):
        if line.strip("".join(DELIMITERS) + ' "\r\n'):
            lines[number] = line.rstrip("\r\n").removeprefix("\ufeff")
    head = list(lines.values())[:LOOKAHEAD]
    cuts = {mark: sum(len(cut_line(line, mark)) > 1 for line in head) for mark in _SEPARATORS}
    usual = max(cuts, key=lambda mark: cuts[mark])
    is_table = 2 * cuts[usual] > len(head)
    separators = [usual, *_SEPARATORS] if is_table else _SEPARATORS
    if has_pairs:
        separators = [_ARROW, *separators, _WEAK_ARROW]
        if not any(re.search("|".join(separators), line) for line in head):
            separators.append(" +")
    widths = Counter(len(cut_line(line, usual)) for line in head)

    any_separator = re.compile("|".join([*separators, '"', ","]))
    records = []
    for number, line in lines.items():
        cells = [line]
        for separator in separators if any_separator.search(line) else ():
            cells = cut_line(line.strip(" "), separator)
            if len(cells) > 1:
                break
        is_short = is_table and len(cells) < max(widths, key=lambda width: widths[width])
        if is_short and usual == COMMA and len(again := cut_line(line, ",")) > len(cells):
            cells = again  # in a table of commas, 아이폰15,120 is two cells
        records.append(Record(number, cells, line))
    return records


def table_records(text: str, header: Record, *, has_pairs: bool) -> list[Record] | None:
    """Under a header with a delimiter a list is read as a source is, so a quoted cell may span lines."""
    for delimiter in DELIMITERS:
        if len(cut_line(header.raw, re.escape(delimiter))) == len(header.fields):
            spaced = is_spaced(header.raw, delimiter)
            records: list[Record] = []
            for record in records_of(lines_of(text), delimiter, skip_spaces=spaced):
                if delimiter == "\t" and "\n" in record.raw and '"' not in header.raw:
                    records += with_quotes_as_text([record], len(header.fields))
                else:
                    records.append(_at_arrow(record) if has_pairs else record)
            return records
    return None


def _at_arrow(record: Record) -> Record:
    """Below "from,to" people still write `a => b`."""
    has_arrow = "=>" in record.raw and '"' not in record.raw and len(record.fields) <= 2
    if has_arrow or (len(record.fields) == 1 and record.raw.strip()):
        lines = cut_lines(record.raw, has_pairs=True)
        return record._replace(fields=lines[0].fields) if len(lines) == 1 else record
    return record


def structured_records(
    data: bytes, name: str, format: Format
) -> Iterator[tuple[list[Record], bool]]:
    """Of each table in a workbook, a Parquet or a JSON file, and whether the first is surely a header."""
    if format == "excel":
        for sheet in read_sheets(data, name):
            width = max((len(record.fields) for record in sheet.records), default=0)
            for record in sheet.records:
                record.fields.extend([""] * (width - len(record.fields)))
            yield sheet.records, False
    elif format == "parquet":
        yield _with_header(joined(list(read_parquet(io.BytesIO(data), name)))), True
    else:
        text = as_text(partial(io.BytesIO, data), name)
        values = _bare_values(text, name)
        if values is None:
            rows = joined(list(read_json(text, name, DocumentsSettings())) or [no_rows()])
            for line, reason, _ in rows.unreadable:
                raise InputError(f"{name}, line {line}: {reason}.")
            yield _with_header(rows), True
        else:
            yield (
                [_record(line, value) for line, value in enumerate(values, start=1) if value],
                False,
            )


def _bare_values(text: TextOpener, name: str) -> list[Any] | None:
    """Of JSON without column names: an array of words or of arrays, or a word for each word."""
    content = json_content(text, name)
    items = [Item(1, content.value)] if isinstance(content, Whole) else list(content)
    values = [item.value for item in items]
    if (
        isinstance(content, Whole)
        and isinstance(content.value, dict)
        and not _JSON_LINES.search(name)
    ):
        is_mapping = not any(isinstance(value, list | dict) for value in values[0].values())
        return [list(pair) for pair in values[0].items()] if is_mapping else None
    is_bare = not any(isinstance(value, dict) for value in values)
    return values if is_bare and not any(item.problem for item in items) else None


def _with_header(rows: Rows) -> list[Record]:
    values = [list(row.values()) for row in rows.table.to_pylist()]
    return [_record(0, rows.table.column_names), *map(_record, rows.lines, values)]


def _record(line: int, value: Any) -> Record:
    cells = [as_string(cell) or "" for cell in (value if isinstance(value, list) else [value])]
    return Record(line, cells, "\t".join(cells))
