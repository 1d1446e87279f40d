"""A .zip, which is read like a folder."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from malmoi.errors import InputError
from malmoi.inputs.text import Opener, decode

_HIDDEN = (".", "~$", "_SUCCESS", "__MACOSX")
_NAME_IS_UTF8 = 0x800  # a flag of the format


class Member(NamedTuple):
    name: str
    open: Opener  # reading fails if the file has changed since it was listed

    def read(self) -> bytes:
        with self.open() as file:
            return file.read()


def is_archive(path: Path) -> bool:
    return path.suffix.lower() == ".zip"


def is_hidden(name: str) -> bool:
    """Also markers such as _SUCCESS, and the lock files of Excel."""
    return name.startswith(_HIDDEN)


def members_of(path: Path) -> list[Member]:
    with _naming_faults(path):
        archive = _opened(path, path.stat().st_mtime_ns)
    members = []
    for info in archive.infolist():
        name = info.filename
        if not info.flag_bits & _NAME_IS_UTF8:  # Korean Windows writes CP949, and macOS UTF-8
            name = decode(name.encode("cp437"), f"A name in {path}")
        if not info.is_dir() and not any(map(is_hidden, PurePosixPath(name).parts)):
            members.append(Member(name, partial(_open, info, path)))
    return members


@lru_cache(maxsize=1)
def _opened(path: Path, modified: int) -> zipfile.ZipFile:
    """Members are read one after another, and there may be more archives than may be open."""
    return zipfile.ZipFile(path)


@contextmanager
def _open(info: zipfile.ZipInfo, path: Path) -> Iterator[IO[bytes]]:
    with _naming_faults(path), _opened(path, path.stat().st_mtime_ns).open(info) as file:
        yield file


@contextmanager
def _naming_faults(path: Path) -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError) as error:
        raise InputError(
            f"{path} cannot be read as a zip file ({error}). Zip it again, without a password."
        ) from None
