"""A user dictionary for nori, Lucene's Korean tokenizer.

It has a word on each line, and after a compound its parts.
"""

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
_LATIN = re.compile("[A-Za-z]+")  # nori keeps it whole, and an entry "it" would cut up "item"
_LEAST_COMPOUND_COUNT = 3  # a rarer one is mostly a forgotten space


def dictionary_lines(
    lexicon: Lexicon,
    dictionary: KiwiDictionary,
    new_words: Iterable[str],
    own_words: Iterable[UserWord],
) -> Iterator[str]:
    own_nouns = [word.form for word in own_words if _needs_entry(word)]
    # Each section maps a word to its parts.
    sections: dict[str, dict[str, list[str]]] = {
        "Your own nouns": {entry: [] for word in own_nouns for entry in _cases(word)},
        "Compounds": dict(_compounds(lexicon)),
        "Words with a negating prefix, which nori would drop": {
            word: [] for word in _negated(lexicon, dictionary)
        },
        "New words": {word: [] for word in new_words if _is_long_enough(word)},
    }
    listed: set[str] = set()  # Elasticsearch rejects a word that is listed twice
    for title, parts_of in sections.items():
        yield f"# {title}"
        for word in sorted(parts_of.keys() - listed):
            yield " ".join([word, *parts_of[word]])
        listed.update(parts_of)


def _needs_entry(word: UserWord) -> bool:
    is_writable = _WRITABLE.fullmatch(word.form) is not None
    return is_noun(word.tag) and is_writable and not _LATIN.fullmatch(word.form)


def _cases(word: str) -> set[str]:
    """An entry matches its own letter case only.

    The lower case is enough where the text is lowered before nori. The rest serve other chains.
    """
    return {word.lower(), word, word.upper()}


def _is_long_enough(word: str) -> bool:
    return len(word) >= _SHORTEST and is_korean(word)


def _compounds(lexicon: Lexicon) -> Iterator[tuple[str, list[str]]]:
    """No part is a lone syllable, so a negating prefix stays on its stem: 비회원주문 비회원 주문."""
    for word in lexicon.compounds:
        if lexicon.compound_count(word) < _LEAST_COMPOUND_COUNT or not _is_long_enough(word):
            continue
        parts = lexicon.parts_of(word)
        if all(_is_long_noun(part, lexicon) for part in parts):
            yield word, parts


def _is_long_noun(term: str, lexicon: Lexicon) -> bool:
    return len(term) > 1 and is_noun(lexicon.pos[lexicon.ids[term]])


def _negated(lexicon: Lexicon, dictionary: KiwiDictionary) -> Iterator[str]:
    """The nouns that begin with a negating prefix.

    The collection tells by holding the stem. Where it lacks the stem, Kiwi tells by cutting the
    prefix off.
    """
    guard = Guard((), lexicon.count)
    for term, pos in zip(lexicon.terms, lexicon.pos, strict=True):
        if not (is_noun(pos) and negates(term[0]) and _is_long_enough(term)):
            continue
        prefix = term[0]
        count = lexicon.count(term)
        # Kiwi now and then takes 반전이 for one noun.
        # As an entry it would hide every 반전 before 이.
        if any(lexicon.count(term[:cut]) > count for cut in range(2, len(term))):
            continue
        # A rare term needs a sure prefix, and must not end in what may be a particle.
        is_rare = count < _LEAST_COMPOUND_COUNT
        if is_rare and (prefix not in NEGATING_PREFIXES or any(stems_of(term))):
            continue
        if guard.is_negated(term) or dictionary.of(term).forms[0] == prefix:
            yield term
