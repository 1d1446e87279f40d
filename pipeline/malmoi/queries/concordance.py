"""Keyword in context: the sentences in which a word or phrase occurs."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from malmoi.corpus.index import Index
from malmoi.corpus.language import Analysis
from malmoi.corpus.letters import letter_positions, letters_of
from malmoi.errors import InputError
from malmoi.queries.reading import QueryReader
from malmoi.store.tables import Tables
from malmoi.support.arrays import Array

Span = tuple[int, int]  # in the normalised text


def concordance(
    tables: Tables,
    queries: QueryReader,
    index: Index,
    word: str,
    k: int,
    width: int,
    is_chosen: Array,
) -> pd.DataFrame:
    if k < 1 or width < 0:
        raise InputError("k must be 1 or more, and width cannot be negative.")
    phrase = queries.phrase(word)
    docs = index.require(phrase, word).docs
    docs = docs[is_chosen[docs]]
    matches = index.matches(phrase)

    def rows() -> Iterator[tuple[str, str, str, str]]:
        for document in _documents(tables, docs[:k]):
            # The tables hold no offsets of terms, so the few texts that are shown are analysed again.
            analysis = queries.language.analyze([document["text"]])
            text = analysis.normalized[0].text
            spans = list(islice(_of_terms(analysis, index.spellings(phrase)), 2 * k))
            own = matches.positions[matches.docs == document["doc"]]
            if len(own):
                start = index.letters.starts[document["doc"]]
                before = [index.letters.text(start, at + len(phrase.letters) - 1) for at in own[:k]]
                spans = [*_of_letters(text, phrase.letters, before), *spans]
            for span in _without_overlaps(spans):
                left, right = _sentence_around(analysis, span)
                context = text[max(left, span[0] - width) : span[0]], text[span[1] : right][:width]
                yield document["id"], context[0], text[span[0] : span[1]], context[1]

    return pd.DataFrame(islice(rows(), k), columns=["id", "left", "match", "right"])


def _documents(tables: Tables, docs: Array) -> Iterator[dict[str, Any]]:
    for shard in tables["documents"].shards("doc", "id", "text") if len(docs) else ():
        yield from shard.filter(pc.is_in(shard["doc"], pa.array(docs))).to_pylist()
        if shard["doc"][-1].as_py() >= docs[-1]:
            return


def _of_terms(analysis: Analysis, runs: list[tuple[str, ...]]) -> Iterator[Span]:
    terms = analysis.terms[0]
    sentence = analysis.morphemes.sentence
    texts = tuple(term.text for term in terms)
    for at, first in enumerate(terms):
        for run in runs:
            if texts[at : at + len(run)] == run:
                last = terms[at + len(run) - 1]
                if sentence[first.row] == sentence[last.row]:
                    yield first.start, last.end


def _of_letters(text: str, wanted: str, before: list[str]) -> Iterator[Span]:
    """Each match is known by the stored letters before its last: it is the next after those in them."""
    pattern = re.compile(f"(?={re.escape(wanted)})")
    starts = [match.start() for match in pattern.finditer(letters_of(text))]
    positions = letter_positions(text)
    for earlier in before:
        for start in starts[len(pattern.findall(earlier)) :][:1]:
            yield int(positions[start]), int(positions[start + len(wanted) - 1]) + 1


def _without_overlaps(spans: list[Span]) -> list[Span]:
    """In the order of the text. Of two that overlap, the one that is listed first stays."""
    kept: list[Span] = []
    for start, end in spans:
        if not any(start < other_end and other_start < end for other_start, other_end in kept):
            kept.append((start, end))
    return sorted(kept)


def _sentence_around(analysis: Analysis, span: Span) -> Span:
    morphemes = analysis.morphemes
    ends = morphemes.start + morphemes.length
    touched = morphemes.sentence[(morphemes.start < span[1]) & (ends > span[0])]
    rows = np.isin(morphemes.sentence, touched)
    return int(morphemes.start[rows].min(initial=span[0])), int(ends[rows].max(initial=span[1]))
