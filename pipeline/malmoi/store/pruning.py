"""Removes old builds and whatever only they needed. It deletes by name, so other people's files stay."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import pyarrow as pa

from malmoi.store.cache import KEYS_TABLE
from malmoi.store.folder import Folder, read_output
from malmoi.store.manifest import Manifest
from malmoi.store.writer import table_path

_FINGERPRINT = re.compile("[0-9a-f]{24}")
_SET_ASIDE = re.compile("[0-9a-f]{32}-.+")


def prune(folder: Folder, keep: int, *, is_unchanged: bool = False) -> list[str]:
    """Keep the live build, the newest others up to `keep` in all, and a newer one that is held. Names the rest."""
    live, builds = folder.live(), folder.builds()
    if live is None and not builds:
        return []  # an unfinished first build, which the next run resumes
    others = sorted(
        (build for build in builds if not build.held and build != live),
        key=lambda build: build.is_good,
    )
    kept = [
        *filter(None, [live]),
        *others[::-1][: keep - bool(live)],
        *(build for build in builds[-1:] if build.held),
    ]
    removed = [build.build for build in builds if build not in kept]
    for name in removed:
        folder.manifest_path(name).unlink()

    unneeded = _unneeded(folder, "*", kept)
    if (
        unneeded or not is_unchanged
    ):  # the slow part. It comes first, so that a kill leaves a sign that it is due.
        _prune_caches(folder, kept)
    _remove_outputs(unneeded, builds)
    aside = folder.path / "damaged"
    _remove([path for path in aside.glob("*") if _SET_ASIDE.fullmatch(path.name)], aside)
    return removed


def drop_unfinished(folder: Folder, stage: str) -> None:
    """Remove what failed runs left of a stage, so that one failing night after another does not fill the disk."""
    builds = folder.builds()
    _remove_outputs(_unneeded(folder, stage, builds), builds)


def _unneeded(folder: Folder, stages: str, kept: Sequence[Manifest]) -> list[Path]:
    needed = {folder.output_path(output) for build in kept for output in build.stages.values()}
    return [
        path
        for path in folder.path.glob(f"stages/{stages}/*")
        if path not in needed and _FINGERPRINT.fullmatch(path.name)
    ]


def _remove_outputs(paths: Sequence[Path], known: Sequence[Manifest]) -> None:
    tables = {
        table for build in known for output in build.stages.values() for table in output.tables
    }
    for path in paths:
        names = output.tables if (output := read_output(path)) else tables
        _remove([*(table_path(path, table) for table in names), path / "output.json"], path)


def _prune_caches(folder: Folder, kept: Sequence[Manifest]) -> None:
    outputs = {output.fingerprint: output for build in kept for output in build.stages.values()}
    users = defaultdict(list)
    for output in outputs.values():
        for name in output.caches:
            users[name].append(folder.open_tables(output).get(KEYS_TABLE))
    for path in folder.path.glob("cache/*"):
        if not _FINGERPRINT.fullmatch(path.name):
            continue
        cache, tables = folder.cache_named(path.name), users[path.name]
        if not tables:
            cache.clear()
        elif all(table and table.is_there for table in tables):
            cache.retain(
                pa.chunked_array(
                    [c for table in tables if table for c in table.read()["key"].chunks]
                )
            )


def _remove(files: Sequence[Path], folder: Path) -> None:
    # Windows refuses while a reader has a file open; the next pruning tries again.
    with suppress(OSError):
        for path in files:
            path.unlink(missing_ok=True)
        folder.rmdir()
