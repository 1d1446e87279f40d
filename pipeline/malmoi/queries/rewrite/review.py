"""Reads a person's decisions from the review file of `export synonyms`, as a spreadsheet saved it."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from malmoi.corpus.word_lists import clean
from malmoi.errors import InputError
from malmoi.inputs.lists import ListKind, read_list
from malmoi.korean.normalize import normalize

Kind = Literal["rewrite", "variant"]  # one way, or both ways
PairKey = tuple[str, str, str]

COLUMNS = ("decision", "typed", "replacement", "kind")
REVIEW = ListKind({name: name for name in COLUMNS}, required=len(COLUMNS), has_comments=False)
# Put before what looks like a formula. Excel may or may not keep it.
_GUARD = re.compile(r"^'(?=[^\w\s])")
_KINDS: dict[str, Kind] = {"": "rewrite", "rewrite": "rewrite", "variant": "variant"}
_ACCEPTS = {
    **dict.fromkeys("accept accepted yes y o true 승인 수락 예".split(), True),
    **dict.fromkeys(
        "refuse refused reject rejected no n x false 거부 거절 아니오 아니요".split(), False
    ),
}


class Decision(NamedTuple):
    typed: str
    replacement: str
    kind: Kind
    accepted: bool

    @property
    def directions(self) -> list[tuple[str, str]]:
        pair = (self.typed, self.replacement.lower())
        return [pair, (pair[1], pair[0])] if self.kind == "variant" else [pair]


def as_typed(text: str) -> str:
    """Words as a rule spells them: normalised, and so without anything private."""
    return " ".join(clean(text).split())


def pair_key(typed: str, replacement: str, kind: str) -> PairKey:
    """A variant is the same pair whichever of its spellings is the commoner tonight."""
    first = typed
    second = replacement.lower()
    if kind == "variant":
        first, second = sorted([first, second])
    return first, second, kind


def key_of_row(typed: str, replacement: str, kind: str) -> PairKey:
    """From the cells as they were saved."""
    typed, replacement, kind = (
        as_typed(_GUARD.sub("", cell)) for cell in (typed, replacement, kind)
    )
    return pair_key(typed, replacement, _KINDS.get(kind, kind))


def read_review(path: Path) -> list[Decision]:
    """The rows that have a decision."""
    decisions: set[Decision] = set()
    first: dict[tuple[str, str], tuple[int, bool]] = {}
    for line, cells in _rows(path):
        if not cells["decision"]:
            continue
        decision = _decision(cells, f"{path}, line {line}")
        for pair in decision.directions:
            other, accepted = first.setdefault(pair, (line, decision.accepted))
            if accepted != decision.accepted:
                raise InputError(
                    f"{path}: lines {other} and {line} accept and refuse the same pair. Keep one."
                )
        decisions.add(decision)
    return sorted(decisions)


def _rows(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    for found in read_list(path, REVIEW):
        if found.entries and not found.named:
            raise InputError(f"{path} has no header. A review file needs {', '.join(COLUMNS)}.")
        for entry in found.entries:
            cells = [_GUARD.sub("", cell) for cell in entry.cells]
            yield entry.line, dict(zip(COLUMNS, cells, strict=True))


def _decision(cells: dict[str, str], where: str) -> Decision:
    typed = as_typed(cells["typed"])
    replacement = " ".join(normalize(cells["replacement"]).text.split())
    accepted = _ACCEPTS.get(clean(cells["decision"]))
    kind = _KINDS.get(clean(cells["kind"]))
    if accepted is None:
        raise InputError(
            f'{where}: "{cells["decision"]}" is not a decision. Write accept or refuse, or nothing.'
        )
    if kind is None:
        raise InputError(f'{where}: "{cells["kind"]}" is not a kind. Write rewrite or variant.')
    if not typed or not replacement:
        raise InputError(f"{where}: a decision needs a word under both typed and replacement.")
    if "?" in typed + replacement:
        raise InputError(
            f'{where}: Excel writes "?" for what CP949 lacks. Retype the word, and save as CSV UTF-8.'
        )
    return Decision(typed, replacement, kind, accepted)
