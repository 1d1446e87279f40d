"""Corrections and deletions: which of the rows with one id still count."""

from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from malmoi.corpus.ids import HAD_NO_ID, order_of, repeats
from malmoi.corpus.rejections import DELETION, LINE, RAW, REASON, SOURCE, SUPERSEDED
from malmoi.errors import InputError
from malmoi.inputs.columns import DELETED, VERSION
from malmoi.inputs.settings import DocumentsSettings
from malmoi.inputs.versions import version_ranks
from malmoi.support.arrays import Array, bounds_of, changes


def with_corrections(rows: pa.Table, settings: DocumentsSettings, counts: Counter[str]) -> pa.Table:
    """Gives a reason to each row that is deleted or superseded. Of its content, only the id will be stored.

    `rows` holds all rows of its ids, the unusable ones too: a correction may take a text away.
    """
    is_deleted = np.zeros(len(rows), bool)
    if settings.deleted:
        is_deleted |= rows[DELETED].to_numpy()
    has_id = ~rows[HAD_NO_ID].to_numpy()
    # A deletion with neither an id nor a text deletes nothing, and stays a faulty row.
    is_deleted &= has_id | rows[REASON].is_null().to_numpy()

    repeated, codes = repeats(rows)
    codes = codes[has_id[repeated]]
    repeated = repeated[has_id[repeated]]
    order, is_tied = _oldest_first(rows.take(repeated), codes, is_deleted[repeated], settings)
    history = repeated[order]
    bounds = bounds_of(changes(codes[order]))
    latest = bounds[1:] - 1

    # A deletion also removes the earlier rows of its id.
    deletions_so_far = np.cumsum(is_deleted[history])
    all_deletions = np.repeat(deletions_so_far[latest], np.diff(bounds))
    is_deleted[history] |= deletions_so_far < all_deletions

    is_superseded = np.zeros(len(rows), bool)
    if settings.repeated_ids == "latest":
        is_superseded[np.delete(history, latest)] = True
    undecided = history[latest[is_tied[latest]]]
    if len(undecided) and settings.repeated_ids == "latest":
        _refuse_without_version(rows["id"][undecided[0]].as_py(), settings)
        counts["tied"] += len(undecided)

    reasons = pc.if_else(is_deleted, DELETION, pc.if_else(is_superseded, SUPERSEDED, rows[REASON]))
    ids = pc.if_else(has_id, rows["id"], "")
    raws = pc.if_else(is_deleted | is_superseded, ids, rows[RAW])
    return rows.drop_columns([REASON, RAW]).append_column(REASON, reasons).append_column(RAW, raws)


def _oldest_first(
    rows: pa.Table, codes: Array, is_deletion: Array, settings: DocumentsSettings
) -> tuple[Array, Array]:
    """The order by id, version, source and line. And in that order, whether a row ties with the one before."""
    places = [rows[SOURCE].to_numpy(), rows[LINE].to_numpy(), is_deletion]
    ranks = np.zeros(len(rows), np.int64)
    if settings.version:
        ranks = version_ranks(rows[VERSION], codes)
        # A deletion without a version takes the highest one that its id had until then.
        as_read = np.lexsort([*reversed(places), codes])
        floors = codes[as_read] * (len(rows) + 1)  # so that an id's maximum does not reach the next
        highest = np.empty_like(ranks)
        highest[as_read] = np.maximum.accumulate(floors + ranks[as_read]) - floors
        ranks = np.where(is_deletion & (ranks == 0), highest, ranks)

    keys = [codes, ranks, *places]
    order = order_of(rows, keys)
    return order, ~changes(*(key[order] for key in keys))


def _refuse_without_version(example: str, settings: DocumentsSettings) -> None:
    """Only the rows of a query can tie, since they have no lines."""
    if not settings.version:
        raise InputError(
            f'The query gives several rows with the id "{example}", and its rows have no order. '
            "Name the column that tells which is the latest: --set documents.version=COL"
        )
