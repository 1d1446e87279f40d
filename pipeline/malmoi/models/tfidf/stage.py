"""The tfidf stage."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from malmoi.corpus.term_ids import Counts, TermIds, term_counts, term_id_shards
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
    documents, vocabulary = tables["documents"].rows, tables["vocabulary"].read()
    features, df = (
        vocabulary["term"].cast(pa.large_string()).combine_chunks(),
        vocabulary["df"].to_numpy(),
    )
    counts: Iterable[Counts] = term_counts(term_id_shards(tables))
    if settings.ngram > 1:
        features, with_ngrams = _with_ngrams(features, list(term_id_shards(tables)), settings.ngram)
        counts = list(term_counts(with_ngrams))
        df = sum(np.bincount(term, minlength=len(features)) for _, term, _ in counts)
    kept = settings.keeps(df, documents)
    if not kept.any():
        raise Skip("no term lies between tfidf.min_df and tfidf.max_df")
    idf, column = settings.idfs(df[kept], documents), np.cumsum(kept, dtype=np.int32) - 1
    yield "tfidf_terms", pa.table([features.filter(kept), df[kept], idf], FEATURES.names)
    for doc, term, count in counts:
        context.progress(int(doc[0]), documents)
        first = doc[0]
        if len(idf) < len(kept):
            doc, term, count = (values[kept[term]] for values in (doc, column[term], count))
        yield (
            "tfidf",
            pa.table(
                [doc, term, count, settings.weights(doc - first, count, idf[term])], WEIGHTS.names
            ),
        )


def _with_ngrams(
    terms: pa.Array, shards: list[TermIds], longest: int
) -> tuple[pa.Array, list[TermIds]]:
    """Adds each run of up to `longest` terms of a sentence, as one more term with an id of its own."""
    doc, sentence, term = (
        np.concatenate([getattr(s, name) for s in shards]) for name in ("doc", "sentence", "term")
    )
    texts, docs, ids = [terms], [doc], [term]
    starts, row = np.arange(len(term)), term.astype(np.int64)
    for gap in range(1, longest):
        fits = starts + gap < len(term)
        starts, row = starts[fits], row[fits]
        fits = (doc[starts] == doc[starts + gap]) & (sentence[starts] == sentence[starts + gap])
        starts = starts[fits]
        keys, row = np.unique(row[fits] << 32 | term[starts + gap], return_inverse=True)
        docs.append(doc[starts])
        ids.append(row + sum(map(len, texts)))
        space = pa.scalar(" ", terms.type)
        texts.append(
            pc.binary_join_element_wise(
                texts[-1].take(keys >> 32), terms.take(keys & 0xFFFFFFFF), space
            )
        )
    return pa.concat_arrays(texts), [
        replace(shards[0], doc=np.concatenate(docs), term=np.concatenate(ids))
    ]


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
