"""Reads a query log, and sums up what rewriting does for it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from malmoi.corpus.settings import LONGEST_QUERY
from malmoi.errors import InputError
from malmoi.inputs.lists import Entry, ListKind, UserList, parse_text, read_list
from malmoi.inputs.readers.header import NUMBER
from malmoi.inputs.readers.rows import name_key
from malmoi.korean.normalize import masked, normalize
from malmoi.settings import FileByContent, as_path
from malmoi.support.files import checksum

# What a log counts or numbers beside its searches.
_OTHER = ".*(user|account|session|result|click|order|page|사용자|회원|결과|클릭|주문|구매)"
_LOG = ListKind(
    {
        "query": "q|(search)?(quer(y|ies)|terms?|keywords?)|.*(검색어|키워드)|질의어?|쿼리",
        "count": f"n|(?!{_OTHER}).*(count|cnt|freq(uency)?|searches|volume|검색수|검색량|횟수|건수|빈도수?)",
    },
    has_comments=False,  # a query may be a hashtag
    has_numbers=True,
)
_COUNT = re.compile(r"(\d{1,3}(?:[, \xa0]\d{3}){1,4}|\d{1,15})(?:\.00?)?")
_USUAL_COUNT = re.compile(r"\d{1,7}")
_FRACTION = re.compile(r"\d+\.\d+(?:[eE]\+?\d+)?")  # 1.200 may be 1200
_NO_COUNT = re.compile(
    f"{_OTHER}.*|.*(id|no|rank|time(stamp)?|ts|date|순위|번호|일자|날짜|시간|시각)|#|"
)
_UNIQ = re.compile(r"(?=[ \d]{7} ) +(\d{1,15}) (.*)")  # as uniq -c pads it; "2024 달력" is a query
_DATE = re.compile(r"\d{4}(?!\.0$)[-./]\d.*|20[0-3]\d[01]\d[0-3]\d+|1\d{9}(?:\d{3})?")
_NO_QUERY = re.compile("|".join(form.pattern for form in (NUMBER, _DATE, _COUNT, _FRACTION)))


QUERY_LOG = pa.schema({"query": pa.string(), "searches": pa.int64()})


class Logged(NamedTuple):
    line: int
    query: str
    searches: int


def find_log(value: Any) -> Any:
    if (path := as_path(value)) is None:
        return value
    if not path.is_file():
        raise InputError(f"The query log {path} is not a file.")
    return FileByContent(checksum=checksum(path), path=path)


def log_table(log: FileByContent) -> pa.Table:
    """The most searched first. A query with a private detail is left out."""
    assert log.path
    counts: Counter[str] = Counter()
    for query, searches in read_log(log.path).items():
        if masked(query) == query:
            counts[" ".join(normalize(query).text.lower().split())] += searches
    del counts[""]
    table = pa.table([list(counts), list(counts.values())], schema=QUERY_LOG)
    return table.sort_by([("searches", "descending"), ("query", "ascending")])


def read_log(path: Path) -> Counter[str]:
    """The queries of a file, with their counts. One that is too long to be a query is passed over."""
    counts: Counter[str] = Counter()
    for found in read_list(path, _LOG):
        for _, query, count in _logged(found, may_have_title=not found.header):
            if query.strip() and len(query) <= LONGEST_QUERY:
                counts[query] += count
    return counts


def stream_log(blocks: Iterable[str], name: str) -> Iterator[Logged]:
    """The same for blocks of whole lines, as they arrive."""
    header = ""
    lines_before = 0
    for block in blocks:
        found = parse_text(
            header + block, name, _LOG, may_have_header=bool(header) or not lines_before
        )
        shift = lines_before - bool(header)
        for logged in _logged(found, may_have_title=not (lines_before or found.header)):
            yield logged._replace(line=logged.line + shift)
        if found.header:
            header = found.header.raw + "\n"
        lines_before += block.count("\n")


def _logged(found: UserList, *, may_have_title: bool) -> Iterator[Logged]:
    if found.header and found.named:
        yield from _under_a_header(found, found.header.fields)
        return
    pairs = [_query_and_count(entry) for entry in found.entries]
    others_are_counted = len(pairs) > 1 and all(count is not None for _, count in pairs[1:])
    has_title = may_have_title and others_are_counted and pairs[0][1] is None and " " in pairs[0][0]
    for entry, (query, count) in list(zip(found.entries, pairs, strict=True))[has_title:]:
        yield Logged(entry.line, query, 1 if count is None else count)


def _under_a_header(found: UserList, names: list[str]) -> Iterator[Logged]:
    """Where no column has a count's name, the count is the one column of numbers that is no rank or id."""
    column = found.named.get("count")
    if column is None:
        numeric = [
            at
            for at, name in enumerate(names)
            if at != found.named["query"]
            and not _NO_COUNT.fullmatch(name_key(name))
            and all(at < len(row) and _COUNT.fullmatch(row[at]) for row in found.rows)
        ]
        if len(numeric) > 1 and found.entries:
            raise InputError(
                f"{found.entries[0].where}: the count could be any of "
                f'{", ".join(names[at] for at in numeric)}. Name it "count", or remove those columns.'
            )
        column = numeric[0] if numeric else None
    for entry, row in zip(found.entries, found.rows, strict=True):
        cell = row[column] if column is not None and column < len(row) else ""
        count = _count(cell or "1")
        if count is None:
            raise InputError(f'{entry.where}: the count "{cell}" is not a whole number.')
        yield Logged(entry.line, entry.cells[0], count)


def _query_and_count(entry: Entry) -> tuple[str, int | None]:
    """The first cell that is no number or date, and the whole number after it, or else before it."""
    if counted := _UNIQ.fullmatch(entry.raw):
        return counted[2], int(counted[1])
    cells = entry.cells
    if len(cells) == 1:
        return cells[0], None
    if len(cells) == 2 and _USUAL_COUNT.fullmatch(cells[1]) and not _NO_QUERY.fullmatch(cells[0]):
        return cells[0], int(cells[1])  # nearly every line, so it is worth a short way
    texts = [at for at, cell in enumerate(cells) if not _NO_QUERY.fullmatch(cell)]
    at = texts[0] if texts else len(cells) - 2
    beside = [cell for cell in cells[at + 1 :] + cells[:at][::-1] if not _DATE.fullmatch(cell)]
    count = next((count for count in map(_count, beside) if count is not None), None)
    if "\t" in entry.raw.strip():
        if len(texts) > 1:
            raise InputError(
                f'{entry.where}: the query could be "{cells[at][:40]}" or "{cells[texts[1]][:40]}". '
                'Put a header above the log that names "query" and, if it has one, "count".'
            )
        if count is None and (fraction := next(filter(_FRACTION.fullmatch, beside), None)):
            raise InputError(f'{entry.where}: the count "{fraction}" is not a whole number.')
        return cells[at], count
    ends_in_its_count = count is not None and texts == list(range(len(cells) - 1))
    if ends_in_its_count and len(texts) > 1 and '"' not in entry.raw:
        return entry.raw.rpartition(cells[-1])[0].strip(" ,;|"), count  # 서울, 부산,3
    is_row = count is not None or any(map(_DATE.fullmatch, cells))
    return cells[at] if is_row else entry.raw.strip(), count  # "서울, 부산" is one query


def _count(cell: str) -> int | None:
    match = _COUNT.fullmatch(cell)
    return int(re.sub(r"\D", "", match[1])) if match else None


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
