"""Splices replacements into a query, and leaves the rest exactly as it was typed."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from malmoi.korean.jamo import SYLLABLES
from malmoi.korean.particles import agreeing
from malmoi.queries.path import Path, Step

_PARTICLE = re.compile(f"[{SYLLABLES}]*")


class Edit(NamedTuple):
    start: int  # in the normalised query
    end: int
    text: str


def apply_edits(query: Path, edits: Iterable[Edit]) -> str:
    result = query.given
    for edit in sorted(edits, reverse=True):
        start, end, text = _with_particle(query.normalized.text, edit)
        start, end = query.normalized.span(start, end)
        result = result[:start] + text + result[end:]
    return result


def spliced(text: str, edit: Edit) -> str:
    """A normalised text with one edit."""
    start, end, word = _with_particle(text, edit)
    return text[:start] + word + text[end:]


def _with_particle(text: str, edit: Edit) -> Edit:
    """A particle follows its new noun: 초콜리트를 becomes 초콜릿을."""
    match = _PARTICLE.match(text, edit.end)
    # The 는 of 맛잇는 is no particle, or it would be 은.
    if not match or agreeing(text[: edit.end], match[0]) != match[0]:
        return edit
    particle = agreeing(edit.text, match[0])
    return edit if particle == match[0] else Edit(edit.start, match.end(), edit.text + particle)


def literally(path: Path, slips: Iterable[Edit], *, is_prose: bool) -> Path:
    """In prose, Kiwi takes a slip's letters for grammar: 영화간에서 is read as 영화. Then only those letters count."""
    steps = list(path.steps)
    for start, end, _ in slips if is_prose else ():
        typed = path.normalized.text[start:end].lower()
        own = [step for step in steps if step.start < end and start < step.end]
        if "".join(step.term for step in own) != typed.replace(" ", ""):
            steps = [step for step in steps if step not in own]
            steps.append(Step(start, end, typed, "unknown", 0.0))
    return path._replace(steps=tuple(sorted(steps))) if is_prose else path
