"""What every reader returns."""

import json
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple, TypeVar

import pyarrow as pa

TEXT_NAMES = frozenset(
    "text document review content contents body comment sentence 본문 내용 리뷰 후기 댓글 문장 텍스트 리뷰내용".split()
)

T = TypeVar("T")

_BLOCK = 2000  # rows
_LINE = re.compile(r"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]++")
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")


class Unreadable(NamedTuple):
    line: int
    reason: str
    raw: str


@dataclass
class Rows:
    table: pa.Table  # every column is a large_string
    lines: Sequence[int]  # where each row begins in its source
    unreadable: list[Unreadable] = field(default_factory=list)
    is_plain_text: bool = False  # it has no columns of its own, only `text`
    notes: list[str] = field(default_factory=list)
    part: str = ""  # the sheet of a workbook
    blanks_are_usual: bool = False


def name_key(name: str) -> str:
    """Column names match whatever their case and spacing."""
    return "".join(unicodedata.normalize("NFC", name).casefold().split())


def lines_of(text: str, start: int = 0) -> Iterator[str]:
    """With their line ends. Unlike a StringIO, this makes no copy of the whole text."""
    return (match[0] for match in _LINE.finditer(text, start))


def in_blocks(items: Iterable[T]) -> Iterator[list[T]]:
    """Rows take several times their size as Python objects, so a reader turns them into a table block by block."""
    remaining = iter(items)
    yield list(islice(remaining, _BLOCK))
    while block := list(islice(remaining, _BLOCK)):
        yield block


def table_of_rows(names: Sequence[str], rows: Iterable[Sequence[str]]) -> pa.Table:
    blocks = (
        table_of(names, [[row[i] for row in block] for i in range(len(names))])
        for block in in_blocks(rows)
    )
    return pa.concat_tables(blocks)


def table_of(names: Sequence[str], columns: Sequence[Any]) -> pa.Table:
    """Name each column once, whatever the header repeats or leaves empty."""
    distinct: list[str] = []
    for position, given in enumerate(names, start=1):
        name = (
            unicodedata.normalize("NFC", storable(given)).strip(" \t\r\n\xa0\u3000\ufeff\u200b")
            or f"column_{position}"
        )
        while name in distinct:
            name += f"_{position}"
        distinct.append(name)
    return pa.table([strings(column) for column in columns], names=distinct)


def strings(values: Any) -> pa.Array | pa.ChunkedArray:
    """An Arrow column or a sequence of any values, as strings."""
    if isinstance(values, pa.Array | pa.ChunkedArray):
        try:
            if pa.types.is_floating(
                values.type
            ):  # pandas keeps whole numbers as floats when one is missing
                return pa.array(map(_number, values.to_pylist()), pa.large_string())
            return values.cast(pa.large_string())
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
            values = values.to_pylist()
    try:
        return pa.array(values, pa.large_string())
    except (pa.ArrowException, UnicodeError):
        return pa.array([as_string(value) for value in values], pa.large_string())


def storable(text: str) -> str:
    """UTF-8 cannot hold half an emoji, which a crawler leaves when it cuts a text short."""
    return _LONE_SURROGATE.sub("\ufffd", text)


def _number(value: float | None) -> str | None:
    return (
        None
        if value is None or value != value
        else str(int(value))
        if value.is_integer()
        else repr(value)
    )


def as_string(value: Any) -> str | None:
    if value is None:
        return None
    if isinstance(value, float):
        return _number(value)
    is_json = isinstance(value, bool | list | dict)
    return storable(json.dumps(value, ensure_ascii=False, default=str) if is_json else str(value))
