"""CSV and TSV. What is valid is read strictly, and broken quoting costs no other line."""

import csv
import re
from collections.abc import Iterable, Iterator
from functools import cache

from malmoi.inputs.readers.grid import Record, head_of, header_of, no_rows, rows_from
from malmoi.inputs.readers.rows import Rows, lines_of
from malmoi.inputs.settings import DocumentsSettings

DELIMITERS = "\t;|,"
SEP_LINE = re.compile(r'\A"?sep=(.)"?(?=[\r\n])')  # tells Excel the delimiter
_NEEDS_QUOTES = re.compile('[",\t\r\n]')


def read_delimited(text: str, usual_delimiter: str, settings: DocumentsSettings) -> Rows:
    declared = SEP_LINE.match(text)
    text = SEP_LINE.sub("", text)
    delimiters = declared[1] if declared else dict.fromkeys(usual_delimiter + DELIMITERS)
    heads = {delimiter: head_of(records_of(text, delimiter)) for delimiter in delimiters}
    if not all(heads.values()):
        return no_rows()
    delimiter = max(heads, key=lambda delimiter: _agreement(heads[delimiter], settings))
    header = header_of(heads[delimiter], settings)

    records = records_of(text, delimiter, skip_spaces=is_spaced(header.raw, delimiter))
    if delimiter == usual_delimiter == "\t" and '"' not in header.raw:
        records = with_quotes_as_text(records, len(header.fields))
    return rows_from(records, header)


def _agreement(head: list[Record], settings: DocumentsSettings) -> int:
    """How many of the first records a delimiter cuts like the header."""
    width = len(header_of(head, settings).fields)
    return sum(len(record.fields) == width for record in head) if width > 1 else 0


def is_spaced(header: str, delimiter: str) -> bool:
    """As people type it: `id, text`."""
    return delimiter != "\t" and 0 < header.count(delimiter) == header.count(delimiter + " ")


def records_of(text: str, delimiter: str, *, skip_spaces: bool = False) -> Iterator[Record]:
    """Where the strict reading fails, one line is cut on its own, and reading goes on after it."""
    csv.field_size_limit(2**31 - 1)
    number = 1
    position = 0
    taken: list[str] = []  # the lines of the record being read

    def lines() -> Iterator[str]:
        for line in lines_of(text, position):
            taken.append(line)
            yield line

    def restart() -> Iterator[list[str]]:
        return csv.reader(lines(), delimiter=delimiter, strict=True, skipinitialspace=skip_spaces)

    reader = restart()
    while position < len(text):
        try:
            fields = next(reader)
        except csv.Error:
            del taken[1:]
            fields = cut_line(taken[0].rstrip("\r\n"), re.escape(delimiter))
            reader = restart()
        raw = "".join(taken)
        yield Record(number, fields, raw.rstrip("\r\n"))
        number += len(taken)
        position += len(raw)
        taken.clear()


def cut_line(line: str, separator: str) -> list[str]:
    """At a regular expression. A field that is properly quoted loses its quotes; any other quote is text."""
    if '"' not in line:
        return re.split(separator, line)
    fields = []
    for match in _field_pattern(separator).finditer(line):
        quoted, plain, end = match.groups()
        fields.append(plain if quoted is None else quoted.replace('""', '"'))
        if not end:
            break
    return fields


@cache
def _field_pattern(separator: str) -> re.Pattern[str]:
    return re.compile(rf'(?s)(?: *?"((?:[^"]|"")*+)" *?|(.*?))({separator}|\Z)')


def with_quotes_as_text(records: Iterable[Record], width: int) -> Iterator[Record]:
    """Many programs write TSV without any quoting, and those that quote do so only where they must."""
    for record in records:
        if '"' not in record.raw:
            yield record
            continue
        lines = [
            Record(number, raw.split("\t"), raw)
            for number, line in enumerate(lines_of(record.raw), record.line)
            if (raw := line.rstrip("\r\n"))
        ]
        if len(lines) > 1:
            is_unquoted = width > 1 and all(len(line.fields) == width for line in lines)
        else:
            is_unquoted = not any(map(_NEEDS_QUOTES.search, filter(None, record.fields)))
        yield from lines if is_unquoted and record.raw != '""' else [record]
