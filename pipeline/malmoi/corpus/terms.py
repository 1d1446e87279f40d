"""The terms stage: applies the term rules once to each distinct word, and spreads the result by array operations."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa

from malmoi.corpus.settings import TermsSettings
from malmoi.corpus.vocabulary import TABLES, TermCounter
from malmoi.corpus.word_terms import WORD_TERMS, word_terms
from malmoi.corpus.words import Words, morphemes_of, words_in
from malmoi.korean.tags import NO_TAG
from malmoi.korean.terms import Morpheme, Term, terms_of
from malmoi.store.stage import Batches, Context, Stage
from malmoi.store.tables import Tables
from malmoi.support.arrays import CODED, Array, bounds_of, changes, numbered


class TermRules:
    """The term rules together with the user's settings, for documents and queries alike."""

    def __init__(self, settings: TermsSettings) -> None:
        self.stopwords = frozenset(settings.stopwords)
        self._pos = frozenset(settings.pos)
        self.phrases = frozenset(tuple(phrase.split()) for phrase in settings.phrases)

    def __call__(self, word: tuple[Morpheme, ...]) -> tuple[Term, ...]:
        terms = terms_of(word)
        if not self.stopwords and not self._pos:
            return terms
        return tuple(filter(self._keeps, terms))

    def merged(self, words: Iterable[tuple[int, tuple[Term, ...]]]) -> tuple[Term, ...]:
        """The terms of words, each given with its first morpheme's row, with touching phrases made one term."""
        merged: list[Term] = []
        for row, terms in words:
            for text, pos, first, last, pieces in terms:
                before = merged[-1] if merged and merged[-1].last == row + first - 1 else None
                if before and (before.text.lower(), text.lower()) in self.phrases:
                    phrase = before.text + text
                    merged[-1] = Term(phrase, pos, before.first, row + last, before.pieces + pieces)
                else:
                    merged.append(Term(text, pos, row + first, row + last, pieces))
        return tuple(merged)

    def _keeps(self, term: Term) -> bool:
        if term.text.lower() in self.stopwords:
            return False
        return not self._pos or term.pos == NO_TAG or term.pos in self._pos


def _run(tables: Tables, settings: TermsSettings, context: Context) -> Batches:
    rules = TermRules(settings)
    if spaced := [word for word in settings.stopwords if " " in word]:
        context.notes.append(
            f'{len(spaced):,} stop words, such as "{spaced[0]}", remove nothing: no term holds a space.'
        )
    counter = TermCounter()
    entries_of = (
        _Phrases(rules, counter) if rules.phrases else _Words(rules, counter, context.earlier)
    )
    shards = context.tracked(tables["morphemes"].shards(), tables["morphemes"].rows, len)
    for words in context.machine.map(words_in, shards):
        sizes, terms = counter.count(entries_of(words), words.doc)
        places = {"doc": words.doc.repeat(sizes), "sentence": words.sentence.repeat(sizes)}
        yield "terms", pa.table({**places, "term": terms})
    del entries_of
    terms_of.cache_clear()  # its scattered entries would keep the whole heap from being freed
    learned = tables["learned_words"].read().to_pylist() if "learned_words" in tables else []
    yield from counter.tables({row["word"]: row["parts"] for row in learned})
    if not rules.phrases:
        yield "word_terms", counter.occurring()[0].sort_by("word")


class _Words:
    """Gives each word's entry in the counter. The rules are only asked about words that the last build lacked."""

    def __init__(self, rules: TermRules, counter: TermCounter, earlier: Tables) -> None:
        self._rules = rules
        self._counter = counter
        self._entries: dict[str, int] = {}
        if "word_terms" in earlier:
            known = earlier["word_terms"].read().cast(WORD_TERMS)
            numbered(known["word"].to_pylist(), self._entries)
            counter.enter(known)

    def __call__(self, words: Words) -> Array:
        entries = numbered(words.distinct.to_pylist(), self._entries)
        new = words.distinct.filter(entries >= len(self._counter)).to_pylist()
        self._counter.enter(word_terms(new, map(self._rules, map(morphemes_of, new))))
        of_each: Array = entries[words.word]
        return of_each


class _Phrases:
    """The same where a phrase may span words. Then the first of them takes the terms of all."""

    def __init__(self, rules: TermRules, counter: TermCounter) -> None:
        self._rules = rules
        self._counter = counter
        self._seconds = {second for _, second in rules.phrases}
        self._numbers: dict[str, int] = {}
        self._words: list[tuple[Term, ...]] = []  # by number, before merging
        self._own_entries: list[int] = []
        self._entry_of: dict[tuple[Term, ...], int] = {}  # of the words that were merged

    def __call__(self, words: Words) -> Array:
        numbers = numbered(words.distinct.to_pylist(), self._numbers)
        self._enter(words.distinct.filter(numbers >= len(self._words)).to_pylist())
        numbers = numbers[words.word]

        # Only a run of words in one sentence, each of which may end a phrase, needs a closer look.
        may_continue = np.array([self._may_continue(terms) for terms in self._words], bool)
        bounds = bounds_of(~may_continue[numbers] | changes(words.doc, words.sentence))

        entries: Array = np.array(self._own_entries, np.int64)[numbers]
        new: list[tuple[Term, ...]] = []

        def entry_of(terms: tuple[Term, ...]) -> int:
            if terms not in self._entry_of:
                self._entry_of[terms] = len(self._counter) + len(new)
                new.append(terms)
            return self._entry_of[terms]

        for run in np.flatnonzero(np.diff(bounds) > 1):
            span = slice(bounds[run], bounds[run + 1])
            rows = (words.first_row[span] - words.first_row[span.start]).tolist()
            apart = [self._words[number] for number in numbers[span]]
            terms = self._rules.merged(zip(rows, apart, strict=True))
            if len(terms) < sum(len(self._merged_alone(word)) for word in apart):
                entries[span] = entry_of(())
                entries[span.start] = entry_of(terms)
        self._counter.enter(word_terms([""] * len(new), new))
        return entries

    def _enter(self, words: list[str]) -> None:
        terms = [self._rules(morphemes_of(word)) for word in words]
        self._words += terms
        self._own_entries += range(len(self._counter), len(self._counter) + len(words))
        self._counter.enter(word_terms(words, map(self._merged_alone, terms)))

    def _merged_alone(self, terms: tuple[Term, ...]) -> tuple[Term, ...]:
        return self._rules.merged([(0, terms)])

    def _may_continue(self, terms: tuple[Term, ...]) -> bool:
        return bool(terms) and terms[0].text.lower() in self._seconds


TERMS = Stage(
    name="terms",
    version=4,
    settings=TermsSettings,
    reads={
        "morphemes": ("doc", "sentence", "form", "tag", "space"),
        "learned_words": ("word", "parts"),
    },
    writes={
        "terms": pa.schema({"doc": pa.int32(), "sentence": pa.int32(), "term": CODED}),
        **TABLES,
        "word_terms": WORD_TERMS,
    },
    reuses=True,
    run=_run,
)
