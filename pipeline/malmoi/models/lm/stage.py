"""The lm stage."""

import numpy as np
import pyarrow as pa

from malmoi.korean.private_numbers import MASKING_LIBRARIES
from malmoi.models.lm.counts import Ngrams, count_ngrams
from malmoi.models.lm.settings import LmSettings
from malmoi.models.lm.smoothing import estimate
from malmoi.models.lm.tokens import BEGIN, token_stream
from malmoi.store.machine import give_back_memory
from malmoi.store.stage import Batches, Context, Skip, Stage
from malmoi.store.tables import Tables
from malmoi.support.arrays import Array

_LARGE = 20_000_000  # tokens
_BATCH = 4_000_000  # rows

NGRAMS = pa.schema(
    [
        ("order", pa.int8()),
        # The row of this table that holds the n-gram without its last token, or -1.
        ("context", pa.int32()),
        pa.field("token", pa.int32(), metadata={"rows_of": "lm_tokens.token"}),
        ("count", pa.int32()),
        ("log_prob", pa.float32()),
        ("backoff", pa.float32()),  # log10 of `Estimate.unseen`
    ]
)


def _run(tables: Tables, settings: LmSettings, context: Context) -> Batches:
    tokens, stream = token_stream(tables, settings.unit)
    if not len(stream):
        raise Skip("the documents hold no morphemes")
    yield "lm_tokens", pa.table({"token": tokens})
    is_large = len(stream) > _LARGE
    if is_large:
        give_back_memory()
    orders = count_ngrams(stream, len(tokens), settings.order, context.workers)
    del stream
    if is_large:
        give_back_memory()
    yield from _ngram_batches(orders, settings, context)


def _ngram_batches(orders: list[Ngrams], settings: LmSettings, context: Context) -> Batches:
    estimates = estimate(orders, settings)
    current = next(estimates)
    current.probability[BEGIN] = 0
    written = 0
    context_rows = np.array([-1], np.int32)  # where each row of the order below was written
    for n, ngrams in enumerate(orders, start=1):
        above = next(estimates, None)  # it holds this order's backoff weights
        size = len(ngrams.token)
        columns: list[Array] = [
            np.full(size, n, np.int8),
            context_rows[ngrams.context],
            ngrams.token,
            ngrams.count,
            _log10(current.probability),
            _log10(above.unseen) if above else np.zeros(size, np.float32),
        ]
        min_count = settings.min_count if n > 1 else 0
        kept = ngrams.count >= min_count
        if not kept.all():
            columns = [column[kept] for column in columns]
        table = pa.table(columns, NGRAMS.names)
        for start in range(0, len(table), _BATCH):
            yield "lm_ngrams", table[start : start + _BATCH]
        context_rows = np.cumsum(kept, dtype=np.int32) + (written - 1)
        written += len(table)
        if above:
            current = above
        context.progress(n, len(orders))


def _log10(probability: Array) -> Array:
    with np.errstate(divide="ignore"):
        logs: Array = np.log10(probability, dtype=np.float32)
    return logs


LM = Stage(
    name="lm",
    version=3,
    libraries=MASKING_LIBRARIES,  # words and syllables are cut from the normalised text
    settings=LmSettings,
    reads={"morphemes": ("doc", "sentence", "form", "tag")},
    also_reads=lambda settings: {} if settings.unit == "morphemes" else {"documents": ("text",)},
    writes={"lm_tokens": pa.schema({"token": pa.string()}), "lm_ngrams": NGRAMS},
    run=_run,
)
