"""Other readings of a query, in which some Latin words are a word of the collection in Hangul: satur as 세터."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

from malmoi.corpus.index import Index
from malmoi.corpus.letters import letters_of
from malmoi.queries.path import Path, PathFinder, Step

_PRODUCT_CODE = re.compile(r"[a-z]\d+-?[a-z]|\d[a-z]+\d|[a-z]\d{4}|\d{4}[a-z]", re.IGNORECASE)
_SIGNS = re.compile(r"[\W_]")
_SURE = -math.log(0.35)
_WORTH_LOOKING_UP = 5  # readings
_MARGIN = 4.0  # by which a reading may be less likely than the best, and still match


class Reading(NamedTuple):
    path: Path
    letters: str
    cost: float
    is_phrase: bool  # some document holds its letters in a row


class _Change(NamedTuple):
    added_cost: float
    first: int  # of the steps that it replaces
    stop: int
    step: Step
    doubt: float  # the cost of writing those steps for this one


class ScriptReadings:
    def __init__(
        self,
        index: Index,
        finder: PathFinder,
        in_hangul: Callable[[str], list[tuple[str, float, int]]],
        is_allowed: Callable[[str, str], bool],
    ) -> None:
        self._index = index
        self._finder = finder
        self._in_hangul = lru_cache(maxsize=1 << 16)(in_hangul)
        self._is_allowed = is_allowed

    def of(self, path: Path, letters: str) -> list[Reading]:
        """The likeliest first, with the query as typed among them. Empty if there is no other."""
        text = path.normalized.text
        changes = [] if _PRODUCT_CODE.search(text) else sorted(self._changes(path))
        if not changes:
            return []
        typed = self._weighed(path, letters, 0.0)
        readings = [typed]
        for change in changes[:_WORTH_LOOKING_UP]:
            step = change.step
            steps = (*path.steps[: change.first], step, *path.steps[change.stop :])
            # No phrase is commoner than its rarest word.
            if max(each.cost for each in steps) > typed.cost + _MARGIN:
                continue
            before = text[path.steps[0].start : step.start]
            letters = letters_of(before + step.term + text[step.end : path.steps[-1].end])
            if self._is_allowed(path.typed(step).lower(), step.term):
                readings.append(self._weighed(path._replace(steps=steps), letters, change.doubt))
        readings.sort(key=lambda reading: reading.cost)
        return [reading for reading in readings if reading.cost <= readings[0].cost + _MARGIN]

    def _changes(self, path: Path) -> Iterator[_Change]:
        steps = path.steps
        for first, stop in combinations(range(len(steps) + 1), 2):
            span = steps[first:stop]
            start, end = span[0].start, span[-1].end
            typed = _SIGNS.sub("", path.normalized.text[start:end].lower().replace("&", "and"))
            is_latin = typed.isascii() and len(typed) > 1 and not typed.isdigit()
            if not is_latin or 2 < len(span) < len(steps):
                continue
            for word, probability, count in self._in_hangul(typed):
                doubt = -math.log(probability)
                if not self._is_only_a_part(word, doubt, span):
                    cost = self._finder.cost_of(count) + doubt
                    added = cost - sum(step.cost for step in span)
                    yield _Change(added, first, stop, Step(start, end, word, "script", cost), doubt)

    def _is_only_a_part(self, word: str, doubt: float, span: Sequence[Step]) -> bool:
        """nike air is not 나이키, and nike bag is not 바이크백."""
        if len(span) == 1:
            return False
        latin = [step.term for step in span if step.term.isascii()]
        own = [found for term in latin for found in self._in_hangul(term)[:1]]
        is_explained = any(-math.log(probability) < _SURE for _, probability, _ in own[:1])
        return any(word == other for other, _, _ in own) or (is_explained and doubt > _SURE)

    def _weighed(self, path: Path, letters: str, doubt: float) -> Reading:
        """A phrase that the documents hold is as likely as a word of that count."""
        cost = sum(step.cost for step in path.steps)
        times = len(self._index.as_phrase(letters).anywhere.docs)
        if times:
            cost = min(cost, self._finder.cost_of(times) + doubt)
        return Reading(path, letters, cost, times > 0)
