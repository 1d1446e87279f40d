"""Other queries to offer: related queries, and the query without one word."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import islice, pairwise, product
from typing import Any

from malmoi.corpus.postings import Postings, meet
from malmoi.korean.negation import NEGATE_WHAT_FOLLOWS, NEGATE_WHAT_PRECEDES, NEGATING_PREFIXES
from malmoi.korean.normalize import masked
from malmoi.queries.heads import Heads
from malmoi.queries.matching import Matcher
from malmoi.queries.path import Path, Step
from malmoi.queries.rewrite.collection import Collection
from malmoi.queries.rewrite.edits import Edit, apply_edits
from malmoi.queries.rewrite.guard import Guard
from malmoi.queries.rewrite.thesaurus import thesaurus
from malmoi.queries.rewrite.variant_groups import VariantGroups

_MOST_RELATED = 5
_NOUNS_VARIED = 2  # counted from the end, where a Korean query has its head
_LONGEST_QUERY = 8  # words; a longer one is a sentence, and gets no suggestions


class Suggestions:
    def __init__(
        self,
        variants: VariantGroups,
        collection: Collection,
        matcher: Matcher,
        heads: Heads,
        guard: Guard,
        neighbours: Callable[[str], list[str]],
    ) -> None:
        self._matcher = matcher
        self._heads = heads
        self._guard = guard
        self._neighbours = neighbours
        self._collection = collection
        self._variants = variants
        self._others = lru_cache(maxsize=1 << 16)(self._find_others)

    def related(self, path: Path) -> list[str]:
        """Queries that differ in one noun, and have hits."""
        if len(path.steps) > _LONGEST_QUERY:
            return []
        found = dict.fromkeys(islice(self._with_another_noun(path), _MOST_RELATED))
        return list(found if masked(path.given) == path.given else map(masked, found))

    def _with_another_noun(self, path: Path) -> Iterator[str]:
        terms = [step.term for step in path.steps]
        nouns = []
        prefixed = [path.steps[at] for at in _with_a_prefix(path)]
        for step in reversed(path.steps):
            if step in prefixed:
                continue
            rest = [other for other in path.steps if other is not step]
            if step.kind != "negated" and path.typed(step).lower() == step.term:
                nouns.append((step, self._matcher.holding(path, rest) if rest else None))
        for kind, varied in enumerate([nouns, nouns, nouns[:_NOUNS_VARIED]]):
            for step, documents in varied:
                if documents is not None and not len(documents.docs):
                    continue
                for other, holding in self._others(step.term, kind):
                    if documents is not None and not meet(documents, holding):
                        continue
                    objection = self._guard.objection(step.term, other, by_meaning=kind > 0)
                    if not objection and other not in terms:
                        yield apply_edits(path, [Edit(step.start, step.end, other)])

    def _find_others(self, noun: str, kind: int) -> list[tuple[str, Postings]]:
        """Its spellings (0), synonyms (1) or neighbours (2) that the collection holds, with their documents."""
        others_of = [self._spellings_of, lambda noun: thesaurus().get(noun, []), self._neighbours]
        held = filter(self._collection.count, others_of[kind](noun))
        return [(other, self._matcher.word(other)) for other in held]

    def _spellings_of(self, word: str) -> list[str]:
        return [variant["word"] for variant in self._variants.of(word)]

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
        kept = _with_a_prefix(path)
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
            "hits": self._matcher.hits(self._collection.queries.path(rest)),
        }


def _with_a_prefix(path: Path) -> set[int]:
    """Both steps of a negated word that the collection lacks, and that is read as two: 불 + 친절."""
    found = set()
    for at, (first, second) in enumerate(pairwise(path.steps)):
        if first.term in NEGATING_PREFIXES and first.end == second.start:
            found |= {at, at + 1}
    return found
