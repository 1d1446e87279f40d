"""The terms stage: applies the term rules once to each distinct word, and spreads the result by array operations."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa

from malmoi.corpus.settings import TermsSettings
from malmoi.corpus.vocabulary import TABLES, TermCounter
from malmoi.corpus.word_numbers import WordNumbers
from malmoi.korean.tags import NO_TAG
from malmoi.korean.terms import Morpheme, Term, terms_of
from malmoi.store.stage import Batches, Context, Stage
from malmoi.store.tables import Tables
from malmoi.support.arrays import CODED, Array, bounds_of, changes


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
    numbers = WordNumbers()
    counter = TermCounter()
    phrases = _Phrases(rules, counter) if rules.phrases else None
    for morphemes in context.tracked(tables["morphemes"].shards(), tables["morphemes"].rows, len):
        firsts, entries, new_words = numbers.cut(morphemes)
        if phrases:
            entries = phrases.entries(morphemes, firsts, entries, new_words)
        else:
            for word in new_words:
                counter.enter(rules(word), first_form=word[0][0])
        sizes, terms = counter.count(entries, morphemes["doc"].to_numpy()[firsts])
        places = morphemes.select(["doc", "sentence"])
        yield "terms", places.take(np.repeat(firsts, sizes)).append_column("term", terms)
    del numbers, phrases
    terms_of.cache_clear()  # its scattered entries would keep the whole heap from being freed
    learned = tables["learned_words"].read().to_pylist() if "learned_words" in tables else []
    yield from counter.tables({row["word"]: row["parts"] for row in learned})


class _Phrases:
    """Where a phrase spans words, the first of them takes the terms of all."""

    def __init__(self, rules: TermRules, counter: TermCounter) -> None:
        self._rules = rules
        self._counter = counter
        self._seconds = {second for _, second in rules.phrases}
        self._words: list[tuple[Term, ...]] = []  # by word number, before merging
        self._own_entries: list[int] = []
        self._entry_of: dict[tuple[Term, ...], int] = {(): counter.enter(())}

    def entries(
        self,
        morphemes: pa.Table,
        firsts: Array,
        numbers: Array,
        new: Iterable[tuple[Morpheme, ...]],
    ) -> Array:
        """Each word's entry in the counter, given its first row and its number."""
        for word in new:
            terms = self._rules(word)
            self._words.append(terms)
            entry = self._counter.enter(self._merged_alone(terms), first_form=word[0][0])
            self._own_entries.append(entry)

        # Only a run of words in one sentence, each of which may end a phrase, needs a closer look.
        may_continue = np.array([self._may_continue(terms) for terms in self._words], bool)
        sentence = np.cumsum(changes(morphemes["doc"].to_numpy(), morphemes["sentence"].to_numpy()))
        bounds = bounds_of(~may_continue[numbers] | changes(sentence[firsts]))

        entries: Array = np.array(self._own_entries, np.int64)[numbers]
        for run in np.flatnonzero(np.diff(bounds) > 1):
            span = slice(bounds[run], bounds[run + 1])
            rows = (firsts[span] - firsts[span.start]).tolist()
            words = [self._words[number] for number in numbers[span]]
            terms = self._rules.merged(zip(rows, words, strict=True))
            terms_apart = sum(len(self._merged_alone(word)) for word in words)
            if len(terms) < terms_apart:
                if terms not in self._entry_of:
                    self._entry_of[terms] = self._counter.enter(terms)
                entries[span] = self._entry_of[()]
                entries[span.start] = self._entry_of[terms]
        return entries

    def _merged_alone(self, terms: tuple[Term, ...]) -> tuple[Term, ...]:
        return self._rules.merged([(0, terms)])

    def _may_continue(self, terms: tuple[Term, ...]) -> bool:
        return bool(terms) and terms[0].text.lower() in self._seconds


TERMS = Stage(
    name="terms",
    version=3,
    settings=TermsSettings,
    reads={
        "morphemes": ("doc", "sentence", "form", "tag", "space"),
        "learned_words": ("word", "parts"),
    },
    writes={
        "terms": pa.schema({"doc": pa.int32(), "sentence": pa.int32(), "term": CODED}),
        **TABLES,
    },
    run=_run,
)
