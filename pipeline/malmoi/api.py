"""`build`, `dry_run` and `load`."""

import os
import shlex
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from malmoi.builds.gate import objections
from malmoi.corpus.crashes import known_crashes
from malmoi.errors import BuildHeldError, DamagedError, InputError, MalmoiError
from malmoi.inputs.downloads import Downloads
from malmoi.inputs.remote import remote_sources
from malmoi.inputs.settings import DocumentsSettings
from malmoi.inputs.sources import Source, file_sources, frame_source
from malmoi.inputs.urls import hiding_credentials, scheme_of
from malmoi.recipe import Recipe, make_recipe
from malmoi.show.build import Build
from malmoi.stages import STAGES, stages
from malmoi.store.folder import Folder
from malmoi.store.forecast import forecast
from malmoi.store.machine import Machine
from malmoi.store.manifest import Manifest
from malmoi.store.planning import own_changes
from malmoi.store.progress import Watcher
from malmoi.store.runner import Run
from malmoi.store.stage import Stage, StartAgain
from malmoi.support.files import user_path

if TYPE_CHECKING:
    import pandas as pd

    type Sources = str | Path | Sequence[str | Path] | pd.DataFrame

_MOST_STARTS = 5  # of one run, whose stages may ask to start again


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
    """Build from files, folders, globs, URLs, a recipe (`.toml`) or a DataFrame, and make the result live.

    `settings` is like `{"lm.order": 4}` or `{"lm": {"order": 4}}`. Arguments override a recipe.
    A build that the gate holds back raises `BuildHeldError`, unless `accept` is set.
    """
    job = _prepare_job(
        source,
        settings,
        watcher,
        out=out,
        workers=workers,
        memory=memory,
        cluster=cluster,
        text=text,
        id=id,
        label=label,
        date=date,
        encoding=encoding,
        only=only,
    )
    run = job.run
    recipe = job.recipe

    def gate(new: Manifest, live: Manifest | None) -> list[str]:
        if accept:
            return []
        return list(objections(run.folder, recipe.gate, new, live))

    with run.folder.writing():
        job.warn_of_full_analysis()
        with run.folder.draft() as scratch:
            job.execute(job.sources(scratch))
        manifest = run.conclude(gate, recipe.run.keep)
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
    """What `build` would do with the same arguments.

    Each step has a stage, an action (build, reuse or skip) and why.
    """
    job = _prepare_job(source, settings, watcher, **flags)
    job.warn_of_full_analysis()
    with tempfile.TemporaryDirectory() as scratch:
        sources = job.sources(Path(scratch), is_dry_run=True)
        steps = forecast(job.run, job.stages(sources), job.recipe.stages, job.recipe.run.only)
        return [step._asdict() for step in steps]


def load(out: str | Path, *, build: str | None = None) -> Build:
    """Open the live build in a folder, or an earlier one by its id."""
    folder = Folder(out)
    while True:
        # Between reading this build's name and opening its files,
        # another may go live and this one be pruned. Then try again.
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
    local_sources: list[Source]
    urls: list[str] = field(repr=False)  # they may hold credentials
    run: Run

    def sources(self, scratch: Path, *, is_dry_run: bool = False) -> list[Source]:
        """This runs the query and downloads what is new. They can be read while `scratch` lasts."""
        settings = cast(DocumentsSettings, self.recipe.stages["documents"])
        downloads = Downloads(self.run.folder.path / "downloads", scratch, is_read_only=is_dry_run)
        remote = remote_sources(self.urls, settings, downloads, scratch, self.run.watcher.warned)
        # A later source corrects an earlier one. The query's name comes before s3://.
        return [*sorted(remote, key=lambda source: source.name), *self.local_sources]

    def stages(self, sources: list[Source]) -> list[Stage[Any]]:
        """With --only, a stage that was asked for earlier may stay as it is."""
        live = self.run.folder.live()
        asked = {*self.recipe.named, *(live.stages if live and self.recipe.run.only else ())}
        every = stages(sources, known_crashes(self.run.folder.cache))
        return [stage for stage in every if not stage.is_opt_in or stage.name in asked]

    def execute(self, sources: list[Source]) -> None:
        for _ in range(_MOST_STARTS):
            try:
                self.run.execute(self.stages(sources), self.recipe.stages, self.recipe.run.only)
                return
            except StartAgain as reason:
                self.run.watcher.warned(str(reason))
        raise MalmoiError(
            f"The files in {self.run.folder.path / 'cache'} keep going missing or cannot be read. "
            "Check the disk, then build again. The live build is unchanged."
        )

    def warn_of_full_analysis(self) -> None:
        stage = "morphemes"
        live = self.run.folder.live()
        if not live or not live.has(stage):
            return
        changed = own_changes(STAGES[stage], self.recipe.stages[stage], live.stages[stage])
        if changed:
            self.run.watcher.warned(
                f"Changed since the live build: {', '.join(changed)}. Every text is analysed again."
            )


@hiding_credentials()
def _prepare_job(
    source: "Sources", settings: Mapping[str, Any] | None, watcher: Watcher | None, **flags: Any
) -> _Job:
    is_frame = hasattr(source, "columns")  # isinstance would have to import pandas
    paths = [] if is_frame else _as_paths(source)
    recipe = _recipe_from(paths, settings or {}, flags)
    if not recipe.run.out:
        raise InputError("Name the folder to build into: pass --out FOLDER.")

    watcher = watcher or Watcher()
    sources = [frame_source(source)] if is_frame else _find_files(recipe, watcher)
    urls = [] if is_frame else [given for given in recipe.run.sources if scheme_of(given)]
    machine = Machine(recipe.run.workers, recipe.run.memory, recipe.run.cluster)
    run = Run(Folder(recipe.run.out), machine, watcher)
    return _Job(recipe, sources, urls, run)


def _as_paths(source: "Sources") -> list[str]:
    if isinstance(source, str | os.PathLike):
        return [os.fspath(source)]
    return [os.fspath(path) for path in source]


def _recipe_from(paths: list[str], settings: Mapping[str, Any], flags: Mapping[str, Any]) -> Recipe:
    """The first path may be a recipe file. `settings` override it, and `flags` override both."""
    recipe_file = None
    if paths and paths[0].endswith(".toml") and not scheme_of(paths[0]):
        recipe_file = user_path(paths[0])
        paths = paths[1:]

    flags = {**flags, "sources": paths or None}
    if flags.get("out"):
        flags["out"] = os.fspath(flags["out"])
    given = {name: value for name, value in flags.items() if value is not None}
    return make_recipe(recipe_file, {**settings, **given})


def _find_files(recipe: Recipe, watcher: Watcher) -> list[Source]:
    if not recipe.run.sources:
        raise InputError('Name the files to build from. In a recipe: sources = ["reviews.csv"].')
    paths = [given for given in recipe.run.sources if not scheme_of(given)]
    if not paths:
        return []
    settings = cast(DocumentsSettings, recipe.stages["documents"])
    sources, unknown = file_sources(paths, settings)
    if unknown:
        watcher.warned(f"Left out {len(unknown):,} files in no known format, such as {unknown[0]}.")
    return sources
