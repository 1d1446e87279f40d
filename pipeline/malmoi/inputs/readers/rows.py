"""What every reader returns."""

import json
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import pyarrow as pa

from malmoi.support.batches import batches_by_size

# Rows take several times their size as Python objects, so only one batch of them is held at a time.
BATCH_CHARACTERS = 4_000_000
CHARACTERS_PER_ROW = 100  # what even an empty row counts as

_LINE = re.compile(r"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]++")
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")
_AROUND_A_NAME = " \t\r\n\xa0\u3000\ufeff\u200b"


class Unreadable(NamedTuple):
    line: int
    reason: str
    raw: str


@dataclass
class Rows:
    """A batch of a table. A later batch may have more columns."""

    table: pa.Table  # every column is a large_string
    lines: Sequence[int]  # where each row begins in its source
    unreadable: list[Unreadable] = field(default_factory=list)
    # By column, the rows whose value is an object or an array. The table holds it as JSON.
    nested: dict[str, list[int]] = field(default_factory=dict)
    is_plain_text: bool = False  # it has no columns of its own, only `text`
    notes: list[str] = field(default_factory=list)
    part: str = ""  # the sheet of a workbook
    blanks_are_usual: bool = False


def joined(batches: Sequence[Rows]) -> Rows:
    """Batches of one table as one."""
    lines: list[int] = []
    nested: dict[str, list[int]] = {}
    for rows in batches:
        for name, found in rows.nested.items():
            nested.setdefault(name, []).extend(len(lines) + row for row in found)
        lines += rows.lines
    table = pa.concat_tables([rows.table for rows in batches], promote_options="default")
    unreadable = [row for rows in batches for row in rows.unreadable]
    return replace(batches[0], table=table, lines=lines, unreadable=unreadable, nested=nested)


def with_columns(table: pa.Table, names: Sequence[str]) -> pa.Table:
    """With these columns alone. Those that it lacks are empty."""
    present = dict(zip(table.column_names, table.columns, strict=True))
    empty = pa.nulls(len(table), pa.large_string())
    return pa.table({name: present.get(name, empty) for name in names})


def name_key(name: str) -> str:
    """Column names match whatever their case and spacing."""
    folded = unicodedata.normalize("NFC", name).casefold()
    return "".join(folded.strip(_AROUND_A_NAME).split())


def lines_of(text: str) -> list[str]:
    """With their line ends."""
    return _LINE.findall(text)


def blocks_of[Item](
    items: Iterable[Item], characters: Callable[[Item], int]
) -> Iterator[list[Item]]:
    """The items of each batch."""
    return batches_by_size(
        items, lambda item: characters(item) + CHARACTERS_PER_ROW, BATCH_CHARACTERS
    )


def rows_in_a_batch(characters_per_row: float) -> int:
    return max(1, int(BATCH_CHARACTERS / (characters_per_row + CHARACTERS_PER_ROW)))


def table_of_rows(names: Sequence[str], rows: Sequence[Sequence[str]]) -> pa.Table:
    return table_of(names, [[row[at] for row in rows] for at in range(len(names))])


def table_of(names: Sequence[str], columns: Sequence[Any]) -> pa.Table:
    return pa.table([strings(column) for column in columns], names=distinct_names(names))


def distinct_names(names: Iterable[str]) -> list[str]:
    """Name each column once, whatever the header repeats or leaves empty."""
    distinct: dict[str, None] = {}
    for position, given in enumerate(names, start=1):
        name = unicodedata.normalize("NFC", storable(given)).strip(_AROUND_A_NAME)
        name = name or f"column_{position}"
        while name in distinct:
            name += f"_{position}"
        distinct[name] = None
    return list(distinct)


def nested_rows(values: Iterable[Any]) -> list[int]:
    return [row for row, value in enumerate(values) if isinstance(value, list | tuple | dict)]


def strings(values: Any) -> pa.Array | pa.ChunkedArray:
    """An Arrow column or a sequence of any values, as strings."""
    is_arrow = isinstance(values, pa.Array | pa.ChunkedArray)
    try:
        if not is_arrow:
            return pa.array(values, pa.large_string())
        if not pa.types.is_floating(values.type) and not pa.types.is_nested(values.type):
            return values.cast(pa.large_string())
    except (pa.ArrowException, UnicodeError):
        pass  # then value by value
    return pa.array(map(as_string, values.to_pylist() if is_arrow else values), pa.large_string())


def storable(text: str) -> str:
    """UTF-8 cannot hold half an emoji, which a crawler leaves when it cuts a text short."""
    return _LONE_SURROGATE.sub("\ufffd", text)


def as_string(value: Any) -> str | None:
    if value is None:
        return None
    if isinstance(value, float):
        if value != value:  # NaN
            return None
        # pandas and Excel keep whole numbers as floats.
        return str(int(value)) if value.is_integer() else repr(value)
    if isinstance(value, bytes):
        with suppress(UnicodeDecodeError):
            return value.decode()
    if isinstance(value, bool | list | tuple | dict):
        return storable(json.dumps(value, ensure_ascii=False, default=str))
    return storable(str(value))
