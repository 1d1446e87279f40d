"""Paths, checksums, and writing files so that they appear whole or not at all."""

import hashlib
import os
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from malmoi.errors import InputError


def user_path(path: str | Path) -> Path:
    # Path.expanduser raises for a name such as ~$a.csv.
    return Path(os.path.expanduser(path))  # noqa: PTH111


def write_text_lines(lines: Iterable[str], path: Path) -> None:
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8", newline="\n")


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def flush(path: Path) -> None:
    """Make a file's content, or a folder's entries, survive a power cut."""
    if path.is_dir() and os.name == "nt":
        return  # Windows cannot open a folder
    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def start_flushing(file: BinaryIO) -> None:
    """Let the disk write while the program goes on, so that `flush` has little left to wait for."""
    if hasattr(os, "posix_fadvise") and file.seekable():
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


@contextmanager
def replacing(path: Path, drafts: Path | None = None) -> Iterator[Path]:
    """Yield a draft's path (in `drafts`, or beside `path`); on success the draft becomes `path`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = (drafts or path.parent) / f".{uuid.uuid4().hex}.draft"
    try:
        yield draft
        flush(draft)
        draft.replace(path)
        flush(path.parent)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def exporting(given: str | Path) -> Iterator[Path]:
    """Like `replacing`, for a path that the user named. A link is followed, and a pipe is written to."""
    path = user_path(given)
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name the file to write.")
    if path.exists() and not path.is_file():
        yield path
    else:
        with replacing(path.resolve()) as draft:
            yield draft
