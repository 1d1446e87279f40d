"""Writes a first recipe for some files, with their columns filled in and every choice explained."""

import json
import os
from collections.abc import Sequence
from pathlib import Path

from malmoi.errors import InputError
from malmoi.inputs.columns import likeliest_text
from malmoi.inputs.readers.rows import name_key
from malmoi.inputs.sample import sampled
from malmoi.inputs.settings import DocumentsSettings
from malmoi.inputs.sources import file_sources
from malmoi.support.files import user_path

_USUAL_NAMES = {
    "id": {"id", "no", "번호", "아이디", "리뷰번호", "글번호"},
    "label": {"label", "class", "sentiment", "라벨", "레이블", "분류", "감성"},
    "date": {"date", "created", "created_at", "날짜", "작성일", "작성일자", "등록일", "일자"},
}
_TEMPLATE = """\
# A malmoi recipe. Build it with: malmoi build {recipe}
# Paths are relative to this file. Flags override what stands here.

sources = {sources}
out = {out}

# The columns: {columns}
text = {text}  # a list joins several, such as a title and a body
{id}  # without one, a document's id is a hash of its text
{label}  # for the topic models and the classifier
{date}  # for keywords by month
{encoding}
[morphemes]
# dictionary = "words.txt"  # your own words, one per line

[terms]
# pos = "noun"
# stopwords = "stopwords.txt"

[lm]
# order = 3

[word2vec]
# dim = 100

[rewrite]
# rules = "rules.txt"  # lines such as: 핸드폰 => 휴대폰
# protected = "brands.txt"  # words that are never replaced
"""


def write_starter(sources: Sequence[str], recipe: Path, encoding: str | None = None) -> None:
    if recipe.exists():
        raise InputError(f"{recipe} already exists. Name another file with --output.")
    settings = DocumentsSettings(encoding=encoding)
    parts = (
        sample
        for source in file_sources(sources, settings)[0]
        for sample, _ in sampled(source.read(settings), settings)
    )
    first = next((rows for rows in parts if len(rows.table)), None)
    if first is None:
        raise InputError(f"{', '.join(sources)} holds no rows.")
    table = first.table
    text = likeliest_text(first)
    lines = {}
    for role, usual in _USUAL_NAMES.items():
        found = [name for name in table.column_names if name_key(name) in usual and name != text]
        lines[role] = f"{role} = {_toml(found[0])}" if found else f'# {role} = "{role}"'
    relative = [
        Path(os.path.relpath(user_path(source), recipe.parent)).as_posix() for source in sources
    ]
    content = _TEMPLATE.format(
        recipe=recipe.name,
        sources=_toml(relative),
        out=_toml(f"out/{recipe.stem}"),
        columns=_toml(table.column_names)[1:-1],
        text=_toml(text),
        encoding=f"encoding = {_toml(encoding)}\n" if encoding else "",
        **lines,
    )
    recipe.write_text(content, encoding="utf-8")


def _toml(value: object) -> str:
    """JSON's strings and lists are TOML's too."""
    return json.dumps(value, ensure_ascii=False)
