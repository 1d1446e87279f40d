"""Finds the rows in a JSON value: it is one, lists them, holds them by column, or wraps their list."""

from collections.abc import Iterator
from typing import Any

from malmoi.errors import InputError
from malmoi.inputs.readers.header import SENTENCE, text_keys
from malmoi.inputs.readers.rows import name_key
from malmoi.inputs.settings import DocumentsSettings

_MISSING = object()


def rows_in(value: Any, name: str, settings: DocumentsSettings) -> list[Any]:
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    keys = text_keys(settings)
    if _has_text(value, keys):
        return [value]
    if rows := _rows_of_a_frame(value, keys):
        return rows
    if not settings.text and _has_text(value, frozenset([name_key(settings.id or "id")])):
        return [value]  # it has an id, so the lists in it are its comments or tags

    own = [
        key
        for key, inner in value.items()
        if isinstance(inner, str) and SENTENCE.search(inner[:200])
    ]
    if own and not settings.text and (first := next(_lists_in(value), None)):
        raise InputError(
            f'{name} could be one document, with the text "{own[0]}", or wrap the list "{first[0]}". '
            "Name the text with --text."
        )

    lists = {path: items for path, items in _lists_in(value) if items}
    with_text = {path: items for path, items in lists.items() if _any_has_text(items, keys)}
    of_objects = {path: items for path, items in lists.items() if isinstance(items[0], dict)}
    of_strings = {path: items for path, items in lists.items() if isinstance(items[0], str)}
    named = {path: items for path, items in of_strings.items() if name_key(path) in keys}
    if named and not with_text:
        return [{path: item} for path, items in named.items() for item in items]
    found = with_text or of_objects or of_strings
    if len(found) > 1:
        raise InputError(
            f"{name} holds several lists of rows: {', '.join(found)}. Save the one to build from."
        )
    if not found and any(True for _ in _lists_in(value)):
        return []  # a page without results
    return next(iter(found.values()), [value])


def value_at(value: Any, path: str, default: Any = None) -> Any:
    """`review.body` in {"review": {"body": …}}, whatever the case of its names."""
    if not isinstance(value, dict):
        return default
    wanted = name_key(path)
    for key, inner in value.items():
        key = name_key(key)
        if wanted == key:
            return inner
        if wanted.startswith(f"{key}."):
            return value_at(inner, wanted[len(key) + 1 :], default)
    return default


def _has_text(value: Any, keys: frozenset[str]) -> bool:
    found = (value_at(value, key, _MISSING) for key in keys)
    return any(inner is not _MISSING and not isinstance(inner, list | dict) for inner in found)


def _any_has_text(items: list[Any], keys: frozenset[str]) -> bool:
    return any(_has_text(item, keys) for item in items[:100])


def _lists_in(value: dict[str, Any]) -> Iterator[tuple[str, list[Any]]]:
    for key, inner in value.items():
        if isinstance(inner, list):
            yield key, inner
        elif isinstance(inner, dict):
            yield from ((f"{key}.{path}", items) for path, items in _lists_in(inner))


def _rows_of_a_frame(value: dict[str, Any], keys: frozenset[str]) -> list[Any]:
    """The shapes of pandas' `to_json` and `to_dict`, or nothing."""
    is_split = all(isinstance(value.get(key), list) for key in ("columns", "data"))
    if is_split and value.keys() <= {"columns", "data", "index"}:
        names = list(map(str, value["columns"]))
        return [
            dict(zip(names, row, strict=True))
            if isinstance(row, list) and len(row) == len(names)
            else row
            for row in value["data"]
        ]
    parts = list(value.values())
    if parts and all(isinstance(part, dict) for part in parts):
        is_numbered = all(map(str.isdigit, value))
        if is_numbered or (len(parts) > 1 and all(_has_text(part, keys) for part in parts)):
            return parts  # a row under each id
        index = parts[0].keys()
        is_index = len(parts) > 1 or all(map(str.isdigit, index))
        if is_index and all(part.keys() == index for part in parts):
            return [{name: column[row] for name, column in value.items()} for row in index]
    are_lists = len(parts) > 1 and all(isinstance(part, list) for part in parts)
    if are_lists and len(set(map(len, parts))) == 1 and not keys.isdisjoint(map(name_key, value)):
        return [dict(zip(value, row, strict=True)) for row in zip(*parts, strict=True)]
    return []
