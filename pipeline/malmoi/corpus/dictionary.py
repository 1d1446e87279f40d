"""Reads a user dictionary: on each line a word, then optionally Kiwi's tag and a score."""

import re
from typing import Any

from malmoi.errors import InputError, hint
from malmoi.inputs.lists import read_entries
from malmoi.korean.analyzer import UserWord
from malmoi.korean.jamo import SYLLABLES
from malmoi.korean.normalize import normalize
from malmoi.settings import as_path

_TAGS = (
    "NNG NNP NNB NR NP VV VA VX VV-I VA-I VV-R VA-R MM MAG MAJ IC XR XPN XSN XSV XSA XSM SL SH SN SW JKS "
    "JKC JKG JKO JKB JKV JKQ JX JC EP EF EC ETN ETM USER0 USER1 USER2 USER3 USER4"
).split()
_AFTER_SPACE = "(?i:nn[gp])|VV|VA|MAG"  # 판교 IC and 아이폰 XR are names
# The first that a line holds cuts it. A word may hold a slash or a space, so those count only before a tag.
_SEPARATORS = [
    re.compile(pattern)
    for pattern in (
        rf"\t|(?<=[{SYLLABLES}])/(?=[A-Z]{{2,3}}(?:-[IR])?\t)",
        r"[;|]|(?<!\d),|,(?!\d{3})",
        rf"/(?=(?:{'|'.join(_TAGS)}|nn[gp])(?: |$))| +(?=(?:{_AFTER_SPACE})(?: |$))"
        r"|(?<=[ /](?i:nn[gp]|mag)) +|(?<=[ /]V[VA]) +",
    )
]


def read_dictionary(value: Any) -> Any:
    """From a file, or from a list of lines or of tuples."""
    if path := as_path(value):
        return [_user_word(entry, f"{path}, line {line}") for line, entry in read_entries(path)]
    if not isinstance(value, list | tuple):
        return value
    entries = [entry if isinstance(entry, str) else "\t".join(map(str, entry)) for entry in value]
    return [
        _user_word(entry, f"morphemes.dictionary, entry {n}")
        for n, entry in enumerate(entries, start=1)
    ]


def _user_word(entry: str, where: str) -> UserWord:
    parts = next(
        (separator.split(entry) for separator in _SEPARATORS if separator.search(entry)), [entry]
    )
    fields = [field for part in parts if (field := part.strip().strip('"'))]
    form = normalize(fields[0]).text.strip() if fields else ""
    tag = fields[1].upper() if len(fields) > 1 else "NNP"
    if tag not in _TAGS:
        raise InputError(f'{where}: "{fields[1]}" is not a Kiwi tag. {hint(tag, _TAGS)}')
    try:
        (score,) = map(float, fields[2:] or ["0"])
    except ValueError:
        form = ""
    if not form:
        raise InputError(
            f'{where}: write a word, then optionally a tag and a score, between tabs; not "{entry}".'
        )
    return UserWord(form, tag, score)
