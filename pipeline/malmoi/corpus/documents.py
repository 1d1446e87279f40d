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
_ORDER, _HAD_NO_ID = " order", " had no id"  # no source's column begins with a space
_NOTES = {
    "repeated": "{:,} rows repeat an id. All are kept, with #2, #3 and so on after it.",
    "missing": "{:,} rows have no id, and got one made from their text.",
    "texts": "{:,} documents repeat another's text. All are kept.",
}


def documents_stage(
    sources: Sequence[Source], crashes: Sequence[int] = ()
) -> Stage[DocumentsSettings]:
    """`crashes` holds the hashes of the texts on which Kiwi dies."""
    return Stage(
        name="documents",
        version=2,
        settings=DocumentsSettings,
        reads={},
        outside={source.name: source.checksum for source in sources}
        | {f"crash {code}": "" for code in crashes},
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
    intake, counts = Intake(settings, crashes), Counter[str]()
    known_crashes(context.cache)  # opening the cache keeps it from being pruned
    by_given_id, by_final_id, text_hashes = context.spill(_PARTS), context.spill(_PARTS), []
    for source in context.tracked(sources, len(sources), lambda _: 1):
        for table in (whole[rows] for whole in intake.usable(source) for rows in _shards(whole)):
            text_hashes.append(hashes_of(table["text"]))
            table = _with_some_id(table, text_hashes[-1])
            # An id and its repeats (7, 7#2) must meet in one part.
            by_given_id.add(
                table, _part(hashes_of(pc.replace_substring_regex(table["id"], "#.*", "")))
            )
    intake.check()
    for group in by_given_id.groups():
        documents = _with_unique_ids(group.select(sorted(group.column_names)), counts)
        hashes = hashes_of(documents["id"])
        by_final_id.add(documents.append_column(_ORDER, [hashes]), _part(hashes))
    written = 0
    for group in by_final_id.groups():
        documents = group.sort_by([(_ORDER, "ascending"), ("id", "ascending")]).drop_columns(_ORDER)
        documents = documents.append_column(
            "doc", [np.arange(written, written + len(group), dtype=np.int32)]
        )
        yield from (("documents", documents[rows]) for rows in _shards(documents))
        written += len(group)
    yield "rejected", pa.Table.from_pylist([row._asdict() for row in intake.rejected], REJECTED)

    counts["texts"] = written - len(count_distinct(np.concatenate(text_hashes))[0])
    counts["missing"] *= settings.id is not None
    context.notes += [
        *dict.fromkeys(intake.notes),
        *(_NOTES[name].format(n) for name, n in counts.items() if n),
    ]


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
    return documents.set_column(
        documents.column_names.index("id"), "id", pa.array(ids, pa.large_string())
    )


def _with_unique_ids(documents: pa.Table, counts: Counter[str]) -> pa.Table:
    """A text's hash gets its occurrence number, and a repeated id gets `#2`, `#3` and so on.

    Occurrences are numbered by content, never by the order of the files.
    """
    is_missing, ids = documents[_HAD_NO_ID].to_numpy(), documents["id"].to_numpy()
    groups = pa.array(ids, pa.large_string()).dictionary_encode().indices.to_numpy()
    repeated = np.flatnonzero(np.bincount(groups)[groups] > 1)
    content = (
        documents.take(repeated).drop_columns("id").append_column("id", pa.array(groups[repeated]))
    )
    keys = dict.fromkeys(["id", "text", *content.column_names], "ascending")
    repeated = repeated[pc.sort_indices(content, list(keys.items())).to_numpy()]
    occurrence = np.ones(len(ids), dtype=np.int64)
    position = np.arange(len(repeated))
    occurrence[repeated] += position - np.maximum.accumulate(position * changes(groups[repeated]))

    ids[is_missing] += np.char.add("-", occurrence[is_missing].astype(str)).astype(object)
    renamed = np.flatnonzero(~is_missing & (occurrence > 1))
    taken = set(ids) if len(renamed) else set()
    for row in renamed:
        ids[row] += f"#{occurrence[row]}"
        while ids[row] in taken:
            ids[row] += "#"
    counts.update(repeated=len(renamed), missing=int(is_missing.sum()))
    return _with_ids(documents, ids).drop_columns(_HAD_NO_ID)
