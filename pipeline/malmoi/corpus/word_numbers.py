"""Cuts morphemes into words, and numbers the distinct words across shards."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from malmoi.korean.tags import is_grammatical
from malmoi.korean.terms import Morpheme
from malmoi.support.arrays import Array, bounds_of, changes, codes_and_values


class WordNumbers:
    def __init__(self) -> None:
        self._morphemes: dict[Morpheme, int] = {}
        self._words: dict[bytes, int] = {}

    def cut(self, morphemes: pa.Table) -> tuple[Array, Array, Iterator[tuple[Morpheme, ...]]]:
        """Cut at spaces, particles and endings. Gives each word's first row and number, and the new words."""
        form, forms = codes_and_values(morphemes["form"])
        tag, tags = codes_and_values(morphemes["tag"])
        grammatical = np.array([is_grammatical(name) for name in tags.to_pylist()])[tag]
        begins = morphemes["space"].to_numpy() | changes(
            morphemes["sentence"].to_numpy(), grammatical
        )
        rows = np.flatnonzero(~grammatical)
        bounds = bounds_of(begins[rows])

        kinds = pa.array(form[rows].astype(np.int64) * len(tags) + tag[rows]).dictionary_encode()
        form, tag = np.divmod(kinds.dictionary.to_numpy(), len(tags))
        pairs = zip(forms.take(form).to_pylist(), tags.take(tag).to_pylist(), strict=True)
        numbers = np.array(
            [self._morphemes.setdefault(pair, len(self._morphemes)) for pair in pairs], np.int32
        )
        # A word's morpheme numbers, seen as one byte string, can be hashed by Arrow.
        buffers = [None, pa.py_buffer(bounds * 4), pa.py_buffer(numbers[kinds.indices.to_numpy()])]
        words = pa.Array.from_buffers(
            pa.large_binary(), len(bounds) - 1, buffers
        ).dictionary_encode()

        keys, known = words.dictionary.to_pylist(), len(self._words)
        numbers = np.array(
            [self._words.setdefault(key, len(self._words)) for key in keys], np.int64
        )
        morpheme_of = list(self._morphemes).__getitem__
        new = (
            tuple(map(morpheme_of, memoryview(keys[i]).cast("i")))
            for i in np.flatnonzero(numbers >= known).tolist()
        )
        return rows[bounds[:-1]], numbers[words.indices.to_numpy()], new
