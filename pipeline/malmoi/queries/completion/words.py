"""Which of the collection's words are fit to stand in a search box."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from malmoi.corpus.lexicon import Lexicon
from malmoi.korean.tags import LATIN, NO_TAG, NOUNS
from malmoi.store.tables import Tables
from malmoi.support.arrays import Array, offsets_of

_NUMBER = "SN"
_WELL_FORMED = r"^[\pL\pN]([\pL\pN.&'/+-]*[\pL\pN+#%])?$"
# Loose letters, and enough digits to be somebody's number.
_UNFIT = r"[ㄱ-ㅣ]|(\d[.-]?){7}"
_SAYS_LITTLE = r"^([^가-힣\p{Han}]|[\d.,/+-]+)$"
_LONE_CHARACTER = r"^[^가-힣\p{Han}]$"
_ONLY_PARTICLES = "과와의을를는에로"  # Kiwi takes these for nouns where they stand alone
_LEAST_SHARE_ALONE = 0.15  # a term that is nearly always part of a longer word is a scrap of it
_LONGEST = 24  # characters
_MOST_PARTS = 3  # a longer run is a title without its spaces


class Words:
    """Flags by term, and the compounds: the words that are written as one and cut into several terms."""

    def __init__(self, tables: Tables, lexicon: Lexicon) -> None:
        vocabulary = tables["vocabulary"].read("term", "pos")
        self.terms: pa.Array = vocabulary["term"].combine_chunks()
        is_number = _is_in(vocabulary["pos"], [_NUMBER])
        is_nominal = is_number | _is_in(vocabulary["pos"], [*NOUNS, LATIN, NO_TAG])
        is_content = ~_is_in(self.terms, [*lexicon.function_words, *_ONLY_PARTICLES])
        self.is_usable: Array = is_nominal & is_content & _is_well_formed(self.terms)
        self.says_little = _matches(self.terms, _SAYS_LITTLE)

        words = tables["words"].read()
        texts = words["word"].combine_chunks()
        counts = words["count"].to_numpy()
        lists = words["parts"].combine_chunks()
        bounds = offsets_of(pc.list_value_length(lists).to_numpy())
        sizes = np.diff(bounds)
        parts = pc.index_in(lists.flatten(), value_set=self.terms).fill_null(0).to_numpy()
        firsts = parts[bounds[:-1]]

        alone = np.bincount(firsts, counts * (sizes == 1), len(self.terms))
        self.stands_alone: Array = self.is_usable & (alone >= _LEAST_SHARE_ALONE * lexicon.counts)
        self.may_lead: Array = self.stands_alone & ~self.says_little & ~is_number
        self.is_lone_character = _matches(self.terms, _LONE_CHARACTER)

        # Each pair of terms that touch inside a word, with that word's count.
        touches_next = np.ones(len(parts), bool)
        touches_next[bounds[1:] - 1] = False
        rows = np.flatnonzero(touches_next)
        self.touching = parts[rows], parts[rows + 1], np.repeat(counts, sizes)[rows]

        is_compound = (sizes > 1) & (sizes <= _MOST_PARTS)
        is_compound &= np.diff(offsets_of(~self.is_usable[parts])[bounds]) == 0
        is_compound[is_compound] = _is_well_formed(texts.filter(is_compound))
        self.compounds: pa.Array = texts.filter(is_compound)
        self.compound_counts: Array = counts[is_compound]
        self.offered: Array = np.flatnonzero(self.stands_alone & ~self.says_little)


def _is_well_formed(texts: pa.Array) -> Array:
    is_short = pc.utf8_length(texts).to_numpy() <= _LONGEST
    return np.asarray(is_short & _matches(texts, _WELL_FORMED) & ~_matches(texts, _UNFIT))


def _matches(texts: pa.Array, pattern: str) -> Array:
    return np.asarray(pc.match_substring_regex(texts, pattern))


def _is_in(texts: pa.Array | pa.ChunkedArray, values: list[str]) -> Array:
    return np.asarray(pc.is_in(texts, pa.array(values, pa.string())))
