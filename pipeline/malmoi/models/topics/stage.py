"""The topics stage: how often each term occurs under each label."""

import numpy as np
import pyarrow as pa
from pydantic import Field

from malmoi.corpus.groups import columns_for, groups_of
from malmoi.corpus.term_ids import term_id_field, term_id_shards
from malmoi.settings import Settings
from malmoi.store.stage import Batches, Context, Skip, Stage
from malmoi.store.tables import Tables
from malmoi.support.arrays import Array, coded, count_distinct, sum_by_key

COUNTS = pa.schema(
    [
        ("label", pa.string()),
        term_id_field("term"),
        ("count", pa.int64()),
        ("probability", pa.float64()),
    ]
)
LABELS = pa.schema({"label": pa.string(), "documents": pa.int64(), "terms": pa.int64()})


class TopicsSettings(Settings):
    by: str = "label"  # or a kept column, or year, month, week or day
    # The share of each probability that comes from the whole collection.
    smoothing: float = Field(default=0.1, ge=0, lt=1)


def _run(tables: Tables, settings: TopicsSettings, context: Context) -> Batches:
    names, group_of = groups_of(tables["documents"], settings.by)
    if not names:
        raise Skip("no document has a label; name a column with --label COL or --set topics.by=COL")
    group, term, count = _count_terms(tables, group_of)
    sizes = np.bincount(group, count, len(names)).astype(np.int64)
    overall = tables["vocabulary"].read("count")["count"].to_numpy()
    probability = (1 - settings.smoothing) * count / sizes[group]
    probability += settings.smoothing * overall[term] / overall.sum()
    yield "topics", pa.table([coded(group, names), term, count, probability], COUNTS.names)

    documents = np.bincount(group_of[group_of >= 0])
    yield "topic_labels", pa.table([names, documents, sizes], LABELS.names)


def _count_terms(tables: Tables, group_of: Array) -> tuple[Array, Array, Array]:
    """Group, term and count, for each term of each group."""
    shard_keys = []
    shard_counts = []
    for shard in term_id_shards(tables):
        group = group_of[shard.doc].astype(np.int64)
        keys, count = count_distinct((group << 32 | shard.term)[group >= 0])
        shard_keys.append(keys)
        shard_counts.append(count)
    if not any(len(keys) for keys in shard_keys):
        raise Skip("the labelled documents hold no terms")
    keys, count = sum_by_key(np.concatenate(shard_keys), np.concatenate(shard_counts))
    return keys >> 32, keys & 0xFFFFFFFF, count


TOPICS = Stage(
    name="topics",
    version=1,
    settings=TopicsSettings,
    reads={"terms": ("doc", "sentence", "term"), "vocabulary": ("term", "count")},
    also_reads=lambda settings: {"documents": columns_for(settings.by)},
    writes={"topics": COUNTS, "topic_labels": LABELS},
    run=_run,
)
