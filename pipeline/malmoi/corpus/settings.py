"""The settings of the morphemes and terms stages, and the word lists that they name."""

from typing import Annotated, Any

from pydantic import BeforeValidator, field_validator

from malmoi.corpus.dictionary import read_dictionary
from malmoi.errors import hint
from malmoi.inputs.lists import read_entries
from malmoi.korean.analyzer import AnalyzerName, UserWord
from malmoi.korean.normalize import normalize
from malmoi.korean.tags import NOMINALS
from malmoi.settings import Names, NamesFile, Settings, as_path, split_commas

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


def clean(word: str) -> str:
    """A listed word as the terms spell it."""
    return normalize(word).text.strip().lower()


def _word_list(value: Any) -> Any:
    """A list, a file with a word per line, or words between commas."""
    if (path := as_path(value)) and (path.is_file() or path.suffix or len(path.parts) > 1):
        value = [entry for _, entry in read_entries(path)]
    value = split_commas(value)
    is_list = isinstance(value, list | tuple | set | frozenset)
    return sorted({clean(str(word)) for word in value}) if is_list else value


WordList = Annotated[tuple[str, ...], BeforeValidator(_word_list), NamesFile]


class MorphemesSettings(Settings):
    analyzer: AnalyzerName = "kiwi"
    dictionary: Annotated[tuple[UserWord, ...], BeforeValidator(read_dictionary), NamesFile] = ()


class TermsSettings(Settings):
    pos: Names = ()  # empty: every part of speech that the term rules keep
    stopwords: WordList = ()
    phrases: WordList = ()  # pairs of terms, which become one term wherever they stand side by side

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
