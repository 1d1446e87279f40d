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


class Forecast(NamedTuple):
    stage: str
    action: Literal["build", "reuse", "skip"]
    why: str = ""


def forecast(
    run: Run, stages: Sequence[Stage[Any]], settings: Mapping[str, Settings], only: Collection[str]
) -> Iterator[Forecast]:
    """The first stage does run, in a temporary folder: only its columns tell which other stages are affected."""
    wanted, live = with_needs(stages, only), run.folder.live()
    unknown: dict[str, str] = {}  # table: the stage that would write it anew
    for stage in stages:
        own, previous = settings[stage.name], live.stages.get(stage.name) if live else None
        upstream = [unknown[table] for table in stage.columns_read(own) if table in unknown]
        planned = None if upstream else plan(stage, own, run.outputs)
        if stage.name not in wanted:
            result = run.carry_over(stage, own, live)
            yield Forecast(
                stage.name, "reuse" if result.state == "reused" else "skip", result.reason or ""
            )
        elif planned and (stored := run.folder.find(planned)):
            run.outputs[stage.name] = stored
            yield Forecast(stage.name, "skip" if stored.skipped else "reuse", stored.skipped or "")
        elif planned is None and not upstream:
            yield Forecast(stage.name, "skip", "a stage that it needs is skipped")
        else:
            yield Forecast(stage.name, "build", _why(stage, own, previous, planned, upstream))
            if stage is stages[0]:
                run.outputs |= _tried(run, stage, own)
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
    changed = own_changes(stage, settings, previous) + (
        differing(planned.inputs, previous.inputs) if planned else []
    )
    if changed:
        return f"changed: {', '.join(changed[:5])}" + (
            f" and {len(changed) - 5:,} more" if len(changed) > 5 else ""
        )
    return (
        f"if {' or '.join(dict.fromkeys(upstream))} comes out differently"
        if upstream
        else "a file of it is missing"
    )


def _tried(run: Run, stage: Stage[Any], settings: Settings) -> dict[str, Output]:
    with tempfile.TemporaryDirectory() as path, (folder := Folder(path)).writing():
        trial = Run(folder, run.machine, Watcher())
        trial.execute([stage], {stage.name: settings}, ())
    return trial.outputs
