"""The pmi stage: measures of association for terms that occur together, and for adjacent ones."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pyarrow as pa

from malmoi.corpus.repeats import Repeats
from malmoi.corpus.term_ids import TermIds, term_id_field, term_id_shards
from malmoi.models.evidence import log_likelihood_ratio
from malmoi.models.pmi.pairs import Pairs
from malmoi.models.pmi.settings import PmiSettings
from malmoi.models.pmi.units import within_units
from malmoi.models.pmi.windows import within_window
from malmoi.models.shards import tracked_shards
from malmoi.store.stage import Batches, Context, Skip, Stage
from malmoi.store.tables import Tables
from malmoi.support.arrays import Array

MEASURES = ("pmi", "ppmi", "npmi", "llr")
PAIRS = pa.schema(
    [
        term_id_field("a"),
        term_id_field("b"),
        ("count", pa.int64()),
        *((measure, pa.float32()) for measure in MEASURES),
    ]
)


def _run(tables: Tables, settings: PmiSettings, context: Context) -> Batches:
    if not tables["terms"].rows:
        raise Skip("the documents hold no terms")
    repeats = Repeats(partial(term_id_shards, tables))
    shards = partial(_without_rows, tables, context, repeats.surplus_rows())
    if settings.scope == "window":
        pairs = within_window(
            tables, shards(), settings.window, settings.min_count, context, ordered=False
        )
    else:
        by_document = settings.scope == "document"
        pairs = within_units(tables, shards(), settings.min_count, context, by_document=by_document)
    rows = 0
    for batch in context.machine.map(partial(measured, smoothing=settings.smoothing), pairs):
        rows += len(batch)
        yield "pmi", batch
    if not rows:
        raise Skip(f"no two terms occur together {settings.min_count} times (pmi.min_count)")

    pairs = within_window(tables, shards(), 1, settings.min_count, context, ordered=True)
    for batch in context.machine.map(partial(measured, smoothing=1.0), pairs):
        yield "collocations", batch


def _without_rows(tables: Tables, context: Context, rows: Array) -> Iterator[TermIds]:
    start = 0
    for shard in tracked_shards(tables, context):
        first, stop = np.searchsorted(rows, [start, start + len(shard.term)])
        kept = shard.without(rows[first:stop] - start)
        start += len(shard.term)
        if len(kept.term):
            yield kept


def measured(pairs: Pairs, smoothing: float) -> pa.Table:
    count = pairs.count.astype(np.float64)
    total = float(pairs.total)
    with_a = pairs.as_a[pairs.a].astype(np.float64)
    with_b = pairs.as_b[pairs.b].astype(np.float64)
    plain = np.log(count * total / (with_a * with_b))
    # Smoothing gives rare contexts a larger share of the same total (Levy, Goldberg and
    # Dagan, 2015).
    smoothed = pairs.as_b**smoothing
    pmi = plain + np.log(with_b * smoothed.sum() / (smoothed[pairs.b] * pairs.as_b.sum()))
    npmi = np.divide(plain, np.log(total / count), out=np.ones(len(count)), where=count < total)
    ppmi = np.maximum(pmi, 0)
    llr = log_likelihood_ratio(count, with_a, with_b, total)
    measures = [values.astype(np.float32) for values in (pmi, ppmi, npmi, llr)]
    return pa.table([pairs.a, pairs.b, pairs.count, *measures], PAIRS.names)


PMI = Stage(
    name="pmi",
    version=3,
    settings=PmiSettings,
    reads={"terms": ("doc", "sentence", "term"), "vocabulary": ("term",)},
    also_reads=lambda settings: {"documents": ("doc",)} if settings.scope == "document" else {},
    writes={"pmi": PAIRS, "collocations": PAIRS},
    run=_run,
)
