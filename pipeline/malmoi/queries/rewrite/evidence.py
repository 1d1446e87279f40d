"""The features that every candidate has: how the query reads with it and without it."""

import math
from collections.abc import Iterator
from dataclasses import replace

from malmoi.corpus.letters import letters_of
from malmoi.korean.jamo import HALF_TYPED, is_korean
from malmoi.korean.origins import foreignness, looks_like_a_person
from malmoi.korean.tails import TAILS
from malmoi.queries.matching import Matcher
from malmoi.queries.path import Path
from malmoi.queries.rewrite.collection import Collection
from malmoi.queries.rewrite.edits import literally, spliced
from malmoi.queries.rewrite.one_word import first_change, narrowed, widened
from malmoi.queries.rewrite.ranking import Candidate, Features
from malmoi.queries.rewrite.searches import Searches
from malmoi.queries.rewrite.stretches import is_scrap
from malmoi.queries.rewrite.thesaurus import synonyms

_COMMONER = 3  # times
_SAME_SOUND = 0.45  # the most that an edit costs which few people hear
_NEAR, _FAR = 8, 20  # characters on each side: what is read at least, and at most


class Evidence:
    def __init__(self, collection: Collection, matcher: Matcher, searches: Searches) -> None:
        self._collection = collection
        self._matcher = matcher
        self.searches = searches

    def weighed(self, path: Path, candidate: Candidate) -> Candidate | None:
        """With all its features, and as a change of one word. None if the typed word does better."""
        shift, text = _window(path.normalized.text, candidate)
        own = replace(candidate, start=candidate.start - shift, end=candidate.end - shift)
        read = self._collection.queries.path
        before = path if text == path.normalized.text else read(text)
        after = read(spliced(text, own.edit))
        is_inside_a_word = candidate.reason == "spelling"
        if is_inside_a_word:
            own = narrowed(own, text, after)
        typed = text[own.start : own.end].lower()
        hits_before = self._matcher.hits(
            literally(before, [own.edit], is_prose=self._matcher.is_prose)
        )
        hits_after = self._matcher.hits(after)
        counts = self._occurrences(typed), self._occurrences(own.word)
        if own.reason != "spacing" and not _may_give_way(*counts, hits_before, hits_after):
            return None
        # The hits of an unknown word may be for its scraps, and then it is still worth an offer.
        own.may_replace &= hits_after >= hits_before

        previous, following = text[: own.start][-1:], text[own.end : own.end + 1]
        old = self._of_reading(before, own.start, own.end, hits_before)
        new = self._of_reading(after, own.start, own.start + len(own.word), hits_after)
        features = {
            **candidate.features,
            **{f"typed_{name}": value for name, value in old.items()},
            **{f"offered_{name}": value for name, value in new.items()},
            **dict(self._of_the_pair(typed, own.word)),
            **self.searches.features(text, after.given),
            "gain": max(-15, min(_cost(before) - _cost(after), 25)) / 5,
            "in_prose": self._collection.queries.is_prose,
            "collection_size": self._collection.finder.cost_of(1) / 2 - 7,
            "is_whole_query": len(typed) == len(text),
            "follows_letters": previous.isalpha(),
            "precedes_letters": following.isalpha(),
            "touches_digit": previous.isdigit() or following.isdigit(),
        }
        if is_inside_a_word:
            features |= _real_words(text, after.given, first_change(own, text))
            own.may_replace &= not self._is_another_real_word(typed, own.word, features)
        if is_inside_a_word or own.reason == "spacing":
            own = widened(own, text, after, self._collection)
        return replace(own, start=own.start + shift, end=own.end + shift, features=features)

    def _of_reading(self, path: Path, start: int, end: int, hits: int) -> Features:
        """What the collection holds of that word: alone, with its neighbours, and with all the rest."""
        collection = self._collection
        text = path.normalized.text.lower()
        steps = [step for step in path.steps if step.end > start and step.start < end]
        left = [step.start for step in path.steps if step.start < start][-1:]
        right = [step.end for step in path.steps if step.end > end][:1]
        word_start = text.rfind(" ", 0, start) + 1
        word_end = (text + " ").find(" ", end)

        def occurrences(first: int, last: int) -> int:
            return self._occurrences(text[first:last])

        count = occurrences(start, end)
        others = [step for step in path.steps if step not in steps]
        features = {
            "hits": math.log1p(hits) / 2,
            "has_hits": hits > 0,
            "has_hits_with_others": hits > 0 and bool(others),
            "count": math.log1p(count) / 2,
            "is_held": count > 0,
            "rarity": collection.finder.cost_of(count + 0.3) / 2 - 6,
            "is_term": text[start:end] in collection.lexicon.ids,
            "with_left": math.log1p(occurrences(left[0], end)) if left else 0.0,
            "with_right": math.log1p(occurrences(start, right[0])) if right else 0.0,
            "written": math.log1p(occurrences(word_start, word_end)) / 2,
            "has_tail": text[end:word_end] in TAILS,
            "steps": min(len(steps), 4),
            "unknown_steps": any(step.kind == "unknown" for step in steps),
            "lone_syllables": min(sum(len(step.term) == 1 for step in steps), 2),
            "unknown_elsewhere": any(map(is_scrap, others)),
            "length": math.log(max(end - start, 1) / 3),
            "neighbours": len(left) + len(right),
        }
        if is_korean(word := text[start:end]):
            features |= self._in_general_korean(word)
            if collection.queries.is_prose:
                written = collection.dictionary.of(text[word_start:word_end])
                features["written_strangeness"] = min(-written.log_prob, 60) / 5 - 5
                features["written_pieces"] = min(len(written.tags), 6) / 2
        return features

    def _is_another_real_word(self, typed: str, word: str, features: Features) -> bool:
        """A real word is no slip of its neighbour (발꿈치, 팔꿈치), unless the two sound the same."""
        if features.get("cost", 0) <= _SAME_SOUND or features.get("are_synonyms"):
            return False
        return bool(features["two_real_words"]) or (self._is_real(typed) and self._is_real(word))

    def _is_real(self, word: str) -> bool:
        """Kiwi also lists many misspelt loanwords, so it only vouches for native ones."""
        is_native = is_korean(word) and foreignness(word) < 0
        return word in synonyms() or (
            is_native and self._collection.dictionary.of(word).is_common_word
        )

    def _occurrences(self, text: str) -> int:
        is_broken = HALF_TYPED.search(text)
        return 0 if is_broken else self._collection.occurrences(letters_of(text.lower()))

    def _in_general_korean(self, word: str) -> Features:
        """A word that Kiwi or the thesaurus knows is seldom a slip, whatever the collection holds."""
        analysis = self._collection.dictionary.of(word)
        is_entry = analysis.entry is not None
        return {
            "strangeness": min(-analysis.log_prob, 45) / 5 - 4,
            "pieces": min(len(analysis.tags), 4) - 1,
            "is_listed_name": is_entry and analysis.tags[0] == "NNP",
            "is_listed_word": is_entry and analysis.tags[0] != "NNP",
            "is_unlisted": analysis.has_unlisted_piece,
            "is_inflected": any(tag[0] in "EJ" for tag in analysis.tags),
            "in_thesaurus": word in synonyms(),
            "foreignness": math.tanh(foreignness(word) / 4) * 2,
            "is_like_a_person": looks_like_a_person(word),
        }

    def _of_the_pair(self, typed: str, word: str) -> Iterator[tuple[str, float]]:
        """Two spellings of one word are used alike (쥬스, 주스), unlike two words (모텔, 모델)."""
        if not is_korean(typed + word):
            return
        yield "are_synonyms", word in synonyms().get(typed, ())
        (similarity,) = self._collection.dictionary.similarities(typed, [word])
        if not math.isnan(similarity):
            yield "has_similarity", 1.0
            yield "similarity", 5 * (similarity - 0.7)


def _may_give_way(typed: int, offered: int, hits_before: int, hits_after: int) -> bool:
    """A spelling that the collection holds gives way to a commoner one, or to one that finds far more."""
    if offered >= _COMMONER * typed:
        return True
    return hits_after > hits_before and (offered > typed or hits_after >= _COMMONER * hits_before)


def _real_words(before: str, after: str, at: int) -> Features:
    """Whether the changed syllable belongs to a word of the thesaurus, as in 스웨트쇼츠 and 스웨트셔츠."""

    def longest(text: str) -> str:
        spans = [
            (start, end) for start in range(max(at - 3, 0), at + 1) for end in range(at + 1, at + 5)
        ]
        words = [text[start:end] for start, end in spans if end - start > 1]
        return max(
            (word for word in words if len(word) > 1 and word in synonyms()), key=len, default=""
        )

    typed, offered = longest(before), longest(after)
    are_different = bool(typed and offered) and offered not in synonyms()[typed]
    return {
        "typed_real_word": len(typed) / 2,
        "offered_real_word": len(offered) / 2,
        "two_real_words": are_different and len(typed) == len(offered),
    }


def _cost(path: Path) -> float:
    return sum(step.cost for step in path.steps)


def _window(text: str, candidate: Candidate) -> tuple[int, str]:
    """The words around a candidate, and where they start. Of most queries that is all."""
    start = text.rfind(" ", 0, max(candidate.start - _NEAR, 0)) + 1
    end = (text + " ").find(" ", min(candidate.end + _NEAR, len(text)))
    start = max(start, candidate.start - _FAR)
    return start, text[start : min(end, candidate.end + _FAR)]
