"""The settings of the morphemes and terms stages."""

from typing import Annotated

from pydantic import BeforeValidator, field_validator

from malmoi.corpus.dictionary import read_dictionary
from malmoi.corpus.word_lists import Phrases, StopWords
from malmoi.errors import hint
from malmoi.korean.analyzer import AnalyzerName, UserWord
from malmoi.korean.tags import NOMINALS
from malmoi.settings import Names, NamesFile, Settings

LONGEST_QUERY = 1000

_PARTS_OF_SPEECH = {
    "noun": (*NOMINALS, "SH"),
    "verb": ("VV", "VX"),
    "adjective": ("VA",),
    "adverb": ("MAG",),
    "latin": ("SL",),
    "number": ("SN",),
}
_TERM_TAGS = [tag for tags in _PARTS_OF_SPEECH.values() for tag in tags]


class MorphemesSettings(Settings):
    analyzer: AnalyzerName = "kiwi"
    dictionary: Annotated[tuple[UserWord, ...], BeforeValidator(read_dictionary), NamesFile] = ()
    learn_words: bool = True


class TermsSettings(Settings):
    pos: Names = ()  # empty: every part of speech that the term rules keep
    stopwords: StopWords = ()
    phrases: Phrases = ()  # pairs of terms, which become one term wherever they stand side by side

    @field_validator("phrases")
    @classmethod
    def _are_pairs(cls, phrases: tuple[str, ...]) -> tuple[str, ...]:
        for phrase in phrases:
            if len(phrase.split()) != 2:
                raise ValueError(f'"{phrase}" is not two terms with a space between them.')
        return phrases

    @field_validator("pos")
    @classmethod
    def _as_tags(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        tags: set[str] = set()
        for name in names:
            by_prefix = [tag for tag in _TERM_TAGS if tag.startswith(name.upper())]
            if not (found := _PARTS_OF_SPEECH.get(name.lower().removesuffix("s")) or by_prefix):
                raise ValueError(
                    f'"{name}" is no part of speech. {hint(name, [*_PARTS_OF_SPEECH, *_TERM_TAGS])}'
                )
            tags.update(found)
        return tuple(sorted(tags))
