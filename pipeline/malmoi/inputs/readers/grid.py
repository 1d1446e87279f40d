"""From the records of a CSV file or a sheet to rows, without letting a column shift."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from malmoi.inputs.readers.header import filled, header_position
from malmoi.inputs.readers.rows import Rows, Unreadable, name_key, table_of, table_of_rows
from malmoi.inputs.settings import DocumentsSettings

LOOKAHEAD = 60  # records that tell a file's shape
TITLE = "a title above the header"
REPEATED_HEADER = "repeats the header"


class Record(NamedTuple):
    line: int
    fields: list[str]
    raw: str


def head_of(records: Iterable[Record]) -> list[Record]:
    """The first records that hold anything."""
    return list(islice((record for record in records if filled(record.fields)), LOOKAHEAD))


def header_of(head: list[Record], settings: DocumentsSettings) -> Record:
    """Of a table without a header: a record of empty names, on line 0."""
    if settings.header:
        return head[header_position([record.fields for record in head], settings)]
    ((width, _),) = Counter(len(record.fields) for record in head).most_common(1)
    return Record(0, [""] * width, "")


def rows_from(records: Iterable[Record], header: Record) -> Rows:
    lines: list[int] = []
    unreadable: list[Unreadable] = []
    names = header.fields
    width = len(names)

    def rows() -> Iterator[list[str]]:
        for line, fields, raw in records:
            if line <= header.line or len(fields) != width:
                if line == header.line or not filled(fields):
                    continue
                if line < header.line:
                    unreadable.append(Unreadable(line, TITLE, raw))
                    continue
                if width > 1:
                    reason = f"{len(fields)} fields where the header has {width}"
                    unreadable.append(Unreadable(line, reason, raw))
                    continue
                fields = [raw]  # in a table of one column, separators are part of the text
            may_repeat = fields == names or fields[0][:1] == "\ufeff"  # saves a call for each row
            if may_repeat and header.line and _repeats(fields, names):
                unreadable.append(Unreadable(line, REPEATED_HEADER, raw))
                continue
            lines.append(line)
            yield fields

    return Rows(table_of_rows(names, list(rows())), lines, unreadable)


def no_rows() -> Rows:
    return Rows(table_of([], []), [])


def _repeats(fields: list[str], names: list[str]) -> bool:
    """As where files were joined. In one column only a byte order mark tells it from a text."""
    if not fields[0].startswith("\ufeff"):
        return fields == names and len(names) > 1
    return [name_key(field).strip('"') for field in fields] == list(map(name_key, names))
