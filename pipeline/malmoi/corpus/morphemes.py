"""The morphemes stage: analyses each distinct text that the cache lacks, then writes the table from the cache."""

from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import blake2b

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from malmoi.corpus.analysis import KEY, LIBRARIES, Texts, analyze_batches, method
from malmoi.corpus.crashes import remember_crashes
from malmoi.corpus.learning.learner import LEARNED_WORDS, Learner
from malmoi.corpus.learning.mender import Mender
from malmoi.corpus.settings import MorphemesSettings
from malmoi.corpus.worker import FIELDS
from malmoi.korean.analyzer import VERSION, Analyzer
from malmoi.korean.normalize import Normalized
from malmoi.korean.private_numbers import MASKING_LIBRARIES
from malmoi.store.cache import KEYS_TABLE, Cache
from malmoi.store.spill import Spill
from malmoi.store.stage import Batches, Context, Stage, StartAgain
from malmoi.store.tables import Table, Tables
from malmoi.support.arrays import Array, offsets_of

# Per thread: about 1.5 s of analysis, the most that a killed run loses twice over.
_BATCH_CHARACTERS = 200_000
_FOR_LEARNING = ("score", "oov")
_STORED = pa.schema(
    {"doc": pa.int32(), **{name: FIELDS[name] for name in FIELDS if name not in _FOR_LEARNING}}
)
_CACHE_LOST = "A part of the cache is missing or damaged. Its texts are analysed again."


@dataclass(frozen=True)
class _Shard:
    """What is remembered of a shard of documents until all texts are analysed."""

    keys: pa.Array
    moved: list[int]  # the rows whose offsets normalisation changed


def _run(tables: Tables, settings: MorphemesSettings, context: Context) -> Batches:
    documents = tables["documents"]
    analyzer = Analyzer(settings.analyzer, settings.dictionary, context.workers)
    # Learning mends Kiwi's analyses after they are cached, so a new word analyses no text again.
    cache = context.cache([method(), settings.model_dump(mode="json", exclude={"learn_words"})])
    learns = settings.learn_words and settings.analyzer == "kiwi"
    learner = Learner(settings.dictionary, context) if learns else None

    shards: list[_Shard] = []  # filled as the texts are gone through
    missing = _missing_texts(documents, analyzer, cache, shards, learner, context)
    deadly: list[bytes] = []
    for analyses, died_on in analyze_batches(missing, analyzer, context.machine.cluster):
        cache.add(analyses)
        context.counts["analyzed"] += len(analyses)
        deadly += died_on
    keys = pa.chunked_array([shard.keys for shard in shards])
    if deadly:
        texts = documents.read("text")["text"].filter(pc.is_in(keys, pa.array(deadly, KEY)))
        remember_crashes(context.cache, texts)
        raise StartAgain("Kiwi dies on some documents. They are rejected, and the build goes on.")

    by_shard = _by_shard(cache, keys, [len(shard.keys) for shard in shards], context)
    morphemes = _flattened(by_shard)
    if learner:
        learned = learner.words(_flattened(by_shard))
        yield "learned_words", learned
        if len(learned):
            morphemes = map(Mender(learned).mend_table, learner.texts(), morphemes)
    first_doc = 0
    for shard, table, given in zip(shards, morphemes, documents.shards("text"), strict=True):
        texts = given["text"].take(pa.array(shard.moved, pa.int64())).to_pylist()
        moved = dict(zip(shard.moved, map(analyzer.normalize, texts), strict=True))
        yield "morphemes", _as_stored(table, first_doc, moved)
        first_doc += len(given)
    yield KEYS_TABLE, pa.table({"key": keys})


def _missing_texts(
    documents: Table,
    analyzer: Analyzer,
    cache: Cache,
    shards: list[_Shard],
    learner: Learner | None,
    context: Context,
) -> Iterator[Texts]:
    """Normalise every text, note it in `shards` and the learner, and give those that the cache lacks in batches."""
    known: set[bytes] = set()
    for cached in cache.batches("key"):
        known.update(cached["key"].to_pylist())

    batch: Texts = {}
    size = 0
    done = 0
    for table in documents.shards("text"):
        keys = []
        moved = []
        texts = []
        for row, given in enumerate(table["text"].to_pylist()):
            normalized = analyzer.normalize(given)
            key = blake2b(normalized.text.encode(), digest_size=16).digest()
            keys.append(key)
            texts.append(normalized.text)
            if normalized.starts is not None:
                moved.append(row)
            if key not in known:
                known.add(key)
                batch[key] = normalized.text
                size += len(normalized.text)
                if size >= _BATCH_CHARACTERS * analyzer.threads:
                    yield batch
                    batch = {}
                    size = 0
                    context.progress(done + row, documents.rows)
        shards.append(_Shard(pa.array(keys, KEY), moved))
        if learner:
            learner.read(texts)
        done += len(table)
    if batch:
        yield batch


def _by_shard(cache: Cache, keys: pa.ChunkedArray, sizes: list[int], context: Context) -> Spill:
    """Each document's cached analysis, sorted into the shards in one pass over the cache."""
    cached = cache.keys_by_path()
    chunks = [chunk for column in cached.values() for chunk in column.chunks]
    found = pc.index_in(keys, value_set=pa.chunked_array(chunks, KEY))
    if found.null_count:
        raise StartAgain(_CACHE_LOST)

    # Each document's row in the cache, counted through all batches.
    rows = found.to_numpy()
    docs_by_row = np.argsort(rows, kind="stable")
    batch_starts = offsets_of(np.array([len(column) for column in cached.values()]))
    bounds = np.searchsorted(rows[docs_by_row], batch_starts)
    shard_ends = np.cumsum(sizes)

    spill = context.spill(len(sizes))
    for number, path in enumerate(cached):
        docs = docs_by_row[bounds[number] : bounds[number + 1]]
        if not len(docs):
            continue
        batch = cache.read(path, *FIELDS)
        if batch is None:
            raise StartAgain(_CACHE_LOST)
        rows_in_batch = rows[docs] - batch_starts[number]
        shard = np.searchsorted(shard_ends, docs, "right")
        spill.add(batch.take(rows_in_batch).append_column("doc", [docs]), shard)
    return spill


def _flattened(by_shard: Spill) -> Iterator[pa.Table]:
    """From a row per document to a row per morpheme. `doc` counts from the start of its shard."""
    for group in by_shard.groups(one_by_one=True, keep=True):
        analyses = group.combine_chunks().sort_by("doc")
        columns = {name: pc.list_flatten(analyses[name]) for name in FIELDS}
        sizes = pc.list_value_length(analyses["start"]).to_numpy()
        doc = np.repeat(np.arange(len(analyses), dtype=np.int32), sizes)
        yield pa.table({"doc": doc, **columns})


def _as_stored(morphemes: pa.Table, first_doc: int, moved: dict[int, Normalized]) -> pa.Table:
    """With offsets into the text as given."""
    columns = {name: morphemes[name] for name in _STORED.names}
    rows = morphemes["doc"].to_numpy()
    if moved:
        start = columns["start"].to_numpy().copy()
        length = columns["length"].to_numpy().copy()
        columns["start"], columns["length"] = _as_given(start, length, rows, moved)
    return pa.table(columns | {"doc": rows + np.int32(first_doc)})


def _as_given(
    start: Array, length: Array, rows: Array, moved: dict[int, Normalized]
) -> tuple[Array, Array]:
    """`Normalized.span` for all morphemes of the moved texts at once. Works in place."""
    starts = [text.starts for text in moved.values() if text.starts is not None]
    ends = [text.ends for text in moved.values() if text.ends is not None]
    moved_rows = np.fromiter(moved, np.int64)
    affected = np.flatnonzero(np.isin(rows, moved_rows, kind="table"))

    # The texts' maps are laid end to end.
    map_offsets = offsets_of(np.fromiter(map(len, starts), np.int64))
    position = map_offsets[np.searchsorted(moved_rows, rows[affected])] + start[affected]
    size = length[affected]

    start[affected] = np.concatenate(starts)[position]
    end = np.concatenate(ends)[position + size - 1]
    length[affected] = np.where(size > 0, end - start[affected], 0)
    return start, length


MORPHEMES = Stage(
    name="morphemes",
    version=VERSION + 2,
    settings=MorphemesSettings,
    formerly={"learn_words": False},
    reads={"documents": ("text",)},
    writes={
        "morphemes": _STORED,
        "learned_words": LEARNED_WORDS,
        KEYS_TABLE: pa.schema({"key": KEY}),
    },
    libraries=(*LIBRARIES, *MASKING_LIBRARIES),
    run=_run,
)
