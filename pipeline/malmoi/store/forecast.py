"""Tells what a run would build and why, without touching the output folder."""

import tempfile
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from malmoi.settings import Settings
from malmoi.store.folder import Folder
from malmoi.store.manifest import Output
from malmoi.store.planning import differing, own_changes, plan, with_needs
from malmoi.store.progress import Watcher
from malmoi.store.runner import Run
from malmoi.store.stage import Stage

_CHANGES_SHOWN = 5


class Forecast(NamedTuple):
    stage: str
    action: Literal["build", "reuse", "skip"]
    why: str = ""


def forecast(
    run: Run, stages: Sequence[Stage[Any]], settings: Mapping[str, Settings], only: Collection[str]
) -> Iterator[Forecast]:
    """The first stage does run, in a temporary folder: only its columns tell which other stages are affected."""
    wanted = with_needs(stages, settings, only)
    live = run.folder.live()
    unknown: dict[str, str] = {}  # table: the stage that would write it anew
    for stage in stages:
        stage_settings = settings[stage.name]
        previous = live.stages.get(stage.name) if live else None
        tables_read = stage.columns_read(stage_settings)
        upstream = [unknown[table] for table in tables_read if table in unknown]
        planned = None if upstream else plan(stage, stage_settings, run.outputs)

        if stage.name not in wanted:
            result = run.carry_over(stage, stage_settings, live)
            is_reused = result.state == "reused"
            yield Forecast(stage.name, "reuse" if is_reused else "skip", result.reason or "")
            continue

        stored = run.folder.find(planned) if planned else None
        if stored:
            run.outputs[stage.name] = stored
            yield Forecast(stage.name, "skip" if stored.skipped else "reuse", stored.skipped or "")
        elif planned is None and not upstream:
            yield Forecast(stage.name, "skip", "a stage that it needs is skipped")
        else:
            why = _why(stage, stage_settings, previous, planned, upstream)
            yield Forecast(stage.name, "build", why)
            if stage is stages[0]:
                run.outputs |= _trial_run(run, stage, stage_settings)
            else:
                unknown |= dict.fromkeys(stage.writes, stage.name)


def _why(
    stage: Stage[Any],
    settings: Settings,
    previous: Output | None,
    planned: Output | None,
    upstream: list[str],
) -> str:
    if previous is None:
        return "the live build does not have it"
    changed = own_changes(stage, settings, previous)
    if planned:
        changed += differing(planned.inputs, previous.inputs)
    if changed:
        listed = ", ".join(changed[:_CHANGES_SHOWN])
        if len(changed) > _CHANGES_SHOWN:
            listed += f" and {len(changed) - _CHANGES_SHOWN:,} more"
        return f"changed: {listed}"
    if upstream:
        names = " or ".join(dict.fromkeys(upstream))
        return f"if {names} comes out differently"
    return "a file of it is missing"


def _trial_run(run: Run, stage: Stage[Any], settings: Settings) -> dict[str, Output]:
    with tempfile.TemporaryDirectory() as path:
        folder = Folder(path)
        with folder.writing():
            trial = Run(folder, run.machine, Watcher())
            trial.execute([stage], {stage.name: settings}, only=())
    return trial.outputs
