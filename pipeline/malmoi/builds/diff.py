"""What changed between two builds."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from malmoi.builds.finished import FinishedBuild
from malmoi.errors import InputError
from malmoi.store.folder import Folder

_LEAST_RISE = 2  # standard deviations


def diff(
    out: str | Path,
    old: str | None = None,
    new: str | None = None,
    *,
    queries: Iterable[str] = (),
    k: int = 20,
) -> dict[str, Any]:
    """What changed from the build `old` to the build `new`.

    `ids` lists all documents that were added, removed and edited, and `documents` counts them.
    By default `new` is the newest build if that is held back, and otherwise the live one.
    `old` is then the live one or, if that is the same, the one before it.
    """
    folder = Folder(out)
    live = folder.manifest()
    newest = folder.builds()[-1]
    if new:
        after = folder.manifest(new)
    elif newest.held:
        after = newest
    else:
        after = live
    if not old:
        old = live.build if after.held else folder.before(after)
    if old is None:
        raise InputError(f"{folder.path} keeps no build before {after.build} to compare it with.")
    with (
        FinishedBuild(folder, folder.manifest(old)) as first,
        FinishedBuild(folder, after) as second,
    ):
        return between(first, second, queries, k)


def between(
    old: FinishedBuild, new: FinishedBuild, queries: Iterable[str] = (), k: int = 20
) -> dict[str, Any]:
    ids = _changed_ids(old, new)
    sizes = {"old": old.manifest.documents, "new": new.manifest.documents}
    counts = sizes | {kind: len(found) for kind, found in ids.items()}
    changes: dict[str, Any] = {"old": old.id, "new": new.id, "documents": counts, "ids": ids}
    if old.has("terms") and new.has("terms"):
        changes["terms"] = _terms(old, new, k)
    changes["rewrites"] = _rewrites(old, new, queries)
    return changes


def _changed_ids(old: FinishedBuild, new: FinishedBuild) -> dict[str, list[str]]:
    """Without --id an edited text has a new id, and counts as removed and added."""
    before = _hashed_documents(old)
    after = _hashed_documents(new)

    # The documents that both builds hold, in the same order.
    old_rows = pc.index_in(after["id"], value_set=before["id"])
    was = before.take(old_rows.drop_null())
    now = after.filter(old_rows.is_valid())

    is_edited = pc.not_equal(was["content"], now["content"])
    ids = {
        "added": after["id"].filter(old_rows.is_null()),
        "removed": before["id"].filter(pc.invert(pc.is_in(before["id"], now["id"]))),
        "edited": now["id"].filter(is_edited),
    }
    return {kind: sorted(found.to_pylist()) for kind, found in ids.items()}


def _hashed_documents(build: FinishedBuild) -> pa.Table:
    """Each id with a hash of its text and label, since the texts may not fit in memory.

    The hashes differ from one process to the next.
    """
    tables = []
    for shard in build.stored("documents").shards("id", "text", "label"):
        texts = shard["text"].cast(pa.large_binary()).to_numpy()
        labels = shard["label"].fill_null("").to_numpy()
        hashes = np.fromiter(map(hash, zip(texts, labels, strict=True)), np.int64, len(shard))
        tables.append(pa.table({"id": shard["id"], "content": hashes}))
    return pa.concat_tables(tables)


def _terms(old: FinishedBuild, new: FinishedBuild, k: int) -> dict[str, Any]:
    was = old.stored("vocabulary").read("term", "count").rename_columns(["term", "old"])
    now = new.stored("vocabulary").read("term", "count").rename_columns(["term", "new"])
    # Arrow joins long lists of strings far faster than pandas.
    joined = was.join(now, "term", join_type="full outer").sort_by("term")
    counts = joined.to_pandas().fillna(0).astype({"old": int, "new": int})
    before = counts["old"]
    after = counts["new"]

    # How many standard deviations above what the collection's growth alone would give.
    expected = before * after.sum() / max(before.sum(), 1)
    rise = (after - expected) / np.sqrt(expected + 1)
    is_rising = (before > 0) & (after > before) & (rise >= _LEAST_RISE)

    scores_by_kind = {
        "new": after[before == 0],
        "vanished": before[after == 0],
        "rising": rise[is_rising],
    }
    changes = {}
    for kind, scores in scores_by_kind.items():
        top = scores.sort_values(ascending=False, kind="stable").index[:k]
        changes[kind] = counts.loc[top].to_dict("records")
    changes["totals"] = {kind: len(scores) for kind, scores in scores_by_kind.items()}
    return changes


def _rewrites(
    old: FinishedBuild, new: FinishedBuild, queries: Iterable[str]
) -> list[dict[str, str]]:
    changed = []
    for query in dict.fromkeys(queries):  # each once, in order
        was = old.rewrite(query)["rewritten"]
        now = new.rewrite(query)["rewritten"]
        if was != now:
            changed.append({"query": query, "old": was, "new": now})
    return changed
