"""The model's tokens (morphemes as `form/tag`, words or syllables), numbered, between
sentence marks."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from malmoi.korean.normalize import normalize
from malmoi.korean.tags import NO_TAG
from malmoi.models.lm.settings import Unit
from malmoi.store.tables import Tables
from malmoi.support.arrays import (
    CODED,
    Array,
    changes,
    coded,
    codes_and_values,
    positions_of_shards,
)

MARKS = ["<unk>", "<s>", "</s>"]
UNKNOWN, BEGIN, END = range(3)
SPACE = "▁"  # a token of its own among syllables
_SENTENCE_END = re.compile(r"\n|(?<=[.!?]) ")


@dataclass(frozen=True)
class Tokens:
    """The tokens of some documents."""

    text: pa.ChunkedArray  # coded
    begins_sentence: Array


def token_of(form: str, tag: str) -> str:
    if tag == NO_TAG:
        return form
    unspaced = "_".join(form.split())
    return f"{unspaced}/{tag}"


def token_column(morphemes: pa.Table) -> pa.ChunkedArray:
    """Each morpheme's token, coded: a string is made only once for each pair of form and tag."""
    form, forms = codes_and_values(morphemes["form"])
    tag, tags = codes_and_values(morphemes["tag"])
    pairs = form.astype(np.int64) * len(tags) + tag
    is_present = np.zeros(len(forms) * len(tags), dtype=bool)
    is_present[pairs] = True
    present = np.flatnonzero(is_present)
    code = np.empty(len(is_present), np.int32)
    code[present] = np.arange(len(present))
    form, tag = np.divmod(present, len(tags))
    texts = list(map(token_of, forms.take(form).to_pylist(), tags.take(tag).to_pylist()))
    return pa.chunked_array([coded(code[pairs], texts)])


def sentences_in(text: str, unit: Unit, *, is_tokenised: bool) -> list[list[str]]:
    """The words or syllables of each sentence of a text as given."""
    sentences = text.splitlines() if is_tokenised else _SENTENCE_END.split(normalize(text).text)
    found = []
    for sentence in sentences:
        words = sentence.split()
        if words:
            found.append(words if unit == "words" else list(SPACE.join(words)))
    return found


def token_shards(tables: Tables, unit: Unit) -> Iterator[Tokens]:
    if unit == "morphemes":
        return _morpheme_shards(tables)
    return _text_shards(tables, unit)


def _morpheme_shards(tables: Tables) -> Iterator[Tokens]:
    for shard in tables["morphemes"].shards("doc", "sentence", "form", "tag"):
        begins_sentence = changes(shard["doc"].to_numpy(), shard["sentence"].to_numpy())
        yield Tokens(token_column(shard), begins_sentence)


def _text_shards(tables: Tables, unit: Unit) -> Iterator[Tokens]:
    first = next(tables["morphemes"].shards("tag"), None)
    is_tokenised = first is not None and first["tag"][0].as_py() == NO_TAG
    for shard in tables["documents"].shards("text"):
        found = []
        for text in shard["text"].to_pylist():
            found += sentences_in(text, unit, is_tokenised=is_tokenised)
        sentences = pa.array(found, pa.list_(pa.string()))
        tokens = pa.chunked_array([sentences.flatten().cast(CODED)])
        begins_sentence = changes(pc.list_parent_indices(sentences).to_numpy())
        yield Tokens(tokens, begins_sentence)


def between_marks(ids: Array, begins_sentence: Array) -> Array:
    """`<s>` before each sentence and `</s>` after it.

    A mark that the text itself holds is an unknown word.
    """
    starts = np.flatnonzero(begins_sentence)
    stream = np.full(len(ids) + 2 * len(starts), END, dtype=np.int32)
    is_token = np.ones(len(stream), dtype=bool)
    starts += 2 * np.arange(len(starts))  # each earlier sentence has gained two marks
    is_token[starts] = False
    is_token[starts - 1] = False  # the </s> before; for the first sentence, -1 is the last one's
    stream[starts] = BEGIN
    stream[is_token] = ids * (ids > END)  # a mark becomes 0, which is UNKNOWN
    return stream


def token_stream(tables: Tables, unit: Unit) -> tuple[pa.Array, Array]:
    """The tokens by id (the marks, then the rest in alphabetical order), and the whole
    collection as ids."""
    shards = list(token_shards(tables, unit))
    dictionaries = [shard.text.chunk(0).dictionary for shard in shards]
    seen = pa.chunked_array(dictionaries, pa.string()).unique()
    marks = pa.array(MARKS)
    is_mark = pc.is_in(seen, marks)
    tokens = pa.concat_arrays([marks, seen.filter(pc.invert(is_mark)).sort()])

    ids_by_shard = positions_of_shards(lambda: (shard.text for shard in shards), tokens)
    streams = [np.zeros(0, np.int32)]  # there may be no shards
    for ids, shard in zip(ids_by_shard, shards, strict=True):
        streams.append(between_marks(ids, shard.begins_sentence))
    return tokens, np.concatenate(streams)
