"""The one answer to "where does this word or phrase occur?", whatever its spacing and however it was cut.

A phrase occurs where its letters stand from the start of a piece to the end of one, and where its terms
stand in a row. The first finds 인공 지능 and 국가인공지능위원회, and the second 먹었다 and 방이 깨끗한.
"""

from collections.abc import Callable, Sequence
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from malmoi.corpus.letter_index import ENDS_LINE, ENDS_PIECE, ENDS_WORD, LetterIndex, Matches
from malmoi.corpus.letters import GRAMMAR, LINE, WORD, letters_of
from malmoi.corpus.lexicon import Lexicon
from malmoi.corpus.phrase import Phrase
from malmoi.corpus.postings import Postings, counted, either
from malmoi.corpus.term_ids import TermIds, term_id_shards
from malmoi.errors import InputError
from malmoi.store import mapped
from malmoi.store.shelf import Arrays, Shelf
from malmoi.store.tables import Tables
from malmoi.support.arrays import Array, offsets_of
from malmoi.support.jit import jit

_PART_WEIGHT = 0.5  # 왕만두 counts as half a 만두
_SHELVED_TERMS = 20_000  # the commonest; a rarer one is quickly found
_LONG = 4  # letters; so many are no accident, even where a piece goes on after them


class InARow(NamedTuple):
    """The documents that hold some letters in a row."""

    anywhere: Postings
    as_words: Postings
    as_line: Postings


_NO_MATCHES = Matches(np.zeros(0, np.int32), np.zeros(0, np.int64), np.zeros(0, np.uint8))
_NOWHERE = InARow(either([]), either([]), either([]))


class Index:
    def __init__(
        self, tables: Tables, lexicon: Lexicon, shelf: Shelf, *, is_tokenised: bool
    ) -> None:
        self._tables = tables
        self._lexicon = lexicon
        self.is_tokenised = is_tokenised
        self.documents = tables["documents"].rows
        self._shelf = shelf
        self._bounds = offsets_of(lexicon.counts)
        stream, self._rows = shelf.arrays("terms", self._sorted_terms)
        self.stream = TermIds(*stream)
        starts = np.searchsorted(self.stream.doc, np.arange(self.documents + 1, dtype=np.int32))
        self.lengths = np.diff(starts).astype(np.float64)
        self.postings = lru_cache(maxsize=1 << 15)(self._postings)
        self.as_phrase = lru_cache(maxsize=1 << 12)(self._as_phrase)

    @cached_property
    def letters(self) -> LetterIndex:
        return LetterIndex(self._tables["letters"], self._shelf)

    def phrase(self, terms: Sequence[str]) -> Phrase:
        """The phrase that these terms spell."""
        return Phrase("" if self.is_tokenised else letters_of("".join(terms)), tuple(terms))

    def occurrences(self, phrase: Phrase) -> Postings:
        """The documents that hold it, and how often."""
        return either([self._as_terms(phrase), counted(self.matches(phrase).docs)])

    def require(self, phrase: Phrase, typed: str) -> Postings:
        """The same, or an error if there are none."""
        found = self.occurrences(phrase)
        if not len(found.docs):
            raise InputError(f'"{typed}" is not a term or phrase of the collection.')
        return found

    def matches(self, phrase: Phrase) -> Matches:
        """Where its letters stand."""
        if len(phrase.letters) < 2:
            return _NO_MATCHES
        is_short = len(phrase.letters) < _LONG or phrase.letters.isascii()
        return self.letters.find(phrase.letters, _matching_kinds(is_short, self._is_known(phrase)))

    def in_a_row(self, letters: str) -> Postings:
        """The first part of `as_phrase` alone, which is quicker."""
        return counted(self._in_a_row(letters).docs)

    def starting(self, text: str) -> Postings:
        """The documents in which a piece starts with these letters, whatever follows."""
        if self.is_tokenised:
            return _NOWHERE.anywhere
        return counted(self.letters.find(letters_of(text)).docs)

    def beginning_with(self, word: str) -> Postings:
        """The documents with a name that goes on after these letters: 카카오뱅크 for 카카오."""
        if self.is_tokenised or len(word) < 2:
            return either([])
        found = self.letters.find(letters_of(word))
        return counted(found.docs[found.kinds & (WORD | GRAMMAR | ENDS_WORD) == WORD])

    def followed_by(self, term: str, others: Sequence[str], within: int) -> Postings:
        """The documents in which one of the others comes so few terms after it, in one sentence."""
        stream = self.stream
        ids = [self._lexicon.ids[other] for other in others if other in self._lexicon.ids]
        rows = self.runs([term])
        is_followed = np.zeros(len(rows), bool)
        for distance in range(1, within + 1):
            later = np.minimum(rows + distance, len(stream.term) - 1)
            is_near = (stream.doc[later] == stream.doc[rows]) & (
                stream.sentence[later] == stream.sentence[rows]
            )
            is_followed |= is_near & np.isin(stream.term[later], ids)
        return counted(stream.doc[rows[is_followed]])

    def runs(self, terms: Sequence[str]) -> Array:
        """The rows of `stream` at which these terms stand in a row, inside one sentence."""
        ids = [self._lexicon.ids.get(term, -1) for term in terms]
        if not ids or min(ids) < 0:
            return np.zeros(0, np.int32)
        rarest = ids.index(max(ids))  # the vocabulary is in the order of the counts
        rows = self._rows[self._bounds[ids[rarest]] : self._bounds[ids[rarest] + 1]] - rarest
        if len(ids) == 1:
            return rows
        stream = self.stream
        rows = rows[(rows >= 0) & (rows + len(ids) <= len(stream.term))]
        for offset, term in enumerate(ids):
            rows = rows[stream.term[rows + offset] == term]
        last = rows + len(ids) - 1
        is_one_sentence = (stream.doc[rows] == stream.doc[last]) & (
            stream.sentence[rows] == stream.sentence[last]
        )
        in_one_sentence: Array = rows[is_one_sentence]
        return in_one_sentence

    def spellings(self, phrase: Phrase) -> list[tuple[str, ...]]:
        """The runs of terms that spell it. Kiwi splits a compound in one sentence and not in the next."""
        whole = "".join(phrase.terms)
        others = [] if self.is_tokenised else [(whole,), tuple(self._lexicon.split(whole))]
        return [run for run in dict.fromkeys([phrase.terms, *others]) if run]

    def _in_a_row(self, letters: str) -> Matches:
        return self.matches(Phrase("" if self.is_tokenised else letters, (letters,)))

    def _as_phrase(self, letters: str) -> InARow:
        found = self._in_a_row(letters)
        if not len(found.docs):
            return _NOWHERE
        is_words = found.kinds & (WORD | ENDS_WORD) == WORD | ENDS_WORD
        is_line = found.kinds & (LINE | ENDS_LINE) == LINE | ENDS_LINE
        return InARow(*map(counted, (found.docs, found.docs[is_words], found.docs[is_line])))

    def _as_terms(self, phrase: Phrase) -> Postings:
        rows = [found for run in self.spellings(phrase) if len(found := self.runs(run))]
        return counted(np.sort(self.stream.doc[np.concatenate(rows)])) if rows else either([])

    def _is_known(self, phrase: Phrase) -> bool:
        return phrase.terms == (phrase.letters,) and phrase.letters in self._lexicon.ids

    def _sorted_terms(self) -> tuple[Array, Array]:
        stream = _all_terms(self._tables)
        rows = mapped.empty(stream.shape[1:], np.int32)
        _sort_by_term(stream[2], self._bounds, rows)
        return stream, rows

    def _postings(self, term: str) -> Postings:
        row = self._lexicon.ids.get(term)
        return self._weighted(term) if row is None else Postings(*self._of_terms(row))

    @cached_property
    def _of_terms(self) -> Callable[[int], Arrays]:
        terms = self._lexicon.terms
        shelved = min(len(terms), _SHELVED_TERMS)
        return self._shelf.by_row("postings", shelved, lambda row: self._weighted(terms[row]))

    def _weighted(self, term: str) -> Postings:
        """For ranking: where it is not the term itself, it counts less."""
        exact = counted(self.stream.doc[self.runs([term])])
        if self.is_tokenised:
            return exact
        docs, counts = self.occurrences(self.phrase([term]))
        return either([exact, Postings(docs, counts * np.float32(_PART_WEIGHT))])


@cache
def _matching_kinds(is_short: bool, is_known: bool) -> Array:
    """For each kind of place at which a phrase's letters may stand: whether the phrase occurs there."""
    kinds = np.arange(256)
    ends_piece = kinds & ENDS_PIECE > 0
    is_content = kinds & GRAMMAR == 0
    is_whole_word = kinds & (WORD | ENDS_WORD) == WORD | ENDS_WORD
    # The 가지 of 가지 않다 is no aubergine. But what is no term, Kiwi may have misread.
    may_be_grammar = is_whole_word & (not is_known)
    is_match: Array = (
        ends_piece & (is_content | may_be_grammar) if is_short else ends_piece | is_content
    )
    return is_match


def _all_terms(tables: Tables) -> Array:
    stream = mapped.empty((3, tables["terms"].rows), np.int32)
    doc, sentence, term = stream
    start = 0
    for shard in term_id_shards(tables):
        rows = slice(start, start + len(shard.term))
        doc[rows], sentence[rows], term[rows] = shard.doc, shard.sentence, shard.term
        start = rows.stop
    return stream


@jit
def _sort_by_term(terms: Array, bounds: Array, rows: Array) -> None:
    """A counting sort."""
    free = bounds.copy()
    for row, term in enumerate(terms):
        rows[free[term]] = row
        free[term] += 1
