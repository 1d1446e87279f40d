"""A user dictionary for nori, Lucene's Korean tokenizer: a word on each line, and after a compound its parts."""

import re
from collections.abc import Iterable, Iterator

from malmoi.corpus.lexicon import Lexicon
from malmoi.korean.analyzer import UserWord
from malmoi.korean.jamo import is_korean
from malmoi.korean.kiwi_dictionary import KiwiDictionary
from malmoi.korean.negation import NEGATING_PREFIXES, negates
from malmoi.korean.particles import stems_of
from malmoi.korean.tags import is_noun
from malmoi.queries.rewrite.guard import Guard

# nori cuts a listed word out of any longer word, so a short entry does more harm than good.
_SHORTEST = 3  # syllables
_WRITABLE = re.compile(r"[^\s#]+")  # the format has no escapes
_LEAST_COMPOUND_COUNT = 3  # a rarer one is mostly a forgotten space


def dictionary_lines(
    lexicon: Lexicon,
    dictionary: KiwiDictionary,
    new_words: Iterable[str],
    own_words: Iterable[UserWord],
) -> Iterator[str]:
    sections: dict[str, dict[str, list[str]]] = {
        "Your own nouns": {
            w.form: [] for w in own_words if is_noun(w.tag) and _WRITABLE.fullmatch(w.form)
        },
        "Compounds": dict(_compounds(lexicon)),
        "Words with a negating prefix, which nori would drop": {
            word: [] for word in _negated(lexicon, dictionary)
        },
        "New words": {word: [] for word in new_words if _is_long_enough(word)},
    }
    listed: set[str] = set()  # Elasticsearch rejects a word that is listed twice
    for title, entries in sections.items():
        yield f"# {title}"
        yield from (" ".join([word, *entries[word]]) for word in sorted(entries.keys() - listed))
        listed.update(entries)


def _is_long_enough(word: str) -> bool:
    return len(word) >= _SHORTEST and is_korean(word)


def _compounds(lexicon: Lexicon) -> Iterator[tuple[str, list[str]]]:
    """No part is a lone syllable, so a negating prefix stays on its stem: 비회원주문 비회원 주문."""
    for word in lexicon.compounds:
        if lexicon.compound_count(word) >= _LEAST_COMPOUND_COUNT and _is_long_enough(word):
            parts = lexicon.parts_of(word)
            if all(len(part) > 1 and is_noun(lexicon.pos[lexicon.ids[part]]) for part in parts):
                yield word, parts


def _negated(lexicon: Lexicon, dictionary: KiwiDictionary) -> Iterator[str]:
    """The collection tells by holding the stem; where it lacks the stem, Kiwi tells by cutting the prefix off."""
    guard = Guard((), lexicon.count)
    for term, pos in zip(lexicon.terms, lexicon.pos, strict=True):
        if not (is_noun(pos) and negates(term[0]) and _is_long_enough(term)):
            continue
        count = lexicon.count(term)
        # Kiwi now and then takes 반전이 for one noun. As an entry it would hide every 반전 before 이.
        if any(lexicon.count(term[:cut]) > count for cut in range(2, len(term))):
            continue
        is_likely = count >= _LEAST_COMPOUND_COUNT or (
            term[0] in NEGATING_PREFIXES and not any(stems_of(term))
        )
        if is_likely and (guard.is_negated(term) or dictionary.of(term).forms[0] == term[0]):
            yield term
