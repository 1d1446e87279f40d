"""Works out a stage's fingerprint before it runs, and why it differs from the live build's."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from malmoi.settings import Settings
from malmoi.store.digest import fingerprint
from malmoi.store.manifest import Output, TableRecord
from malmoi.store.stage import Stage
from malmoi.support.files import checksum
from malmoi.support.optional import installed_version


def plan(stage: Stage[Any], settings: Settings, outputs: Mapping[str, Output]) -> Output | None:
    """The output's record before it has tables, or None if an input is missing."""
    records: dict[str, TableRecord] = {}
    for output in outputs.values():
        records |= output.tables

    inputs = {}
    for table, columns in stage.columns_read(settings).items():
        if table in records:
            for column in columns:
                inputs[f"{table}.{column}"] = records[table].columns.get(column, "absent")
        elif table not in stage.optional:
            return None
    inputs.update(stage.outside)

    decisive = _own_part(stage, settings)
    decisive["stage"] = stage.name
    decisive["inputs"] = inputs
    return Output(fingerprint=fingerprint(decisive), **decisive)


def own_changes(stage: Stage[Any], settings: Settings, previous: Output) -> list[str]:
    """What differs from an earlier output, apart from the input."""
    now = _own_part(stage, settings)
    changed = [f"{stage.name}.{key}" for key in differing(now["settings"], previous.settings)]
    for library in differing(now["libraries"], previous.libraries):
        changed.append(f"the version of {library}")
    if stage.version != previous.version:
        changed.append("malmoi's method")
    return changed


def has_same_inputs(planned: Output, previous: Output) -> bool:
    """A later version of a stage may read more than the earlier one did."""
    if planned.version > previous.version:
        return previous.inputs.items() <= planned.inputs.items()
    return previous.inputs == planned.inputs


def differing(first: Mapping[str, Any], second: Mapping[str, Any]) -> list[str]:
    return [key for key in {**first, **second} if first.get(key) != second.get(key)]


def with_needs(
    stages: Sequence[Stage[Any]], settings: Mapping[str, Settings], names: Collection[str]
) -> set[str]:
    """The named stages and those before them. No names means all."""
    writer_of = {table: stage.name for stage in stages for table in stage.writes}
    wanted = set(names or writer_of.values())
    for stage in reversed(stages):
        if stage.name in wanted:
            tables = stage.columns_read(settings[stage.name])
            wanted.update(writer_of[table] for table in tables)
    return wanted


def _own_part(stage: Stage[Any], settings: Settings) -> dict[str, Any]:
    libraries = {library: installed_version(library) for library in stage.libraries}
    libraries |= {path.name: checksum(path) for path in stage.data_files}
    return {
        "version": stage.version,
        "settings": settings.model_dump(mode="json"),
        "libraries": libraries,
    }
