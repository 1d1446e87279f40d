"""The topics stage: how often each term occurs under each label."""

import numpy as np
import pyarrow as pa
from pydantic import Field

from malmoi.corpus.groups import columns_for, groups_of
from malmoi.corpus.term_ids import term_id_field
from malmoi.models.shards import tracked_shards
from malmoi.models.tally import Tally, sorted_by_key
from malmoi.settings import Settings
from malmoi.store.stage import Batches, Context, Skip, Stage
from malmoi.store.tables import Tables
from malmoi.support.arrays import Array, coded, count_distinct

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
    tally = Tally(context, most_keys=tables["terms"].rows)
    sizes = np.zeros(len(names), np.int64)
    shards = ((group_of[shard.doc], shard.term) for shard in tracked_shards(tables, context))
    for keys, count in context.machine.map(_counted, shards):
        np.add.at(sizes, keys >> 32, count)
        tally.add(keys, count)
    if not sizes.any():
        raise Skip("the labelled documents hold no terms")

    overall = tables["vocabulary"].read("count")["count"].to_numpy()
    for group, term, count in sorted_by_key(tally.sums(), np.minimum(sizes, len(overall)), context):
        probability = (1 - settings.smoothing) * count / sizes[group]
        probability += settings.smoothing * overall[term] / overall.sum()
        yield "topics", pa.table([coded(group, names), term, count, probability], COUNTS.names)

    documents = np.bincount(group_of[group_of >= 0])
    yield "topic_labels", pa.table([names, documents, sizes], LABELS.names)


def _counted(shard: tuple[Array, Array]) -> tuple[Array, Array]:
    group, term = shard
    return count_distinct((group.astype(np.int64) << 32 | term)[group >= 0])


TOPICS = Stage(
    name="topics",
    version=1,
    settings=TopicsSettings,
    reads={"terms": ("doc", "sentence", "term"), "vocabulary": ("term", "count")},
    also_reads=lambda settings: {"documents": columns_for(settings.by)},
    writes={"topics": COUNTS, "topic_labels": LABELS},
    run=_run,
)
