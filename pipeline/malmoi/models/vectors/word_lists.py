"""The word lists that vectors are judged on."""

import math
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from malmoi.errors import InputError
from malmoi.inputs.cases import WORD_NAMES
from malmoi.inputs.lists import ListKind, read_entries

_SCORED = ListKind(
    {"a": WORD_NAMES, "b": WORD_NAMES, "score": "score|sim(ilarity)?|human.*|점수|유사도"},
    required=3,
    has_numbers=True,
    has_pairs=True,
)


def read_words(path: Path, columns: int) -> list[list[str]]:
    """Lines of so many words each."""
    kind = ListKind(dict.fromkeys("abcd"[:columns], WORD_NAMES), required=columns, has_pairs=True)
    return [cells for _, cells in _rows(path, kind)]


def read_scored_pairs(path: Path) -> list[tuple[str, str, float]]:
    pairs = []
    for where, (first, second, score) in _rows(path, _SCORED):
        try:
            value = float(score.replace(",", "."))
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise InputError(f'{where}: the score "{score}" is not a number.')
        pairs.append((first, second, value))
    return pairs


def _rows(path: Path, kind: ListKind) -> Iterator[tuple[str, list[str]]]:
    """A line that starts with `:` names a section, as in word2vec's analogy questions."""
    entries = [entry for entry in read_entries(path, kind) if not entry.raw.startswith(":")]
    if not entries:
        raise InputError(f"{path} holds no words.")
    for where, _, cells, raw in entries:
        words = [unicodedata.normalize("NFC", cell) for cell in cells if cell]
        if len(words) != kind.required:
            raise InputError(
                f'{where}: "{raw[:80]}" should have {kind.required} values, but has {len(words)}. '
                "Separate them by tabs or commas, and start any other line with #."
            )
        yield where, words
