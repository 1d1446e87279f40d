"""Analyses new text as a build analysed its documents, with its dictionary, learned words and term rules."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pyarrow as pa

from malmoi.corpus.learning.learner import LEARNED_WORDS
from malmoi.corpus.learning.mender import Mender
from malmoi.corpus.settings import MorphemesSettings, TermsSettings
from malmoi.corpus.terms import TermRules
from malmoi.errors import InputError
from malmoi.inputs.settings import LONGEST_TEXT
from malmoi.korean.analyzer import Analyzer, Morphemes
from malmoi.korean.normalize import Normalized
from malmoi.store.machine import all_cores
from malmoi.support.arrays import Array, bounds_of, changes

if TYPE_CHECKING:
    import pandas as pd

_UNDECODED = re.compile("[\udc80-\udcff]{2}")  # what Python makes of arguments in another encoding

Texts = str | Iterable[str]


def as_list(texts: Texts) -> list[str]:
    listed = [texts] if isinstance(texts, str) else list(texts)
    for position, text in enumerate(listed):
        if not isinstance(text, str):
            raise InputError(
                f"Text {position} is {text!r}, not a string. Drop or fill missing values first."
            )
        if len(text) > LONGEST_TEXT:
            raise InputError(
                f"A text has at most {LONGEST_TEXT:,} characters, and text {position} has {len(text):,}."
            )
        if not text.isascii() and _UNDECODED.search(text):
            raise InputError(f"Text {position} is not UTF-8. Set the terminal's encoding to UTF-8.")
    return listed


class FoundTerm(NamedTuple):
    text: str
    pos: str
    start: int  # in the normalised text
    end: int
    row: int  # of its first morpheme


@dataclass(frozen=True)
class Analysis:
    normalized: list[Normalized]
    morphemes: Morphemes
    terms: list[list[FoundTerm]]  # for each text


class Language:
    def __init__(
        self, morphemes: MorphemesSettings, terms: TermsSettings, learned: pa.Table | None = None
    ) -> None:
        self.analyzer = Analyzer(morphemes.analyzer, morphemes.dictionary, all_cores())
        self.rules = TermRules(terms)
        self.learned = LEARNED_WORDS.empty_table() if learned is None else learned

    def morphemes(self, texts: Sequence[str]) -> Morphemes:
        return self._cut([self.analyzer.normalize(text).text for text in texts])

    def analyze(self, texts: Sequence[str]) -> Analysis:
        normalized = [self.analyzer.normalize(text) for text in texts]
        morphemes = self._cut([text.text for text in normalized])
        return Analysis(normalized, morphemes, list(self._terms(morphemes)))

    def table(self, texts: Texts) -> "pd.DataFrame":
        """A row per morpheme, with its offsets in the text as given and the term that it begins, if any."""
        import pandas as pd

        analysis = self.analyze(as_list(texts))
        morphemes = analysis.morphemes
        doc = np.repeat(np.arange(len(analysis.normalized)), np.diff(morphemes.bounds))
        start, end = _spans_as_given(analysis)
        columns = {
            "doc": doc,
            "sentence": morphemes.sentence,
            "form": morphemes.form,
            "tag": morphemes.tag,
            "start": start,
            "length": end - start,
            "term": _terms_by_row(analysis),
        }
        return pd.DataFrame(columns, copy=False)

    def __getstate__(self) -> dict[str, Any]:
        """A `Tokenizer` is pickled. The mender cannot be, and is made again."""
        return {name: value for name, value in vars(self).items() if name != "_mender"}

    @cached_property
    def _mender(self) -> Mender:
        return Mender(self.learned)

    def _cut(self, normalized: list[str]) -> Morphemes:
        morphemes = self.analyzer.analyze(normalized)
        if not len(self.learned):
            return morphemes
        return self._mender.mend_morphemes(normalized, morphemes)

    def _terms(self, morphemes: Morphemes) -> Iterator[list[FoundTerm]]:
        """The terms of each text."""
        pairs = list(zip(morphemes.form, morphemes.tag, strict=True))
        starts = morphemes.start.tolist()
        ends = (morphemes.start + morphemes.length).tolist()
        sentence = morphemes.sentence.tolist()
        begins_word = morphemes.space | changes(morphemes.sentence)
        word_spans = pairwise(bounds_of(begins_word).tolist())

        stop = 0
        for text_stop in morphemes.bounds[1:].tolist():
            words = []  # each word's first row, and its terms
            while stop < text_stop:
                first, stop = next(word_spans)
                words.append((first, self.rules(tuple(pairs[first:stop]))))

            found = []
            for _, sentence_words in groupby(words, key=lambda word: sentence[word[0]]):
                for text, pos, first, last, _ in self.rules.merged(sentence_words):
                    found.append(FoundTerm(text, pos, starts[first], ends[last], first))
            yield found


def _spans_as_given(analysis: Analysis) -> tuple[Array, Array]:
    """Each morpheme's start and end in the text as given."""
    morphemes = analysis.morphemes
    start = morphemes.start.copy()
    end = morphemes.start + morphemes.length
    for text, (first, stop) in zip(analysis.normalized, pairwise(morphemes.bounds), strict=True):
        if text.starts is None:  # no character has moved
            continue
        for row in range(first, stop):
            start[row], end[row] = text.span(int(start[row]), int(end[row]))
    return start, end


def _terms_by_row(analysis: Analysis) -> list[str | None]:
    """The term that each morpheme begins. Where it begins several, they are joined by spaces."""
    column: list[str | None] = [None] * len(analysis.morphemes.form)
    for terms in analysis.terms:
        for term in terms:
            earlier = column[term.row] or ""
            column[term.row] = f"{earlier} {term.text}".strip()
    return column
