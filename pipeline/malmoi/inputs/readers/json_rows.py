"""JSON arrays and JSON Lines."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import Any, NamedTuple

import pyarrow as pa

from malmoi.errors import InputError
from malmoi.inputs.readers.json_shapes import rows_in
from malmoi.inputs.readers.rows import (
    BLOCK,
    Rows,
    Unreadable,
    distinct_names,
    lines_of,
    nested_rows,
    table_of,
)
from malmoi.inputs.settings import DocumentsSettings
from malmoi.support.batches import in_batches

DEEPEST = 100  # levels of nesting

_DECODER = json.JSONDecoder(strict=False)  # crawlers leave raw tabs in strings
_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\]|\\.)*+"?|([\[{])|([\]}])', re.DOTALL)
_OBJECT_ON_A_LINE = re.compile(r"^\ufeff?\{.*\}\s*$", re.MULTILINE)


class Item(NamedTuple):
    line: int  # in an array, its position
    value: Any
    problem: str = ""  # why it cannot be used


def read_json(text: str, name: str, settings: DocumentsSettings) -> Rows:
    """One value, or one on each line, whatever the file is called."""
    items = json_items(text, name)
    if isinstance(items, list):
        rows = rows_in(items[0].value, name, settings)
        items = (Item(position, row) for position, row in enumerate(rows, start=1))
    return _rows(items)


def json_items(text: str, name: str) -> list[Item] | Iterator[Item]:
    """A list of the file's one value, or else its lines."""
    body = text.strip()
    first_line = next(lines_of(body), "").strip()
    has_whole_first_line = first_line != body and not _item(1, first_line).problem
    if not body or has_whole_first_line:
        return _lines(text)
    try:
        if _is_too_deep(body):
            raise InputError(f"{name} nests deeper than {DEEPEST} levels.")
        return [Item(1, _DECODER.decode(text))]
    except ValueError as error:
        is_unclosed_array = body[0] == "[" and not first_line.endswith("]")
        if not is_unclosed_array and _OBJECT_ON_A_LINE.search(body, len(first_line)):
            return _lines(text)  # only its first line is broken
        if isinstance(error, InputError):
            raise
        raise InputError(f"{name} is not valid JSON: {error}.") from None


def _lines(text: str) -> Iterator[Item]:
    for number, line in enumerate(lines_of(text), start=1):
        if stripped := line.strip().removeprefix("\ufeff"):
            yield _item(number, stripped)


def _item(number: int, line: str) -> Item:
    if _is_too_deep(line):
        return Item(number, line, f"nests deeper than {DEEPEST} levels")
    try:
        return Item(number, _DECODER.decode(line))
    except ValueError:
        return Item(number, line, "not valid JSON")


def _rows(items: Iterable[Item]) -> Rows:
    tables = [table_of([], [])]
    lines: list[int] = []
    unreadable = []
    nested: dict[str, list[int]] = defaultdict(list)
    keys: dict[str, None] = {}
    for block in in_batches(items, BLOCK):
        first_row = len(lines)
        objects = []
        for line, value, problem in block:
            if problem:
                unreadable.append(Unreadable(line, problem, value))
            elif not isinstance(value, dict | str):
                raw = json.dumps(value, ensure_ascii=False)
                unreadable.append(Unreadable(line, "not a JSON object", raw))
            else:
                objects.append({"text": value} if isinstance(value, str) else value or {"": None})
                lines.append(line)
        keys |= dict.fromkeys(key for value in objects for key in value)
        columns = [[value.get(key) for value in objects] for key in keys]
        tables.append(table_of(list(keys), columns))
        for column, values in zip(distinct_names(keys), columns, strict=True):
            nested[column] += [first_row + row for row in nested_rows(values)]
    table = pa.concat_tables(tables, promote_options="default")
    return Rows(table, lines, unreadable, {name: rows for name, rows in nested.items() if rows})


def _is_too_deep(text: str) -> bool:
    if text.count("[") + text.count("{") <= DEEPEST:
        return False
    steps = (bool(match[1]) - bool(match[2]) for match in _STRING_OR_BRACKET.finditer(text))
    return any(depth > DEEPEST for depth in accumulate(steps))
