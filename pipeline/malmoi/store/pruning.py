"""Removes old builds and whatever only they needed. It deletes by name, so other people's files stay."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from malmoi.store.cache import KEYS_TABLE
from malmoi.store.folder import Folder, read_output
from malmoi.store.manifest import Manifest, Output
from malmoi.store.writer import table_path

_FINGERPRINT = re.compile("[0-9a-f]{24}")
_SET_ASIDE = re.compile("[0-9a-f]{32}-.+")


def prune(folder: Folder, keep: int, *, is_unchanged: bool = False) -> list[str]:
    """Keep the live build, the newest others up to `keep` in all, and a newer one that is held. Names the rest."""
    live = folder.live()
    builds = folder.builds()
    if live is None and not builds:
        return []  # an unfinished first build, which the next run resumes
    kept = _builds_to_keep(builds, live, keep)
    removed = [build.build for build in builds if build not in kept]
    for name in removed:
        folder.manifest_path(name).unlink()

    unneeded = _unneeded(folder, "*", kept)
    # The slow part comes first, so that a kill leaves a sign that it is due.
    if unneeded or not is_unchanged:
        _prune_caches(folder, kept)
    _remove_outputs(unneeded, builds)

    damaged = folder.path / "damaged"
    set_aside = [path for path in damaged.glob("*") if _SET_ASIDE.fullmatch(path.name)]
    _remove(set_aside, damaged)
    return removed


def drop_unfinished(folder: Folder, stage: str) -> None:
    """Remove what failed runs left of a stage, so that one failing night after another does not fill the disk."""
    builds = folder.builds()
    _remove_outputs(_unneeded(folder, stage, builds), builds)


def _builds_to_keep(builds: Sequence[Manifest], live: Manifest | None, keep: int) -> list[Manifest]:
    kept = [live] if live else []
    others = [build for build in reversed(builds) if not build.held and build != live]
    others.sort(key=lambda build: not build.is_good)  # the good ones first, each newest first
    kept += others[: keep - len(kept)]
    if builds and builds[-1].held:
        kept.append(builds[-1])
    return kept


def _outputs_of(builds: Sequence[Manifest]) -> list[Output]:
    return [output for build in builds for output in build.stages.values()]


def _unneeded(folder: Folder, stages: str, kept: Sequence[Manifest]) -> list[Path]:
    needed = {folder.output_path(output) for output in _outputs_of(kept)}
    return [
        path
        for path in folder.path.glob(f"stages/{stages}/*")
        if path not in needed and _FINGERPRINT.fullmatch(path.name)
    ]


def _remove_outputs(paths: Sequence[Path], known: Sequence[Manifest]) -> None:
    known_tables = {table for output in _outputs_of(known) for table in output.tables}
    for path in paths:
        output = read_output(path)
        tables = output.tables if output else known_tables
        files = [table_path(path, table) for table in tables]
        _remove([*files, path / "output.json"], path)


def _prune_caches(folder: Folder, kept: Sequence[Manifest]) -> None:
    outputs = {output.fingerprint: output for output in _outputs_of(kept)}
    key_tables = defaultdict(list)  # by cache: each user's table of keys, or None
    for output in outputs.values():
        for name in output.caches:
            tables = folder.open_tables(output)
            keys = (table for title, table in tables.items() if title.endswith(KEYS_TABLE))
            key_tables[name].append(next(keys, None))

    for path in folder.path.glob("cache/*"):
        if not _FINGERPRINT.fullmatch(path.name):
            continue
        cache = folder.cache_named(path.name)
        users = key_tables[path.name]
        readable = [table for table in users if table and table.is_there]
        if not users:
            cache.clear()
        elif len(readable) == len(users):  # a user without keys may need any row
            cache.retain(shard["key"] for table in readable for shard in table.shards())


def _remove(files: Sequence[Path], folder: Path) -> None:
    # Windows refuses while a reader has a file open; the next pruning tries again.
    with suppress(OSError):
        for path in files:
            path.unlink(missing_ok=True)
        folder.rmdir()
