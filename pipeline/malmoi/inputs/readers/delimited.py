"""CSV and TSV. What is valid is read strictly, and broken quoting costs no other line."""

import csv
import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain
from typing import TextIO

from malmoi.inputs.readers import rows
from malmoi.inputs.readers.grid import Record, head_of, header_of, rows_from
from malmoi.inputs.readers.rows import Rows, lines_of
from malmoi.inputs.settings import DocumentsSettings
from malmoi.inputs.text import TextOpener

DELIMITERS = "\t;|,"
SEP_LINE = re.compile(r'\A"?sep=(.)"?(?=[\r\n])')  # tells Excel the delimiter
_NEEDS_QUOTES = re.compile('[",\t\r\n]')
_CHARACTERS_PER_FIELD = 10  # what even an empty one takes in memory
# A quote that is still open after this many characters is broken. It would hold all the file in memory.
_LONGEST_QUOTED = 30_000_000


def read_delimited(
    text: TextOpener, usual_delimiter: str, settings: DocumentsSettings
) -> Iterator[Rows]:
    with text() as file:
        declared = SEP_LINE.match(file.readline())
    delimiters = declared[1] if declared else dict.fromkeys(usual_delimiter + DELIMITERS)
    heads = {}
    for delimiter in delimiters:
        with text() as file:
            heads[delimiter] = head_of(records_of(_without_sep(file), delimiter))
    if not all(heads.values()):
        return
    delimiter = max(heads, key=lambda delimiter: _agreement(heads[delimiter], settings))
    header = header_of(heads[delimiter], settings)

    with text() as file:
        spaced = is_spaced(header.raw, delimiter)
        records = records_of(_without_sep(file), delimiter, skip_spaces=spaced)
        if delimiter == usual_delimiter == "\t" and '"' not in header.raw:
            records = with_quotes_as_text(records, len(header.fields))
        for first in records:
            yield rows_from(_batch(first, records), header)


def _without_sep(file: TextIO) -> Iterator[str]:
    return chain(lines_of(SEP_LINE.sub("", file.readline())), file)


def _batch(first: Record, records: Iterator[Record]) -> Iterator[Record]:
    """Lazily, since a list of them would keep the garbage collector busy."""
    room = rows.BATCH_CHARACTERS
    for record in chain([first], records):
        yield record
        room -= (
            rows.CHARACTERS_PER_ROW + len(record.raw) + _CHARACTERS_PER_FIELD * len(record.fields)
        )
        if room <= 0:
            return


def _agreement(head: list[Record], settings: DocumentsSettings) -> int:
    """How many of the first records a delimiter cuts like the header."""
    width = len(header_of(head, settings).fields)
    return sum(len(record.fields) == width for record in head) if width > 1 else 0


def is_spaced(header: str, delimiter: str) -> bool:
    """As people type it: `id, text`."""
    return delimiter != "\t" and 0 < header.count(delimiter) == header.count(delimiter + " ")


def records_of(
    lines: Iterable[str], delimiter: str, *, skip_spaces: bool = False
) -> Iterator[Record]:
    """Where the strict reading fails, one line is cut on its own, and reading goes on after it."""
    csv.field_size_limit(_LONGEST_QUOTED)
    unread = iter(lines)
    taken: list[str] = []  # the lines of the record being read
    again: list[str] = []  # those that a failed record gave back, last first

    def remembered() -> Iterator[str]:
        while line := again.pop() if again else next(unread, ""):
            taken.append(line)
            yield line

    def restart() -> Iterator[list[str]]:
        return csv.reader(
            remembered(), delimiter=delimiter, strict=True, skipinitialspace=skip_spaces
        )

    number = 1
    reader = restart()
    while True:
        try:
            fields = next(reader)
        except StopIteration:
            return
        except csv.Error:
            again += reversed(taken[1:])
            del taken[1:]
            fields = cut_line(taken[0].rstrip("\r\n"), re.escape(delimiter))
            reader = restart()
        yield Record(number, fields, "".join(taken).rstrip("\r\n"))
        number += len(taken)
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
