"""Cuts morphemes into words, and numbers the distinct words across shards."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

import numpy as np
import pyarrow as pa

from malmoi.korean.tags import is_grammatical
from malmoi.korean.terms import Morpheme
from malmoi.support.arrays import Array, bounds_of, changes, codes_and_values

Key = TypeVar("Key")


class WordNumbers:
    def __init__(self) -> None:
        self._morphemes: dict[Morpheme, int] = {}
        self._words: dict[bytes, int] = {}

    def cut(self, morphemes: pa.Table) -> tuple[Array, Array, Iterator[tuple[Morpheme, ...]]]:
        """Cut at spaces, particles and endings. Gives each word's first row and number, and the new words."""
        form, forms = codes_and_values(morphemes["form"])
        tag, tags = codes_and_values(morphemes["tag"])
        grammatical = np.array([is_grammatical(name) for name in tags.to_pylist()])[tag]
        begins = changes(morphemes["sentence"].to_numpy(), grammatical)
        begins |= morphemes["space"].to_numpy()
        rows = np.flatnonzero(~grammatical)
        bounds = bounds_of(begins[rows])

        # A form and a tag as one integer, so that Arrow can find the distinct morphemes.
        pairs = pa.array(form[rows].astype(np.int64) * len(tags) + tag[rows]).dictionary_encode()
        form, tag = np.divmod(pairs.dictionary.to_numpy(), len(tags))
        distinct = zip(forms.take(form).to_pylist(), tags.take(tag).to_pylist(), strict=True)
        morpheme_numbers = _numbered(distinct, self._morphemes, np.int32)[pairs.indices.to_numpy()]

        words = _as_byte_strings(morpheme_numbers, bounds).dictionary_encode()
        keys = words.dictionary.to_pylist()
        known = len(self._words)
        word_numbers = _numbered(keys, self._words, np.int64)
        new_keys = [keys[i] for i in np.flatnonzero(word_numbers >= known).tolist()]
        return rows[bounds[:-1]], word_numbers[words.indices.to_numpy()], self._decoded(new_keys)

    def _decoded(self, keys: list[bytes]) -> Iterator[tuple[Morpheme, ...]]:
        morpheme_of = list(self._morphemes).__getitem__  # with map, quicker than indexing in a loop
        for key in keys:
            numbers = memoryview(key).cast("i")
            yield tuple(map(morpheme_of, numbers))


def _numbered(keys: Iterable[Key], numbers: dict[Key, int], dtype: type[np.integer]) -> Array:
    """Each key's number. A new key gets the next one."""
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], dtype)


def _as_byte_strings(numbers: Array, bounds: Array) -> pa.Array:
    """A word's morpheme numbers, seen as one byte string, can be hashed by Arrow."""
    byte_offsets = bounds * numbers.itemsize
    buffers = [None, pa.py_buffer(byte_offsets), pa.py_buffer(numbers)]
    return pa.Array.from_buffers(pa.large_binary(), len(bounds) - 1, buffers)
