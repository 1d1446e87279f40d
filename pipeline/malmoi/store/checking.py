"""Finds damaged and missing files by their checksums, and sets them aside so that the next build makes them again."""

import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from malmoi.errors import DamagedError
from malmoi.store.folder import Folder, read_output
from malmoi.store.manifest import Manifest, Output
from malmoi.store.writer import table_path
from malmoi.support.files import checksum


class Fault(NamedTuple):
    path: Path
    problem: str  # "damaged" or "missing"


def faults_of(folder: Folder, build: Manifest, checked: set[str]) -> Iterator[Fault]:
    """`checked` holds the fingerprints to pass over, and gains those of this build."""
    for listed in build.stages.values():
        if listed.fingerprint in checked:
            continue
        checked.add(listed.fingerprint)
        yield from faults_in(folder, listed)


def faults_in(folder: Folder, listed: Output) -> Iterator[Fault]:
    path = folder.output_path(listed)
    # An output that was made again holds the same rows, but maybe not the same bytes.
    output = read_output(path)
    if output is None:
        yield _fault(path / "output.json")
    for name, record in (output or listed).tables.items():
        file = table_path(path, name)
        if not file.is_file() or checksum(file) != record.sha256:
            yield _fault(file)


def was_modified(folder: Folder, output: Output) -> bool:
    """Whether a table was written to after its record, which comes last."""
    path = folder.output_path(output)
    finished = (path / "output.json").stat().st_mtime_ns
    return any(table_path(path, name).stat().st_mtime_ns > finished for name in output.tables)


def verify(folder: Folder) -> list[Fault]:
    """Needs the lock."""
    builds = folder.builds()
    readable = {folder.manifest_path(build.build) for build in builds}
    faults = [_fault(path) for path in folder.manifest_paths() if path not in readable]

    is_pointer_whole = True
    try:
        live = folder.live()
    except DamagedError:
        is_pointer_whole = False
        live = next((build for build in reversed(builds) if build.is_good), None)
        if not faults:  # else a damaged manifest explains it
            faults.append(_fault(folder.pointer))

    checked: set[str] = set()
    if live:
        faults += faults_of(folder, live, checked)
    # No later build makes again what only an earlier one held.
    beyond_repair: list[Fault] = []
    for build in builds:
        beyond_repair += faults_of(folder, build, checked)
    faults += beyond_repair
    lost_outputs = {fault.path.parent for fault in beyond_repair}

    for fault in faults:
        _set_aside(folder, fault.path)
    for build in builds:
        if any(folder.output_path(output) in lost_outputs for output in build.stages.values()):
            _set_aside(folder, folder.manifest_path(build.build))
    if not is_pointer_whole:
        folder.switch_to(live.build if live else None)
    return faults


def _set_aside(folder: Folder, path: Path) -> None:
    if path.exists():
        damaged = folder.path / "damaged"
        damaged.mkdir(exist_ok=True)
        path.replace(damaged / f"{uuid.uuid4().hex}-{path.name}")


def _fault(path: Path) -> Fault:
    return Fault(path, "damaged" if path.exists() else "missing")
