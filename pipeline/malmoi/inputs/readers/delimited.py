"""CSV and TSV. Broken quoting costs its own line, never the lines after it."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

from malmoi.inputs.readers.grid import LOOKAHEAD, Record, header_position, rows_from
from malmoi.inputs.readers.rows import Rows, lines_of
from malmoi.inputs.settings import DocumentsSettings

_DELIMITERS = ",\t;|"
_KEY = re.compile(r"[\w.:/-]+", re.ASCII)  # an id, a date or a rating
_NEEDS_QUOTES = re.compile('[",\t\r\n]')


def read_delimited(text: str, usual_delimiter: str, settings: DocumentsSettings) -> Rows:
    csv.field_size_limit(2**31 - 1)
    options = [
        _dialect(text, delimiter, settings)
        for delimiter in dict.fromkeys(usual_delimiter + _DELIMITERS)
    ]
    _, delimiter, header = max(options, key=lambda option: option[0])
    return rows_from(_records(text, delimiter, header), settings)


def _dialect(text: str, delimiter: str, settings: DocumentsSettings) -> tuple[int, str, str]:
    """How many of the first records a delimiter cuts like the header, the delimiter, and that header as written."""
    head = list(islice(_records(text, delimiter, ""), LOOKAHEAD))
    at = header_position([record.fields for record in head], settings)
    if at is None or len(head[at].fields) == 1:
        return 0, delimiter, ""
    return (
        Counter(len(record.fields) for record in head)[len(head[at].fields)],
        delimiter,
        head[at].raw,
    )


def _records(text: str, delimiter: str, header: str) -> Iterator[Record]:
    spaced = delimiter != "\t" and 0 < header.count(delimiter) == header.count(delimiter + " ")
    quotes_are_text = delimiter == "\t" and '"' not in header
    lines, number, position = lines_of(text), 1, 0
    for line in lines:
        taken, raw = [line], line.rstrip("\r\n")
        fields = raw.split(delimiter)
        if '"' in raw or spaced:
            reader = csv.reader(
                lines_of(text, position), delimiter=delimiter, strict=True, skipinitialspace=spaced
            )
            with suppress(csv.Error):
                quoted = next(reader)
                spanned = (
                    list(islice(lines_of(text, position), reader.line_num))
                    if reader.line_num > 1
                    else taken
                )
                # Nothing quotes a TSV field without need, so there "최고" keeps its quotes.
                is_needless = quotes_are_text and not any(map(_NEEDS_QUOTES.search, quoted))
                if not is_needless and not _swallows_rows(spanned, delimiter, len(quoted)):
                    taken += islice(lines, len(spanned) - 1)
                    fields, raw = quoted, "".join(taken).rstrip("\r\n")
        yield Record(number, fields, raw)
        number, position = number + len(taken), position + sum(map(len, taken))


def _swallows_rows(lines: Sequence[str], delimiter: str, width: int) -> bool:
    """A text that begins with a quote, and a later one that ends with one, look like one field with line breaks."""
    rows = [line.strip("\r\n").split(delimiter) for line in lines if line.strip()]
    if len(rows) < 2 or width < 2 or any(len(row) < width for row in (rows[0], rows[-1])):
        return False
    return delimiter == "\t" or any(
        all(_KEY.fullmatch(row[end]) for row in rows) for end in (0, -1)
    )
