"""Runs the stages: reuses what is stored, builds the rest, and publishes the result."""

import gc
import threading
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any

from malmoi.settings import Settings
from malmoi.store.cache import Cache
from malmoi.store.checking import faults_in, was_modified
from malmoi.store.digest import fingerprint
from malmoi.store.folder import Folder
from malmoi.store.machine import Machine, give_back_memory
from malmoi.store.manifest import Manifest, Output
from malmoi.store.planning import has_same_inputs, own_changes, plan, with_needs
from malmoi.store.progress import StageResult, Watcher
from malmoi.store.pruning import drop_unfinished, prune
from malmoi.store.schedule import Schedule, needs_of
from malmoi.store.stage import Batches, Context, Skip, Stage
from malmoi.store.tables import StoredTable, Tables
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
    _checks_reuse: bool = False
    _telling: threading.Lock = field(default_factory=threading.Lock)

    def execute(
        self, stages: Sequence[Stage[Any]], settings: Mapping[str, Settings], only: Collection[str]
    ) -> None:
        wanted = with_needs(stages, settings, only)
        live = self.folder.live()
        self.outputs = {}
        # A run with nothing to do makes nothing live, and is spared reading every file.
        is_whole_run = len(wanted) == len(stages)
        self._checks_reuse = not (live and is_whole_run and _is_up_to_date(live, stages, settings))
        seconds = {name: output.seconds for name, output in live.stages.items()} if live else {}
        schedule = Schedule(needs_of(stages, settings), seconds)
        by_name = {stage.name: stage for stage in stages}

        def work(name: str, is_alone: bool) -> None:
            if name in wanted:
                machine = self.machine if is_alone else self.machine.shared()
                result = self._ensure(by_name[name], settings[name], machine, schedule.check)
            else:
                result = self.carry_over(by_name[name], settings[name], live)
            self.results[name] = result
            self._tell(self.watcher.finished, name, result)

        with _without_cycle_collection():
            schedule.run(work, self.machine.stages_at_once if self._checks_reuse else 1)
        self.results = {name: self.results[name] for name in by_name}
        self.outputs = {name: self.outputs[name] for name in by_name if name in self.outputs}

    def conclude(self, gate: Gate, keep: int) -> Manifest:
        """Record the outputs as a build, make it live unless the gate objects, and prune."""
        folder = self.folder
        live = folder.live()
        builds = folder.builds()
        for build in builds:
            if build.held:  # nobody should accept one after this run
                folder.manifest_path(build.build).unlink()

        if live and _content(live.stages) == _content(self.outputs):
            if objections := gate(live, None):
                self.watcher.warned(
                    f"Nothing changed, but the live build fails the gate: {'; '.join(objections)}."
                )
            manifest = live.model_copy(update={"keep": keep})
        else:
            number = builds[-1].number + 1 if builds else 1
            manifest = _new_manifest(self.outputs, number, keep)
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
        planned = plan(stage, chosen, self.outputs.copy())
        stored = self._find(planned) if planned else None
        if planned and not stored and chosen == kept and has_same_inputs(planned, previous):
            stored = self._find(previous)  # only malmoi or a library has changed
        if stored is None:
            return StageResult("skipped", 0.0, "out of date, and not named in --only")
        self.outputs[stage.name] = stored
        return _result(stored, reused=True, seconds=0.0)

    def _ensure(
        self, stage: Stage[Any], settings: Settings, machine: Machine, check: Callable[[], None]
    ) -> StageResult:
        started = time.perf_counter()
        planned = plan(stage, settings, self.outputs.copy())  # other stages may add theirs
        if planned is None:
            return StageResult("skipped", 0.0, "a stage that it needs was skipped")
        stored = self._find(planned)
        output = stored or self._build(stage, settings, planned, machine, check)
        self.outputs[stage.name] = output
        return _result(output, reused=stored is not None, seconds=time.perf_counter() - started)

    def _find(self, planned: Output) -> Output | None:
        """The stored output to reuse, unless it is damaged."""
        stored = self.folder.find(planned)
        if stored is None or not (self._checks_reuse or was_modified(self.folder, stored)):
            return stored
        fault = next(faults_in(self.folder, stored), None)
        if fault:
            self._tell(self.watcher.warned, f"{fault.path} is {fault.problem}, and is not used.")
        return None if fault else stored

    def _build(
        self,
        stage: Stage[Any],
        settings: Settings,
        output: Output,
        machine: Machine,
        check: Callable[[], None],
    ) -> Output:
        def open_cache(key: object) -> Cache:
            output.caches.append(fingerprint(key))
            return self.folder.cache(key)

        def progress(done: float, total: float) -> None:
            check()
            self._tell(self.watcher.progressed, stage.name, done, total)

        self._tell(self.watcher.started, stage.name)
        drop_unfinished(self.folder, stage.name)
        started = time.perf_counter()
        tables: dict[str, StoredTable] = {}
        for earlier in self.outputs.copy().values():
            tables |= self.folder.open_tables(earlier)
        with (
            self.folder.draft() as draft,
            self.folder.draft() as scratch,
        ):
            machine = replace(machine, libraries=stage.libraries)
            context = Context(open_cache, scratch, machine, progress, counts=self.counts)
            context.earlier = self._earlier_tables(stage, settings) if stage.reuses else {}
            try:
                output.tables = write_tables(
                    _checked(stage.batches(tables, settings, context), check), draft
                )
            except Skip as skip:
                output.skipped = str(skip)
                for unfinished in draft.iterdir():
                    unfinished.unlink()
            output.notes = context.notes
            output.seconds = round(time.perf_counter() - started, 3)
            self.folder.keep(output, draft)
        if output.seconds > _SECONDS_WORTH_TIDYING and self.machine.is_short_of_memory():
            give_back_memory()
        return output

    def _earlier_tables(self, stage: Stage[Any], settings: Settings) -> Tables:
        live = self.folder.live()
        earlier = live.stages.get(stage.name) if live else None
        if (
            not earlier
            or own_changes(stage, settings, earlier)
            or any(faults_in(self.folder, earlier))
        ):
            return {}
        return self.folder.open_tables(earlier)

    def _tell(self, method: Callable[..., None], *arguments: object) -> None:
        """A watcher is called by one thread at a time."""
        with self._telling:
            method(*arguments)


def _checked(batches: Batches, check: Callable[[], None]) -> Batches:
    for batch in batches:
        check()
        yield batch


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


def _is_up_to_date(
    live: Manifest, stages: Sequence[Stage[Any]], settings: Mapping[str, Settings]
) -> bool:
    for stage in stages:
        planned = plan(stage, settings[stage.name], live.stages)
        stored = live.stages.get(stage.name)
        if (planned and planned.fingerprint) != (stored and stored.fingerprint):
            return False
    return True


def _new_manifest(outputs: dict[str, Output], number: int, keep: int) -> Manifest:
    now = datetime.now(UTC)
    return Manifest(
        build=f"{now:%Y%m%d-%H%M%S}-{_content(outputs)[:6]}",
        number=number,
        created=now.isoformat(),
        malmoi=version("malmoi"),
        stages=outputs,
        keep=keep,
    )


def _content(outputs: Mapping[str, Output]) -> str:
    return fingerprint({name: output.fingerprint for name, output in outputs.items()})


def _result(output: Output, *, reused: bool, seconds: float) -> StageResult:
    seconds = round(seconds, 3)
    if output.skipped:
        return StageResult("skipped", seconds, output.skipped)
    return StageResult("reused" if reused else "built", seconds, notes=tuple(output.notes))
