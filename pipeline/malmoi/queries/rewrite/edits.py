"""Splices replacements into a query, and leaves the rest exactly as it was typed."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from malmoi.korean.jamo import SYLLABLES
from malmoi.korean.particles import agreeing
from malmoi.queries.path import Path
from malmoi.queries.reading import Query

_PARTICLE = re.compile(f"[{SYLLABLES}]*")


class Edit(NamedTuple):
    start: int  # in the normalised query
    end: int
    text: str


def apply_edits(query: Query | Path, edits: Iterable[Edit]) -> str:
    result = query.given
    for start, end, text in sorted(edits, reverse=True):
        match = _PARTICLE.match(query.normalized.text, end)
        if match and (particle := agreeing(text, match[0])) != match[0]:
            end, text = match.end(), text + particle
        start, end = query.normalized.span(start, end)
        result = result[:start] + text + result[end:]
    return result
