"""How Kiwi read each candidate wherever it stood alone or before a particle."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from malmoi.corpus.learning.cut import Cut, Joined
from malmoi.corpus.learning.runs import runs_in, splits_of
from malmoi.korean.tags import NOUNS, PROPER_NOUN
from malmoi.korean.terms import Morpheme
from malmoi.support.arrays import Array, code_points, count_distinct, offsets_of, ranges

_CONTEXT = 8  # characters on each side
_MOST_CONTEXTS = 8  # that are kept of a word; more say nothing more
_MOST_UNMERGED = 16  # shards
_HASH_BASE = np.uint64(0x9E3779B97F4A7C15)


class Reading(NamedTuple):
    morphemes: tuple[Morpheme, ...]  # those that begin inside the word
    is_aligned: bool  # they end where it ends
    times: int
    score: float  # Kiwi's mean log probability


class Readings:
    """Arrays have a row for each candidate."""

    def __init__(self, words: pa.Array) -> None:
        self._words = words
        self._lengths = pc.utf8_length(words).to_numpy()
        self.listed = np.zeros(len(words), np.int64)  # as one noun of Kiwi's dictionary
        self.unlisted = np.zeros(len(words), np.int64)  # as one noun that Kiwi does not know
        self.as_name = np.zeros(len(words), np.int64)  # either, and tagged as a proper noun
        self._others: list[pa.Table] = []
        self._contexts: list[Array] = []
        self._documents = np.zeros(len(words), np.int64)

    def observe(self, texts: Joined, morphemes: pa.Table) -> None:
        cut = Cut.of(texts, morphemes)
        codes = code_points(texts.text)
        word, start = self._occurrences(codes)
        end = start + self._lengths[word]
        first = cut.rows_from(start)
        stop = cut.rows_from(end)
        # Kiwi may have joined it to what stands before it, or know a longer word: 제주 in 제주도.
        is_own = cut.begins_at(first, start)
        first = np.where(is_own, first, 0)
        is_noun = is_own & cut.has_tag(first, NOUNS)
        is_unlisted = cut.oov[first]
        is_own &= ~(is_noun & ~is_unlisted & (cut.end[first] > end))
        is_whole = is_noun & (stop == first + 1) & (cut.end[first] == end)

        self.listed += self._counted(word[is_whole & ~is_unlisted])
        self.unlisted += self._counted(word[is_whole & is_unlisted])
        self.as_name += self._counted(word[is_whole & cut.has_tag(first, (PROPER_NOUN,))])
        doubted = is_own & (~is_whole | is_unlisted)
        self._note_spread(texts, codes, word[doubted], start[doubted], cut.doc[first[doubted]])
        other = is_own & ~is_whole
        is_aligned = cut.reach(stop[other]) == end[other]
        self._note_readings(morphemes, word[other], first[other], stop[other], is_aligned)

    def add(self, other: "Readings") -> None:
        """Those of another shard."""
        self.listed += other.listed
        self.unlisted += other.unlisted
        self.as_name += other.as_name
        self._documents += other._documents
        self._others += other._others
        self._contexts += other._contexts
        if len(self._others) > _MOST_UNMERGED:
            self._others = [_summed(pa.concat_tables(self._others))]
            self._contexts = [_first_contexts(np.concatenate(self._contexts))]

    def spread(self) -> Array:
        """In how many documents Kiwi did not know each word or, if that is fewer, in how many contexts."""
        keys, _ = count_distinct(np.concatenate(self._contexts))
        spread: Array = np.minimum(self._counted(keys >> 32), self._documents)
        return spread

    def others(self, is_wanted: Array) -> Iterator[tuple[int, list[Reading]]]:
        """Each wanted word, with the readings in which it is not one noun, the commonest first."""
        table = _summed(pa.concat_tables(self._others))
        table = table.filter(is_wanted[table["word"].to_numpy()])
        order = [("times", "descending"), ("reading", "ascending"), ("is_aligned", "ascending")]
        found = defaultdict(list)
        for row in table.sort_by(order).to_pylist():
            pairs = (token.rpartition("/") for token in row["reading"].split("\n"))
            morphemes = tuple((form, tag) for form, _, tag in pairs)
            score = row["score"] / row["times"]
            found[row["word"]].append(Reading(morphemes, row["is_aligned"], row["times"], score))
        for word in np.flatnonzero(is_wanted).tolist():
            yield word, found[word]

    def _counted(self, words: Array) -> Array:
        return np.bincount(words, minlength=len(self._words))

    def _occurrences(self, codes: Array) -> tuple[Array, Array]:
        """Each candidate that is a run, with or without a tail, and where that begins."""
        runs = runs_in(codes)
        splits = splits_of(runs.text.dictionary)
        word = pc.index_in(splits["word"], self._words).fill_null(-1).to_numpy()
        run = splits["run"].to_numpy()[word >= 0]
        by_run = word[word >= 0][np.argsort(run, kind="stable")].astype(np.int64)
        sizes = np.bincount(run, minlength=len(runs.text.dictionary))
        each = runs.text.indices.to_numpy()
        return by_run[ranges(offsets_of(sizes)[each], sizes[each])], runs.start.repeat(sizes[each])

    def _note_spread(
        self, texts: Joined, codes: Array, word: Array, start: Array, doc: Array
    ) -> None:
        """A notice that is pasted into a thousand documents is one context."""
        in_documents, _ = count_distinct(word << 32 | doc)
        self._documents += self._counted(in_documents >> 32)

        end = start + self._lengths[word]
        # The line breaks on both sides of its text.
        lowest = texts.starts[doc] - 1
        highest = texts.starts[doc + 1] - 1
        hashes = np.zeros(len(word), np.uint64)
        for distance in range(_CONTEXT):
            for at in (
                np.maximum(start - 1 - distance, lowest),
                np.minimum(end + distance, highest),
            ):
                hashes = (hashes + codes[at]) * _HASH_BASE
        keys = word << 32 | (hashes >> np.uint64(32)).astype(np.int64)
        self._contexts.append(_first_contexts(keys))

    def _note_readings(
        self, morphemes: pa.Table, word: Array, first: Array, stop: Array, is_aligned: Array
    ) -> None:
        rows = ranges(first, stop - first)
        forms, tags = (
            morphemes[name].combine_chunks().take(rows).cast(pa.string())
            for name in ("form", "tag")
        )
        tokens = pc.binary_join_element_wise(forms, tags, "/")
        readings = pa.LargeListArray.from_arrays(offsets_of(stop - first), tokens)
        scores_so_far = offsets_of(morphemes["score"].to_numpy())
        columns = {
            "word": word,
            "reading": pc.binary_join(readings, "\n"),
            "is_aligned": is_aligned,
            "times": np.ones(len(word), np.int64),
            "score": scores_so_far[stop] - scores_so_far[first],
        }
        self._others.append(_summed(pa.table(columns)))


def _first_contexts(keys: Array) -> Array:
    keys, _ = count_distinct(keys)
    rank = np.arange(len(keys)) - np.searchsorted(keys >> 32, keys >> 32)
    first: Array = keys[rank < _MOST_CONTEXTS]
    return first


def _summed(table: pa.Table) -> pa.Table:
    keys = ["word", "reading", "is_aligned"]
    sums = table.group_by(keys).aggregate([("times", "sum"), ("score", "sum")])
    return sums.rename_columns({"times_sum": "times", "score_sum": "score"})
