"""A user dictionary: on each line a word, then optionally Kiwi's tag or analysis, and a score."""

import re
from typing import Any

from malmoi.errors import InputError, hint
from malmoi.inputs.lists import ListKind, read_entries
from malmoi.korean.analyzer import UserWord
from malmoi.korean.normalize import normalize
from malmoi.korean.tags import PROPER_NOUN, USER_TAGS
from malmoi.settings import as_path

_DICTIONARY = ListKind(
    {
        "word": "word|form|term|단어|형태소?|표제어",
        "tag": "tag|pos|품사|태그",
        "score": "score|점수|가중치",
    }
)
# 다우니/NNP and 다우니 NNP 1.5. After a space only the usual tags count: 판교 IC and 아이폰 XR are names.
_TAGGED = re.compile(
    rf"(.+?)(?:/({'|'.join(USER_TAGS)}|nn[gp])| +((?i:nn[gp])|VV|VA|MAG))(?: +(\S+))?"
)


def read_dictionary(value: Any) -> Any:
    """From a file, or from a list of lines or of tuples."""
    if path := as_path(value):
        return [_user_word(entry.cells, entry.where) for entry in read_entries(path, _DICTIONARY)]
    if not isinstance(value, list | tuple):
        return value
    words = []
    for number, entry in enumerate(value, start=1):
        cells = re.split("[\t;|]|,(?!\\d{3})", entry) if isinstance(entry, str) else map(str, entry)
        words.append(_user_word(list(cells), f"morphemes.dictionary, entry {number}"))
    return words


def _user_word(given: list[str], where: str) -> UserWord:
    cells = [cell.strip() for cell in given]
    has_tag_cell = len(cells) > 1 and cells[1] and not _is_score(cells[1])
    if cells and not has_tag_cell and (tagged := _TAGGED.fullmatch(cells[0])):
        cells = [*filter(None, tagged.groups()), *filter(None, cells[1:])]
    word, tag, score, *rest = *cells, "", "", ""
    form = normalize(word).text.strip()
    tag = _checked_tag(tag or PROPER_NOUN, where)
    if not form or any(rest) or not _is_score(score or "0"):
        raise InputError(
            f"{where}: write a word, then optionally a tag and a score, between tabs; "
            f'not "{" ".join(given)}".'
        )
    return UserWord(form, tag, float(score or 0))


def _is_score(text: str) -> bool:
    return re.fullmatch(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?", text) is not None


def _checked_tag(given: str, where: str) -> str:
    """A tag, or an analysis such as 사귀/VV + 었/EP + 다/EF."""
    morphemes = []
    for morpheme in re.split(r"\s*\+\s*", given):
        form, slash, tag = morpheme.rpartition("/")
        if tag.upper() not in USER_TAGS:
            raise InputError(f'{where}: "{tag}" is not a Kiwi tag. {hint(tag.upper(), USER_TAGS)}')
        morphemes.append(form + slash + tag.upper())
    return " + ".join(morphemes)
