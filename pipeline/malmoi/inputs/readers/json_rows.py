"""JSON arrays and JSON Lines."""

import json
import re
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple

from malmoi.errors import InputError
from malmoi.inputs.readers.json_shapes import rows_in
from malmoi.inputs.readers.json_values import DECODER, DEEPEST, JsonFile, is_too_deep
from malmoi.inputs.readers.rows import Rows, Unreadable, blocks_of, nested_rows, table_of
from malmoi.inputs.settings import DocumentsSettings
from malmoi.inputs.text import TextOpener

_LONG_LINE = 1_000_000  # characters; an array may be one line of gigabytes
_OBJECT_ON_A_LINE = re.compile(r"\ufeff?\{.*\}\s*")


class Item(NamedTuple):
    line: int  # in an array, its position
    value: Any
    characters: int = 0
    problem: str = ""  # why it cannot be used


class Whole(NamedTuple):
    """A file's one value, if that is no array."""

    value: Any


def read_json(text: TextOpener, name: str, settings: DocumentsSettings) -> Iterator[Rows]:
    """One value, or one on each line, whatever the file is called."""
    content = json_content(text, name)
    if isinstance(content, Whole):
        rows = rows_in(content.value, name, settings)
        items: Iterator[Item] = (Item(position, row) for position, row in enumerate(rows, start=1))
    else:
        items = content
    keys: dict[str, None] = {}
    for block in blocks_of(items, lambda item: item.characters):
        yield _rows(block, keys)


def json_content(text: TextOpener, name: str) -> Whole | Iterator[Item]:
    """The elements of an array, the values on the lines, or else the one value."""
    first, has_more = _first_line(text)
    if not first or (has_more and not _item(1, first).problem):
        return _lines(text)
    is_array = first.startswith("[")
    if is_array and not (has_more and first.endswith("]")):
        return _elements(text, name)
    try:
        if is_array:  # its first line may be a broken one of many
            for _ in _elements(text, name):
                pass
            return _elements(text, name)
        with text() as file:
            return Whole(JsonFile(file, name).value())
    except InputError:
        if has_more and _has_an_object_below(text):
            return _lines(text)  # only its first line is broken
        raise


def _first_line(text: TextOpener) -> tuple[str, bool]:
    """The first that is not blank, and whether another follows. Of a long array, only its bracket."""
    with text() as file:
        pieces = (piece for piece in iter(partial(file.readline, _LONG_LINE), "") if piece.strip())
        first = next(pieces, "")
        if len(first) == _LONG_LINE and first[-1] not in "\r\n":
            if first.lstrip().startswith("["):
                return "[", False
            first += file.readline()
        return first.strip(), next(pieces, None) is not None


def _has_an_object_below(text: TextOpener) -> bool:
    with text() as file:
        lines = (line for line in file if line.strip())
        next(lines)
        return any(map(_OBJECT_ON_A_LINE.fullmatch, lines))


def _elements(text: TextOpener, name: str) -> Iterator[Item]:
    with text() as file:
        for position, (value, characters) in enumerate(JsonFile(file, name).elements(), start=1):
            yield Item(position, value, characters)


def _lines(text: TextOpener) -> Iterator[Item]:
    with text() as file:
        for number, line in enumerate(file, start=1):
            if stripped := line.strip().removeprefix("\ufeff"):
                yield _item(number, stripped)


def _item(number: int, line: str) -> Item:
    if is_too_deep(line):
        return Item(number, line, len(line), f"nests deeper than {DEEPEST} levels")
    try:
        return Item(number, DECODER.decode(line), len(line))
    except ValueError:
        return Item(number, line, len(line), "not valid JSON")


def _rows(items: Iterable[Item], keys: dict[str, None]) -> Rows:
    """With a column for each key of the batches so far, which `keys` gathers."""
    objects = []
    lines = []
    unreadable = []
    for line, value, _, problem in items:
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
    table = table_of(list(keys), columns)
    nested = dict(zip(table.column_names, map(nested_rows, columns), strict=True))
    return Rows(table, lines, unreadable, {name: rows for name, rows in nested.items() if rows})
