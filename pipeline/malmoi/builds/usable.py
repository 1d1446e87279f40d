"""The tables of a build as this release may answer from them, whichever release wrote them."""

from collections.abc import Iterator, Mapping

from malmoi.errors import InputError, MalmoiError
from malmoi.stages import STAGES
from malmoi.store.manifest import Manifest, Output
from malmoi.store.tables import MemoryTable, Table, Tables

STAGE_OF_TABLE = {table: stage.name for stage in STAGES.values() for table in stage.writes}


def output_of(manifest: Manifest, stage: str) -> Output:
    """A stage's record, or an error that tells why the build lacks it."""
    if stage not in manifest.stages:
        raise InputError(
            f"This build has no {stage} stage. Build again without --only, or with --only {stage}."
        )
    if reason := manifest.stages[stage].skipped:
        raise InputError(f"The {stage} stage was skipped: {reason}.")
    return manifest.stages[stage]


def usable_output(manifest: Manifest, stage: str) -> Output:
    """The same, unless a later release wrote it: its tables may mean something else."""
    output = output_of(manifest, stage)
    if output.version > STAGES[stage].version:
        raise MalmoiError(
            f"A newer malmoi ({manifest.malmoi}) built the {stage} stage. Upgrade malmoi."
        )
    return output


class UsableTables(Mapping[str, Table]):
    """An output that is too old is made again in memory from the folder's other tables. The folder stays as it is."""

    def __init__(self, manifest: Manifest, stored: Tables) -> None:
        self._manifest = manifest
        self._stored = stored
        self._remade: dict[str, Tables] = {}

    def __getitem__(self, name: str) -> Table:
        stage = STAGES[STAGE_OF_TABLE[name]]
        is_lacking = stage.is_made_on_demand and not self._manifest.has(stage.name)
        settings = {} if is_lacking else usable_output(self._manifest, stage.name).settings
        if not is_lacking and not self._is_outdated(stage.name):
            # A table that the release did not have yet is empty.
            return self._stored.get(name) or MemoryTable(stage.writes[name].empty_table())
        if stage.name not in self._remade:
            chosen = stage.stored_settings(settings)
            for table in stage.columns_read(chosen).keys() - stage.optional:
                self[table]  # if one is missing, this says why
            self._remade[stage.name] = stage.without_store(self, chosen)
        return self._remade[stage.name][name]

    def __contains__(self, name: object) -> bool:
        return name in list(self)

    def __iter__(self) -> Iterator[str]:
        return (table for table, stage in STAGE_OF_TABLE.items() if self._manifest.has(stage))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def _is_outdated(self, name: str) -> bool:
        """Also where its input is: its rows would point into a table that has changed."""
        if not self._manifest.has(name):
            return False
        stage = STAGES[name]
        output = self._manifest.stages[name]
        if output.version < stage.oldest_usable:
            return True
        tables = {*stage.reads, *(column.partition(".")[0] for column in output.inputs)}
        upstream = {STAGE_OF_TABLE[table] for table in tables if table in STAGE_OF_TABLE}
        return any(map(self._is_outdated, upstream - {name}))
