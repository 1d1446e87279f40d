"""Tallies the terms, and sums them up as `vocabulary`, `words`, `parts` and `function_words`."""

from array import array
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from malmoi.corpus.parts import compound_parts
from malmoi.korean.tags import NOUNS
from malmoi.korean.terms import LONGEST_TERM, Term, searchable_parts
from malmoi.store.stage import Batches
from malmoi.support.arrays import (
    Array,
    bounds_of,
    changes,
    coded,
    count_distinct,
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
    """An entry is the terms of one distinct word. All entries' terms lie end to end in arrays, to stay small."""

    def __init__(self) -> None:
        self._ids: dict[str, int] = {}
        self._tags: dict[str, int] = {}
        # A row for each term of each entry.
        self._term = array("i")
        self._tag = array("i")
        self._touches_last = array("b")
        self._sizes = array("i")  # each entry's number of terms
        self._first_forms: dict[int, str] = {}  # of the entries without terms
        self._parts: dict[str, set[str]] = {}
        self._counts = np.zeros(0, np.int64)  # by entry
        self._df = np.zeros(0, np.int64)  # by term

    def enter(self, terms: Sequence[Term], first_form: str = "") -> int:
        end = -2  # so that the first term touches nothing
        for text, pos, first, last, pieces in terms:
            self._term.append(self._ids.setdefault(text, len(self._ids)))
            self._tag.append(self._tags.setdefault(pos, len(self._tags)))
            self._touches_last.append(first == end + 1)
            if len(pieces) > 1 and (parts := searchable_parts(text, pieces)):
                self._parts.setdefault(text, set()).update(parts)
            end = last
        if not terms:
            self._first_forms[len(self._sizes)] = first_form
        self._sizes.append(len(terms))
        return len(self._sizes) - 1

    def count(self, entries: Array, docs: Array) -> tuple[Array, pa.DictionaryArray]:
        """Count a shard's words. Gives how many terms each has, and all those terms."""
        every_size = np.array(self._sizes, np.int64)
        sizes = every_size[entries]
        starts = offsets_of(every_size)[entries]
        terms = np.array(self._term, np.int32)[ranges(starts, sizes)]
        del starts  # the next step is the peak of memory

        # A pair is one integer: the document in the high half, the term in the low half.
        pairs, _ = count_distinct(np.repeat(docs, sizes).astype(np.int64) << 32 | terms)
        df = np.bincount(pairs & 0xFFFFFFFF, minlength=len(self._ids))
        self._df = _added(self._df, df)
        self._counts = _added(self._counts, np.bincount(entries, minlength=len(every_size)))

        # The shard's dictionary holds only the terms that occur in it.
        texts = list(self._ids)
        occurring = [texts[term] for term in np.flatnonzero(df).tolist()]
        code_of = np.cumsum(df > 0) - 1
        return sizes, coded(code_of[terms], occurring)

    def tables(self, learned: Mapping[str, list[str]]) -> Batches:
        texts = pa.array(list(self._ids), pa.string())
        # The text and the count of each term of each entry.
        row_texts = texts.take(np.array(self._term, np.int32))
        row_counts = np.repeat(self._counts, self._sizes)

        terms, counts, pos = _with_commonest(row_texts, self._row_tags(), row_counts)
        df = self._df[pc.index_in(terms, value_set=texts).to_numpy()]
        yield "vocabulary", pa.table([terms, pos, counts, df], TABLES["vocabulary"].names)
        yield "words", self._words_table(row_texts, row_counts)

        count_of = dict(zip(terms.to_pylist(), counts.tolist(), strict=True))
        nouns = terms.filter(pc.is_in(pos, pa.array(NOUNS))).to_pylist()
        yield "parts", self._parts_table(count_of, nouns, learned)
        yield "function_words", self._function_words_table(count_of)

    def _row_tags(self) -> pa.Array:
        return pa.array(list(self._tags), pa.string()).take(np.array(self._tag, np.int32))

    def _words_table(self, row_texts: pa.Array, row_counts: Array) -> pa.Table:
        """A word is a run of terms that touch. Its parts are its commonest way of being cut."""
        bounds = bounds_of(~np.array(self._touches_last, bool))
        runs = pa.LargeListArray.from_arrays(bounds, row_texts)
        words = pc.binary_join(runs, "")
        is_short = pc.utf8_length(words).to_numpy() <= LONGEST_TERM
        counts = np.where(is_short, row_counts[bounds[:-1]], 0)
        words, totals, spaced = _with_commonest(words, pc.binary_join(runs, " "), counts)
        return pa.table([words, totals, pc.split_pattern(spaced, " ")], TABLES["words"].names)

    def _parts_table(
        self, count_of: Mapping[str, int], nouns: Sequence[str], learned: Mapping[str, list[str]]
    ) -> pa.Table:
        pairs = set(compound_parts({noun: count_of[noun] for noun in nouns}, learned))
        for term, parts in self._parts.items():
            if term in count_of:
                pairs.update((part, term) for part in parts)
        columns = [[part for part, _ in pairs], [term for _, term in pairs]]
        table = pa.table(columns, schema=TABLES["parts"])
        return table.sort_by([("part", "ascending"), ("term", "ascending")])

    def _function_words_table(self, count_of: Mapping[str, int]) -> pa.Table:
        """The forms that are dropped more often than they are kept as a term."""
        dropped: Counter[str] = Counter()
        for entry, form in self._first_forms.items():
            dropped[form] += int(self._counts[entry])
        forms = sorted(
            form
            for form, times in dropped.items()
            if times > count_of.get(form, 0) and form.isalpha()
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
