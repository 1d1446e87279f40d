"""Cuts a shard's morphemes into words, at spaces, particles and endings."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from malmoi.korean.tags import is_grammatical
from malmoi.korean.terms import Morpheme
from malmoi.support.arrays import Array, bounds_of, changes, codes_and_values

_SEPARATOR = "\t"  # no form holds one


class Words(NamedTuple):
    """The arrays have a row per occurrence."""

    distinct: pa.Array  # each as its forms and tags in turn
    word: Array  # a position in `distinct`
    first_row: Array  # among the morphemes
    doc: Array
    sentence: Array


def words_in(morphemes: pa.Table) -> Words:
    form, forms = codes_and_values(morphemes["form"])
    tag, tags = codes_and_values(morphemes["tag"])
    sentence = morphemes["sentence"].to_numpy()
    grammatical = np.array([is_grammatical(name) for name in tags.to_pylist()])[tag]
    begins = changes(sentence, grammatical) | morphemes["space"].to_numpy()
    rows = np.flatnonzero(~grammatical)
    bounds = bounds_of(begins[rows])

    # A word's codes, seen as one byte string, can be hashed by Arrow.
    codes = np.stack([form[rows], tag[rows] + np.int32(len(forms))], axis=1)
    buffers = [None, pa.py_buffer(bounds * 2 * codes.itemsize), pa.py_buffer(codes)]
    words = pa.Array.from_buffers(pa.large_binary(), len(bounds) - 1, buffers).dictionary_encode()
    distinct = _spelled_out(words.dictionary, pa.concat_arrays([forms, tags]))

    first_row = rows[bounds[:-1]]
    doc = morphemes["doc"].to_numpy()[first_row]
    return Words(distinct, words.indices.to_numpy(), first_row, doc, sentence[first_row])


def morphemes_of(word: str) -> tuple[Morpheme, ...]:
    fields = word.split(_SEPARATOR)
    return tuple(zip(fields[::2], fields[1::2], strict=True))


def first_form(word: str) -> str:
    return word.partition(_SEPARATOR)[0]


def _spelled_out(words: pa.Array, texts: pa.Array) -> pa.Array:
    if not len(words):
        return pa.array([], pa.string())
    _, byte_offsets, data = words.buffers()
    offsets = np.frombuffer(byte_offsets, np.int64, len(words) + 1) // 4
    fields = texts.take(np.frombuffer(data, np.int32, offsets[-1]))
    return pc.binary_join(pa.LargeListArray.from_arrays(offsets, fields), _SEPARATOR)
