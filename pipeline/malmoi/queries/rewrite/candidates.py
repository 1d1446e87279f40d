"""Gathers the candidates for one doubtful word from every kind of evidence, ranks them and guards them."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from malmoi.corpus.slots import Slots
from malmoi.korean.jamo import is_korean
from malmoi.korean.negation import negates
from malmoi.korean.sounds import looks_foreign
from malmoi.queries.reading import QueryReader
from malmoi.queries.rewrite.collection import Collection
from malmoi.queries.rewrite.guard import Guard
from malmoi.queries.rewrite.meaning import Meaning
from malmoi.queries.rewrite.ranking import Candidate, probabilities, score
from malmoi.queries.rewrite.spelling import Spelling
from malmoi.queries.rewrite.typing_modes import (
    are_initials,
    hangul_for_latin,
    latin_for_hangul,
    words_for_initials,
)
from malmoi.queries.rewrite.unknown import Doubt, Standing
from malmoi.store.tables import Table

if TYPE_CHECKING:
    from malmoi.models.vectors.model import Vectors

_WORTH_CONTEXT = 5  # the best candidates, whose hits with the rest of the query are counted
_WORTH_GUARDING = 12  # the best candidates by meaning
_LOOK_ALIKE = 0.1
_LONGEST_WORD = 30  # characters


class Candidates:
    def __init__(
        self,
        collection: Collection,
        queries: QueryReader,
        index: Slots,
        guard: Guard,
        vectors: "Vectors | None",
        reference: Table,
    ) -> None:
        self._collection, self._queries, self._index, self._guard = (
            collection,
            queries,
            index,
            guard,
        )
        self._vectors, self._reference = vectors, reference
        self._dictionary = collection.dictionary
        self._spelling = Spelling(collection)

    @cached_property
    def meaning(self) -> Meaning:
        return Meaning(self._collection.lexicon, self._dictionary, self._vectors, self._reference)

    def ranked(
        self, doubt: Doubt, context: Sequence[str], *, by_meaning: bool = True
    ) -> list[Candidate]:
        """Best first, the blocked ones too. `context` holds the other known terms of the query."""
        if not doubt.may_change or len(doubt.text) > _LONGEST_WORD:
            return []
        found = [] if doubt.standing is Standing.PART else self.corrections(doubt, context)
        # A blocked candidate keeps its share: a word so near its opposite is probably meant as typed.
        for candidate, confidence in zip(
            found, probabilities([score(c.features) for c in found]), strict=True
        ):
            candidate.confidence = confidence
            if candidate.reason in ("spelling", "spacing"):
                typed = doubt.text[: candidate.length].lower()
                candidate.objection = self._guard.objection(typed, candidate.word.replace(" ", ""))
        is_meant = 1 - sum(c.confidence for c in found if not c.objection)
        if is_meant > 0.2 and doubt.standing.is_unknown and is_korean(doubt.lemma[:1]):
            # For a word that is probably meant as typed, a row of look-alikes would crowd out the useful words.
            found = sorted(found, key=lambda candidate: -candidate.confidence)
            found = [
                c
                for rank, c in enumerate(found)
                if rank < 1 or c.objection or c.confidence > _LOOK_ALIKE
            ]
            if by_meaning:
                found += self._of_similar_meaning(doubt, context, is_meant)
        best: dict[str, Candidate] = {}
        for candidate in sorted(found, key=lambda candidate: -candidate.confidence):
            first = best.setdefault(candidate.word, candidate)
            first.objection = first.objection or (
                candidate.objection if first.reason != "spelling" else None
            )
        return list(best.values())

    def corrections(self, doubt: Doubt, context: Sequence[str]) -> list[Candidate]:
        """The candidates which take the word for a mistake, with their features."""
        typed = doubt.text
        if typed.isascii():
            found = list(
                hangul_for_latin(
                    typed, self._collection, lambda text: self._queries.read(text).terms
                )
            )
        else:
            found = list(latin_for_hangul(typed, self._collection))
        if are_initials(typed):
            found += words_for_initials(typed, self._collection)
        else:
            spellings = self._spelling.candidates(typed.lower(), doubt.noun_length)
            for candidate in spellings:
                candidate.features |= {
                    doubt.standing.name.lower(): 1,
                    "capitalised": typed[0].isupper(),
                }
                if doubt.parts:
                    candidate.features["rarest_part"] = math.log(
                        min(map(self._collection.count, doubt.parts))
                    )
            found += spellings
        found.sort(key=lambda candidate: -score(candidate.features))
        if context:
            found = found[:_WORTH_CONTEXT]
            for candidate in found:
                candidate.features |= self._fit_with(context, candidate.terms)
        return found

    def _fit_with(self, context: Sequence[str], terms: Sequence[str]) -> dict[str, float]:
        """Whether the whole query would have hits, and how many more or fewer than by chance."""
        index = self._index
        together = index.hits([*context, *terms])
        by_chance = index.hits(context) * index.hits(terms) / index.documents
        return {
            "gives_hits" if together else "gives_no_hits": 1,
            "lift": min(math.log((together + 0.5) / (by_chance + 0.5)), 3),
        }

    def _of_similar_meaning(
        self, doubt: Doubt, context: Sequence[str], share: float
    ) -> Iterator[Candidate]:
        words, scores = self.meaning.ranked(doubt.lemma)
        if looks_foreign(doubt.lemma) and self._dictionary.of(doubt.lemma).entry is None:
            share /= 10  # a loanword's syllables carry no meaning
        ranked = sorted(zip(probabilities(scores.tolist()), words, strict=True), reverse=True)[
            :_WORTH_GUARDING
        ]
        for rank, (probability, word) in enumerate(ranked):
            if word == doubt.lemma:
                continue
            if context and not (rank < _WORTH_CONTEXT and self._index.hits([*context, word])):
                probability /= 2
            objection = self._guard.objection(doubt.lemma, word, by_meaning=True)
            if objection == "negation" and not (doubt.lemma in word or word in doubt.lemma[1:]):
                continue  # to show it as blocked would call an unrelated word an opposite
            yield Candidate(
                word, "meaning", doubt.noun_length, [word], {}, share * probability, objection
            )

    def split(self, doubt: Doubt) -> Iterator[Candidate]:
        """호텔방 as 호텔 방, where documents hold the two together. Only a suggestion: 김포시 is one name."""
        noun, count = doubt.text[: doubt.noun_length], self._collection.count
        for parts in (
            ([noun[:-1], noun[-1:]], [noun[:1], noun[1:]])
            if len(noun) > 2 and is_korean(noun[0])
            else ()
        ):
            if (
                all(map(count, parts))
                and not negates(parts[0])
                and (hits := self._index.hits(parts))
            ):
                share = hits / min(self._index.hits([part]) for part in parts)
                yield Candidate(" ".join(parts), "spacing", len(noun), parts, {}, 0.05 * share)
