"""The documents stage: every input row ends up in `documents` or in `rejected`."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from malmoi.corpus.corrections import with_corrections
from malmoi.corpus.crashes import known_crashes
from malmoi.corpus.ids import HASH, family_hashes, with_some_id, with_unique_ids
from malmoi.corpus.intake import Intake
from malmoi.corpus.rejections import REJECTED, Rejections
from malmoi.inputs.settings import DocumentsSettings
from malmoi.inputs.sources import Source
from malmoi.store.spill import Spill
from malmoi.store.stage import Batches, Context, Stage
from malmoi.store.tables import Tables
from malmoi.support.arrays import Array, changes, slices_by_size
from malmoi.support.batches import batches_by_size

DOCUMENTS = pa.schema(
    {
        "doc": pa.int32(),
        "id": pa.large_string(),
        "text": pa.large_string(),
        "label": pa.large_string(),
    }
)

SHARD_BYTES = 4_000_000  # of text; later stages work shard by shard
_PART_BITS = 12
_NOTES = {
    "repeated": (
        "{:,} rows repeat an id. All are kept, with #2, #3 and so on after it. "
        "If they are corrections: --set documents.repeated_ids=latest"
    ),
    "tied": "{:,} ids have several rows with their last version. Their content decides which is kept.",
    "missing": "{:,} rows have no id, and got one made from their text.",
    "texts": (
        "{:,} documents repeat another's text. All are kept. "
        "To keep one of each: --set documents.duplicates=exact"
    ),
}


def documents_stage(
    sources: Sequence[Source], crashes: Sequence[int] = ()
) -> Stage[DocumentsSettings]:
    """`crashes` holds the hashes of the texts on which Kiwi dies."""
    outside = {source.name: source.checksum for source in sources}
    outside |= {f"crash {code}": "" for code in crashes}
    return Stage(
        name="documents",
        version=4,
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
    rejections = Rejections()
    intake = Intake(settings, crashes, rejections, context.scratch)
    counts: Counter[str] = Counter()
    known_crashes(context.cache)  # opening the cache keeps it from being pruned

    # Read the sources. An id and its repeats (7, 7#2) must meet in one part.
    by_given_id = context.spill(2**_PART_BITS)
    tracked = context.tracked(sources, len(sources), lambda _: 1)
    for rows in _evenly_sized(table for source in tracked for table in intake.read(source)):
        rows = with_some_id(rows)
        by_given_id.add(rows, _part(family_hashes(rows)))
        yield from rejections.batches()
    intake.check()

    # Leave out what is unusable, superseded or deleted, and make the ids unique.
    by_final_id = context.spill(2**_PART_BITS)
    filled: set[str] = set()  # the columns in which some document has a value
    for rows in by_given_id.unsorted_groups():
        if settings.has_corrections:
            rows = with_corrections(rows, settings, counts)
        documents = with_unique_ids(rejections.usable_of(rows), counts)
        filled.update(name for name in documents.column_names if _has_values(documents[name]))
        counts["documents"] += len(documents)
        by_final_id.add(documents, _part(documents[HASH].to_numpy()))
        yield from rejections.batches()
    yield from rejections.batches(is_last=True)
    rejections.check(counts["documents"], settings.max_rejected)

    if settings.duplicates != "keep":
        from malmoi.corpus.duplicates.dropping import with_originals

        shards = _evenly_sized(by_final_id.unsorted_groups())
        by_final_id = context.spill(2**_PART_BITS)
        for documents, kept_ids in with_originals(shards, settings.duplicates, context):
            originals = rejections.originals_of(documents, kept_ids)
            by_final_id.add(originals, _part(originals[HASH].to_numpy()))
            yield from rejections.batches()
        yield from rejections.batches(is_last=True)

    text_hashes = context.spill(2**_PART_BITS)
    for documents in _numbered(by_final_id):
        hashes = _quick_hashes(documents["text"])
        text_hashes.add(pa.table({HASH: hashes}), _part(hashes))
        yield "documents", documents.select(_stored_columns(documents, filled))
    for group in text_hashes.unsorted_groups():
        counts["texts"] += int((~changes(np.sort(group[HASH]))).sum())

    if settings.id is None:  # then no row was meant to have an id
        counts["missing"] = 0
    context.notes.extend(intake.notes)
    context.notes.extend(note.format(counts[name]) for name, note in _NOTES.items() if counts[name])


def _evenly_sized(tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """Joins small tables and cuts large ones: a spill suits neither."""
    shards = (table[rows] for table in tables for rows in _shards(table))
    for batch in batches_by_size(shards, lambda shard: shard.nbytes, SHARD_BYTES):
        yield pa.concat_tables(batch, promote_options="default")


def _numbered(by_id: Spill) -> Iterator[pa.Table]:
    """Shards of documents, numbered in the order of their ids' hashes."""
    written = 0
    for group in by_id.unsorted_groups():
        order = pc.sort_indices(group, [(HASH, "ascending"), ("id", "ascending")])
        documents = group.take(order)
        numbers = np.arange(written, written + len(group), dtype=np.int32)
        documents = documents.append_column("doc", [numbers])
        for rows in _shards(documents):
            yield documents[rows]
        written += len(group)


def _shards(documents: pa.Table) -> Iterator[slice]:
    return slices_by_size(pc.binary_length(documents["text"]).fill_null(0).to_numpy(), SHARD_BYTES)


def _part(hashes: Array) -> Array:
    """By the first bits, so that the parts are in the order of the hashes."""
    return (hashes >> (64 - _PART_BITS)).astype(np.int16)


def _quick_hashes(texts: pa.ChunkedArray) -> Array:
    """Only for counting: they differ from one process to the next."""
    values = texts.cast(pa.large_binary()).to_numpy()
    return np.fromiter(map(hash, values), np.int64, len(values)).view(np.uint64)


def _has_values(column: pa.ChunkedArray) -> bool:
    return bool(column.null_count < len(column))


def _stored_columns(documents: pa.Table, filled: set[str]) -> list[str]:
    """Without the working columns, and those that have neither a name nor a value."""
    names = sorted(name for name in documents.column_names if not name.startswith(" "))
    return [name for name in names if name in filled or not name.startswith("column_")]
