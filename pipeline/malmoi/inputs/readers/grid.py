"""From the records of a CSV file or a sheet to rows: finds the header, and keeps the columns from shifting."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from malmoi.inputs.readers.rows import (
    TEXT_NAMES,
    Rows,
    Unreadable,
    name_key,
    table_of,
    table_of_rows,
)
from malmoi.inputs.settings import DocumentsSettings

LOOKAHEAD = 60  # records in which the header must lie


class Record(NamedTuple):
    line: int
    fields: list[str]
    raw: str


def rows_from(records: Iterable[Record], settings: DocumentsSettings) -> Rows:
    remaining = iter(records)
    head = list(islice(remaining, LOOKAHEAD))
    if (at := header_position([record.fields for record in head], settings)) is None:
        return Rows(table_of([], []), [])
    names = head[at].fields if settings.header else [""] * len(head[at].fields)
    lines, unreadable = [], []

    def rows() -> Iterator[list[str]]:
        for line, fields, raw in chain(head[at + 1 :] if settings.header else head, remaining):
            if len(names) == 1 and len(fields) > 1:  # its separators are part of the text
                fields = [raw]
            if len(fields) != len(names):
                if any(map(str.strip, fields)):
                    unreadable.append(
                        Unreadable(
                            line, f"{len(fields)} fields where the header has {len(names)}", raw
                        )
                    )
            elif fields == names and len(names) > 1:
                unreadable.append(
                    Unreadable(line, "repeats the header" if settings.header else "no text", raw)
                )
            else:
                lines.append(line)
                yield fields

    table = table_of_rows(names, rows())
    above = (
        [record for record in head[:at] if any(map(str.strip, record.fields))]
        if settings.header
        else []
    )
    notes = (
        [f"The header is line {head[at].line}; the lines above it are left out."] if above else []
    )
    return Rows(table, lines, unreadable, notes=notes)


def _names_text_below(head: Sequence[list[str]], at: int, wanted: Iterable[str]) -> bool:
    """Then a lone "리뷰" above is a title."""
    return any(
        len(fields) > 1 and not set(wanted).isdisjoint(map(name_key, fields))
        for fields in head[at + 1 : 10]
    )


def header_position(head: Sequence[list[str]], settings: DocumentsSettings) -> int | None:
    """The first record that names the text column, or else the first that is as wide and as full as the rest."""
    filled = {at: sum(bool(field.strip()) for field in fields) for at, fields in enumerate(head)}
    filled = {at: count for at, count in filled.items() if count}
    if not filled:
        return None
    first = min(filled)
    width, agreeing = Counter(len(head[at]) for at in filled).most_common(1)[0]
    wanted = {name_key(name) for name in settings.text} or TEXT_NAMES
    for at in list(filled)[:10]:
        names_text = not wanted.isdisjoint(map(name_key, head[at]))
        if names_text and (
            filled[at] > 1
            or width == 1
            or (at == first and not _names_text_below(head, at, wanted))
        ):
            return at
    like_the_rest = [at for at in filled if len(head[at]) == width]
    usual = Counter(filled[at] for at in like_the_rest).most_common(1)[0][0]
    at = next(at for at in like_the_rest if filled[at] >= min(usual, 2))
    below = [other for other in filled if other > at]
    is_title = all(
        filled[above] < min(usual, 3) or len(head[above]) < width - 1
        for above in filled
        if above < at
    )
    return at if is_title and below and agreeing > 0.8 * len(below) else first
