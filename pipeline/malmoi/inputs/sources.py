"""Turns what the user named (files, folders, globs, a DataFrame) into sources that can be hashed and read."""

import glob
import hashlib
import os
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from malmoi.errors import InputError, MalmoiError
from malmoi.inputs.formats import SUFFIXES, format_of, read_file
from malmoi.inputs.readers.rows import Rows, storable
from malmoi.inputs.readers.typed import read_frame
from malmoi.inputs.settings import DocumentsSettings
from malmoi.inputs.text import read_bytes
from malmoi.store.digest import ColumnDigest, fingerprint
from malmoi.support.files import checksum, user_path

if TYPE_CHECKING:
    import pandas as pd


_FORMS: tuple[Literal["NFC", "NFD"], ...] = ("NFC", "NFD")


@dataclass(frozen=True)
class Source:
    name: str  # relative to the folder that holds all sources, so that moving them changes nothing
    checksum: str
    read: Callable[[DocumentsSettings], list[Rows]]


def frame_source(frame: "pd.DataFrame") -> Source:
    rows = read_frame(frame)
    digests = {name: ColumnDigest() for name in rows.table.column_names}
    for name, digest in digests.items():
        digest.update(rows.table[name])
    content = fingerprint({name: digest.hexdigest() for name, digest in digests.items()})
    return Source("DataFrame", content, lambda settings: [rows])


def file_sources(
    named: Sequence[str], settings: DocumentsSettings
) -> tuple[list[Source], list[Path]]:
    """The sources, and the files in their folders that are in no known format."""
    found: dict[Path, None] = {}
    unknown: dict[Path, None] = {}
    for pattern in named:
        for path in _matches(pattern):
            if not path.is_dir():
                found[path] = None
                continue
            for file in _files_in(path):
                (found if settings.format or format_of(file.name) else unknown)[file] = None
    if not found:
        raise InputError(f"{', '.join(named)} holds no file that ends in {', '.join(SUFFIXES)}.")
    root = os.path.commonpath([path.parent for path in found])
    sources = []
    for path in found:
        name = unicodedata.normalize("NFC", storable(path.relative_to(root).as_posix()))
        try:
            content = checksum(path)
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from None
        sources.append(Source(name, content, partial(_read, path, name, content)))
    return sorted(sources, key=lambda source: source.name), list(unknown)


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
    entries = [
        entry
        for entry in sorted(folder.iterdir())
        if not entry.name.startswith((".", "~$", "_SUCCESS"))
    ]
    return [file for entry in entries for file in (_files_in(entry) if entry.is_dir() else [entry])]


def _read(path: Path, name: str, expected_checksum: str, settings: DocumentsSettings) -> list[Rows]:
    data = read_bytes(path)
    if hashlib.sha256(data).hexdigest() != expected_checksum:
        raise MalmoiError(
            f"{path} changed while the build was running. Build again once it is complete."
        )
    return read_file(data, name, settings)
