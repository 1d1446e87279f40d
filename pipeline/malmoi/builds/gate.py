"""Decides whether a finished build may go live."""

from collections.abc import Iterator

import pyarrow as pa
from pydantic import Field

from malmoi.builds.finished import FinishedBuild
from malmoi.errors import DamagedError
from malmoi.inputs.dates import dates_of
from malmoi.settings import Settings
from malmoi.stages import STAGES
from malmoi.store.folder import Folder
from malmoi.store.manifest import Manifest

_ON_DEMAND = {name for name, stage in STAGES.items() if stage.is_made_on_demand}


class GateSettings(Settings):
    # The share of the live build's documents, terms, labels or dates that may be gone.
    max_lost: float = Field(default=0.5, ge=0, le=1)
    rewrites: dict[str, str] = Field(default_factory=dict)  # query: what it must become


def objections(
    folder: Folder, settings: GateSettings, new: Manifest, live: Manifest | None
) -> Iterator[str]:
    if live:
        yield from _losses(new, live, settings.max_lost)
        yield from _lost_columns(folder, new, live, settings.max_lost)
    if settings.rewrites:
        yield from _wrong_rewrites(folder, new, settings.rewrites)


def _losses(new: Manifest, live: Manifest, max_lost: float) -> Iterator[str]:
    least_share = 1 - max_lost
    if new.documents < least_share * live.documents:
        yield f"it has {new.documents:,} documents, and the live build has {live.documents:,}"
    elif _terms_are_comparable(new, live):
        # An export in a wrong encoding keeps its rows, and turns their text into question marks.
        new_terms = new.stages["terms"].tables["terms"].rows
        live_terms = live.stages["terms"].tables["terms"].rows
        if new_terms < least_share * live_terms:
            yield f"its text has {new_terms:,} terms, and the live build's has {live_terms:,}"

    lost_stages = [stage for stage in live.stages if live.has(stage) and not new.has(stage)]
    lost_stages = [stage for stage in lost_stages if stage not in _ON_DEMAND]
    if lost_stages:
        yield f"it lacks stages that the live build has: {', '.join(lost_stages)}"


def _lost_columns(folder: Folder, new: Manifest, live: Manifest, max_lost: float) -> Iterator[str]:
    """An export whose dates change their form, or whose labels are blank, keeps all its rows."""
    for column in ("label", "date"):
        try:
            now, before = (_share_with(folder, build, column) for build in (new, live))
        except DamagedError:  # a damaged live build must not keep its successor back
            return
        if now < (1 - max_lost) * before:
            yield f"{now:.0%} of its documents have a {column}, and {before:.0%} of the live build's"


def _share_with(folder: Folder, build: Manifest, column: str) -> float:
    with FinishedBuild(folder, build) as opened:
        documents = opened.stored("documents")
        if column not in documents.columns:
            return 0.0
        values = documents.read(column)[column]
    if column == "date":  # it is text where the column was only kept
        values = dates_of(values.cast(pa.large_string()))
    return float(1 - values.null_count / len(values))


def _terms_are_comparable(new: Manifest, live: Manifest) -> bool:
    if not (new.has("terms") and live.has("terms")):
        return False
    return new.stages["terms"].settings == live.stages["terms"].settings


def _wrong_rewrites(folder: Folder, new: Manifest, rewrites: dict[str, str]) -> Iterator[str]:
    if not new.has("rewrite"):
        yield "it has no rewrite stage to check gate.rewrites with"
        return
    with FinishedBuild(folder, new) as build:
        rewritten = {query: build.rewrite(query)["rewritten"] for query in rewrites}
    for query, expected in rewrites.items():
        if rewritten[query] != expected:
            yield f'it rewrites "{query}" as "{rewritten[query]}", not as "{expected}"'
