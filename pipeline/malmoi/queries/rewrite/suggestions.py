"""Other queries to offer: variant spellings, related queries, and the query without one word."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import islice
from typing import Any

from malmoi.corpus.postings import meet
from malmoi.corpus.slots import Slot, Slots
from malmoi.korean.negation import NEGATE_WHAT_FOLLOWS, NEGATE_WHAT_PRECEDES
from malmoi.korean.normalize import masked
from malmoi.queries.reading import Query, QueryWord
from malmoi.queries.rewrite.collection import Collection
from malmoi.queries.rewrite.edits import Edit, apply_edits
from malmoi.queries.rewrite.guard import Guard
from malmoi.store.tables import Table

_MOST_RELATED = 5
_NOUNS_VARIED = 2  # counted from the end, where a Korean query has its head
_LONGEST_QUERY = 8  # words; a longer one is a sentence, and gets no suggestions


class Suggestions:
    def __init__(
        self,
        variants: Table,
        collection: Collection,
        index: Slots,
        guard: Guard,
        neighbours: Callable[[str], list[str]],
    ) -> None:
        self._index, self._guard, self._neighbours = index, guard, neighbours
        self._collection = collection
        self._is_allowed = lru_cache(maxsize=1 << 17)(
            lambda noun, other: not guard.objection(noun, other, by_meaning=True)
        )
        groups = defaultdict(list)
        for row in variants.read().to_pylist():
            groups[row["group"]].append(row)
        self._group_of = {row["word"]: rows for rows in groups.values() for row in rows}

    def variants_of(self, word: str) -> list[dict[str, Any]]:
        """The other spellings, each with its share of all occurrences."""
        group = self._group_of.get(word, [])
        total = sum(row["count"] for row in group)
        return [
            {
                "word": row["word"],
                "reason": "script" if row["word"].isascii() != word.isascii() else "spelling",
                "confidence": round(row["count"] / total, 3),
            }
            for row in group
            if row["word"] != word
        ]

    def related(self, query: Query) -> list[str]:
        """Queries that differ in one noun, and have hits."""
        if len(query.words) > _LONGEST_QUERY:
            return []
        nouns = [(word, noun) for word in reversed(query.words) if (noun := leading_noun(word))]
        swaps = [
            (word, noun, [row["word"] for row in self.variants_of(noun)], False)
            for word, noun in nouns
        ]
        swaps += [
            (word, noun, self._collection.far_commoner_spellings(noun), True)
            for word, noun in nouns
        ]
        swaps += [
            (word, noun, self._neighbours(noun), True) for word, noun in nouns[:_NOUNS_VARIED]
        ]
        index, terms = self._index, query.terms

        def with_hits() -> Iterator[str]:
            for word, noun, others, needs_guard in swaps:
                rest = _terms_without(query, word)
                documents = index.holding(rest) if rest and others else None
                if documents is not None and not len(documents.docs):
                    continue
                for other in others:
                    if documents is not None and not meet(documents, index.postings(Slot(other))):
                        continue
                    if not needs_guard or (other not in terms and self._is_allowed(noun, other)):
                        yield apply_edits(query, [Edit(word.start, word.start + len(noun), other)])

        found = dict.fromkeys(islice(with_hits(), _MOST_RELATED))
        return list(found if masked(query.given) == query.given else map(masked, found))

    def drop(self, query: Query) -> dict[str, Any] | None:
        """The word whose loss leaves the narrowest query that has hits. A negation stays, with what it negates."""
        words = query.words
        if len(words) > _LONGEST_QUERY:
            return None
        kept = set()
        for i, word in enumerate(words):
            terms = word.terms or [word.text.lower()]  # Kiwi may take 노 for an interjection
            if any(map(self._guard.may_negate, terms)):
                kept.add(i)
            if terms[0] in NEGATE_WHAT_PRECEDES:
                kept.add(i - 1)
            if terms[-1] in NEGATE_WHAT_FOLLOWS:
                kept.add(i + 1)
        options = [
            (hits, i)
            for i, word in enumerate(words)
            if word.terms
            and i not in kept
            and (hits := self._index.hits(_terms_without(query, word)))
        ]
        if not options:
            return None
        hits, i = min(options)
        start, end = query.normalized.span(words[i].start, words[i].start + len(words[i].text))
        rest = f"{query.given[:start].rstrip()} {query.given[end:].lstrip()}".strip()
        return {
            "text": query.given[start:end],
            "start": start,
            "end": end,
            "query": masked(rest),
            "hits": hits,
        }


def leading_noun(word: QueryWord) -> str | None:
    """The word without its particle, if it is one noun or an unspaced compound."""
    noun = "".join(word.terms)
    return noun if noun and word.text.lower().startswith(noun) else None


def _terms_without(query: Query, word: QueryWord) -> list[str]:
    return [term for other in query.words if other is not word for term in other.terms]
