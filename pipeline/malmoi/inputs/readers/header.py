"""Which row of a table is its header: the first, unless that has the shape of a title."""

import re
from collections.abc import Iterable, Sequence

from malmoi.inputs.readers.rows import name_key
from malmoi.inputs.settings import DocumentsSettings
from malmoi.korean.jamo import SYLLABLES

MOST_TITLE_ROWS = 20
NUMBER = re.compile(r"[-+]?[.,]?\d[\d.,:/ -]*")  # a date too
SENTENCE = re.compile(rf"[{SYLLABLES}]+ .*(?:[요다죠][.!~]*|[.!~ㅋㅎㅠ])$|(?:\S+ ){{4}}")
TEXT_NAMES = frozenset(
    "text document review content contents body comment sentence "
    "본문 내용 리뷰 후기 댓글 문장 텍스트 리뷰내용".split()
)

Cells = Sequence[str]


def named_texts(settings: DocumentsSettings) -> list[str]:
    """Each name as given, and its parts: `--text a,b` is one column or two."""
    return [part for name in settings.text for part in dict.fromkeys([name, *name.split(",")])]


def text_keys(settings: DocumentsSettings) -> frozenset[str]:
    """The names by which the text column is known."""
    return frozenset(map(name_key, named_texts(settings))) or TEXT_NAMES


def header_position(rows: Sequence[Cells], settings: DocumentsSettings) -> int:
    """Among the first rows that are not blank."""
    keys = text_keys(settings)
    header = 0
    for at in range(1, min(len(rows) - 1, MOST_TITLE_ROWS + 1)):
        row = rows[at]
        if filled(row) <= filled(rows[header]) and len(row) <= len(rows[header]):
            continue
        if not all(is_title(above, row) for above in rows[:at]):
            continue
        if _names_any(rows[header], keys):
            # A lone "리뷰" is a title above "번호,내용", and a header above anything else.
            is_header = filled(rows[header]) == 1 and _names_any(row, keys)
        else:
            is_header = _names_any(row, keys) or are_names(row)
        as_wide = sum(len(below) == len(row) for below in rows[at + 1 :])
        if is_header and 2 * as_wide > len(rows) - at - 1:
            header = at
    return header


def is_title(row: Cells, header: Cells) -> bool:
    """It fills at most half as many cells as the header, or is shorter and ends in a colon or a number."""
    is_unnamed_index = len(row) == len(header) and not row[0].strip() and row[-1].strip()
    if is_unnamed_index and are_names(row):  # pandas writes ",text"
        return False
    is_remark = filled(row) < filled(header) and (not are_names(row) or row[0].endswith(":"))
    return 2 * filled(row) <= filled(header) or is_remark


def filled(row: Cells) -> int:
    return sum(1 for cell in row if cell.strip())


def are_names(row: Cells) -> bool:
    return not any(NUMBER.fullmatch(cell.strip()) or SENTENCE.search(cell[:200]) for cell in row)


def _names_any(row: Iterable[str], keys: frozenset[str]) -> bool:
    return not keys.isdisjoint(map(name_key, row))
