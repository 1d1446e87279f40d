"""Reads a query log, and sums up what rewriting does for it."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from malmoi.corpus.settings import LONGEST_QUERY
from malmoi.inputs.text import read_text

_COUNT = r"(?P<count>\d{1,3}(?:,\d{3})+|\d+)"
_WITH_COUNT = [
    re.compile(pattern)
    for pattern in (
        rf"(?P<query>[^\t]*)\t *{_COUNT}\s*",
        rf"{_COUNT}\t(?P<query>[^\t]*)",
        r"(?=[ \d]{7} ) +(?P<count>\d+) (?P<query>.*)",  # as uniq -c pads it; "2024 달력" is a query
        r'"(?P<query>.*)", ?(?P<count>\d+)',
        r"(?P<query>.*?(?:\D|\d(?!,\d{3}$))), ?(?P<count>\d+)",  # but "10,000" is a number
    )
]


def query_and_count(line: str) -> tuple[str, int]:
    for pattern in _WITH_COUNT:
        if match := pattern.fullmatch(line):
            return match["query"], int(match["count"].replace(",", ""))
    return line, 1


def read_log(path: Path) -> Counter[str]:
    """The queries of a file, with their counts. One that is too long to be a query is passed over."""
    counts: Counter[str] = Counter()
    for query, count in map(query_and_count, read_text(path).splitlines()):
        if query.strip() and len(query) <= LONGEST_QUERY:
            counts[query] += count
    return counts


@dataclass
class LogSummary:
    queries: int = 0
    without_hits: int = 0
    recovered: int = 0
    unsolved: Counter[str] = field(default_factory=Counter)

    def add(self, result: Mapping[str, Any], count: int) -> None:
        if not result["query"].strip():
            return
        self.queries += count
        if not result["hits"]["before"]:
            self.without_hits += count
            if result["hits"]["after"]:
                self.recovered += count
            else:
                self.unsolved[result["query"]] += count
