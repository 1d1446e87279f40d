"""Users' files as text."""

import codecs
import re
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import IO

from malmoi.errors import InputError

# Opens a file at its start, and may be called several times. Only Parquet needs to seek in it.
Opener = Callable[[], AbstractContextManager[IO[bytes]]]

_EMPTY = (b"", codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_UNMARKED_UTF16 = re.compile("[^\0]\0[^\0]\0|\n\0")  # but not the padding after a value


def decode(data: bytes, name: str, encoding: str | None = None) -> str:
    """In the named encoding, or the one of a byte order mark, or else UTF-8, or else CP949."""
    if encoding:
        return _decode_as(data, name, encoding)
    if data in _EMPTY:  # UnicodeDammit takes an empty text for a failure
        return ""
    from bs4 import UnicodeDammit

    decoded = UnicodeDammit(data, user_encodings=["utf-8", "cp949"])
    text = decoded.unicode_markup or ""
    is_known = decoded.original_encoding in ("utf-8", "cp949", "utf-16le", "utf-16be")
    is_unmarked_utf16 = _UNMARKED_UTF16.search(text, 0, 200)
    if not is_known or decoded.contains_replacement_characters or is_unmarked_utf16:
        raise InputError(
            f"{name} is not UTF-8, CP949, or UTF-16 with a byte order mark. Save it as UTF-8. "
            "For a source, --encoding names another (such as utf-16-le), and finds a damaged line."
        )
    return text


def _decode_as(data: bytes, name: str, encoding: str) -> str:
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{name} is not {encoding}: line {line} holds bytes that it does not have."
        ) from None
    except LookupError:
        raise InputError(
            f'"{encoding}" is not an encoding. The usual ones are utf-8, cp949 and utf-16.'
        ) from None


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def read_text(path: Path) -> str:
    return decode(read_bytes(path), str(path))
