"""Reads a query word by word. Kiwi alone is not enough: it analyses a lone word differently than one in a sentence."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise, starmap

from malmoi.corpus.language import FoundTerm, Language, as_list
from malmoi.corpus.letters import letters_of
from malmoi.corpus.lexicon import Lexicon
from malmoi.corpus.phrase import Phrase
from malmoi.corpus.settings import LONGEST_QUERY
from malmoi.errors import InputError
from malmoi.korean.jamo import SYLLABLES
from malmoi.korean.normalize import Normalized
from malmoi.korean.particles import PARTICLES, stems_of
from malmoi.korean.tags import NOUNS, PREDICATES
from malmoi.korean.tails import TAILS
from malmoi.queries.path import GRAMMAR_COST, Edge, Path, PathFinder, Step

_WORD = re.compile(r"\S+")
_PLAIN = re.compile(rf"(?:([{SYLLABLES}])(?!\1{{3}})){{2,}}")  # what normalisation leaves as it is
_CORE = re.compile(r"\w(?:.*\w)?")
# Kiwi now and then takes 있는 for a noun. A reading that is this much rarer than the other is such a slip.
SLIP_RATIO = 30
_LEAST_PREDICATES = 0.03  # the share of verbs and adjectives among the terms of prose
_INFLECTION = re.compile(".[는은한운된요다]")
_KIWI_BONUS = 1.0  # it has seen the sentence
_LEAST_PLAIN_COUNT = 20
_ENDINGS = "기게고지자면니네나든던는은을음어아서며"


@dataclass(frozen=True)
class QueryWord:
    text: str  # normalised
    start: int  # in the normalised query
    analysed: list[FoundTerm]  # what Kiwi and the term rules made of it
    terms: list[str]  # what to search for
    other_reading: list[str]  # if it has two: 가지 is a noun, and a form of 가다


@dataclass(frozen=True)
class Query:
    given: str
    normalized: Normalized
    words: list[QueryWord]

    @property
    def terms(self) -> list[str]:
        return [term for word in self.words for term in word.terms]

    @property
    def alternatives(self) -> dict[str, list[str]]:
        """For a term, the terms that together may stand in for it."""
        return {
            term: word.other_reading
            for word in self.words
            if word.other_reading
            for term in word.terms
        }


def _moved(word: QueryWord, by: int) -> QueryWord:
    analysed = [
        FoundTerm(text, pos, start + by, end + by, row)
        for text, pos, start, end, row in word.analysed
    ]
    return QueryWord(word.text, word.start + by, analysed, word.terms, word.other_reading)


def check_query(query: str) -> None:
    if not isinstance(query, str):
        raise InputError(f"A query is one string, not {query!r:.80}.")
    if len(query) > LONGEST_QUERY:
        raise InputError(
            f"A query has at most {LONGEST_QUERY:,} characters, and this one has {len(query):,}."
        )


class QueryReader:
    def __init__(self, language: Language, lexicon: Lexicon) -> None:
        self.language = language
        self.lexicon = lexicon
        self.finder = PathFinder(lexicon, frozenset(language.rules.stopwords))
        self._alone = lru_cache(maxsize=1 << 16)(self._as_plain_noun)

    def read(self, query: str) -> Query:
        return self.read_all([query])[0]

    def read_all(self, queries: Sequence[str]) -> list[Query]:
        for query in queries:
            check_query(query)
        plain = list(map(self._as_plain_nouns, queries))
        analysed = self._analysed(
            [query for query, read in zip(queries, plain, strict=True) if read is None]
        )
        return [read or next(analysed) for read in plain]

    def path(self, query: str, read: Query | None = None) -> Path:
        """The likeliest way through the collection's words. Kiwi is asked only where it may know better."""
        check_query(query)
        analyzer = self.language.analyzer
        normalized = analyzer.normalize(query)
        text = normalized.text
        if analyzer.name != "kiwi":
            words = (read or self.read(query)).words
            return Path(
                query, normalized, tuple(step for word in words for step in self._steps(word))
            )
        steps = self.finder.best(text)
        if self._may_be_inflected(text, steps):
            steps = self.finder.best(text, self._edges(read or self.read(query)))
        return Path(query, normalized, self.finder.parted(text, steps))

    @cached_property
    def is_prose(self) -> bool:
        """Titles have hardly any verbs."""
        lexicon = self.lexicon
        is_predicate = [pos.startswith(PREDICATES) for pos in lexicon.pos]
        return bool(lexicon.counts[is_predicate].sum() > _LEAST_PREDICATES * lexicon.counts.sum())

    def _may_be_inflected(self, text: str, steps: Sequence[Step]) -> bool:
        if self.is_prose or self.language.rules.phrases:
            return True
        is_doubtful = any(step.kind == "unknown" or len(step.term) == 1 for step in steps)
        return is_doubtful and _INFLECTION.search(text) is not None

    def _edges(self, query: Query) -> Iterator[Edge]:
        """Kiwi's reading of each typed word."""
        for word in query.words:
            steps = self._steps(word)
            end = word.start + len(word.text)
            cost = sum(step.cost for step in steps)
            has_grammar = "".join(word.terms) != word.text.lower()
            yield Edge(
                word.start,
                max([end, *(s.end for s in steps)]),
                cost + GRAMMAR_COST * has_grammar - _KIWI_BONUS,
                steps,
            )

    def _steps(self, word: QueryWord) -> tuple[Step, ...]:
        places = [(term.start, term.end) for term in word.analysed]
        if word.terms != [term.text for term in word.analysed]:
            starts = [word.start + max(word.text.lower().find(term), 0) for term in word.terms]
            places = [
                (start, start + len(term)) for start, term in zip(starts, word.terms, strict=True)
            ]
        return tuple(
            self.finder.step(*place, term) for place, term in zip(places, word.terms, strict=True)
        )

    def _as_plain_nouns(self, query: str) -> Query | None:
        """Most queries are only known nouns. Their neighbours tell nothing, so each is read once, alone."""
        words, start = [], 0
        for text in query.split(" "):
            if text not in self.lexicon.ids or (word := self._alone(text)) is None:
                return None
            words.append(_moved(word, start))
            start += len(text) + 1
        return Query(query, Normalized(query), words)

    def _as_plain_noun(self, term: str) -> QueryWord | None:
        """Unless a sentence could make something else of it, as of 보기, 가게 and 이건."""
        lexicon, count = self.lexicon, self.lexicon.count(term)
        is_content_noun = (
            lexicon.pos[lexicon.ids[term]] in NOUNS and term not in lexicon.function_words
        )
        if (
            not is_content_noun
            or count < _LEAST_PLAIN_COUNT
            or not _PLAIN.fullmatch(term)
            or self.language.rules.phrases
        ):
            return None
        rivals = [
            *stems_of(term, shortest=1),
            *([term[:-1] + "다"] if term[-1] in _ENDINGS else []),
        ]
        if any(lexicon.count(rival) > count or rival in lexicon.function_words for rival in rivals):
            return None
        (word,) = next(self._analysed([term])).words
        return word if [found.text for found in word.analysed] == word.terms == [term] else None

    def _analysed(self, queries: list[str]) -> Iterator[Query]:
        analysis = self.language.analyze(as_list(queries))
        m = analysis.morphemes
        starts, spans = m.start.tolist(), starmap(slice, pairwise(m.bounds.tolist()))
        for query, normalized, terms, rows in zip(
            queries, analysis.normalized, analysis.terms, spans, strict=True
        ):
            first_forms = dict(zip(reversed(starts[rows]), reversed(m.form[rows]), strict=True))
            yield Query(query, normalized, list(self._words(normalized.text, terms, first_forms)))

    def _words(
        self, text: str, terms: list[FoundTerm], first_forms: dict[int, str]
    ) -> Iterator[QueryWord]:
        matches = list(_WORD.finditer(text))
        for match in matches:
            analysed = [term for term in terms if match.start() <= term.start < match.end()]
            readings = [term.text for term in analysed], list[str]()
            head = first_forms.get(match.start(), "")
            is_function_word = (
                not analysed and len(matches) > 1 and head in self.lexicon.function_words
            )
            in_phrase = any(t.start < edge < t.end for t in terms for edge in match.span())
            if self.language.analyzer.name == "kiwi" and not is_function_word and not in_phrase:
                readings = self._readings(match[0].lower(), readings[0])
            yield QueryWord(match[0], match.start(), analysed, *readings)

    def _readings(self, word: str, analysed: list[str]) -> tuple[list[str], list[str]]:
        """The likelier reading and the other. A word that the collection holds never vanishes."""
        lexicon = self.lexicon
        if word not in lexicon.ids and analysed != [word] and (core := _CORE.search(word)):
            word = core[0]
        if word in self.language.rules.stopwords:
            return [], []
        support = min(map(lexicon.count, analysed), default=0)
        held = next((stem for stem in (word, *stems_of(word)) if stem in lexicon.ids), None)
        if not support:
            return [held] if held else lexicon.parts_of(word) or analysed, []
        if held is None or held in analysed:
            return analysed, []
        has_particle = word.removeprefix(analysed[0]) in PARTICLES
        margin = SLIP_RATIO if held == word and not has_particle else 1
        return ([held], analysed) if lexicon.count(held) * margin > support else (analysed, [held])

    def term(self, word: str) -> str:
        """The term that a typed word stands for (먹었다 gives 먹다), or the word itself if it is not one term."""
        if word in self.lexicon.ids:  # needs no Kiwi
            return word
        query = self.read(word)
        return query.terms[0] if len(query.terms) == 1 else query.normalized.text.strip().lower()

    def phrase(self, text: str) -> Phrase:
        """What a typed word or phrase stands for, without its last particle or ending."""
        terms = [text] if text in self.lexicon.ids else self.read(text).terms
        if self.language.analyzer.name != "kiwi":
            return Phrase("", tuple(terms))
        typed = letters_of(self.language.analyzer.normalize(text).text)
        spelt = letters_of("".join(terms))
        is_inflected = len(terms) == 1 and spelt != typed and terms[0].endswith("다")
        has_tail = spelt and typed.removeprefix(spelt) in TAILS
        return Phrase(spelt if has_tail or is_inflected else typed, tuple(terms))

    def term_id(self, word: str) -> int:
        if (term := self.term(word)) not in self.lexicon.ids:
            raise InputError(f'"{word}" is not a term of the collection.')
        return self.lexicon.ids[term]
