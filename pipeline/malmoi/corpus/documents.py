"""The documents stage: every input row ends up in `documents` or in `rejected`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from malmoi.corpus.crashes import known_crashes
from malmoi.corpus.intake import Intake
from malmoi.inputs.settings import DocumentsSettings
from malmoi.inputs.sources import Source
from malmoi.store.stage import Batches, Context, Stage
from malmoi.store.tables import Tables
from malmoi.support.arrays import Array, changes, count_distinct, hashes_of, slices_by_size

DOCUMENTS = pa.schema(
    {
        "doc": pa.int32(),
        "id": pa.large_string(),
        "text": pa.large_string(),
        "label": pa.large_string(),
    }
)
REJECTED = pa.schema(
    {"source": pa.string(), "line": pa.int64(), "reason": pa.string(), "raw": pa.large_string()}
)

SHARD_BYTES = 4_000_000  # of text; later stages work shard by shard
_PARTS = 4096
# Working columns. No source's column begins with a space.
_ORDER = " order"
_HAD_NO_ID = " had no id"
_NOTES = {
    "repeated": "{:,} rows repeat an id. All are kept, with #2, #3 and so on after it.",
    "missing": "{:,} rows have no id, and got one made from their text.",
    "texts": "{:,} documents repeat another's text. All are kept.",
}


def documents_stage(
    sources: Sequence[Source], crashes: Sequence[int] = ()
) -> Stage[DocumentsSettings]:
    """`crashes` holds the hashes of the texts on which Kiwi dies."""
    outside = {source.name: source.checksum for source in sources}
    outside |= {f"crash {code}": "" for code in crashes}
    return Stage(
        name="documents",
        version=3,
        settings=DocumentsSettings,
        reads={},
        outside=outside,
        writes={"documents": DOCUMENTS, "rejected": REJECTED},
        run=partial(_run, sources, crashes),
    )


def _run(
    sources: Sequence[Source],
    crashes: Sequence[int],
    tables: Tables,
    settings: DocumentsSettings,
    context: Context,
) -> Batches:
    intake = Intake(settings, crashes, context.scratch)
    counts: Counter[str] = Counter()
    known_crashes(context.cache)  # opening the cache keeps it from being pruned

    # Read the sources. An id and its repeats (7, 7#2) must meet in one part.
    by_given_id = context.spill(_PARTS)
    text_hashes = []
    for source in context.tracked(sources, len(sources), lambda _: 1):
        for table in _usable_shards(intake, source):
            hashes = hashes_of(table["text"])
            text_hashes.append(hashes)
            table = _with_some_id(table, hashes)
            base_ids = pc.replace_substring_regex(table["id"], "#.*", "")
            by_given_id.add(table, _part(hashes_of(base_ids)))
    intake.check()

    # Make the ids unique.
    by_final_id = context.spill(_PARTS)
    for group in by_given_id.groups():
        documents = _with_unique_ids(group.select(sorted(group.column_names)), counts)
        hashes = hashes_of(documents["id"])
        by_final_id.add(documents.append_column(_ORDER, [hashes]), _part(hashes))

    # Number the documents in the order of their ids' hashes.
    written = 0
    for group in by_final_id.groups():
        documents = group.sort_by([(_ORDER, "ascending"), ("id", "ascending")]).drop_columns(_ORDER)
        numbers = np.arange(written, written + len(group), dtype=np.int32)
        documents = documents.append_column("doc", [numbers])
        for rows in _shards(documents):
            yield "documents", documents[rows]
        written += len(group)
    yield "rejected", pa.Table.from_pylist([row._asdict() for row in intake.rejected], REJECTED)

    distinct_texts, _ = count_distinct(np.concatenate(text_hashes))
    counts["texts"] = written - len(distinct_texts)
    if settings.id is None:  # then no row was meant to have an id
        counts["missing"] = 0
    context.notes.extend(dict.fromkeys(intake.notes))
    for name, count in counts.items():
        if count:
            context.notes.append(_NOTES[name].format(count))


def _usable_shards(intake: Intake, source: Source) -> Iterator[pa.Table]:
    for table in intake.usable(source):
        for rows in _shards(table):
            yield table[rows]


def _shards(documents: pa.Table) -> Iterator[slice]:
    return slices_by_size(pc.binary_length(documents["text"]).to_numpy(), SHARD_BYTES)


def _part(hashes: Array) -> Array:
    """By the first bits, so that the parts are in the order of the hashes."""
    return (hashes // (2**64 // _PARTS)).astype(np.int64)


def _with_some_id(documents: pa.Table, text_hashes: Array) -> pa.Table:
    """A row without an id gets its text's hash."""
    is_missing = documents["id"].is_null().to_numpy()
    ids = documents["id"].to_numpy()
    ids[is_missing] = [f"{code:016x}" for code in text_hashes[is_missing].tolist()]
    return _with_ids(documents, ids).append_column(_HAD_NO_ID, [is_missing])


def _with_ids(documents: pa.Table, ids: Array) -> pa.Table:
    position = documents.column_names.index("id")
    return documents.set_column(position, "id", pa.array(ids, pa.large_string()))


def _with_unique_ids(documents: pa.Table, counts: Counter[str]) -> pa.Table:
    """A text's hash gets its occurrence number, and a repeated id gets `#2`, `#3` and so on.

    Occurrences are numbered by content, never by the order of the files.
    """
    is_missing = documents[_HAD_NO_ID].to_numpy()
    ids = documents["id"].to_numpy()
    occurrence = _occurrences(documents, ids)

    ids[is_missing] += np.char.add("-", occurrence[is_missing].astype(str)).astype(object)
    renamed = np.flatnonzero(~is_missing & (occurrence > 1))
    taken = set(ids) if len(renamed) else set()
    for row in renamed:
        ids[row] += f"#{occurrence[row]}"
        while ids[row] in taken:
            ids[row] += "#"
    counts.update(repeated=len(renamed), missing=int(is_missing.sum()))
    return _with_ids(documents, ids).drop_columns(_HAD_NO_ID)


def _occurrences(documents: pa.Table, ids: Array) -> Array:
    """Each row's number among the rows with its id, from 1, in the order of their content."""
    codes = pa.array(ids, pa.large_string()).dictionary_encode().indices.to_numpy()
    repeated = np.flatnonzero(np.bincount(codes)[codes] > 1)
    content = documents.take(repeated).drop_columns("id")
    content = content.append_column("id", pa.array(codes[repeated]))
    sort_keys = dict.fromkeys(["id", "text", *content.column_names], "ascending")
    repeated = repeated[pc.sort_indices(content, list(sort_keys.items())).to_numpy()]

    position = np.arange(len(repeated))
    first_with_same_id = np.maximum.accumulate(np.where(changes(codes[repeated]), position, 0))
    occurrence = np.ones(len(ids), dtype=np.int64)
    occurrence[repeated] += position - first_with_same_id
    return occurrence
