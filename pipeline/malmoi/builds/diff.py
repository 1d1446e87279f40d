"""What changed between two builds."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow.compute as pc

from malmoi.builds.finished import FinishedBuild
from malmoi.errors import InputError
from malmoi.store.folder import Folder


def diff(
    out: str | Path,
    old: str | None = None,
    new: str | None = None,
    *,
    queries: Iterable[str] = (),
    k: int = 20,
) -> dict[str, Any]:
    """By default `new` is the newest build, and `old` the live one or, if that is the same, the one before it."""
    folder = Folder(out)
    live = folder.manifest()
    newest = folder.builds()[-1]
    after = folder.manifest(new) if new else newest if newest.held else live
    if (old := old or (live.build if after.held else folder.before(after))) is None:
        raise InputError(f"{folder.path} keeps no build before {after.build} to compare it with.")
    with (
        FinishedBuild(folder, folder.manifest(old)) as first,
        FinishedBuild(folder, after) as second,
    ):
        return between(first, second, queries, k)


def between(
    old: FinishedBuild, new: FinishedBuild, queries: Iterable[str] = (), k: int = 20
) -> dict[str, Any]:
    found: dict[str, Any] = {"old": old.id, "new": new.id, "documents": _documents(old, new)}
    if old.has("terms") and new.has("terms"):
        found["terms"] = _terms(old, new, k)
    results = (
        (query, *(build.rewrite(query)["rewritten"] for build in (old, new)))
        for query in dict.fromkeys(queries)
    )
    found["rewrites"] = [
        {"query": query, "old": was, "new": now} for query, was, now in results if was != now
    ]
    return found


def _documents(old: FinishedBuild, new: FinishedBuild) -> dict[str, int]:
    """By id. Without --id an edited text has a new id, and counts as removed and added."""
    before, after = (build.stored("documents").read("id", "text", "label") for build in (old, new))
    places = pc.index_in(after["id"], value_set=before["id"])
    was, now = before.take(places.drop_null()), after.filter(places.is_valid())
    differs = pc.or_(
        *(
            pc.not_equal(was[name].fill_null(""), now[name].fill_null(""))
            for name in ("text", "label")
        )
    )
    edited = pc.sum(differs, min_count=0).as_py()
    counts = {"added": len(after) - len(now), "removed": len(before) - len(now), "edited": edited}
    return {"old": len(before), "new": len(after), **counts}


def _terms(old: FinishedBuild, new: FinishedBuild, k: int) -> dict[str, Any]:
    was, now = (build.stored("vocabulary").read("term", "count") for build in (old, new))
    # Arrow joins long lists of strings far faster than pandas.
    joined = was.rename_columns(["term", "old"]).join(
        now.rename_columns(["term", "new"]), "term", join_type="full outer"
    )
    counts = joined.sort_by("term").to_pandas().fillna(0).astype({"old": int, "new": int})
    before, after = counts["old"], counts["new"]
    expected = counts["old"] * after.sum() / max(before.sum(), 1)
    # How many standard deviations above what the collection's growth alone would give.
    rise = ((counts["new"] - expected) / np.sqrt(expected + 1))[
        (counts["old"] > 0) & (counts["new"] > counts["old"])
    ]
    lists = {"new": after[before == 0], "vanished": before[after == 0], "rising": rise[rise >= 2]}
    best = {
        name: values.sort_values(ascending=False, kind="stable").index[:k]
        for name, values in lists.items()
    }
    rows = {name: counts.loc[index].to_dict("records") for name, index in best.items()}
    return {**rows, "totals": {name: len(terms) for name, terms in lists.items()}}
