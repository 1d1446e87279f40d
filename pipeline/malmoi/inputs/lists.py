"""The one reader of users' lists: stop words, dictionaries, rules, query logs, reviews and cases.

It gives each entry's cells. What they mean is up to the list's own module.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from malmoi.errors import InputError
from malmoi.inputs.archives import is_archive, members_of
from malmoi.inputs.formats import decompressed, format_of
from malmoi.inputs.list_cells import cut_lines, structured_records, table_records
from malmoi.inputs.readers.grid import LOOKAHEAD, Record
from malmoi.inputs.readers.header import MOST_TITLE_ROWS, NUMBER, filled, is_title
from malmoi.inputs.readers.rows import name_key
from malmoi.inputs.text import decode, read_bytes

_COMMENT = re.compile(r"(?m)(?:^[ \ufeff]*#|[ \t]#(?=\s|$)|\t#)[^\r\n]*")  # but not "=> #맛집"
_TAG = re.compile(r"NN[GPB]|V[VA]|MAG")  # "단어,NNG" is an entry


@dataclass(frozen=True)
class ListKind:
    """What tells one kind of list from another."""

    # Each column in its usual order, with a pattern for the names that a header may give it.
    columns: Mapping[str, str]
    required: int = 1  # the first so many columns
    has_comments: bool = True
    has_numbers: bool = False  # then a word above a column of numbers is a header too
    has_pairs: bool = False  # then an arrow, or else a space, parts a line's cells too


class Entry(NamedTuple):
    where: str  # for a message
    line: int
    cells: list[str]  # under a header that names them, one for each column of the kind
    raw: str


@dataclass
class UserList:
    entries: list[Entry] = field(default_factory=list)
    header: Record | None = None
    # The header's position of each column that it names. Empty unless it names the required ones.
    named: dict[str, int] = field(default_factory=dict)
    rows: list[list[str]] = field(default_factory=list)  # each entry's cells in the file's order


def read_list(path: Path, kind: ListKind) -> list[UserList]:
    """One list for a file, or one for each sheet of a workbook and each file of a .zip."""
    if not is_archive(path):
        return parse_list(read_bytes(path), str(path), kind)
    parts = [parse_list(file.read(), f"{path}/{file.name}", kind) for file in members_of(path)]
    return [found for part in parts for found in part]


def read_entries(path: Path, kind: ListKind) -> Iterator[Entry]:
    for found in read_list(path, kind):
        yield from found.entries


def parse_list(data: bytes, name: str, kind: ListKind) -> list[UserList]:
    data = decompressed(data, name)
    format = format_of(Path(name).name)
    if format not in ("excel", "json", "parquet"):
        return [parse_text(decode(data, name), name, kind)]
    lists = []
    for records, has_header in structured_records(data, name, format):
        if kind.has_comments:
            records = [record for record in records if not record.raw.lstrip().startswith("#")]
        header = records[0] if has_header else _header(records, name, kind)
        lists.append(_user_list(records, header, name, kind))
    return lists


def parse_text(text: str, name: str, kind: ListKind, *, may_have_header: bool = True) -> UserList:
    if kind.has_comments:
        text = _COMMENT.sub("", text)
    records = cut_lines(text, has_pairs=kind.has_pairs)
    header = _header(records, name, kind) if may_have_header else None
    if header and len(header.fields) > 1:
        records = table_records(text, header, has_pairs=kind.has_pairs) or records
    return _user_list(records, header, name, kind)


def _user_list(
    records: Sequence[Record], header: Record | None, name: str, kind: ListKind
) -> UserList:
    found = UserList(header=header)
    names = [cell.strip() for cell in header.fields] if header else []
    if header and len(header.fields) > 1:
        named = _named_columns(header.fields, kind)
        found.named = named if _has_required(named, kind) else {}
    for line, fields, raw in records:
        cells = [cell.removeprefix("\ufeff").strip() for cell in fields]
        if not any(cells) or (header and (line <= header.line or cells == names)):
            continue
        found.rows.append(list(cells))
        while not cells[-1]:
            cells.pop()
        where = f"{name}, line {line}"
        if header and found.named:
            if len(cells) > len(header.fields) or len(fields) < min(
                kind.required, len(header.fields)
            ):
                raise InputError(
                    f"{where}: {len(fields)} fields where the header has {len(header.fields)}."
                )
            by_position = dict(enumerate(cells))
            cells = [by_position.get(found.named.get(column, -1), "") for column in kind.columns]
        else:
            cells = list(filter(None, cells))
        found.entries.append(Entry(where, line, cells, raw))
    return found


def _header(records: Sequence[Record], name: str, kind: ListKind) -> Record | None:
    """The first row that is no title, if it names the columns."""
    for at, record in enumerate(records[:MOST_TITLE_ROWS]):
        if not all(_is_title(above.fields, record.fields) for above in records[:at]):
            continue
        if at > 1 and filled(record.fields) == 1:  # the phrases above it are entries, not titles
            continue
        named = _named_columns(record.fields, kind)
        others = [cell.strip() for n, cell in enumerate(record.fields) if n not in named.values()]
        if any(NUMBER.fullmatch(cell) or _TAG.fullmatch(cell) for cell in others):
            continue
        if "=>" in record.raw:
            continue
        if _has_required(named, kind):
            return record
        if kind.has_numbers and _is_above_numbers(record, records[at + 1 : at + LOOKAHEAD]):
            return record
        if named and len(record.fields) > 1:
            missing = next(column for column in kind.columns if column not in named)
            raise InputError(
                f'{name}, line {record.line} looks like a header, but has no column "{missing}". '
                f"Name its columns {', '.join(list(kind.columns)[: kind.required])}, "
                "or put such a header above it."
            )
    return None


def _is_title(row: Sequence[str], header: Sequence[str]) -> bool:
    is_phrase = filled(row) == 1 and " " in "".join(row).strip()
    return is_phrase or is_title(row, header)


def _named_columns(names: Sequence[str], kind: ListKind) -> dict[str, int]:
    """A column's own name wins over the others that it may have, and `id` is the last resort."""
    keys = [re.sub("[_-]", "", name_key(name)) for name in names]
    named = {column: keys.index(column) for column in kind.columns if column in keys}
    candidates = sorted(enumerate(keys), key=lambda candidate: candidate[1] == "id")
    for column, pattern in kind.columns.items():
        for at, key in candidates:
            if at not in named.values() and re.fullmatch(pattern, key):
                named.setdefault(column, at)
    return named


def _has_required(named: Mapping[str, int], kind: ListKind) -> bool:
    return all(column in named for column in list(kind.columns)[: kind.required])


def _is_above_numbers(record: Record, below: Sequence[Record]) -> bool:
    as_wide = [other for other in below if len(other.fields) == len(record.fields)]
    numbers = Counter(
        at
        for other in as_wide
        for at, cell in enumerate(other.fields)
        if NUMBER.fullmatch(cell.strip())
    )
    return filled(record.fields) > 1 and any(
        times == len(as_wide) and record.fields[at].strip() for at, times in numbers.items()
    )
