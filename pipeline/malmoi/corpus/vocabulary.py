"""Tallies the terms, and sums them up as `vocabulary`, `words`, `parts` and `function_words`."""

from array import array
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from malmoi.korean.negation import negates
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
        self._term, self._tag, self._touches_last, self._sizes = (
            array("i"),
            array("i"),
            array("b"),
            array("i"),
        )
        self._first_forms: dict[int, str] = {}  # of the entries without terms
        self._parts: dict[str, set[str]] = {}
        self._counts, self._df = np.zeros(0, np.int64), np.zeros(0, np.int64)  # by entry; by term

    def enter(self, terms: Sequence[Term], first_form: str = "") -> int:
        end = -2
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
        terms = np.array(self._term, np.int32)[ranges(offsets_of(every_size)[entries], sizes)]
        pairs, _ = count_distinct(np.repeat(docs, sizes).astype(np.int64) << 32 | terms)
        df = np.bincount(pairs & 0xFFFFFFFF, minlength=len(self._ids))
        self._df = _added(self._df, df)
        self._counts = _added(self._counts, np.bincount(entries, minlength=len(every_size)))
        texts = list(self._ids)
        return sizes, coded(
            (np.cumsum(df > 0) - 1)[terms], [texts[term] for term in np.flatnonzero(df).tolist()]
        )

    def tables(self) -> Batches:
        texts, count = pa.array(list(self._ids), pa.string()), np.repeat(self._counts, self._sizes)
        each = texts.take(np.array(self._term, np.int32))
        terms, counts, pos = _with_commonest(
            each, pa.array(list(self._tags), pa.string()).take(np.array(self._tag, np.int32)), count
        )
        df = self._df[pc.index_in(terms, value_set=texts).to_numpy()]
        yield "vocabulary", pa.table([terms, pos, counts, df], TABLES["vocabulary"].names)

        bounds = bounds_of(~np.array(self._touches_last, bool))
        runs = pa.LargeListArray.from_arrays(bounds, each)
        words = pc.binary_join(runs, "")
        is_short = pc.utf8_length(words).to_numpy() <= LONGEST_TERM
        words, totals, parts = _with_commonest(
            words, pc.binary_join(runs, " "), count[bounds[:-1]] * is_short
        )
        yield (
            "words",
            pa.table([words, totals, pc.split_pattern(parts, " ")], TABLES["words"].names),
        )

        kept = dict(zip(terms.to_pylist(), counts.tolist(), strict=True))
        nouns = {term: kept[term] for term in terms.filter(pc.equal(pos, "NNG")).to_pylist()}
        found = {
            *(
                (part, term)
                for term, parts in self._parts.items()
                if term in kept
                for part in parts
            ),
            *_heads(nouns),
        }
        table = pa.table(
            [[part for part, _ in found], [term for _, term in found]], schema=TABLES["parts"]
        )
        yield "parts", table.sort_by([("part", "ascending"), ("term", "ascending")])

        dropped: Counter[str] = Counter()
        for entry, form in self._first_forms.items():
            dropped[form] += int(self._counts[entry])
        forms = sorted(
            form for form, times in dropped.items() if times > kept.get(form, 0) and form.isalpha()
        )
        yield (
            "function_words",
            pa.table({"word": forms, "count": [dropped[form] for form in forms]}),
        )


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
    texts, kinds = table["text"].combine_chunks(), table["kind"].combine_chunks()
    firsts = np.flatnonzero(changes(texts.dictionary_encode().indices.to_numpy()))
    totals = np.diff(offsets_of(table["count_sum"].to_numpy())[np.append(firsts, len(table))])
    order = np.argsort(-totals, kind="stable")
    return texts.take(firsts[order]), totals[order], kinds.take(firsts[order])


def _heads(nouns: Mapping[str, int]) -> Iterator[tuple[str, str]]:
    """Kiwi keeps 물만두 whole. A compound's head comes last and is the commoner word, unlike the 라마 of 드라마."""
    for noun, count in nouns.items():
        if len(noun) > 2 and not negates(noun[0]) and 2 * nouns.get(noun[1:], 0) >= count:
            yield noun[1:], noun
