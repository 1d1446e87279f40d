"""Puts a change in terms of the one word that it mends, however the query was spaced and cut."""

from dataclasses import replace

from rapidfuzz.distance import Postfix, Prefix

from malmoi.queries.path import Path
from malmoi.queries.rewrite.collection import Collection
from malmoi.queries.rewrite.ranking import Candidate


def first_change(candidate: Candidate, text: str) -> int:
    return candidate.start + Prefix.similarity(
        text[candidate.start : candidate.end], candidate.word
    )


def narrowed(candidate: Candidate, text: str, after: Path) -> Candidate:
    """To the step that changes: 슬렉스 in 남자슬렉스. A verb and its ending stay whole."""
    first = first_change(candidate, text)
    rests = text[first : candidate.end], candidate.word[first - candidate.start :]
    last = first + len(rests[1]) - Postfix.similarity(*rests)
    for step in after.steps:
        if step.start <= first and last <= step.end and after.typed(step).lower() == step.term:
            return _moved(candidate, step.start, step.end, text, after)
    return candidate


def widened(candidate: Candidate, text: str, after: Path, collection: Collection) -> Candidate:
    """To the compound that it mostly stands in: 게스트하우수, since 하우스 is seldom without 게스트."""
    start, end = candidate.start, candidate.start + len(candidate.word)
    alone = collection.occurrences(candidate.word.lower())
    wider = [(step.start, end) for step in after.steps if step.end == start]
    wider += [(start, step.end) for step in after.steps if step.start == end]
    for left, right in wider:
        if 2 * collection.count(after.normalized.text[left:right].lower()) >= max(alone, 1):
            return _moved(candidate, left, right, text, after)
    return candidate


def _moved(candidate: Candidate, start: int, end: int, text: str, after: Path) -> Candidate:
    """To that stretch of the changed query, unless it is a lone syllable or takes in a changed particle."""
    own_end = candidate.start + len(candidate.word)
    typed_end = end + candidate.end - own_end
    changed = after.normalized.text
    if typed_end - start < 2 or text[candidate.end : typed_end] != changed[own_end:end]:
        return candidate
    return replace(candidate, start=start, end=typed_end, word=changed[start:end])
