"""The two lists of synonyms that malmoi ships with."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from malmoi.queries.rewrite.data import SYNONYMS, THESAURUS


@cache
def thesaurus() -> dict[str, list[str]]:
    """For each word, the others of its groups. Search may take any of them for it."""
    others: dict[str, list[str]] = defaultdict(list)
    for group in _lines(THESAURUS):
        for word in group:
            others[word] += [other for other in group if other != word]
    return dict(others)


@cache
def synonyms() -> dict[str, dict[str, float]]:
    """For each word, those that mean the same in some sense, and how strongly the lists say so."""
    strengths: dict[str, dict[str, float]] = defaultdict(dict)

    def link(word: str, other: str, strength: float) -> None:
        strengths[word][other] = strengths[word].get(other, 0.0) + strength

    for head, *others in _lines(SYNONYMS):
        for rank, other in enumerate(others, start=1):  # the closest comes first
            link(head, other, 1 / rank)
            link(other, head, 1 / rank)
    for word, others in thesaurus().items():
        for other in others:
            link(word, other, 1 / len(others))
    return dict(strengths)


def _lines(path: Path) -> Iterator[list[str]]:
    lines = path.read_text(encoding="utf-8").splitlines()
    return (line.split() for line in lines if not line.startswith("#"))
