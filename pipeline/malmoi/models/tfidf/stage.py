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
    documents = tables["documents"].rows
    vocabulary = tables["vocabulary"].read()
    features = vocabulary["term"].cast(pa.large_string()).combine_chunks()
    df = vocabulary["df"].to_numpy()
    counts: Iterable[Counts] = term_counts(term_id_shards(tables))
    if settings.ngram > 1:
        features, with_ngrams = _with_ngrams(features, list(term_id_shards(tables)), settings.ngram)
        counts = list(term_counts(with_ngrams))
        df = sum(np.bincount(term, minlength=len(features)) for _, term, _ in counts)

    kept = settings.keeps(df, documents)
    if not kept.any():
        raise Skip("no term lies between tfidf.min_df and tfidf.max_df")
    idf = settings.idfs(df[kept], documents)
    yield "tfidf_terms", pa.table([features.filter(kept), df[kept], idf], FEATURES.names)

    column_of = np.cumsum(kept, dtype=np.int32) - 1
    drops_features = len(idf) < len(kept)
    for doc, term, count in counts:
        first_doc = doc[0]
        context.progress(int(first_doc), documents)
        if drops_features:
            is_kept = kept[term]
            doc = doc[is_kept]
            term = column_of[term[is_kept]]
            count = count[is_kept]
        weight = settings.weights(doc - first_doc, count, idf[term])
        yield "tfidf", pa.table([doc, term, count, weight], WEIGHTS.names)


def _with_ngrams(
    terms: pa.Array, shards: list[TermIds], longest: int
) -> tuple[pa.Array, list[TermIds]]:
    """Adds each run of up to `longest` terms of a sentence, as one more term with an id
    of its own."""
    doc = np.concatenate([shard.doc for shard in shards])
    sentence = np.concatenate([shard.sentence for shard in shards])
    term = np.concatenate([shard.term for shard in shards])
    space = pa.scalar(" ", terms.type)

    # An entry for each length: the distinct n-grams, and each occurrence's document and id.
    texts = [terms]
    docs = [doc]
    ids = [term]
    starts = np.arange(len(term))
    row = term.astype(np.int64)  # for each start: its n-gram's place in `texts[-1]`
    for gap in range(1, longest):
        fits = starts + gap < len(term)
        starts = starts[fits]
        row = row[fits]
        in_one_sentence = (doc[starts] == doc[starts + gap]) & (
            sentence[starts] == sentence[starts + gap]
        )
        starts = starts[in_one_sentence]
        keys, row = np.unique(row[in_one_sentence] << 32 | term[starts + gap], return_inverse=True)
        first_id = sum(map(len, texts))
        docs.append(doc[starts])
        ids.append(row + first_id)
        prefixes = texts[-1].take(keys >> 32)
        last_terms = terms.take(keys & 0xFFFFFFFF)
        texts.append(pc.binary_join_element_wise(prefixes, last_terms, space))
        del prefixes, last_terms
    occurrences = replace(shards[0], doc=np.concatenate(docs), term=np.concatenate(ids))
    return pa.concat_arrays(texts), [occurrences]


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
