"""JSON arrays and JSON Lines."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import Any

import pyarrow as pa

from malmoi.errors import InputError
from malmoi.inputs.readers.rows import Rows, Unreadable, in_blocks, lines_of, table_of

DEEPEST = 100  # levels of nesting

_DECODER = json.JSONDecoder(strict=False)  # crawlers leave raw tabs in strings
_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\]|\\.)*+"?|([\[{])|([\]}])', re.DOTALL)
_Entry = tuple[int, Any, str]  # line, value, and why it cannot be used


def read_json(text: str, name: str) -> Rows:
    """Either form, whatever the file is called. In an array, a row's line is its position."""
    body = text.strip()
    first_line = body[: body.find("\n")].strip() if "\n" in body else body
    is_one_value = body[:1] == "[" and (body[-1:] == "]" or first_line[-1:] != "]")
    if not (is_one_value or first_line == "{" or (first_line == body and body[:1] == "{")):
        return _rows(_lines(text))
    if _is_too_deep(body):
        raise InputError(f"{name} nests deeper than {DEEPEST} levels.")
    try:
        value = _DECODER.decode(text)
    except ValueError as error:
        raise InputError(f"{name} is not valid JSON: {error}.") from None
    if isinstance(value, dict):  # one row, or a wrapper such as {"reviews": [...]}
        lists = {
            key: rows
            for key, rows in value.items()
            if isinstance(rows, list) and rows and isinstance(rows[0], dict)
        }
        if len(lists) > 1:
            raise InputError(
                f"{name} holds several lists of rows: {', '.join(lists)}. Save the one to build from."
            )
        value = next(iter(lists.values()), [value])
    return _rows((position, row, "") for position, row in enumerate(value, start=1))


def _lines(text: str) -> Iterator[_Entry]:
    for number, line in enumerate(lines_of(text), start=1):
        if not (line := line.strip().removeprefix("\ufeff")):
            continue
        if _is_too_deep(line):
            yield number, line, f"nests deeper than {DEEPEST} levels"
            continue
        try:
            yield number, _DECODER.decode(line), ""
        except ValueError:
            yield number, line, "not valid JSON"


def _rows(entries: Iterable[_Entry]) -> Rows:
    tables, lines, unreadable = [], [], []
    names: dict[str, None] = {}
    for block in in_blocks(entries):
        objects = []
        for line, value, problem in block:
            if problem or not isinstance(value, dict | str):
                raw = value if problem else json.dumps(value)
                unreadable.append(Unreadable(line, problem or "not a JSON object", raw))
            else:
                objects.append({"text": value} if isinstance(value, str) else value)
                lines.append(line)
        names |= dict.fromkeys(name for value in objects for name in value)
        tables.append(
            table_of(list(names), [[value.get(name) for value in objects] for name in names])
        )
    return Rows(pa.concat_tables(tables, promote_options="default"), lines, unreadable)


def _is_too_deep(text: str) -> bool:
    if text.count("[") + text.count("{") <= DEEPEST:
        return False
    steps = (bool(match[1]) - bool(match[2]) for match in _STRING_OR_BRACKET.finditer(text))
    return any(depth > DEEPEST for depth in accumulate(steps))
