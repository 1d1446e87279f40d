"""Decides which stretches of a query, as typed, the collection may not know."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from malmoi.corpus.language import FoundTerm
from malmoi.korean.jamo import SYLLABLES, is_korean
from malmoi.korean.keyboard import to_keys
from malmoi.korean.tags import NO_TAG, NOMINALS
from malmoi.queries.reading import QueryWord
from malmoi.queries.rewrite.collection import Collection

# A stretch is Korean or Latin, without the ㅋㅋ and ㅠㅠ that may follow it.
_STRETCH = re.compile(
    rf"[{SYLLABLES}]+?(?=(?:[ㅋㅎㅠㅜ]{{2,}})(?![ㄱ-ㅣ{SYLLABLES}]))|[{SYLLABLES}ㄱ-ㅣ]+|[A-Za-z]+"
)
_KOREAN = re.compile(f"[{SYLLABLES}ㄱ-ㅣ]+")
_EMOTICON = re.compile(r"[ㅋㅎㅠㅜㅡ]+|(.)\1*(?<=[ㄱ-ㅣ])")
_HAS_NUMBER = re.compile(r"\d")


_ORDINARY = -18  # Kiwi's log probability, above which an inflected word is beyond doubt
_RARE = -9  # the frequency below which a stem may be an accident: 토마 + 도


class Standing(Enum):
    """How well the collection knows a stretch."""

    MISSING = auto()  # a term of it is not there
    PART = auto()  # it is there only inside longer terms
    SCRAPS = auto()  # Kiwi cut it into known pieces that hardly make a word
    COMPOUND = auto()  # new, but made of known words
    INFLECTED = auto()  # a known word with endings or particles

    @property
    def is_unknown(self) -> bool:
        return self not in (Standing.COMPOUND, Standing.INFLECTED)

    @property
    def least_confidence(self) -> float:
        """That a correction needs, for the stretch to be reported as unknown."""
        return {Standing.SCRAPS: 0.02, Standing.COMPOUND: 0.05, Standing.INFLECTED: 0.2}.get(
            self, 0.0
        )


@dataclass(frozen=True)
class Doubt:
    text: str  # normalised, in the case in which it was typed
    start: int
    word: QueryWord
    standing: Standing
    noun_length: int  # where Kiwi thinks that the particles begin
    lemma: str  # its one term, or else the text up to there
    parts: Sequence[str] = ()  # the known terms that it can be read as
    may_change: bool = True


def doubts(word: QueryWord, collection: Collection) -> Iterator[Doubt]:
    missing = [term for term in word.terms if not _is_held(term, collection)]
    if _HAS_NUMBER.search(word.text):  # numbers, sizes and model codes stay as they are
        stretches = []
    elif word.text in collection.lexicon.ids:
        return
    else:
        # The end of 새ㅜㅎ is no emoticon: the whole is "tong" on the wrong layout.
        is_latin = _KOREAN.fullmatch(word.text) and collection.count(to_keys(word.text).lower())
        stretches = [
            d
            for match in (_KOREAN if is_latin else _STRETCH).finditer(word.text)
            if (d := _doubt(match, word, collection))
        ]
    yield from stretches
    if missing and not stretches and word.analysed:
        start, end = word.analysed[0].start, word.analysed[-1].end
        text = word.text[start - word.start : end - word.start]
        yield Doubt(text, start, word, Standing.MISSING, len(text), text.lower(), may_change=False)


def _is_held(term: str, collection: Collection) -> bool:
    lexicon = collection.lexicon
    return term in lexicon.ids or term in lexicon.wholes or bool(lexicon.split(term))


def _doubt(match: re.Match[str], word: QueryWord, collection: Collection) -> Doubt | None:
    text, start = match[0], word.start + match.start()
    if (
        collection.count(text.lower())
        or _EMOTICON.fullmatch(text)
        or (text.isascii() and len(text) < 2)
    ):
        return None
    terms = [
        term for term in word.analysed if start <= term.start and term.end <= start + len(text)
    ]
    if text.isascii():
        return (
            Doubt(text, start, word, Standing.MISSING, len(text), text.lower()) if terms else None
        )
    if match.start() and word.text[match.start() - 1].isalpha() and not terms:
        return None  # the particle of a Latin word
    if not is_korean(text):
        return Doubt(text, start, word, Standing.MISSING, len(text), text)

    noun_length, lexicon = len(text), collection.lexicon
    if terms and terms[-1].pos in (*NOMINALS, NO_TAG):
        noun_length = min(terms[-1].end, terms[-1].start + len(terms[-1].text)) - start
    lemma = terms[0].text if len(terms) == 1 and terms[0].start == start else text[:noun_length]
    parts = [
        part
        for t in terms
        for part in ([t.text] if t.text in lexicon.ids else lexicon.split(t.text))
    ]
    standing = _standing(text, start, terms, parts, collection)
    return Doubt(text, start, word, standing, noun_length, lemma, parts) if standing else None


def _standing(
    text: str, start: int, terms: list[FoundTerm], parts: list[str], collection: Collection
) -> Standing | None:
    analysis, lexicon = collection.dictionary.of(text), collection.lexicon
    if (
        len(terms) == 1 and terms[0].text == text and analysis.is_common_word
    ):  # 설계도 is not 설계 + 도
        return Standing.PART if text in lexicon.wholes else Standing.MISSING
    if stem := collection.held_stem(text):
        is_accident = (
            len(text) == len(stem) + 1 and collection.frequency(collection.count(stem)) < _RARE
        )
        return Standing.INFLECTED if is_accident else None
    if not all(_is_held(term.text, collection) for term in terms):
        return Standing.MISSING
    if len(text) == 1:
        return None
    if not _is_plausible(terms, start):
        return Standing.SCRAPS
    if len(parts) > 1 and terms[-1].pos[:1] != "V":
        return Standing.COMPOUND
    if parts and collection.frequency(collection.count(parts[0])) < _RARE:
        return Standing.SCRAPS
    return Standing.INFLECTED if analysis.log_prob < _ORDINARY else None


def _is_plausible(terms: list[FoundTerm], start: int) -> bool:
    if len(terms) < 2:
        return not terms or terms[0].start == start
    nouns = [term for term in terms if term.pos in NOMINALS]
    nouns_come_first = terms[: len(nouns)] == nouns and terms[0].start == start
    return (
        nouns_come_first
        and all(len(noun.text) > 1 for noun in nouns)
        and len(terms) - len(nouns) <= 2
    )
