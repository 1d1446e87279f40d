"""Analyses new text as a build analysed its documents: the same normalisation, dictionary and term rules."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from malmoi.corpus.settings import MorphemesSettings, TermsSettings
from malmoi.corpus.terms import TermRules
from malmoi.errors import InputError
from malmoi.inputs.settings import LONGEST_TEXT
from malmoi.korean.analyzer import Analyzer, Morphemes
from malmoi.korean.normalize import Normalized
from malmoi.store.machine import all_cores
from malmoi.support.arrays import bounds_of, changes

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
    def __init__(self, morphemes: MorphemesSettings, terms: TermsSettings) -> None:
        self.analyzer = Analyzer(morphemes.analyzer, morphemes.dictionary, all_cores())
        self.rules = TermRules(terms)

    def morphemes(self, texts: Sequence[str]) -> Morphemes:
        return self.analyzer.analyze([self.analyzer.normalize(text).text for text in texts])

    def analyze(self, texts: Sequence[str]) -> Analysis:
        normalized = [self.analyzer.normalize(text) for text in texts]
        morphemes = self.analyzer.analyze([text.text for text in normalized])
        return Analysis(normalized, morphemes, list(self._terms(morphemes)))

    def table(self, texts: Texts) -> "pd.DataFrame":
        """A row per morpheme, with its offsets in the text as given and the term that it begins, if any."""
        import pandas as pd

        analysis = self.analyze(as_list(texts))
        m = analysis.morphemes
        term_at: dict[int, str] = {}
        for term in (term for terms in analysis.terms for term in terms):
            term_at[term.row] = f"{term_at.get(term.row, '')} {term.text}".strip()
        doc, start, end = (
            np.repeat(np.arange(len(m.bounds) - 1), np.diff(m.bounds)),
            m.start.copy(),
            m.start + m.length,
        )
        for text, (first, stop) in zip(analysis.normalized, pairwise(m.bounds), strict=True):
            for row in range(first, stop) if text.starts is not None else ():
                start[row], end[row] = text.span(int(start[row]), int(end[row]))
        columns = {"doc": doc, "sentence": m.sentence, "form": m.form, "tag": m.tag, "start": start}
        terms = list(map(term_at.get, range(len(doc))))
        return pd.DataFrame({**columns, "length": end - start, "term": terms}, copy=False)

    def _terms(self, m: Morphemes) -> Iterator[list[FoundTerm]]:
        pairs = list(zip(m.form, m.tag, strict=True))
        starts, ends, sentence = (
            m.start.tolist(),
            (m.start + m.length).tolist(),
            m.sentence.tolist(),
        )
        words = pairwise(bounds_of(m.space | changes(m.sentence)).tolist())
        done = 0
        for text_stop in m.bounds[1:].tolist():
            found = []
            while done < text_stop:
                at, done = next(words)
                found.append((at, self.rules(tuple(pairs[at:done]))))
            sentences = groupby(found, key=lambda word: sentence[word[0]])
            terms = (term for _, same in sentences for term in self.rules.merged(same))
            yield [
                FoundTerm(term.text, term.pos, starts[term.first], ends[term.last], term.first)
                for term in terms
            ]
