"""The morphemes stage: analyses each distinct text that the cache lacks, then writes the table from the cache."""

from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from malmoi.corpus.analysis import KEY, LIBRARIES, Texts, analyze_batches, method
from malmoi.corpus.cached import analyses_of, missing_from
from malmoi.corpus.crashes import remember_crashes
from malmoi.corpus.learning.cut import Joined
from malmoi.corpus.learning.learner import LEARNED_WORDS, learn_words
from malmoi.corpus.learning.mender import Mender
from malmoi.corpus.normalized import as_given, normalized_shard
from malmoi.corpus.settings import MorphemesSettings
from malmoi.corpus.worker import FIELDS
from malmoi.korean.analyzer import VERSION, Analyzer
from malmoi.korean.private_numbers import MASKING_LIBRARIES
from malmoi.store.cache import KEYS_TABLE, Cache
from malmoi.store.stage import Batches, Context, Stage, StartAgain
from malmoi.store.stash import Stash
from malmoi.store.tables import Table, Tables
from malmoi.support.arrays import Array, offsets_of
from malmoi.support.batches import batches_by_size

# Per thread: about 1.5 s of analysis, the most that a killed run loses twice over.
_BATCH_CHARACTERS = 200_000
_FOR_LEARNING = ("score", "oov")
_STORED = pa.schema(
    {"doc": pa.int32(), **{name: FIELDS[name] for name in FIELDS if name not in _FOR_LEARNING}}
)


def _run(tables: Tables, settings: MorphemesSettings, context: Context) -> Batches:
    machine = context.machine
    documents = tables["documents"]
    # Learning mends Kiwi's analyses after they are cached, so a new word analyses no text again.
    cache = context.cache([method(), settings.model_dump(mode="json", exclude={"learn_words"})])
    normalize = partial(normalized_shard, settings.analyzer)
    texts = context.stash(machine.map(normalize, documents.shards("text")))
    if deadly := _analyze_missing(texts, cache, settings, context):
        remember_crashes(context.cache, _texts_as_given(deadly, texts, documents))
        raise StartAgain("Kiwi dies on some documents. They are rejected, and the build goes on.")

    analyses: Iterable[pa.Table] = analyses_of(texts, cache, context)
    learned = LEARNED_WORDS.empty_table()
    if settings.learn_words and settings.analyzer == "kiwi":
        analyses = context.stash(analyses)
        learned = learn_words(texts, analyses, settings.dictionary, context)
    yield "learned_words", learned

    first_docs = offsets_of(np.array(texts.sizes))[:-1].tolist()
    shards = zip(texts, analyses, first_docs, strict=True)
    for morphemes in machine.map(partial(_as_stored, learned), shards):
        yield "morphemes", morphemes
    for shard in texts:
        yield KEYS_TABLE, shard.select(["key"])


def _analyze_missing(
    texts: Stash, cache: Cache, settings: MorphemesSettings, context: Context
) -> list[bytes]:
    """Gives the keys of the texts on which Kiwi dies."""
    analyzer = Analyzer(settings.analyzer, settings.dictionary, context.workers)
    is_missing = missing_from(cache, texts, context)
    missing = int(is_missing.sum())
    batches = _batches(texts, is_missing, _BATCH_CHARACTERS * analyzer.threads)
    deadly: list[bytes] = []
    results = analyze_batches(batches, analyzer, context.machine.cluster)
    for analyses, died_on in context.tracked(results, missing, lambda done: len(done.analyses)):
        cache.add(analyses)
        context.counts["analyzed"] += len(analyses)
        deadly += died_on
    return deadly


def _batches(texts: Stash, is_missing: Array, characters: int) -> Iterator[Texts]:
    def keyed() -> Iterator[tuple[bytes, str]]:
        for shard, is_own in zip(texts, np.split(is_missing, np.cumsum(texts.sizes)), strict=False):
            missing = shard.select(["key", "text"]).filter(is_own)
            yield from zip(missing["key"].to_pylist(), missing["text"].to_pylist(), strict=True)

    return map(dict, batches_by_size(keyed(), lambda pair: len(pair[1]), characters))


def _texts_as_given(keys: list[bytes], texts: Stash, documents: Table) -> pa.ChunkedArray:
    found = [
        given.filter(pc.is_in(shard["key"], pa.array(keys, KEY)))
        for shard, given in zip(texts, documents.shards("text"), strict=True)
    ]
    return pa.concat_tables(found)["text"]


def _as_stored(learned: pa.Table, shard: tuple[pa.Table, pa.Table, int]) -> pa.Table:
    """With each learned word as one morpheme, and offsets into the text as given."""
    texts, morphemes, first_doc = shard
    if len(learned):
        morphemes = Mender(learned).mend_table(Joined.of_shard(texts), morphemes)
    columns = {name: morphemes[name] for name in _STORED.names}
    columns["start"], columns["length"] = as_given(morphemes, texts)
    return pa.table(columns | {"doc": morphemes["doc"].to_numpy() + np.int32(first_doc)})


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
