"""Reads a query as the likeliest path through the collection's words. Spaces are only a hint.

부츠컷데님 becomes 부츠컷 + 데님. Each step costs the negative logarithm of its probability, so one sum
compares all readings.
"""

import math
import re
from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import Any, Literal, NamedTuple

from malmoi.corpus.lexicon import Lexicon
from malmoi.korean.jamo import SYLLABLES, is_korean
from malmoi.korean.negation import ABSENT, ABSENT_PREFIXES
from malmoi.korean.normalize import Normalized
from malmoi.korean.tags import is_noun
from malmoi.korean.tails import TAILS
from malmoi.korean.units import AMOUNT

Kind = Literal["word", "amount", "negated", "unknown", "script"]

Runs = dict[int, re.Match[str]]  # for each letter, the run of one script that it is in

GRAMMAR_COST = 4.5  # of a particle or an ending
_SPACE_COST = 3.0  # of a space inside a word
_SCRAP_COST = 2.5  # of one syllable that touches another word
_AMOUNT_COST = 9.0
_NEGATED_SHARE = 0.03  # of a word's count, for a negation that the collection lacks
_NEGATION_COST = 3.0
_UNKNOWN_SYLLABLE_COST = 6.5
_LONGEST_WORD = 20  # characters
_LONGEST_UNKNOWN = 12

_RUN = re.compile(rf"[{SYLLABLES}ㄱ-ㅣ]+|\d+(?:[.,]\d+)*|[^\W\d_{SYLLABLES}ㄱ-ㅣ]+")
_SPACE = re.compile(r"\s")


class Step(NamedTuple):
    start: int  # in the normalised query
    end: int  # without a particle
    term: str  # for a negated step, the plain word
    kind: Kind
    cost: float


class Edge(NamedTuple):
    """One way to read a stretch of the query."""

    start: int
    end: int
    cost: float
    steps: tuple[Step, ...]


Move = tuple[int, float, tuple[Step, ...]]  # an edge without its start


class Path(NamedTuple):
    given: str
    normalized: Normalized
    steps: tuple[Step, ...]

    def typed(self, step: Step) -> str:
        return self.normalized.text[step.start : step.end]

    def place(self, start: int, end: int) -> dict[str, Any]:
        """A stretch of the normalised query, in the query as it was given."""
        start, end = self.normalized.span(start, end)
        return {"text": self.given[start:end], "start": start, "end": end}


def _may_cut(word: str, rest: int) -> bool:
    """essentialoil is two words. A number is never cut, and neither is a short Latin word."""
    return word.isalpha() and len(word) > 3 and rest > 2


class PathFinder:
    def __init__(self, lexicon: Lexicon, stopwords: frozenset[str]) -> None:
        self._lexicon = lexicon
        self._stopwords = stopwords
        # A small collection says little about how rare a word is.
        self._log_total = math.log(max(int(lexicon.counts.sum()), 5_000))
        self._least_cost = min(self.cost_of(lexicon.counts.max(initial=1)), _AMOUNT_COST)
        self._unknown_costs = [self._unknown_cost(n, False) for n in range(1, _LONGEST_UNKNOWN)]
        self._pieces = lru_cache(maxsize=1 << 16)(self._find_pieces)

    def cost_of(self, count: float) -> float:
        """Of a word or phrase that occurs so often."""
        return self._log_total - math.log(count)

    def step(self, start: int, end: int, term: str) -> Step:
        if count := self._counts(term):
            return Step(start, end, term, "word", self.cost_of(count))
        return Step(start, end, term, "unknown", self._unknown_cost(len(term), term.isascii()))

    def best(self, text: str, others: Iterable[Edge] = ()) -> tuple[Step, ...]:
        """The Viterbi algorithm. `others` are further readings, such as Kiwi's."""
        text = text.replace("İ", "i").lower()  # keeps every offset
        given: dict[int, list[Edge]] = {}
        for edge in others:
            given.setdefault(edge.start, []).append(edge)
        runs = {at: run for run in _RUN.finditer(text) for at in range(*run.span())}

        costs = [0.0] + [math.inf] * len(text)
        # How each place is best reached: from where, and by which steps. None is an unknown word.
        last: dict[int, tuple[int, tuple[Step, ...] | None]] = {}
        # Where every typed word is known, most other paths can be given up early.
        as_spaced = math.inf if given else sum(map(self._cost_alone, text.split()))
        for start in range(len(text)):
            so_far = costs[start]
            is_too_late = start in runs and so_far + self._least_cost > as_spaced + 1
            if so_far == math.inf or is_too_late:
                continue
            moves = [edge[1:] for edge in given.get(start, ())]
            moves += self._moves(text, start, runs)
            for end, cost, own in moves:
                if so_far + cost < costs[end]:
                    costs[end] = so_far + cost
                    last[end] = start, own
            if start in runs and so_far + self._log_total < as_spaced:
                for end, cost in self._unknown(text, start, runs[start].end()):
                    if so_far + cost < costs[end]:
                        costs[end] = so_far + cost
                        last[end] = start, None

        steps: list[Step] = []
        end = len(text)
        while end:
            start, known = last[end]
            steps[:0] = [self.step(start, end, text[start:end])] if known is None else known
            end = start
        return tuple(step for step in steps if step.term not in self._stopwords)

    def parted(self, steps: Iterable[Step]) -> tuple[Step, ...]:
        """With each compound as its words, which a document may hold apart: 조거팬츠 as 조거 + 팬츠."""
        parted = []
        for step in steps:
            is_solid = step.kind == "word" and len(step.term) == step.end - step.start
            pieces = self._pieces(step.term) if is_solid else [step.term]
            if len(pieces) == 1:
                parted.append(step)
                continue
            start = step.start
            for piece in pieces:
                parted.append(self.step(start, start + len(piece), piece))
                start += len(piece)
        return tuple(parted)

    def _moves(self, text: str, start: int, runs: Runs) -> list[Move]:
        moves: list[Move] = [] if start in runs else [(start + 1, 0.0, ())]  # a space or a sign
        if text[start].isspace():
            return moves
        steps = self._words(text, start, runs)
        if text[start].isdigit() and (amount := AMOUNT.match(text, start)):
            term = _SPACE.sub("", amount[0])
            steps.append(Step(start, amount.end(), term, "amount", _AMOUNT_COST))
        for step in steps:
            moves.append((step.end, step.cost, (step,)))
            rest = runs.get(step.end)
            if rest and text[step.end : rest.end()] in TAILS:
                moves.append((rest.end(), step.cost + GRAMMAR_COST, (step,)))
        return moves

    def _words(self, text: str, start: int, runs: Runs) -> list[Step]:
        """The collection's words that begin here, plain and negated."""
        steps = []
        count_of = self._count_of
        may_negate = text[start] in ABSENT_PREFIXES
        word = ""
        extra = 0.0
        for end, letter in enumerate(text[start : start + _LONGEST_WORD], start + 1):
            if letter.isspace():
                extra += _SPACE_COST
                continue
            word += letter
            count = count_of.get(word, 0)
            if not (count or may_negate):
                continue
            goes_on = end in runs and runs[end] is runs.get(end - 1)
            if goes_on and not is_korean(text[end]) and not _may_cut(word, runs[end].end() - end):
                continue
            if may_negate and start + 1 in runs and self._is_negated(word):
                plain = word[1:]
                # In the middle of a run, the syllable more likely ends another word: 피아노의자.
                share = _NEGATED_SHARE**2 if start - 1 in runs else _NEGATED_SHARE
                cost = self.cost_of(count or count_of[plain] * share)
                steps.append(Step(start, end, plain, "negated", cost + extra))
            elif count:
                is_scrap = len(word) == 1 and (goes_on or start - 1 in runs)
                is_scrap |= goes_on and word.isascii()
                cost = self.cost_of(count) + extra + _SCRAP_COST * is_scrap
                steps.append(Step(start, end, word, "word", cost))
                if absent := ABSENT.match(text, end):
                    steps.append(Step(start, absent.end(), word, "negated", cost + _NEGATION_COST))
        return steps

    def _unknown(self, text: str, start: int, stop: int) -> list[tuple[int, float]]:
        """The ends and costs of the rest of the run or, in Hangul, of any part of it."""
        whole = stop, self._unknown_cost(stop - start, text[start].isascii())
        ends = range(start + 1, stop) if is_korean(text[start]) else ()
        return [whole, *zip(ends, self._unknown_costs, strict=False)]

    def _cost_alone(self, word: str) -> float:
        count = self._counts(word) if len(word) <= _LONGEST_WORD else 0
        return self.cost_of(count) if count else math.inf

    def _unknown_cost(self, length: int, is_latin: bool) -> float:
        syllables = length / 2 if is_latin else length
        return self._log_total + _UNKNOWN_SYLLABLE_COST * max(syllables - 1.3, 0.3)

    def _is_negated(self, word: str) -> bool:
        """무기모 is, since 기모 is a far commoner word. 무신사 is not."""
        return len(word) > 2 and self._counts(word[1:]) > self._counts(word)

    def _find_pieces(self, word: str) -> list[str]:
        """A name such as 골든구스 stays whole, because it is commoner than one of its halves."""
        lexicon = self._lexicon
        halves = [(word[:cut], word[cut:]) for cut in range(2, len(word) - 1)]
        best = max(halves, key=lambda pair: min(map(self._lexicon.count, pair)), default=None)
        is_compound = word in lexicon.ids and is_noun(
            lexicon.pos[lexicon.ids[word]]
        )  # not 재미없다
        if not best or not is_korean(word) or not is_compound:
            return [word]
        if min(map(self._lexicon.count, best)) < self._counts(word):
            return [word]
        return [*self._pieces(best[0]), *self._pieces(best[1])]

    def _counts(self, word: str) -> int:
        return self._count_of.get(word, 0)

    @cached_property
    def _count_of(self) -> dict[str, int]:
        """A part of a term is a word too, even if it never stands alone."""
        counts = dict(zip(self._lexicon.terms, self._lexicon.counts.tolist(), strict=True))
        return dict.fromkeys(self._lexicon.parts, 1) | counts
