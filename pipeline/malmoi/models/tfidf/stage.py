"""The tfidf stage."""

from functools import partial

import numpy as np
import pyarrow as pa

from malmoi.models.tfidf.features import Cells, Terms
from malmoi.models.tfidf.ngrams import Ngrams
from malmoi.models.tfidf.settings import TfidfSettings
from malmoi.store.stage import Batches, Context, Skip, Stage
from malmoi.store.tables import Tables

WEIGHTS = pa.schema(
    [
        ("doc", pa.int32()),
        pa.field("term", pa.int32(), metadata={"rows_of": "tfidf_terms.term"}),
        ("count", pa.int32()),
        ("weight", pa.float64()),
    ]
)
FEATURES = pa.schema({"term": pa.large_string(), "df": pa.int64(), "idf": pa.float64()})


def _run(tables: Tables, settings: TfidfSettings, context: Context) -> Batches:
    if not tables["terms"].rows:
        raise Skip("the documents hold no terms")
    features = (Terms if settings.ngram == 1 else Ngrams)(tables, settings, context)
    kept = 0
    for texts, df in features.kept():
        kept += len(df)
        idf = settings.idfs(df, tables["documents"].rows)
        yield "tfidf_terms", pa.table([texts, df, idf], FEATURES.names)
    if not kept:
        raise Skip("no term lies between tfidf.min_df and tfidf.max_df")
    weighted = partial(_weighted, settings, tables["documents"].rows)
    for batch in context.machine.map(weighted, features.cells()):
        yield "tfidf", batch


def _weighted(settings: TfidfSettings, documents: int, cells: Cells) -> pa.Table:
    rows = np.flatnonzero(cells.column >= 0)
    doc = cells.doc[rows]
    if (doc[1:] < doc[:-1]).any():  # each length of n-gram goes through the documents again
        rows = rows[np.argsort(doc, kind="stable")]
    doc, column, count, df = (values[rows] for values in cells)
    weight = settings.weights(doc - cells.doc[0], count, settings.idfs(df, documents))
    return pa.table([doc, column, count, weight], WEIGHTS.names)


TFIDF = Stage(
    name="tfidf",
    version=2,
    settings=TfidfSettings,
    reads={
        "documents": ("doc",),
        "terms": ("doc", "sentence", "term"),
        "vocabulary": ("term", "df"),
    },
    writes={"tfidf": WEIGHTS, "tfidf_terms": FEATURES},
    run=_run,
)
