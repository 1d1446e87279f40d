"""Decides whether a finished build may go live."""

from collections.abc import Iterator

from pydantic import Field

from malmoi.builds.finished import FinishedBuild
from malmoi.settings import Settings
from malmoi.store.folder import Folder
from malmoi.store.manifest import Manifest


class GateSettings(Settings):
    # The share of the live build's documents or terms that may be gone.
    max_lost: float = Field(default=0.5, ge=0, le=1)
    rewrites: dict[str, str] = Field(default_factory=dict)  # query: what it must become


def objections(
    folder: Folder, settings: GateSettings, new: Manifest, live: Manifest | None
) -> Iterator[str]:
    if live and new.documents < (1 - settings.max_lost) * live.documents:
        yield f"it has {new.documents:,} documents, and the live build has {live.documents:,}"
    elif (
        live
        and (terms := _comparable_terms(new, live))
        and terms[0] < (1 - settings.max_lost) * terms[1]
    ):
        yield "its text has {:,} terms, and the live build's has {:,}".format(*terms)
    if live and (
        lost := [stage for stage in live.stages if live.has(stage) and not new.has(stage)]
    ):
        yield f"it lacks stages that the live build has: {', '.join(lost)}"
    if settings.rewrites and not new.has("rewrite"):
        yield "it has no rewrite stage to check gate.rewrites with"
    elif settings.rewrites:
        with FinishedBuild(folder, new) as build:
            rewritten = {query: build.rewrite(query)["rewritten"] for query in settings.rewrites}
        for query, expected in settings.rewrites.items():
            if (found := rewritten[query]) != expected:
                yield f'it rewrites "{query}" as "{found}", not as "{expected}"'


def _comparable_terms(new: Manifest, live: Manifest) -> tuple[int, int] | None:
    """An export in a wrong encoding keeps its rows, and turns their text into question marks."""
    if (
        not (new.has("terms") and live.has("terms"))
        or new.stages["terms"].settings != live.stages["terms"].settings
    ):
        return None
    return new.stages["terms"].tables["terms"].rows, live.stages["terms"].tables["terms"].rows
