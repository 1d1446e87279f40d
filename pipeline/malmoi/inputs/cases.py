"""Reads the files that a build is evaluated on."""

import re
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from malmoi.errors import InputError
from malmoi.inputs.columns import document_columns
from malmoi.inputs.lists import ANSWER_HEADERS, HEADERS
from malmoi.inputs.readers.delimited import read_delimited
from malmoi.inputs.readers.rows import name_key
from malmoi.inputs.settings import DocumentsSettings
from malmoi.inputs.sources import file_sources
from malmoi.inputs.text import read_text

_SURE_HEADERS = frozenset(
    "query question wrong typo answer 오타 검색어 질의 정답 바른말 틀린말".split()
)


def read_texts(path: Path, *, text: str | None = None, label: str | None = None) -> pa.Table:
    """The rows with text of a file to evaluate on, read as a build would read it."""
    settings = DocumentsSettings.model_validate({"text": text or (), "label": label})
    tables = [
        document_columns(rows, source.name, settings, []).select(["text", "label"])
        for source in file_sources([str(path)], settings)[0]
        for rows in source.read(settings)
        if len(rows.table)
    ]
    if not tables:
        raise InputError(f"{path} holds no rows.")
    return pa.concat_tables(tables).filter(pc.field("text").is_valid())


def read_pairs(path: Path) -> list[tuple[int, str, str]]:
    """The line, query and answer of each row of a CSV or TSV file. A header may put them anywhere."""
    text = read_text(path)
    rows = read_delimited(text, "\t", DocumentsSettings(text=tuple(HEADERS | ANSWER_HEADERS)))
    names = [name_key(name) for name in rows.table.column_names]
    queries, answers = (
        [at for at, name in enumerate(names) if name in known]
        for known in (HEADERS, ANSWER_HEADERS)
    )
    if {"query", "answer"} <= set(names):
        queries, answers = [names.index("query")], [names.index("answer")]
    if not (queries and answers) and (
        rows.notes or _SURE_HEADERS.isdisjoint(names)
    ):  # 문서 may be a row's word
        queries, answers = [], []
        rows = read_delimited(re.sub(r"\Asep=.", "", text), "\t", DocumentsSettings(header=False))
    columns = [
        *queries,
        *(at for at in range(rows.table.num_columns) if at not in queries + answers),
        *answers,
    ]
    if len(queries) == len(answers) == 1:
        columns = queries + answers
    if len(columns) != 2 or rows.unreadable:
        raise InputError(
            f"{path}, line {rows.unreadable[0].line if rows.unreadable else 1}: write two values on each line, "
            'with a tab or a comma between them, or name two of the columns "query" and "answer".'
        )
    firsts, seconds = ([value.strip() for value in rows.table[at].to_pylist()] for at in columns)
    pairs = [pair for pair in zip(rows.lines, firsts, seconds, strict=True) if pair[1] or pair[2]]
    if halves := [line for line, query, answer in pairs if not (query and answer)]:
        raise InputError(f"{path}, line {halves[0]}: one of the two values is empty.")
    if not pairs:
        raise InputError(f"{path} holds no pairs.")
    return pairs
