"""The topics stage: how often each term occurs under each label."""

from typing import Annotated, Any

import numpy as np
import pyarrow as pa
from pydantic import BeforeValidator, Field

from malmoi.corpus.groups import columns_for, columns_in, groups_by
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


def _joined(names: Any) -> Any:
    return ",".join(map(str, names)) if isinstance(names, list | tuple) else names


class TopicsSettings(Settings):
    # Or a kept column, or year, month, week or day. Commas part several.
    by: Annotated[str, BeforeValidator(_joined)] = "label"
    # The share of each probability that comes from the whole collection.
    smoothing: float = Field(default=0.1, ge=0, lt=1)


def _run(tables: Tables, settings: TopicsSettings, context: Context) -> Batches:
    table = tables["documents"]
    groups = groups_by(table, columns_in(settings.by, table.columns), np.ones(table.rows, bool))
    names, group_of = groups.names, groups.of_document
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

    yield "topic_labels", pa.table([names, groups.sizes, sizes], LABELS.names)


def _counted(shard: tuple[Array, Array]) -> tuple[Array, Array]:
    group, term = shard
    return count_distinct((group.astype(np.int64) << 32 | term)[group >= 0])


def _group_columns(settings: TopicsSettings) -> dict[str, tuple[str, ...]]:
    names = dict.fromkeys([settings.by, *columns_in(settings.by, ())])  # a name may hold a comma
    return {"documents": tuple(column for name in names for column in columns_for(name))}


TOPICS = Stage(
    name="topics",
    version=1,
    settings=TopicsSettings,
    reads={"terms": ("doc", "sentence", "term"), "vocabulary": ("term", "count")},
    also_reads=_group_columns,
    writes={"topics": COUNTS, "topic_labels": LABELS},
    run=_run,
)
