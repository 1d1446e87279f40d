"""Other queries to offer: variant spellings, related queries, and the query without one word."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import islice, product
from typing import Any

from malmoi.corpus.postings import meet
from malmoi.korean.negation import NEGATE_WHAT_FOLLOWS, NEGATE_WHAT_PRECEDES
from malmoi.korean.normalize import masked
from malmoi.queries.heads import Heads
from malmoi.queries.matching import Matcher
from malmoi.queries.path import Path, Step
from malmoi.queries.reading import QueryWord
from malmoi.queries.rewrite.collection import Collection
from malmoi.queries.rewrite.edits import Edit, apply_edits
from malmoi.queries.rewrite.guard import Guard
from malmoi.queries.rewrite.thesaurus import thesaurus
from malmoi.store.tables import Table

_MOST_RELATED = 5
_NOUNS_VARIED = 2  # counted from the end, where a Korean query has its head
_LONGEST_QUERY = 8  # words; a longer one is a sentence, and gets no suggestions


class Suggestions:
    def __init__(
        self,
        variants: Table,
        collection: Collection,
        matcher: Matcher,
        heads: Heads,
        hits: Callable[[str], int],
        guard: Guard,
        neighbours: Callable[[str], list[str]],
    ) -> None:
        self._matcher = matcher
        self._heads = heads
        self._hits = hits
        self._guard = guard
        self._neighbours = neighbours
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
                "confidence": round(
                    _script_confidence(group, word, row) or row["count"] / total, 3
                ),
            }
            for row in group
            if row["word"] != word
        ]

    def related(self, path: Path) -> list[str]:
        """Queries that differ in one noun, and have hits."""
        if len(path.steps) > _LONGEST_QUERY:
            return []
        terms = [step.term for step in path.steps]
        nouns = [
            step
            for step in reversed(path.steps)
            if step.kind != "negated" and path.typed(step).lower() == step.term
        ]
        swaps = [
            (step, [row["word"] for row in self.variants_of(step.term)], False) for step in nouns
        ]
        swaps += [
            (step, self._collection.far_commoner_spellings(step.term), True) for step in nouns
        ]
        swaps += [(step, thesaurus().get(step.term, []), True) for step in nouns]
        swaps += [(step, self._neighbours(step.term), True) for step in nouns[:_NOUNS_VARIED]]

        def with_hits() -> Iterator[str]:
            for step, others, needs_guard in swaps:
                rest = [other for other in path.steps if other is not step]
                documents = self._matcher.holding(path, rest) if rest and others else None
                if documents is not None and not len(documents.docs):
                    continue
                for other in filter(self._collection.count, others):
                    holding = self._matcher.match(
                        path, step._replace(term=other, kind="word")
                    ).exact
                    if documents is not None and not meet(documents, holding):
                        continue
                    if not needs_guard or (
                        other not in terms and self._is_allowed(step.term, other)
                    ):
                        yield apply_edits(path, [Edit(step.start, step.end, other)])

        found = dict.fromkeys(islice(with_hits(), _MOST_RELATED))
        return list(found if masked(path.given) == path.given else map(masked, found))

    def drop(self, path: Path) -> dict[str, Any] | None:
        """The fewest neighbouring words whose loss leaves hits. The head goes last, and a negation never."""
        steps = path.steps
        if len(steps) > _LONGEST_QUERY:
            return None
        head = self._heads.of(path)
        negating = self._negating(path)
        with_head = negating | {at for at, step in enumerate(steps) if step == head}
        for kept, size in product([with_head, negating], range(1, len(steps))):
            for first in range(len(steps) - size + 1):  # brands and modifiers stand on the left
                rest = steps[:first] + steps[first + size :]
                is_free = kept.isdisjoint(range(first, first + size))
                if is_free and len(self._matcher.holding(path, rest).docs):
                    dropped = self._without(path, steps[first], steps[first + size - 1])
                    if dropped["hits"]:
                        return dropped
        return None

    def _negating(self, path: Path) -> set[int]:
        """The steps that negate, or are negated."""
        kept = set()
        text = path.normalized.text.lower()
        for at, step in enumerate(path.steps):
            before = text[: step.start].split()[-1:]  # Kiwi may take 노 for an interjection
            is_negated = step.kind == "negated" or not NEGATE_WHAT_FOLLOWS.isdisjoint(before)
            if is_negated or self._guard.may_negate(step.term):
                kept.add(at)
            if step.term in NEGATE_WHAT_PRECEDES:
                kept.add(at - 1)
        return kept

    def _without(self, path: Path, first: Step, last: Step) -> dict[str, Any]:
        """The last step goes with its particle or ending."""
        text = path.normalized.text
        following = [step.start for step in path.steps if step.start >= last.end]
        rest_of_word = text[last.end : min(following, default=len(text))].partition(" ")[0]
        start, end = path.normalized.span(first.start, last.end + len(rest_of_word))
        rest = f"{path.given[:start].rstrip()} {path.given[end:].lstrip()}".strip()
        return {
            "text": path.given[start:end],
            "start": start,
            "end": end,
            "query": masked(rest),
            "hits": self._hits(rest),
        }


def _script_confidence(group: list[dict[str, Any]], word: str, row: dict[str, Any]) -> float | None:
    """For two words in different scripts: how sure it is that the Latin one belongs to the group."""
    if row["word"].isascii() == word.isascii():
        return None
    latin = row if row["word"].isascii() else next(each for each in group if each["word"] == word)
    return latin.get("confidence")


def leading_noun(word: QueryWord) -> str | None:
    """The word without its particle, if it is one noun or an unspaced compound."""
    noun = "".join(word.terms)
    return noun if noun and word.text.lower().startswith(noun) else None
