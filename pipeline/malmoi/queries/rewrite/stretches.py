"""The stretches of a query that may be mistyped: runs of letters, without digits and without the ㅋㅋ after them."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from malmoi.korean.jamo import SYLLABLES
from malmoi.queries.path import Path, Step

_STRETCH = re.compile(
    rf"[{SYLLABLES}]+?(?=[ㅋㅎㅠㅜ]{{2,}}(?![ㄱ-ㅣ{SYLLABLES}]))|[{SYLLABLES}ㄱ-ㅣ]+|[A-Za-z]+"
)
EMOTICON = re.compile(r"[ㅋㅎㅠㅜㅡ]+|([ㄱ-ㄲㄴㄷ-ㄹㅁ-ㅃㅅ-ㅣ])\1*")


class Stretch(NamedTuple):
    """Of one script."""

    start: int  # in the normalised query
    text: str  # in lower case
    steps: list[Step]  # those that reach into it

    @property
    def end(self) -> int:
        return self.start + len(self.text)


@lru_cache(maxsize=4)  # each source of candidates asks
def stretches(path: Path) -> list[Stretch]:
    return list(_stretches(path))


def _stretches(path: Path) -> Iterator[Stretch]:
    for match in _STRETCH.finditer(path.normalized.text):
        start, end = match.span()
        if not EMOTICON.fullmatch(match[0]):
            steps = [step for step in path.steps if step.start < end and step.end > start]
            yield Stretch(start, match[0].lower(), [_bare(step, path) for step in steps])


def is_scrap(step: Step) -> bool:
    """What a path makes of a word that it does not know."""
    return step.kind == "unknown" or len(step.term) == 1


def _bare(step: Step, path: Path) -> Step:
    """Kiwi's 폭로 in 폭로했다 reaches over the 했."""
    is_longer = step.kind in ("word", "unknown") and path.typed(step).startswith(step.term)
    return step._replace(end=step.start + len(step.term)) if is_longer else step
