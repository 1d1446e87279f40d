"""Finds damaged and missing files by their checksums, and sets them aside so that the next build makes them again."""

import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from malmoi.errors import DamagedError
from malmoi.store.folder import Folder, read_output
from malmoi.store.manifest import Manifest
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
        path = folder.output_path(listed)
        # An output that was made again holds the same rows, but maybe not the same bytes.
        if (output := read_output(path)) is None:
            yield _fault(path / "output.json")
        for name, record in (output or listed).tables.items():
            if not (file := table_path(path, name)).is_file() or checksum(file) != record.sha256:
                yield _fault(file)


def verify(folder: Folder) -> list[Fault]:
    """Needs the lock."""
    builds, checked = folder.builds(), set[str]()
    readable = {folder.manifest_path(build.build) for build in builds}
    faults = [_fault(path) for path in folder.manifest_paths() if path not in readable]
    try:
        live, is_pointer_whole = folder.live(), True
    except DamagedError:
        live, is_pointer_whole = (
            next((build for build in reversed(builds) if build.is_good), None),
            False,
        )
        faults = faults or [_fault(folder.pointer)]
    faults += faults_of(folder, live, checked) if live else []
    # No later build makes again what only an earlier one held.
    beyond_repair = [fault for build in builds for fault in faults_of(folder, build, checked)]
    lost = {fault.path.parent for fault in beyond_repair}
    dropped = [
        build
        for build in builds
        if not lost.isdisjoint(map(folder.output_path, build.stages.values()))
    ]
    faults += beyond_repair
    for path in [
        *(fault.path for fault in faults),
        *(folder.manifest_path(build.build) for build in dropped),
    ]:
        if path.exists():
            (folder.path / "damaged").mkdir(exist_ok=True)
            path.replace(folder.path / "damaged" / f"{uuid.uuid4().hex}-{path.name}")
    if not is_pointer_whole:
        folder.switch_to(live.build if live else None)
    return faults


def _fault(path: Path) -> Fault:
    return Fault(path, "damaged" if path.exists() else "missing")
