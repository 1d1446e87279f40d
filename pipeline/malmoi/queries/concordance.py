"""Keyword in context: the sentences in which a word or phrase occurs."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from malmoi.corpus.language import Language
from malmoi.corpus.term_ids import TermIds, term_id_shards
from malmoi.errors import InputError
from malmoi.queries.reading import QueryReader
from malmoi.store.tables import Tables
from malmoi.support.arrays import Array


def concordance(
    tables: Tables, queries: QueryReader, word: str, k: int, width: int
) -> pd.DataFrame:
    if k < 1 or width < 0:
        raise InputError("k must be 1 or more, and width cannot be negative.")
    runs = _runs(queries, word)
    rows = (
        (document["id"], left[max(len(left) - width, 0) :], match, right[:width])
        for document in _documents_with(
            tables, [[queries.lexicon.ids[term] for term in run] for run in runs]
        )
        for left, match, right in _occurrences(queries.language, document["text"], runs)
    )
    return pd.DataFrame(islice(rows, k), columns=["id", "left", "match", "right"])


def _runs(queries: QueryReader, word: str) -> list[list[str]]:
    """The runs of terms that spell a word. Kiwi splits a compound in one sentence and not in the next."""
    lexicon, whole = queries.lexicon, queries.term(word)
    runs = [[whole], lexicon.parts_of(whole)]
    if whole not in lexicon.ids:
        runs.append(queries.read(word).terms)
    if not (held := [run for run in runs if run and all(term in lexicon.ids for term in run)]):
        raise InputError(f'"{word}" is not a term of the collection.')
    return held


def _documents_with(tables: Tables, runs: list[list[int]]) -> Iterator[dict[str, str]]:
    docs = pa.array(
        np.concatenate([_docs(shard, run) for shard in term_id_shards(tables) for run in runs])
    )
    for shard in tables["documents"].shards("doc", "id", "text"):
        yield from shard.filter(pc.is_in(shard["doc"], docs)).to_pylist()


def _docs(shard: TermIds, run: list[int]) -> Array:
    starts = np.flatnonzero(shard.term[: max(len(shard.term) - len(run) + 1, 0)] == run[0])
    for offset, term in enumerate(run[1:], 1):
        starts = starts[shard.term[starts + offset] == term]
    return np.asarray(shard.doc[starts])


def _occurrences(
    language: Language, given: str, runs: list[list[str]]
) -> Iterator[tuple[str, str, str]]:
    """The `terms` table holds no offsets, so the few texts that are shown are analysed again."""
    analysis = language.analyze([given])
    text, m, terms = analysis.normalized[0].text, analysis.morphemes, analysis.terms[0]
    forms = [term.text for term in terms]
    for i, first in enumerate(terms):
        last = next(
            (terms[i + len(run) - 1] for run in runs if forms[i : i + len(run)] == run), None
        )
        if last and m.sentence[first.row] == m.sentence[last.row]:
            sentence = m.sentence == m.sentence[first.row]
            start, end = m.start[sentence].min(), (m.start + m.length)[sentence].max()
            yield text[start : first.start], text[first.start : last.end], text[last.end : end]
