"""The synonyms that malmoi ships with."""

from collections import defaultdict
from functools import cache

from malmoi.queries.rewrite.data import THESAURUS


@cache
def thesaurus() -> dict[str, list[str]]:
    """For each word, the others of its groups."""
    synonyms: dict[str, list[str]] = defaultdict(list)
    for line in THESAURUS.read_text(encoding="utf-8").splitlines():
        group = [] if line.startswith("#") else line.split()
        for word in group:
            synonyms[word] += [other for other in group if other != word]
    return dict(synonyms)
