"""Reads the files that a build is evaluated on."""

from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from malmoi.errors import InputError
from malmoi.inputs.columns import DocumentColumns
from malmoi.inputs.lists import Entry, ListKind, read_entries
from malmoi.inputs.sample import sampled
from malmoi.inputs.settings import DocumentsSettings
from malmoi.inputs.sources import file_sources

# No ordinary word is among these: 입력 and 출력 may be a list's first pair.
QUERY_NAMES = (
    "query|question|typed|wrong|typo|misspelling|from|source|before|input"
    "|오타어?|틀린(말|단어)|검색어|질의어?|쿼리|수정전|변경전"
)
ANSWER_NAMES = (
    "answer|right|correct(ion)?|expected|rewritten|replacement|to|target|after|output"
    "|정답|교정어|바른말|맞는말|올바른단어|수정후|변경후|(doc(ument)?)?id|doc|문서(id|번호)"
)
WORD_NAMES = (
    "[a-d]|(w|word|term|synonym|antonym|source|target|left|right"
    r"|단어|낱말|어휘|표제어|유의어|동의어|반의어|반대말|비슷한말)[a-d\d]?"
)

_PAIRS = ListKind({"query": QUERY_NAMES, "answer": ANSWER_NAMES}, required=2, has_comments=False)


def read_texts(path: Path, *, text: str | None = None, label: str | None = None) -> pa.Table:
    """The rows with text of a file to evaluate on, read as a build would read it."""
    settings = DocumentsSettings.model_validate({"text": text or (), "label": label})
    tables = []
    for source in file_sources([str(path)], settings)[0]:
        for sample, batches in sampled(source.read(settings), settings):
            if len(sample.table):
                columns = DocumentColumns(sample, source.name, settings)
                tables += [columns.of(rows)[0].select(["text", "label"]) for rows in batches]
    if not tables:
        raise InputError(f"{path} holds no rows.")
    return pa.concat_tables(tables).filter(pc.field("text").is_valid())


def read_pairs(path: Path) -> list[Entry]:
    """A query and its answer on each line."""
    pairs = list(read_entries(path, _PAIRS))
    for entry in pairs:
        if len(entry.cells) != 2 or not all(entry.cells):
            raise InputError(
                f"{entry.where}: write two values on each line, with a tab or a comma between them, "
                'or put a header above them that names "query" and "answer".'
            )
    if not pairs:
        raise InputError(f"{path} holds no pairs.")
    return pairs
