"""The model's tokens (morphemes as `form/tag`, words or syllables), and the marks around
sentences."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from malmoi.korean.normalize import normalize
from malmoi.korean.tags import NO_TAG
from malmoi.models.lm.settings import Unit
from malmoi.store.tables import Tables
from malmoi.support.arrays import CODED, Array, changes, coded, codes_and_values
from malmoi.support.batches import in_batches

MARKS = ["<unk>", "<s>", "</s>"]
UNKNOWN, BEGIN, END = range(3)
SPACE = "▁"  # a token of its own among syllables
_SENTENCE_END = re.compile(r"\n|(?<=[.!?]) ")
_TEXTS_AT_ONCE = 100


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


def token_shards(
    tables: Tables, unit: Unit, mapper: Callable[..., Iterator[Tokens]] = map
) -> Iterator[Tokens]:
    if unit == "morphemes":
        return mapper(_of_morphemes, tables["morphemes"].shards("doc", "sentence", "form", "tag"))
    first = next(tables["morphemes"].shards("tag"), None)
    is_tokenised = first is not None and first["tag"][0].as_py() == NO_TAG
    return mapper(partial(_of_texts, unit, is_tokenised), tables["documents"].shards("text"))


def _of_morphemes(shard: pa.Table) -> Tokens:
    begins_sentence = changes(shard["doc"].to_numpy(), shard["sentence"].to_numpy())
    return Tokens(token_column(shard), begins_sentence)


def _of_texts(unit: Unit, is_tokenised: bool, shard: pa.Table) -> Tokens:
    # A few texts at a time: as Python's strings, tokens take twenty times the room of their text.
    pieces = []
    for texts in in_batches(shard["text"].to_pylist(), _TEXTS_AT_ONCE):
        found = []
        for text in texts:
            found += sentences_in(text, unit, is_tokenised=is_tokenised)
        pieces.append(pa.array(found, pa.list_(pa.string())))
    sentences = pa.concat_arrays(pieces)
    tokens = pa.chunked_array([sentences.flatten().cast(CODED)])
    return Tokens(tokens, changes(pc.list_parent_indices(sentences).to_numpy()))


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
