"""Users' word lists."""

import re
from collections.abc import Iterator
from pathlib import Path

from malmoi.errors import InputError
from malmoi.inputs.text import read_text

_SEPARATORS = [re.compile(pattern) for pattern in (r"=>|->|→", r"\t", r"[,;|]|:\s|\s=\s", r"\s")]
_COMMENT = re.compile(r"^#.*|\s#(?:\s.*|$)|\t#.*")  # but "맛집 => #맛집" keeps its hashtag
# What people call the first column of a list, and the second.
HEADERS = frozenset(
    "word form term wrong typo misspelling query question typed input from source before "
    "단어 형태 오타 오타어 오류 틀린말 틀린단어 검색어 질문 질의 쿼리 입력 원문 수정전 변경전".split()
)
ANSWER_HEADERS = frozenset(
    "tag pos right correct correction expected answer rewritten replacement output to target after id doc "
    "품사 태그 정답 교정 교정어 바른말 맞는말 올바른단어 결과 출력 수정 수정후 변경후 문서".split()
)


def read_entries(path: Path) -> Iterator[tuple[int, str]]:
    """The numbered lines of a word list, without blank lines, `#` comments and a row of column names."""
    is_first = True
    for number, line in enumerate(read_text(path).splitlines(), start=1):
        entry = _COMMENT.sub("", line.strip()).strip()
        if not entry.strip(",;") or (is_first and entry[:-1] == "sep="):
            continue
        first, second, *_ = (name.strip(' "') for name in [*re.split("[\t,;]", entry.lower()), ""])
        if is_first and first in ANSWER_HEADERS and second in HEADERS:
            raise InputError(f'{path}, line {number}: put the column "{second}" before "{first}".')
        if not (is_first and first in HEADERS and second in ANSWER_HEADERS):
            yield number, entry
        is_first = False


def fields_of(line: str) -> list[str]:
    """Cut a line of a user's list at the strongest separator that it holds: an arrow, a tab, a comma, a space."""
    separator = next((pattern for pattern in _SEPARATORS if pattern.search(line)), _SEPARATORS[-1])
    return [field for part in separator.split(line) if (field := part.strip().strip('"').strip())]
