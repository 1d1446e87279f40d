"""Runs stages in order: reuses what is stored, builds the rest, and publishes the result."""

import gc
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from importlib.metadata import version
from typing import Any

from malmoi.settings import Settings
from malmoi.store.cache import Cache
from malmoi.store.digest import fingerprint
from malmoi.store.folder import Folder
from malmoi.store.machine import Machine, give_back_memory
from malmoi.store.manifest import Manifest, Output
from malmoi.store.planning import plan, with_needs
from malmoi.store.progress import StageResult, Watcher
from malmoi.store.pruning import drop_unfinished, prune
from malmoi.store.stage import Context, Skip, Stage
from malmoi.store.writer import write_tables

_SECONDS_WORTH_TIDYING = 1  # a quicker stage has left little behind

# Given a new build and the live one, the reasons why it should not go live.
Gate = Callable[[Manifest, Manifest | None], list[str]]


@dataclass
class Run:
    """One run of the stages, in a folder whose lock is held. `results` and `counts` tell what it did."""

    folder: Folder
    machine: Machine
    watcher: Watcher
    results: dict[str, StageResult] = field(default_factory=dict)
    counts: Counter[str] = field(default_factory=Counter)
    outputs: dict[str, Output] = field(default_factory=dict)

    def execute(
        self, stages: Sequence[Stage[Any]], settings: Mapping[str, Settings], only: Collection[str]
    ) -> None:
        wanted, live, self.outputs = with_needs(stages, only), self.folder.live(), {}
        for stage in stages:
            if stage.name in wanted:
                result = self._ensure(stage, settings[stage.name])
            else:
                result = self.carry_over(stage, settings[stage.name], live)
            self.results[stage.name] = result
            self.watcher.finished(stage.name, result)

    def conclude(self, gate: Gate, keep: int) -> Manifest:
        """Record the outputs as a build, make it live unless the gate objects, and prune."""
        folder, content = self.folder, _content(self.outputs)
        live, builds = folder.live(), folder.builds()
        for build in (
            build for build in builds if build.held
        ):  # nobody should accept one after this run
            folder.manifest_path(build.build).unlink()
        if live and _content(live.stages) == content:
            if objections := gate(live, None):
                self.watcher.warned(
                    f"Nothing changed, but the live build fails the gate: {'; '.join(objections)}."
                )
            manifest = live.model_copy(update={"keep": keep})
        else:
            now, number = datetime.now(UTC), builds[-1].number + 1 if builds else 1
            name = f"{now:%Y%m%d-%H%M%S}-{content[:6]}"
            manifest = Manifest(
                build=name,
                number=number,
                created=now.isoformat(),
                malmoi=version("malmoi"),
                stages=self.outputs,
                keep=keep,
            )
            manifest.held = gate(manifest, live)
        if manifest != live:
            folder.record(manifest)
            if not manifest.held:
                folder.switch_to(manifest.build)
        prune(folder, keep, is_unchanged=manifest == live)
        return manifest

    def carry_over(
        self, stage: Stage[Any], settings: Settings, live: Manifest | None
    ) -> StageResult:
        """A stage that was not asked for stays, with its own settings, while its inputs are unchanged."""
        previous = live.stages.get(stage.name) if live else None
        if previous is None:
            return StageResult("skipped", 0.0, "not named in --only")
        kept = stage.stored_settings(previous.settings)
        given = settings.model_dump(mode="json", exclude_unset=True)
        chosen = stage.stored_settings(previous.settings | given)
        planned = plan(stage, chosen, self.outputs)
        stored = self.folder.find(planned) if planned else None
        if planned and not stored and chosen == kept and planned.inputs == previous.inputs:
            stored = self.folder.find(previous)  # only malmoi or a library has changed
        if stored is None:
            return StageResult("skipped", 0.0, "out of date, and not named in --only")
        self.outputs[stage.name] = stored
        return _result(stored, reused=True, seconds=0.0)

    def _ensure(self, stage: Stage[Any], settings: Settings) -> StageResult:
        started = time.perf_counter()
        if (planned := plan(stage, settings, self.outputs)) is None:
            return StageResult("skipped", 0.0, "a stage that it needs was skipped")
        stored = self.folder.find(planned)
        self.outputs[stage.name] = output = stored or self._build(stage, settings, planned)
        return _result(output, reused=stored is not None, seconds=time.perf_counter() - started)

    def _build(self, stage: Stage[Any], settings: Settings, output: Output) -> Output:
        def open_cache(key: object) -> Cache:
            output.caches.append(fingerprint(key))
            return self.folder.cache(key)

        self.watcher.started(stage.name)
        drop_unfinished(self.folder, stage.name)
        started = time.perf_counter()
        tables = {
            n: t for done in self.outputs.values() for n, t in self.folder.open_tables(done).items()
        }
        progress = partial(self.watcher.progressed, stage.name)
        with (
            self.folder.draft() as draft,
            self.folder.draft() as scratch,
            _without_cycle_collection(),
        ):
            context = Context(open_cache, scratch, self.machine, progress, counts=self.counts)
            try:
                output.tables = write_tables(stage.batches(tables, settings, context), draft)
            except Skip as skip:
                output.skipped = str(skip)
                for unfinished in draft.iterdir():
                    unfinished.unlink()
            output.notes = context.notes
            output.seconds = round(time.perf_counter() - started, 3)
            self.folder.keep(output, draft)
        if output.seconds > _SECONDS_WORTH_TIDYING:
            give_back_memory()
        return output


@contextmanager
def _without_cycle_collection() -> Iterator[None]:
    """Stages make millions of tuples and no cycles. Looking for cycles among them can take half of the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _content(outputs: Mapping[str, Output]) -> str:
    return fingerprint({name: output.fingerprint for name, output in outputs.items()})


def _result(output: Output, *, reused: bool, seconds: float) -> StageResult:
    if output.skipped:
        return StageResult("skipped", round(seconds, 3), output.skipped)
    return StageResult(
        "reused" if reused else "built", round(seconds, 3), notes=tuple(output.notes)
    )
