"""Cuts normalised text into morphemes: with Kiwi, or at white space for text that is already tokenised."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from operator import attrgetter
from typing import Any, Literal, NamedTuple

import numpy as np

from malmoi.errors import InputError
from malmoi.korean.jamo import INITIALS, VOWELS, syllable_of, to_jamo
from malmoi.korean.normalize import Normalized, normalize
from malmoi.korean.tags import COMMON_NOUN, NO_TAG, PROPER_NOUN
from malmoi.support.arrays import Array, changes, code_points, offsets_of

AnalyzerName = Literal["kiwi", "whitespace"]

VERSION = 2  # raise it whenever the same normalised text would give other morphemes

# Kiwi's result depends on what it is given at once, so the unit is fixed: one line. A longer line than
# 2,000 characters, which would cost quadratic time, is cut after a sentence, or else at a space.
_PIECE = re.compile(r"[^\n]{1,2000}(?=\n|\Z)|[^\n]{1,1998}[.!?] |[^\n]{1,1999} |[^\n]{1,2000}")
_IS_SPACE = np.array([chr(code).isspace() for code in range(0x3002)])  # none lies beyond U+3000
# Laughter runs into the syllable before it: 최곸ㅋㅋ. Kiwi's own normalize_coda would also take the
# ㄱ of 가격ㄱㅊ. These are the syllables that do not really end in ㅋ or ㅎ.
_ENDING_IN = {
    final: "".join(syllable_of(initial, vowel, final) for initial in INITIALS for vowel in VOWELS)
    for final in "ㅋㅎ"
}
_STRAY_FINAL = re.compile(
    f"([{_ENDING_IN['ㅋ']}](?=ㅋ)|[{_ENDING_IN['ㅎ']}](?=ㅎ))(?<!부엌)(?<![녘좋놓낳넣닿쌓렇떻랗갛얗맣])(.)"
)
_FIELDS = [
    attrgetter(name) for name in ("form", "tag", "start", "len", "sent_position", "score", "oov")
]


class UserWord(NamedTuple):
    form: str
    tag: str = PROPER_NOUN  # or the word's analysis: 키위/NNG, or 사귀/VV + 었/EP + 다/EF
    score: float = 0.0


# Kiwi knows 비추 only as a verb, which says nothing against a product.
SLANG = [UserWord("비추", COMMON_NOUN)]


@dataclass(frozen=True)
class Morphemes:
    """The morphemes of several texts, as columns. Those of text `i` are rows `bounds[i]` to `bounds[i + 1]`."""

    bounds: Array
    form: list[str]
    tag: list[str]
    start: Array
    length: Array
    sentence: Array
    space: Array  # true where a line begins or white space comes before
    score: Array  # Kiwi's log probability of it in its place, rounded
    oov: Array  # true where it is not in Kiwi's dictionary


@dataclass(frozen=True)
class Analyzer:
    name: AnalyzerName = "kiwi"
    words: tuple[UserWord, ...] = ()
    threads: int = 1

    def normalize(self, text: str) -> Normalized:
        return normalize(text) if self.name == "kiwi" else Normalized(text)

    def analyze(self, texts: Sequence[str]) -> Morphemes:
        """Analyse texts that are already normalised."""
        if self.name == "whitespace":
            return _split_at_spaces(texts)
        pieces = []
        piece_texts = []  # the number of the text that each piece is from
        piece_offsets = []
        for number, given in enumerate(texts):
            for match in _PIECE.finditer(given):
                pieces.append(match[0])
                piece_texts.append(number)
                piece_offsets.append(match.start())

        columns: list[list[Any]] = [[] for _ in _FIELDS]
        sizes = []
        for tokens in self._tokenize(pieces):
            sizes.append(len(tokens))
            for column, field in zip(columns, _FIELDS, strict=True):
                column.extend(map(field, tokens))
        forms, tags, starts, lengths, sentences, scores, oov = columns

        # From here on, an array has a row per morpheme.
        piece = np.repeat(np.arange(len(pieces)), sizes)
        text = np.array(piece_texts, dtype=np.int64)[piece]
        bounds = offsets_of(np.bincount(text, minlength=len(texts)))
        start = np.array(starts, dtype=np.int32) + np.array(piece_offsets, dtype=np.int32)[piece]
        length = np.array(lengths, dtype=np.int32)

        # Kiwi numbers the sentences within a piece. Number them within a text.
        begins_sentence = changes(piece, np.array(sentences, dtype=np.int32))
        sentence = np.cumsum(begins_sentence, dtype=np.int32)
        sentence -= sentence[bounds[text]]

        space = _follows_space(piece, start, length)
        score = np.array(scores).round().clip(-127, 0).astype(np.int8)
        return Morphemes(
            bounds, forms, tags, start, length, sentence, space, score, np.array(oov, bool)
        )

    def _tokenize(self, pieces: list[str]) -> Iterable[Sequence[Any]]:
        if not pieces:
            return []
        from kiwipiepy import Match

        # Hashtags and codes are left to the term rules: Kiwi would hide #제주맛집's words in one token.
        options = {"match_options": Match.EMOJI}
        pieces = [_STRAY_FINAL.sub(_without_final, piece) for piece in pieces]
        kiwi = load_kiwi(self.words, self.threads)
        if len(pieces) == 1:  # handing one line to another thread only adds delay
            return [kiwi.tokenize(pieces[0], **options)]
        results: Iterator[Sequence[Any]] = kiwi.tokenize(iter(pieces), **options)
        return results


def _without_final(match: re.Match[str]) -> str:
    return syllable_of(*to_jamo(match[1])[:2]) + match[2]


def _split_at_spaces(texts: Sequence[str]) -> Morphemes:
    """Each line is a sentence."""
    joined = "\n".join(texts)
    codes = code_points(joined)
    is_token = ~_IS_SPACE.take(codes, mode="clip")
    start, end = np.flatnonzero(np.diff(is_token, prepend=False, append=False)).reshape(-1, 2).T
    text_starts = offsets_of(np.fromiter(map(len, texts), np.int64, len(texts)) + 1)
    bounds = np.searchsorted(start, text_starts)
    sizes = np.diff(bounds)

    line = np.searchsorted(np.flatnonzero((codes == ord("\n")) | (codes == ord("\r"))), start)
    sentence = np.cumsum(changes(line), dtype=np.int32)
    return Morphemes(
        bounds,
        form=joined.split(),
        tag=[NO_TAG] * len(start),
        start=(start - text_starts[:-1].repeat(sizes)).astype(np.int32),
        length=(end - start).astype(np.int32),
        sentence=sentence - sentence[bounds[:-1].repeat(sizes)],
        space=np.ones(len(start), bool),
        score=np.zeros(len(start), np.int8),
        oov=np.zeros(len(start), bool),
    )


def _follows_space(piece: Array, start: Array, length: Array) -> Array:
    position = (piece << 32) + start  # pieces lie far apart, so each begins after a gap
    # Spans overlap (했 = 하 + 었), so a gap is measured from the furthest end so far.
    furthest_end = np.maximum.accumulate(position + length)
    space = np.ones(len(start), dtype=bool)
    space[1:] = position[1:] > furthest_end[:-1]
    return space


@lru_cache(maxsize=2)
def load_kiwi(words: tuple[UserWord, ...], threads: int) -> Any:
    from kiwipiepy import Kiwi

    # The multi-word dictionary would make one morpheme of a film's title, and hide its words from search.
    kiwi = Kiwi(num_workers=threads, load_multi_dict=False)
    kiwi.global_config.cutoff_threshold = 5  # see docs/benchmarks.md
    for word in (*SLANG, *words):
        try:
            _add_word(kiwi, word)
        except ValueError as error:
            raise InputError(
                f'morphemes.dictionary: Kiwi refuses "{word.form} {word.tag}" ({error}). '
                "List each morpheme of an analysis that Kiwi lacks on a line above it."
            ) from None
    return kiwi


def _add_word(kiwi: Any, word: UserWord) -> None:
    """The four kinds of line in Kiwi's own dictionaries."""
    base, _, tag = word.tag.rpartition("/")
    if not base:
        kiwi.add_user_word(*word)
    elif " + " in base:
        kiwi.add_pre_analyzed_word(word.form, word.tag.split(" + "), word.score)
    elif word.form.endswith("$"):
        kiwi.add_re_rule(tag, re.escape(word.form[:-1]) + "$", base, word.score)
    else:
        kiwi.add_user_word(word.form, tag, word.score, orig_word=base)
