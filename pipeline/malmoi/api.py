"""`build`, `dry_run` and `load`."""

import os
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, cast

from malmoi.builds.gate import objections
from malmoi.corpus.crashes import known_crashes
from malmoi.errors import BuildHeldError, DamagedError, InputError
from malmoi.inputs.settings import DocumentsSettings
from malmoi.inputs.sources import Source, file_sources, frame_source
from malmoi.recipe import Recipe, make_recipe
from malmoi.show.build import Build
from malmoi.stages import STAGES, stages
from malmoi.store.folder import Folder
from malmoi.store.forecast import forecast
from malmoi.store.machine import Machine
from malmoi.store.planning import own_changes
from malmoi.store.progress import Watcher
from malmoi.store.runner import Run
from malmoi.store.stage import Stage, StartAgain
from malmoi.support.files import user_path

if TYPE_CHECKING:
    import pandas as pd

    Sources: TypeAlias = str | Path | Sequence[str | Path] | pd.DataFrame


def build(
    source: "Sources",
    *,
    out: str | Path | None = None,
    text: str | Sequence[str] | None = None,
    id: str | None = None,
    label: str | None = None,
    date: str | None = None,
    encoding: str | None = None,
    only: str | Sequence[str] | None = None,
    settings: Mapping[str, Any] | None = None,
    workers: int | None = None,
    memory: str | int | None = None,
    cluster: str | None = None,
    accept: bool = False,
    watcher: Watcher | None = None,
) -> Build:
    """Build from files, folders, globs, a recipe (`.toml`) or a DataFrame, and make the result live.

    `settings` is like `{"lm.order": 4}` or `{"lm": {"order": 4}}`. Arguments override a recipe.
    A build that the gate holds back raises `BuildHeldError`, unless `accept` is set.
    """
    flags = {
        "text": text,
        "id": id,
        "label": label,
        "date": date,
        "encoding": encoding,
        "only": only,
    }
    job = _job(
        source, settings, watcher, out=out, workers=workers, memory=memory, cluster=cluster, **flags
    )
    run, recipe = job.run, job.recipe
    with run.folder.writing():
        job.warn_of_full_analysis()
        while True:
            try:
                run.execute(job.stages(), recipe.stages, recipe.run.only)
                break
            except StartAgain as reason:
                run.watcher.warned(str(reason))
        manifest = run.conclude(
            lambda new, live: (
                [] if accept else list(objections(run.folder, recipe.gate, new, live))
            ),
            recipe.run.keep,
        )
        built = Build(run.folder, manifest, run)
    if manifest.held:
        built.close()
        raise BuildHeldError(
            f"Build {manifest.build} is kept, but has not gone live: {'; '.join(manifest.held)}. "
            f"If that is right, run: malmoi accept {shlex.quote(str(recipe.run.out))}",
            built.summary,
        )
    return built


def dry_run(
    source: "Sources",
    *,
    settings: Mapping[str, Any] | None = None,
    watcher: Watcher | None = None,
    **flags: Any,
) -> list[dict[str, str]]:
    """What `build` would do with the same arguments: stage, action (build, reuse or skip) and why."""
    job = _job(source, settings, watcher, **flags)
    job.warn_of_full_analysis()
    return [
        step._asdict()
        for step in forecast(job.run, job.stages(), job.recipe.stages, job.recipe.run.only)
    ]


def load(out: str | Path, *, build: str | None = None) -> Build:
    """Open the live build in a folder, or an earlier one by its id."""
    folder = Folder(out)
    while True:
        # A build may go live, and this one be pruned, between reading its name and opening its files.
        live = folder.live_id()
        try:
            opened = Build(folder, folder.manifest(build))
            if opened.is_whole or folder.live_id() == live:
                return opened
            opened.close()
        except DamagedError:
            if folder.live_id() == live:
                raise


@dataclass(frozen=True)
class _Job:
    recipe: Recipe
    sources: list[Source]
    run: Run

    def stages(self) -> list[Stage[Any]]:
        return stages(self.sources, known_crashes(self.run.folder.cache))

    def warn_of_full_analysis(self) -> None:
        live, name = self.run.folder.live(), "morphemes"
        if (
            live
            and live.has(name)
            and (changed := own_changes(STAGES[name], self.recipe.stages[name], live.stages[name]))
        ):
            self.run.watcher.warned(
                f"Changed since the live build: {', '.join(changed)}. Every text is analysed again."
            )


def _job(
    source: "Sources", settings: Mapping[str, Any] | None, watcher: Watcher | None, **flags: Any
) -> _Job:
    frame = source if hasattr(source, "columns") else None
    given = (
        [] if frame is not None else [source] if isinstance(source, str | os.PathLike) else source
    )
    paths = [os.fspath(path) for path in given]
    recipe_file = user_path(paths.pop(0)) if paths and paths[0].endswith(".toml") else None
    flags |= {"sources": paths or None, "out": flags.get("out") and os.fspath(flags["out"])}
    recipe = make_recipe(
        recipe_file, {**(settings or {}), **{k: v for k, v in flags.items() if v is not None}}
    )
    if not recipe.run.out:
        raise InputError("Name the folder to build into: pass --out FOLDER.")
    if frame is None and not recipe.run.sources:
        raise InputError('Name the files to build from. In a recipe: sources = ["reviews.csv"].')

    watcher = watcher or Watcher()
    if frame is not None:
        sources = [frame_source(frame)]
    else:
        sources, unknown = file_sources(
            recipe.run.sources, cast(DocumentsSettings, recipe.stages["documents"])
        )
        if unknown:
            watcher.warned(
                f"Left out {len(unknown):,} files in no known format, such as {unknown[0]}."
            )
    machine = Machine(recipe.run.workers, recipe.run.memory, recipe.run.cluster)
    return _Job(recipe, sources, Run(Folder(recipe.run.out), machine, watcher))
