"""Decides which of a source's columns are the text, id, label and date, and keeps the others beside them."""

import re
from datetime import date

import pyarrow as pa
import pyarrow.compute as pc

from malmoi.errors import InputError
from malmoi.inputs.readers.rows import TEXT_NAMES, Rows, name_key
from malmoi.inputs.settings import DocumentsSettings
from malmoi.korean.jamo import SYLLABLES

_DATE = re.compile(
    r"(?:(\d{4}|\d\d(?=[.년-]))\s*[-./년]\s*(\d\d?)\s*[-./월]\s*(\d\d?)|(\d{4})(\d\d)(\d\d)(?:\d{6})?)(?!\d)"
)
_SENTENCE = re.compile(rf"[{SYLLABLES}]+ .*(?:[요다죠][.!~]*|[.!~ㅋㅎㅠ])$|(?:\S+ ){{4}}")


def document_columns(
    rows: Rows, source: str, settings: DocumentsSettings, notes: list[str]
) -> pa.Table:
    table = rows.table
    if rows.is_plain_text:
        texts = ["text"]
        if {*settings.text, settings.id, settings.label, settings.date} - {
            None,
            *table.column_names,
        }:
            notes.append(
                "A text file has no columns, so --text, --id, --label and --date do not apply to it."
            )
    elif settings.text:
        names = [
            part
            for name in settings.text
            for part in ([name] if name in table.column_names else name.split(","))
        ]
        texts = [_find(table, name.strip(), source, "--text") for name in names]
    else:
        texts = [_obvious_text(table, source)]
        if _SENTENCE.search(texts[0]) or (
            texts[0].endswith(("요", "다")) and any(map(str.isdigit, table.column_names))
        ):
            raise InputError(
                f'{source} seems to have no header: its first row holds "{texts[0][:40]}". '
                "Pass --set documents.header=false, or name that column with --text."
            )
        notes.append(f'The text is the column "{texts[0]}".')
    used = set(texts) if len(texts) == 1 else set()
    columns = {"text": _joined(table, texts)}
    for role, name in (("id", settings.id), ("label", settings.label), ("date", settings.date)):
        if name is None or (rows.is_plain_text and name not in table.column_names):
            columns[role] = pa.nulls(
                len(table), pa.date32() if role == "date" else pa.large_string()
            )
            continue
        found = _find(table, name, source, f"--{role}")
        values = _blank_as_missing(pc.utf8_trim_whitespace(table[found]))
        columns[role] = dates_of(values) if role == "date" else values
        if unread := columns[role].null_count - values.null_count:
            notes.append(
                f'{source}: {unread:,} values of "{found}" are not year-month-day, and give no date.'
            )
        if role != "date":  # a date is also kept as given: it may hold a time, or be unreadable
            used.add(found)
    if settings.date is None:
        del columns["date"]
    for name in table.column_names:
        is_padding = name.startswith("column_") and _blank_as_missing(
            table[name]
        ).null_count == len(table)
        if name not in used and not is_padding:
            kept = name
            while kept in columns or kept == "doc":
                kept = f"source_{kept}"
            columns[kept] = _blank_as_missing(table[name])
    return pa.table(columns)


def _find(table: pa.Table, name: str, source: str, flag: str) -> str:
    if name in table.column_names:
        return name
    for column in table.column_names:
        if name_key(column) == name_key(name):
            return str(column)
    example = likeliest_text(table) if flag == "--text" else "with one of them"
    raise InputError(
        f'{source} has no column "{name}". Its columns: {_listed(table)}. Pass {flag} {example}.'
    )


def _obvious_text(table: pa.Table, source: str) -> str:
    named = [name for name in table.column_names if name_key(name) in TEXT_NAMES]
    korean = [name for name in table.column_names if _korean_words(table[name]) >= 1.5]
    for candidates in (table.column_names, named, korean):
        if len(candidates) == 1:
            return str(candidates[0])
    raise InputError(
        f"{source} has no obvious text column. Its columns: {_listed(table)}. Pass --text {likeliest_text(table)}."
    )


def _listed(table: pa.Table) -> str:
    return ", ".join(name[:40] for name in table.column_names[:30])


def likeliest_text(table: pa.Table) -> str:
    return str(
        max(
            table.column_names,
            key=lambda name: (name_key(name) in TEXT_NAMES, _korean_words(table[name])),
        )
    )


def _korean_words(column: pa.ChunkedArray) -> float:
    """How many a value holds, on average."""
    return float(
        pc.mean(pc.count_substring_regex(column[:200], f"[{SYLLABLES}\u1100-\u11ff]+")).as_py() or 0
    )


def _joined(table: pa.Table, names: list[str]) -> pa.ChunkedArray:
    text = table[names[0]]
    for name in names[1:]:
        first, second = _blank_as_missing(text), _blank_as_missing(table[name])
        both = pc.binary_join_element_wise(first, second, pa.scalar("\n", pa.large_string()))
        text = pc.coalesce(both, first, second)
    return text


def _blank_as_missing(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """A CSV file cannot tell the two apart, and the same rows must give the same table in every format."""
    return pc.if_else(pc.equal(column, ""), None, column)


def dates_of(values: pa.ChunkedArray) -> pa.ChunkedArray:
    distinct = values.unique()
    return pa.array(map(_date, distinct.to_pylist()), pa.date32()).take(
        pc.index_in(values, distinct)
    )


def _date(text: str | None) -> date | None:
    if not (match := _DATE.match(text or "")):
        return None
    year, month, day = (int(group) for group in match.groups() if group)
    try:
        return date(year if year > 99 else year + (2000 if year < 70 else 1900), month, day)
    except ValueError:
        return None
