"""Other readings of a query, in which some of its steps are a word that is spelt otherwise or in the other script."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

from malmoi.corpus.index import Index
from malmoi.corpus.letters import letters_of
from malmoi.korean.jamo import SYLLABLES, is_korean
from malmoi.korean.sounds import encode
from malmoi.queries.path import Kind, Path, PathFinder, Step
from malmoi.queries.rewrite.collection import Collection

_MOST_STEPS = 3  # that one word may replace
PRODUCT_CODE = re.compile(r"[a-z]\d+-?[a-z]|\d[a-z]+\d|[a-z]\d{4}|\d{4}[a-z]", re.IGNORECASE)
_SURE = 7.5  # a word that costs less is too common to be a slip
_BEFORE_A_CODE = re.compile(f"[{SYLLABLES}]+(?=[a-z0-9])")  # the 겔럭시 of 겔럭시s24
_SIGNS = re.compile(r"[\W_]")
_LONGEST = 10  # syllables
_DOUBTFUL = 10.5  # a step that costs more may be a piece of a misspelt word
_SLIP_COST = 2.0  # of any slip
_PER_EDIT = 5.0
_USUAL_SLIP = _SLIP_COST + 0.61 * _PER_EDIT  # sounds that people really confuse cost less
_LONG = 4  # syllables; so long a word is seldom near another by chance
_MOST_EDITS = 1.05
_MOST_EDITS_IF_LONG = 1.5
_SURE_SCRIPT = -math.log(0.35)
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
    slip: float  # the cost of typing those steps for this one


class Respeller:
    def __init__(
        self,
        collection: Collection,
        index: Index,
        finder: PathFinder,
        in_hangul: Callable[[str], list[tuple[str, float, int]]],
        is_allowed: Callable[[str, str], bool],
    ) -> None:
        self._collection = collection
        self._index = index
        self._finder = finder
        self._in_hangul = in_hangul
        self._is_allowed = lru_cache(maxsize=1 << 16)(is_allowed)
        self._words_near = lru_cache(maxsize=1 << 16)(self._find_words_near)

    def readings(self, path: Path, typed: Reading) -> list[Reading]:
        """The likeliest first, with the query as typed among them."""
        text = path.normalized.text
        readings = [typed]
        if PRODUCT_CODE.search(text):
            return readings
        for change in sorted(self._changes(path))[:_WORTH_LOOKING_UP]:
            step = change.step
            steps = (*path.steps[: change.first], step, *path.steps[change.stop :])
            # No phrase is commoner than its rarest word.
            if max(each.cost for each in steps) > typed.cost + _MARGIN:
                continue
            before = text[path.steps[0].start : step.start]
            letters = letters_of(before + step.term + text[step.end : path.steps[-1].end])
            reading = weighed(
                path._replace(steps=steps), letters, change.slip, self._index, self._finder
            )
            is_likely = reading.cost <= typed.cost + _MARGIN
            if is_likely and self._is_allowed(path.typed(step).lower(), step.term):
                readings.append(reading)
        readings.sort(key=lambda reading: reading.cost)
        return [reading for reading in readings if reading.cost <= readings[0].cost + _MARGIN]

    def _changes(self, path: Path) -> Iterator[_Change]:
        steps = path.steps
        for first, stop in combinations(range(len(steps) + 1), 2):
            span = steps[first:stop]
            start, end = span[0].start, span[-1].end
            typed = _SIGNS.sub("", path.normalized.text[start:end].lower().replace("&", "and"))
            if len(span) == 1 and (mixed := _BEFORE_A_CODE.match(typed)):
                typed = mixed[0]
                end = start + len(typed)
            if _may_be_one_word(span, typed, is_whole=len(span) == len(steps)):
                kind: Kind = "script" if typed.isascii() else "spelling"
                before = sum(step.cost for step in span)
                for word, slip, count in self._words_near(typed):
                    cost = self._finder.cost_of(count) + slip
                    if kind == "script" and self._is_only_a_part(word, slip, span):
                        continue
                    is_unusual = kind == "spelling" and slip > _USUAL_SLIP and len(typed) < _LONG
                    if is_unusual and cost > before + _MARGIN / 2:
                        continue  # 바지 is a word of its own, and no slip for 반지
                    yield _Change(
                        cost - before, first, stop, Step(start, end, word, kind, cost), slip
                    )

    def _is_only_a_part(self, word: str, slip: float, span: Sequence[Step]) -> bool:
        """nike air is not 나이키, and nike bag is not 바이크백."""
        if len(span) == 1:
            return False
        own = [found for step in span for found in self._words_near(step.term)[:1]]
        is_explained = any(cost < _SURE_SCRIPT for _, cost, _ in own[:1])
        return any(word == other for other, _, _ in own) or (is_explained and slip > _SURE_SCRIPT)

    def _find_words_near(self, typed: str) -> list[tuple[str, float, int]]:
        """Each with the cost of typing this for it, and its count."""
        if typed.isascii():
            found = self._in_hangul(typed)
            return [(word, -math.log(probability), count) for word, probability, count in found]
        if not is_korean(typed) or not 2 <= len(typed) <= _LONGEST:
            return []
        budget = _MOST_EDITS if len(typed) < _LONG else _MOST_EDITS_IF_LONG
        words = self._collection.words
        return [
            (words[row], _SLIP_COST + _PER_EDIT * edits, int(self._collection.counts[row]))
            for row, edits in self._collection.trie.near(encode([typed])[0], budget, beam=0.8)[:6]
            if words[row] != typed and len(words[row]) > 1
        ]


def _may_be_one_word(span: Sequence[Step], typed: str, *, is_whole: bool) -> bool:
    if typed.isascii():
        return len(typed) > 1 and not typed.isdigit() and (is_whole or len(span) <= 2)
    if len(span) > _MOST_STEPS or any(step.kind in ("negated", "amount") for step in span):
        return False
    if len(span) == 1:
        return span[0].cost > _SURE
    return any(step.cost > _DOUBTFUL or len(step.term) == 1 for step in span)


def weighed(path: Path, letters: str, slip: float, index: Index, finder: PathFinder) -> Reading:
    """A phrase that the documents hold is as likely as a word of that count."""
    cost = sum(step.cost for step in path.steps)
    times = len(index.as_phrase(letters).anywhere.docs)
    if times:
        cost = min(cost, finder.cost_of(times) + slip)
    return Reading(path, letters, cost, times > 0)
