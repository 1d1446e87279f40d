"""Gives every document an id of its own."""

from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from malmoi.inputs.columns import VERSION, WRITTEN_DATE
from malmoi.inputs.versions import version_ranks
from malmoi.support.arrays import Array, changes, hashes_of

# Working columns.
HASH = " hash"  # of the id
HAD_NO_ID = " had no id"


def with_some_id(rows: pa.Table) -> pa.Table:
    """A row without an id gets its text's hash."""
    is_missing = rows["id"].is_null().to_numpy()
    if is_missing.any():
        hashes = hashes_of(rows["text"].filter(is_missing).fill_null(""))
        made = [f"{code:016x}" for code in hashes.tolist()]
        rows = _with_ids(rows, is_missing, made)
    rows = rows.append_column(HAD_NO_ID, [is_missing])
    return rows.append_column(HASH, [hashes_of(rows["id"])])


def family_hashes(rows: pa.Table) -> Array:
    """The same for an id and for those that its repeats would get: 7, 7#2."""
    hashes: Array = rows[HASH].to_numpy().copy()
    has_number = pc.match_substring(rows["id"], "#").to_numpy()
    bases = pc.replace_substring_regex(rows["id"].filter(has_number), "(?s)#.*", "")
    hashes[has_number] = hashes_of(bases)
    return hashes


def repeats(rows: pa.Table) -> tuple[Array, Array]:
    """The rows that share their id with another, and for each a number that stands for the id."""
    hashes = rows[HASH].to_numpy()
    in_order = np.sort(hashes)
    likely = np.flatnonzero(np.isin(hashes, in_order[~changes(in_order)]))
    codes = rows["id"].take(likely).combine_chunks().dictionary_encode().indices.to_numpy()
    is_repeated = np.bincount(codes)[codes] > 1
    return likely[is_repeated], codes[is_repeated].astype(np.int64)


def order_of(rows: pa.Table, keys: list[Array | pa.ChunkedArray]) -> Array:
    """Sort by the keys, and then by content, so that the order of the input does not matter."""
    others = sorted(name for name in rows.column_names if not name.startswith(" "))
    columns = [*keys, rows["text"], *(rows[name] for name in others)]
    table = pa.table({str(at): column for at, column in enumerate(columns)})
    order = pc.sort_indices(table, [(name, "ascending") for name in table.column_names])
    return np.asarray(order, np.int64)


def with_unique_ids(documents: pa.Table, counts: Counter[str]) -> pa.Table:
    """A text's hash gets its occurrence number, and a repeated id gets `#2`, `#3` and so on."""
    is_missing = documents[HAD_NO_ID].to_numpy()
    occurrence = _occurrences(documents)
    is_renamed = is_missing | (occurrence > 1)
    counts.update(repeated=int((is_renamed & ~is_missing).sum()), missing=int(is_missing.sum()))
    if not is_renamed.any():
        return documents

    ids = documents["id"]
    taken = set(ids.filter(pc.match_substring(ids, "#")).to_pylist())
    renamed = zip(
        ids.filter(is_renamed).to_pylist(),
        occurrence[is_renamed].tolist(),
        is_missing[is_renamed].tolist(),
        strict=True,
    )
    new_ids = []
    for old, number, was_made in renamed:
        new = f"{old}-{number}" if was_made else f"{old}#{number}"
        while new in taken:
            new += "#"
        new_ids.append(new)

    documents = _with_ids(documents, is_renamed, new_ids)
    hashes = documents[HASH].to_numpy().copy()
    hashes[is_renamed] = hashes_of(documents["id"].filter(is_renamed))
    return documents.drop_columns(HASH).append_column(HASH, [hashes])


def _occurrences(documents: pa.Table) -> Array:
    """Each row's number among the rows with its id, from 1. The earliest comes first."""
    repeated, codes = repeats(documents)
    occurrence = np.ones(len(documents), dtype=np.int64)
    if not len(repeated):
        return occurrence

    rows = documents.take(repeated)
    keys = [codes]
    if WRITTEN_DATE in rows.column_names:
        keys += [rows["date"], version_ranks(rows[WRITTEN_DATE], codes)]  # the day, then its time
    if VERSION in rows.column_names:
        keys.append(version_ranks(rows[VERSION], codes))
    order = order_of(rows, keys)

    position = np.arange(len(order))
    first_with_same_id = np.maximum.accumulate(np.where(changes(codes[order]), position, 0))
    occurrence[repeated[order]] += position - first_with_same_id
    return occurrence


def _with_ids(rows: pa.Table, is_replaced: Array, ids: list[str]) -> pa.Table:
    old = rows["id"].combine_chunks()
    new = pc.replace_with_mask(old, is_replaced, pa.array(ids, pa.large_string()))
    return rows.set_column(rows.column_names.index("id"), "id", new)
