"""The lm stage."""

import pyarrow as pa

from malmoi.korean.private_numbers import MASKING_LIBRARIES
from malmoi.models.lm.settings import LmSettings
from malmoi.models.lm.stream import token_stream
from malmoi.models.lm.workspace import Workspace
from malmoi.store.stage import Batches, Context, Skip, Stage
from malmoi.store.tables import Tables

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
    from malmoi.models.lm.counts import count_ngrams
    from malmoi.models.lm.estimates import estimate
    from malmoi.models.lm.rows import table_rows
    from malmoi.models.lm.sorting import Sorter

    workspace = Workspace(context.machine, context.scratch)
    stream = token_stream(tables, settings.unit, workspace)
    if not stream.frequency.any():
        raise Skip("the documents hold no morphemes")
    yield "lm_tokens", pa.table({"token": stream.tokens})

    # Each step works an order ahead of the next, so only a few orders are kept at any time.
    sorter = Sorter(workspace, stream.frequency)
    counts = count_ngrams(stream, settings.order, sorter, workspace)
    estimates = estimate(counts, len(stream.tokens), settings, sorter, workspace)
    del stream
    tracked = context.tracked(estimates, settings.order, lambda _: 1)
    for columns in table_rows(tracked, settings, workspace):
        yield "lm_ngrams", pa.table(columns, NGRAMS.names)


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
