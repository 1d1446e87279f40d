"""Settings that are lists of words or phrases: given in place, or as a file."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator

from malmoi.errors import InputError
from malmoi.inputs.cases import WORD_NAMES
from malmoi.inputs.formats import SUFFIXES, format_of
from malmoi.inputs.lists import ListKind, read_entries, read_list
from malmoi.korean.normalize import normalize
from malmoi.settings import NamesFile, as_path, split_commas

_WORDS = ListKind(
    {"word": "(stop)?words?|terms?|protected|brands?|단어|낱말|불용어|보호어|브랜드명"}
)
_PHRASES = ListKind({"a": WORD_NAMES, "b": WORD_NAMES}, required=2)
_AROUND_A_WORD = "'\"‘’“”[] "  # as in a list that was pasted from a program


def clean(word: str) -> str:
    """A listed word as the terms spell it."""
    return normalize(word).text.strip().lower()


def _words_in(path: Path) -> Iterator[str]:
    """Of a table, the first column that is no row number. Of any other list, every cell."""
    is_text = format_of(path.name) in (None, "text")
    for found in read_list(path, _WORDS):
        if found.header and found.named and not found.entries:  # "단어, 정말, 너무" heads nothing
            yield from found.header.fields
        rows = [entry.cells for entry in found.entries]
        if len(rows) > 2 and len(rows[0]) == 1 and " " in rows[0][0]:
            rows = rows[1:]  # a title does not count against a table
        has_commas = is_text and any("," in entry.raw for entry in found.entries)
        has_tabs = all("\t" in entry.raw for entry in found.entries if len(entry.cells) > 1)
        is_regular = len(rows) > 1 and (len(set(map(len, rows))) == 1 or has_tabs)
        is_table = found.named or (is_regular and not has_commas)
        is_numbered = not found.named and all(len(row) > 1 and row[0].isdigit() for row in rows)
        for entry in found.entries:
            cells = entry.cells[1:] if is_regular and is_numbered else entry.cells
            for cell in cells[:1] if is_table else cells:
                yield cell.strip(_AROUND_A_WORD)


def _stop_words_in(path: Path) -> list[str]:
    """No term holds a space, so where every entry does, the spaces part the words."""
    words = list(_words_in(path))
    return " ".join(words).split() if all(" " in word for word in words) else words


def _phrases_in(path: Path) -> Iterator[str]:
    for entry in read_entries(path, _PHRASES):
        spaced = [cell for cell in entry.cells if " " in cell]
        yield from spaced if " " in entry.cells[0] else [" ".join(entry.cells[:2])]


def _list_of(read: Callable[[Path], Any]) -> BeforeValidator:
    def validate(value: Any) -> Any:
        path = as_path(value)
        if path and not path.is_file() and _is_words_between_commas(value):
            value = split_commas(value)
        elif path and not path.exists():
            raise InputError(
                f"Cannot read {path}: it does not exist. To list words instead, put a comma after each."
            )
        elif path:
            value = list(read(path))
        if not isinstance(value, list | tuple | set | frozenset):
            return value
        return sorted({clean(str(word)) for word in value} - {""})

    return BeforeValidator(validate)


def _is_words_between_commas(value: Any) -> bool:
    if not isinstance(value, str) or "/" in value:
        return False
    is_file_name = value.replace(",", ".").endswith(tuple(SUFFIXES))
    return not value or ("," in value and not is_file_name)


WordList = Annotated[tuple[str, ...], _list_of(_words_in), NamesFile]
StopWords = Annotated[tuple[str, ...], _list_of(_stop_words_in), NamesFile]
Phrases = Annotated[tuple[str, ...], _list_of(_phrases_in), NamesFile]
