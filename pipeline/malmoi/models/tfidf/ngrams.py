"""The features of the matrix, where those are runs of terms. There may be more of them than fit in memory.

Each shard numbers its own n-grams. Those of all shards are sorted on disk, one length after the other, which gives
each its column and its df. These go back to the shards, again through the disk.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from malmoi.corpus.term_ids import TermIds, term_counts
from malmoi.models.shards import tracked_shards
from malmoi.models.tfidf.features import Cells, columns_of
from malmoi.models.tfidf.settings import TfidfSettings
from malmoi.store.spill import Spill
from malmoi.store.stage import Context
from malmoi.store.stash import Stash
from malmoi.store.tables import Tables
from malmoi.support.arrays import Array, changes, offsets_of

NGRAMS_AT_ONCE = 400_000
_SAMPLES_PER_PART = 500


class Ngrams:
    """An n-gram is a row of term ids, and `key` in a table is those as bytes that sort alike."""

    def __init__(self, tables: Tables, settings: TfidfSettings, context: Context) -> None:
        self._tables = tables
        self._settings = settings
        self._context = context
        # By length and shard: the distinct n-grams in order, and the documents' counts of them.
        self._distinct: list[Stash] = []
        self._cells: list[Stash] = []
        for length in range(1, settings.ngram + 1):
            self._count(length)
        self._by_shard = context.spill(len(self._cells[0].sizes))

    def kept(self) -> Iterator[tuple[pa.Array, Array]]:
        """The text and the df of the features, in the order of their columns."""
        terms = self._tables["vocabulary"].read("term")["term"].cast(pa.large_string())
        columns = 0
        for length, distinct in enumerate(self._distinct, start=1):
            groups = self._sorted(distinct).groups(NGRAMS_AT_ONCE * (4 * length + 8))
            merging = (
                (_keys(rows), rows["df"].to_numpy(), rows["shard"].to_numpy()) for rows in groups
            )
            for ngrams, df, number, shard in self._context.machine.map(_merged, merging):
                is_kept = self._settings.keeps(df, self._tables["documents"].rows)
                answers = {"column": columns_of(is_kept, columns)[number], "df": df[number]}
                self._by_shard.add(pa.table(answers), shard)
                columns += int(is_kept.sum())
                words = [terms.take(ids) for ids in ngrams[is_kept].T]
                yield pc.binary_join_element_wise(*words, pa.scalar(" ", terms.type)), df[is_kept]

    def cells(self) -> Iterator[Cells]:
        """After `kept`. A shard's answers come in the order of its own n-grams, the shorter ones first."""
        answers_by_shard = self._by_shard.groups(one_by_one=True)
        for shard, (answers, *tables) in enumerate(
            zip(answers_by_shard, *self._cells, strict=True)
        ):
            firsts = offsets_of(np.array([distinct.sizes[shard] for distinct in self._distinct]))
            cells = pa.concat_tables(tables)
            number = cells["number"].to_numpy() + firsts[:-1].repeat(list(map(len, tables)))
            column, df = (values.to_numpy()[number] for values in answers.columns)
            yield Cells(cells["doc"].to_numpy(), column, cells["count"].to_numpy(), df)

    def _count(self, length: int) -> None:
        self._distinct.append(Stash(self._context.scratch))
        self._cells.append(Stash(self._context.scratch))
        shards = tracked_shards(self._tables, self._context)
        for distinct, cells in self._context.machine.map(partial(_of_shard, length), shards):
            self._distinct[-1].append(distinct)
            self._cells[-1].append(cells)

    def _sorted(self, distinct: Stash) -> Spill:
        """Into parts of like size, whose bounds come from a sample."""
        step = max(1, NGRAMS_AT_ONCE // _SAMPLES_PER_PART)
        sample = np.sort(np.concatenate([_keys(table)[::step].copy() for table in distinct]))
        bounds = sample[:: NGRAMS_AT_ONCE // step]
        spill = self._context.spill(len(bounds) + 1)
        for shard, table in enumerate(distinct):
            sizes = np.diff(np.searchsorted(_keys(table), bounds), prepend=0, append=len(table))
            part = np.arange(len(sizes), dtype=np.int32).repeat(sizes)
            spill.add(table.append_column("shard", [np.full(len(table), shard, np.int32)]), part)
        return spill


def _of_shard(length: int, shard: TermIds) -> tuple[pa.Table, pa.Table]:
    sentence = np.cumsum(changes(shard.doc, shard.sentence))
    last = sentence[length - 1 :]
    starts = np.flatnonzero(sentence[: len(last)] == last)
    ngrams, number = _numbered(shard.term[starts[:, None] + np.arange(length)])
    doc, number, count = term_counts(TermIds(shard.doc[starts], shard.sentence[starts], number))
    data = pa.py_buffer(ngrams.astype(">u4").tobytes())
    keys = pa.Array.from_buffers(pa.binary(4 * length), len(ngrams), [None, data])
    distinct = pa.table({"key": keys, "df": np.bincount(number).astype(np.int32)})
    return distinct, pa.table({"doc": doc, "number": number, "count": count})


def _merged(group: tuple[Array, Array, Array]) -> tuple[Array, Array, Array, Array]:
    """The distinct n-grams with their df, and for each row of the group, which of them it is and its shard."""
    keys, df, shard = group
    ngrams, number = _numbered(keys.view(">u4").reshape(len(keys), -1).astype(np.int32))
    return ngrams, np.bincount(number, df).astype(np.int32), number, shard


def _numbered(ngrams: Array) -> tuple[Array, Array]:
    """The distinct rows in order, and where each row stands among them."""
    keys = ngrams[:, 0].astype(np.int64)
    for length, term in enumerate(ngrams.T[1:], start=2):
        prefix = keys if length == 2 else np.unique(keys, return_inverse=True)[1]
        keys = prefix << 32 | term
    distinct, number = np.unique(keys, return_inverse=True)
    example = np.empty(len(distinct), np.int64)
    example[number] = np.arange(len(number))
    return ngrams[example], number


def _keys(table: pa.Table) -> Array:
    keys = table["key"].combine_chunks()
    width = keys.type.byte_width
    return np.frombuffer(keys.buffers()[1] or b"", f"S{width}", len(keys), keys.offset * width)
