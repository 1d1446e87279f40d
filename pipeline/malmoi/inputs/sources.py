"""Turns what the user named (files, folders, globs, a DataFrame) into sources that can be hashed and read."""

import glob
import os
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Literal

from malmoi.errors import InputError, MalmoiError
from malmoi.inputs.archives import is_archive, is_hidden, members_of
from malmoi.inputs.formats import SUFFIXES, format_of, read_file
from malmoi.inputs.readers.rows import Rows, storable
from malmoi.inputs.readers.typed import read_frame
from malmoi.inputs.settings import DocumentsSettings
from malmoi.store.digest import ColumnDigest, fingerprint
from malmoi.support.files import checksum, user_path

if TYPE_CHECKING:
    import pandas as pd


_FORMS: tuple[Literal["NFC", "NFD"], ...] = ("NFC", "NFD")


@dataclass(frozen=True)
class Source:
    name: str  # relative to the folder that holds all sources, so that moving them changes nothing
    checksum: str
    read: Callable[[DocumentsSettings], Iterator[Rows]]  # batches of a table have the same `part`


def frame_source(frame: "pd.DataFrame") -> Source:
    frame = frame.copy(deep=False)  # later changes to the caller's frame do not reach this one
    digests: dict[str, ColumnDigest] = defaultdict(ColumnDigest)
    for rows in read_frame(frame):
        for name in rows.table.column_names:
            digests[name].update(rows.table[name])
    content = fingerprint({name: digest.hexdigest() for name, digest in digests.items()})
    return Source("DataFrame", content, lambda settings: read_frame(frame))


def file_sources(
    named: Sequence[str], settings: DocumentsSettings
) -> tuple[list[Source], list[Path]]:
    """The sources, and the files in their folders that are in no known format."""
    found: dict[Path, None] = {}
    unknown: dict[Path, None] = {}
    for path in (path for pattern in named for path in _matches(pattern)):
        if not path.is_dir():
            found[path] = None
            continue
        for file in _files_in(path):
            is_known = is_archive(file) or settings.format or format_of(file.name)
            (found if is_known else unknown)[file] = None

    root = os.path.commonpath([path.parent for path in found]) if found else ""
    sources = []
    for path in found:
        name = path.relative_to(root).as_posix()
        content = _checksum(path)
        if not is_archive(path):
            sources.append(_source(name, content, partial(_read_unchanged, path, content)))
            continue
        for member in members_of(path):
            if settings.format or format_of(PurePosixPath(member.name).name):
                read = partial(read_file, member.open)
                sources.append(_source(f"{name}/{member.name}", content, read))
            else:
                unknown[path / member.name] = None
    if not sources:
        raise InputError(f"{', '.join(named)} holds no file that ends in {', '.join(SUFFIXES)}.")
    return sorted(sources, key=lambda source: source.name), list(unknown)


def _source(
    given_name: str, content: str, read: Callable[[str, DocumentsSettings], Iterator[Rows]]
) -> Source:
    name = unicodedata.normalize("NFC", storable(given_name))
    return Source(name, content, partial(read, name))


def _checksum(path: Path) -> str:
    try:
        return checksum(path)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def _matches(pattern: str) -> list[Path]:
    path = Path(os.path.normpath(user_path(pattern).absolute()))
    if path.exists():
        return [path]
    spellings = [str(path), *(_respelled(path, form) for form in _FORMS)]
    for spelling in spellings:
        if Path(spelling).exists():
            return [Path(spelling)]
    matches: set[str] = set()
    for spelling in spellings:
        # Path.glob takes no absolute pattern.
        matches.update(glob.glob(spelling, recursive=True))  # noqa: PTH207
    if matches:
        return [
            path for path in map(Path, sorted(matches)) if not any(map(_is_output, path.parents))
        ]
    raise InputError(f"{pattern} does not exist, and matches no file.")


def _respelled(path: Path, form: Literal["NFC", "NFD"]) -> str:
    """Names from macOS are decomposed, and look the same as the composed ones that people type."""
    there = next(parent for parent in path.parents if parent.exists())
    return str(there / unicodedata.normalize(form, str(path.relative_to(there))))


def _is_output(folder: Path) -> bool:
    return (folder / "malmoi.json").exists()


def _files_in(folder: Path) -> list[Path]:
    """Without hidden files, markers such as _SUCCESS, and malmoi's own output."""
    if _is_output(folder):
        return []
    files = []
    for entry in sorted(folder.iterdir()):
        if not is_hidden(entry.name):
            files += _files_in(entry) if entry.is_dir() else [entry]
    return files


def _read_unchanged(
    path: Path, expected_checksum: str, name: str, settings: DocumentsSettings
) -> Iterator[Rows]:
    changed = MalmoiError(
        f"{path} changed while the build was running. Build again once it is complete."
    )
    before = _last_change(path)
    if _checksum(path) != expected_checksum:
        raise changed
    try:
        yield from read_file(path, name, settings)
    except (InputError, OSError) as error:
        if _last_change(path) == before:
            raise
        raise changed from error
    if _last_change(path) != before:
        raise changed


def _last_change(path: Path) -> tuple[int, ...]:
    """Unlike a second checksum, this shows a file that was emptied and written again as it was."""
    try:
        status = path.stat()
    except OSError:
        return ()
    return status.st_ino, status.st_size, status.st_mtime_ns
