"""The model's tokens (morphemes as `form/tag`, words or syllables), numbered, between sentence marks."""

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
    return form if tag == NO_TAG else f"{'_'.join(form.split())}/{tag}"


def token_column(morphemes: pa.Table) -> pa.ChunkedArray:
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
    words = filter(None, map(str.split, sentences))
    return list(words) if unit == "words" else [list(SPACE.join(sentence)) for sentence in words]


def token_shards(tables: Tables, unit: Unit) -> Iterator[Tokens]:
    if unit == "morphemes":
        for shard in tables["morphemes"].shards("doc", "sentence", "form", "tag"):
            yield Tokens(
                token_column(shard), changes(shard["doc"].to_numpy(), shard["sentence"].to_numpy())
            )
        return
    first = next(tables["morphemes"].shards("tag"), None)
    is_tokenised = first is not None and first["tag"][0].as_py() == NO_TAG
    for shard in tables["documents"].shards("text"):
        found = [
            s
            for text in shard["text"].to_pylist()
            for s in sentences_in(text, unit, is_tokenised=is_tokenised)
        ]
        pieces = pa.array(found, pa.list_(pa.string()))
        yield Tokens(
            pa.chunked_array([pieces.flatten().cast(CODED)]),
            changes(pc.list_parent_indices(pieces).to_numpy()),
        )


def between_marks(ids: Array, begins_sentence: Array) -> Array:
    """`<s>` before each sentence and `</s>` after it. A mark that the text itself holds is an unknown word."""
    starts = np.flatnonzero(begins_sentence)
    stream = np.full(len(ids) + 2 * len(starts), END, dtype=np.int32)
    is_token = np.ones(len(stream), dtype=bool)
    starts += 2 * np.arange(len(starts))
    is_token[starts] = is_token[starts - 1] = False
    stream[starts] = BEGIN
    stream[is_token] = ids * (ids > END)
    return stream


def token_stream(tables: Tables, unit: Unit) -> tuple[pa.Array, Array]:
    """The tokens by id (the marks, then the rest in alphabetical order), and the whole collection as ids."""
    shards = [(shard.text, shard.begins_sentence) for shard in token_shards(tables, unit)]
    seen = pa.chunked_array([text.chunk(0).dictionary for text, _ in shards], pa.string()).unique()
    marks = pa.array(MARKS)
    tokens = pa.concat_arrays([marks, seen.filter(pc.invert(pc.is_in(seen, marks))).sort()])
    ids = positions_of_shards(lambda: (text for text, _ in shards), tokens)
    streams = [between_marks(own, begins) for own, (_, begins) in zip(ids, shards, strict=True)]
    return tokens, np.concatenate([np.zeros(0, np.int32), *streams])
