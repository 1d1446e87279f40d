"""Tallies the terms, and sums them up as `vocabulary`, `words`, `parts` and `function_words`."""

from collections import Counter
from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from malmoi.corpus.parts import compound_parts
from malmoi.corpus.word_terms import WORD_TERMS
from malmoi.corpus.words import first_form
from malmoi.korean.tags import NOUNS
from malmoi.korean.terms import LONGEST_TERM
from malmoi.store.stage import Batches
from malmoi.support.arrays import (
    Array,
    bounds_of,
    changes,
    coded,
    codes_and_values,
    count_distinct,
    numbered,
    offsets_of,
    ranges,
)

TABLES = {
    "vocabulary": pa.schema(
        {"term": pa.string(), "pos": pa.string(), "count": pa.int64(), "df": pa.int64()}
    ),
    "words": pa.schema({"word": pa.string(), "count": pa.int64(), "parts": pa.list_(pa.string())}),
    "parts": pa.schema({"part": pa.string(), "term": pa.string()}),
    "function_words": pa.schema({"word": pa.string(), "count": pa.int64()}),
}


class TermCounter:
    """An entry is a row of `word_terms`. They are numbered as they come."""

    def __init__(self) -> None:
        self._entries = [WORD_TERMS.empty_table()]
        self._ids: dict[str, int] = {}
        self._texts = pa.array([], pa.string())  # by id
        self._term = np.zeros(0, np.int32)  # the ids of all entries' terms, end to end
        self._bounds = np.zeros(1, np.int64)  # of each entry in those
        self._counts = np.zeros(0, np.int64)  # by entry
        self._df = np.zeros(0, np.int64)  # by term

    def __len__(self) -> int:
        return len(self._bounds) - 1

    def enter(self, entries: pa.Table) -> None:
        codes, texts = codes_and_values(pc.list_flatten(entries["terms"]))
        known = len(self._ids)
        ids = numbered(texts.to_pylist(), self._ids)
        self._texts = pa.concat_arrays([self._texts, texts.filter(ids >= known)])
        self._term = np.append(self._term, ids[codes])
        sizes = pc.list_value_length(entries["terms"]).to_numpy()
        self._bounds = np.append(self._bounds, self._bounds[-1] + np.cumsum(sizes))
        self._entries.append(entries)

    def count(self, entries: Array, docs: Array) -> tuple[Array, pa.DictionaryArray]:
        """Count a shard's words. Gives how many terms each has, and all those terms."""
        sizes = np.diff(self._bounds)[entries]
        terms = self._term[ranges(self._bounds[entries], sizes)]

        # A pair is one integer: the document in the high half, the term in the low half.
        pairs, _ = count_distinct(np.repeat(docs, sizes).astype(np.int64) << 32 | terms)
        df = np.bincount(pairs & 0xFFFFFFFF, minlength=len(self._ids))
        self._df = _added(self._df, df)
        self._counts = _added(self._counts, np.bincount(entries, minlength=len(self)))

        # The shard's dictionary holds only the terms that occur in it.
        code_of = np.cumsum(df > 0, dtype=np.int32) - 1
        return sizes, coded(code_of[terms], self._texts.filter(df > 0))

    def occurring(self) -> tuple[pa.Table, Array]:
        """The entries that were counted, and how often."""
        counts = _added(self._counts, np.zeros(len(self), np.int64))
        entries = pa.concat_tables(self._entries).filter(counts > 0)
        return entries.combine_chunks(), counts[counts > 0]

    def tables(self, learned: Mapping[str, list[str]]) -> Batches:
        entries, entry_counts = self.occurring()
        # A row for each term of each entry.
        texts, tags, touches, parts = (
            pc.list_flatten(entries[name].combine_chunks())
            for name in ("terms", "pos", "touches", "parts")
        )
        sizes = pc.list_value_length(entries["terms"]).to_numpy()
        row_counts = np.repeat(entry_counts, sizes)

        terms, counts, pos = _with_commonest(texts, tags, row_counts)
        df = self._df[pc.index_in(terms, value_set=self._texts).to_numpy()]
        yield "vocabulary", pa.table([terms, pos, counts, df], TABLES["vocabulary"].names)
        yield "words", _words_table(texts, touches.to_numpy(zero_copy_only=False), row_counts)

        count_of = dict(zip(terms.to_pylist(), counts.tolist(), strict=True))
        nouns = terms.filter(pc.is_in(pos, pa.array(NOUNS))).to_pylist()
        found = compound_parts({noun: count_of[noun] for noun in nouns}, learned)
        yield "parts", _parts_table(texts, parts, list(found))
        dropped = entries["word"].filter(sizes == 0).to_pylist()
        yield "function_words", _function_words_table(dropped, entry_counts[sizes == 0], count_of)


def _words_table(texts: pa.Array, touches: Array, row_counts: Array) -> pa.Table:
    """A word is a run of terms that touch. Its parts are its commonest way of being cut."""
    bounds = bounds_of(~touches)
    runs = pa.LargeListArray.from_arrays(bounds, texts)
    words = pc.binary_join(runs, "")
    is_short = pc.utf8_length(words).to_numpy() <= LONGEST_TERM
    counts = np.where(is_short, row_counts[bounds[:-1]], 0)
    words, totals, spaced = _with_commonest(words, pc.binary_join(runs, " "), counts)
    return pa.table([words, totals, pc.split_pattern(spaced, " ")], TABLES["words"].names)


def _parts_table(terms: pa.Array, parts: pa.Array, of_compounds: list[tuple[str, str]]) -> pa.Table:
    by_rule = [parts.flatten(), terms.take(pc.list_parent_indices(parts))]
    by_count = [[part for part, _ in of_compounds], [term for _, term in of_compounds]]
    table = pa.concat_tables(
        pa.table(pairs, schema=TABLES["parts"]) for pairs in (by_rule, by_count)
    )
    distinct = table.group_by(["part", "term"]).aggregate([])
    return distinct.sort_by([("part", "ascending"), ("term", "ascending")])


def _function_words_table(words: list[str], counts: Array, count_of: Mapping[str, int]) -> pa.Table:
    """The forms that are dropped more often than they are kept as a term."""
    dropped: Counter[str] = Counter()
    for word, count in zip(words, counts.tolist(), strict=True):
        dropped[first_form(word)] += count
    forms = sorted(
        form for form, times in dropped.items() if times > count_of.get(form, 0) and form.isalpha()
    )
    return pa.table({"word": forms, "count": [dropped[form] for form in forms]})


def _added(totals: Array, more: Array) -> Array:
    result: Array = np.pad(totals, (0, len(more) - len(totals))) + more
    return result


def _with_commonest(
    texts: pa.Array, kinds: pa.Array, counts: Array
) -> tuple[pa.Array, Array, pa.Array]:
    """Each text that occurs, commonest first, with its total and its commonest kind."""
    table = pa.table({"text": texts, "kind": kinds, "count": counts}).filter(counts > 0)
    table = table.group_by(["text", "kind"]).aggregate([("count", "sum")])
    table = table.sort_by(
        [("text", "ascending"), ("count_sum", "descending"), ("kind", "descending")]
    )
    texts = table["text"].combine_chunks()
    kinds = table["kind"].combine_chunks()
    # A text's first row has its commonest kind.
    bounds = bounds_of(changes(texts.dictionary_encode().indices.to_numpy()))
    firsts = bounds[:-1]
    totals = np.diff(offsets_of(table["count_sum"].to_numpy())[bounds])
    order = np.argsort(-totals, kind="stable")
    return texts.take(firsts[order]), totals[order], kinds.take(firsts[order])
