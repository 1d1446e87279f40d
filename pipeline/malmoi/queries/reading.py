"""Reads a query word by word. Kiwi alone is not enough: it analyses a lone word differently than one in a sentence."""

import math
import re
from bisect import bisect_left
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
from malmoi.korean.particles import stems_of
from malmoi.korean.tags import NOUNS, PREDICATES
from malmoi.korean.tails import TAILS
from malmoi.queries.path import GRAMMAR_COST, Edge, Path, PathFinder, Step

_WORD = re.compile(r"\S+")
_PLAIN = re.compile(rf"(?:([{SYLLABLES}])(?!\1{{3}})){{2,}}")  # what normalisation leaves as it is
_LEAST_PREDICATES = 0.03  # the share of verbs and adjectives among the terms of prose
_INFLECTION = re.compile(".[는은한운된요다]")
_LONGEST_PHRASE = 5  # words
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
    edges: Sequence[Edge] = ()  # Kiwi's readings, where it was asked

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


def _may_be_inflected(text: str, steps: Sequence[Step]) -> bool:
    is_doubtful = any(step.kind == "unknown" or len(step.term) == 1 for step in steps)
    return is_doubtful and _INFLECTION.search(text) is not None


class QueryReader:
    def __init__(self, language: Language, lexicon: Lexicon) -> None:
        self.language = language
        self.lexicon = lexicon
        self.finder = PathFinder(lexicon, frozenset(language.rules.stopwords))
        # Search, rules and rewriting all ask about the same query.
        self._last_read = lru_cache(maxsize=16)(lambda query: self.read_all([query])[0])
        self._last_path = lru_cache(maxsize=64)(self._path)
        self._alone = lru_cache(maxsize=1 << 16)(self._as_plain_noun)

    def read(self, query: str) -> Query:
        check_query(query)
        return self._last_read(query)

    def read_all(self, queries: Sequence[str]) -> list[Query]:
        for query in queries:
            check_query(query)
        plain = list(map(self._as_plain_nouns, queries))
        analysed = self._analysed(
            [query for query, read in zip(queries, plain, strict=True) if read is None]
        )
        return [read or next(analysed) for read in plain]

    def path(self, query: str) -> Path:
        """The likeliest way through the collection's words. Kiwi is asked only where it may know better."""
        check_query(query)
        return self._last_path(query)

    def _path(self, query: str) -> Path:
        analyzer = self.language.analyzer
        normalized = analyzer.normalize(query)
        text = normalized.text
        # A whole sentence is cut as the documents were.
        if analyzer.name != "kiwi" or (self.is_prose and len(text.split()) > _LONGEST_PHRASE):
            edges = self.read(query).edges
            return Path(query, normalized, tuple(step for edge in edges for step in edge.steps))
        needs_kiwi = self.is_prose or bool(self.language.rules.phrases)
        steps = () if needs_kiwi else self.finder.best(text)
        if needs_kiwi or _may_be_inflected(text, steps):
            steps = self.finder.best(text, self.read(query).edges)
        return Path(query, normalized, self.finder.parted(steps))

    @cached_property
    def is_prose(self) -> bool:
        """Titles have hardly any verbs."""
        lexicon = self.lexicon
        is_predicate = [pos.startswith(PREDICATES) for pos in lexicon.pos]
        return bool(lexicon.counts[is_predicate].sum() > _LEAST_PREDICATES * lexicon.counts.sum())

    def _edge(self, start: int, text: str, analysed: Sequence[FoundTerm]) -> Edge:
        """Kiwi's reading of a typed word."""
        steps = tuple(self.finder.step(term.start, term.end, term.text) for term in analysed)
        has_grammar = "".join(term.text for term in analysed) != text.lower()
        cost = sum(step.cost for step in steps) + GRAMMAR_COST * has_grammar - _KIWI_BONUS
        end = max([start + len(text), *(step.end for step in steps)])  # a phrase may go on
        return Edge(start, end, cost, steps)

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
            yield self._query(query, normalized, terms, first_forms)

    def _query(
        self,
        query: str,
        normalized: Normalized,
        terms: list[FoundTerm],
        first_forms: dict[int, str],
    ) -> Query:
        matches = list(_WORD.finditer(normalized.text))
        words = []
        edges = []
        starts = [term.start for term in terms]  # in order
        inside_terms = {at for term in terms for at in range(term.start + 1, term.end)}
        for match in matches:
            analysed = terms[bisect_left(starts, match.start()) : bisect_left(starts, match.end())]
            edge = self._edge(match.start(), match[0], analysed)
            kiwis = [term.text for term in analysed]
            is_function_word = first_forms.get(match.start()) in self.lexicon.function_words
            # A word that the collection holds never vanishes, unless it mostly does: 수 in 할 수 있다.
            may_vanish = is_function_word and len(matches) > 1
            if analysed or may_vanish or not self.lexicon.count(match[0].lower()):
                edges.append(edge)
            in_phrase = not inside_terms.isdisjoint(match.span())
            readings = kiwis, list[str]()
            if (
                self.language.analyzer.name == "kiwi"
                and not in_phrase
                and (analysed or not may_vanish)
            ):
                readings = self._readings(match[0], kiwis, edge.cost if analysed else math.inf)
            words.append(QueryWord(match[0], match.start(), analysed, *readings))
        return Query(query, normalized, words, edges)

    def _readings(self, word: str, kiwis: list[str], cost: float) -> tuple[list[str], list[str]]:
        """The terms of the likelier reading and of the other: Kiwi's, and the collection's own words."""
        steps = self.finder.best(word)
        own = [step.term for step in steps]
        if own == kiwis or any(
            step.kind != "word" or len(step.term) < min(len(word), 2) for step in steps
        ):
            return kiwis, []
        has_tail = "".join(own) != word.lower()
        own_cost = sum(step.cost for step in steps) + GRAMMAR_COST * has_tail
        first, second = (own, kiwis) if own_cost < cost else (kiwis, own)
        return first, second if all(map(self.lexicon.count, second)) else []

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
