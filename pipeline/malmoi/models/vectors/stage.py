"""The word2vec and fasttext stages.

The trainers are imported only to train: they take a second to load.
"""

from dataclasses import asdict

import pyarrow as pa

from malmoi.models.vectors.checkpoint import Checkpoint
from malmoi.models.vectors.corpus import read_corpus
from malmoi.models.vectors.finishing import Finish, balanced
from malmoi.models.vectors.ngram_vectors import with_vectors
from malmoi.models.vectors.plan import Plan
from malmoi.models.vectors.settings import (
    FastTextSettings,
    VectorSettings,
    epochs_for,
    min_count_for,
    rate_for,
)
from malmoi.models.vectors.subwords import SubwordIndex
from malmoi.store.stage import Batches, Context, Stage
from malmoi.store.tables import Tables
from malmoi.support.arrays import Array

_VERSION = 8
_BATCH = 100_000  # terms


def _word2vec(tables: Tables, settings: VectorSettings, context: Context) -> Batches:
    plan = _plan("word2vec", tables, settings, context)
    vectors = _train(plan, context)
    finish = Finish(vectors, settings)
    yield from _term_batches(plan, finish.apply(vectors, around=vectors))


def _fasttext(tables: Tables, settings: FastTextSettings, context: Context) -> Batches:
    plan = _plan("fasttext", tables, settings, context)
    parts = _train(plan, context)
    index = plan.subwords
    assert index is not None
    if settings.balance:
        parts = balanced(parts, index)
    vectors, ngram_means = index.means(parts)
    parts = parts[index.ngram_rows]  # lets go of the terms' own rows
    finish = Finish(vectors, settings)
    yield from _term_batches(plan, finish.apply(vectors, around=vectors))
    # An unknown word has no row of its own, so such words lie around another centre.
    ngrams = finish.apply(parts, around=ngram_means)
    del parts, vectors, ngram_means
    yield "fasttext_subwords", _subword_table(index, ngrams)


def _term_batches(plan: Plan, vectors: Array) -> Batches:
    for start in range(0, len(vectors), _BATCH):
        rows = slice(start, start + _BATCH)
        yield plan.stage, with_vectors(pa.table({"term": plan.corpus.terms[rows]}), vectors[rows])


def _subword_table(index: SubwordIndex, vectors: Array) -> pa.Table:
    """Every row also says how words are cut and hashed, so that the table can be used alone."""
    table = pa.table({"subword": index.ngrams, "bucket": index.ngram_buckets})
    table = with_vectors(table, vectors)
    constants = asdict(index.scheme) | {"buckets": index.buckets}
    for name, value in constants.items():
        table = table.append_column(name, pa.repeat(value, len(table)))
    return table


def _plan(stage: str, tables: Tables, settings: VectorSettings, context: Context) -> Plan:
    length = tables["terms"].rows
    corpus = read_corpus(tables, min_count_for(settings, length), context.scratch)
    index = SubwordIndex(corpus.terms, settings) if isinstance(settings, FastTextSettings) else None
    return Plan(stage, corpus, settings, epochs_for(settings, length), rate_for(settings), index)


def _train(plan: Plan, context: Context) -> Array:
    from malmoi.models.vectors.training import train

    choices = [_VERSION, plan.settings.model_dump(), plan.epochs]
    checkpoint = Checkpoint(context.cache({"checkpoint": plan.stage}), plan.corpus, choices)
    parts = train(plan, context, checkpoint)
    checkpoint.remove()
    return parts


# `vector`, a fixed_size_list<float32> of `dim` values, follows the declared column.
_TERM_VECTORS = pa.schema({"term": pa.string()})
_READS = {"terms": ("doc", "sentence", "term"), "vocabulary": ("term", "count")}
_LIBRARIES = ("numba", "numpy", "scipy")

WORD2VEC = Stage(
    name="word2vec",
    version=_VERSION,
    settings=VectorSettings,
    reads=_READS,
    writes={"word2vec": _TERM_VECTORS},
    libraries=_LIBRARIES,
    run=_word2vec,
)
FASTTEXT = Stage(
    name="fasttext",
    version=_VERSION,
    settings=FastTextSettings,
    reads=_READS,
    writes={"fasttext": _TERM_VECTORS, "fasttext_subwords": pa.schema({"subword": pa.string()})},
    libraries=_LIBRARIES,
    run=_fasttext,
)
