"""Tells a file's format from its name, and hands it to the right reader."""

import io
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePath
from typing import IO

import pyarrow as pa

from malmoi.errors import InputError
from malmoi.inputs.readers.delimited import read_delimited
from malmoi.inputs.readers.json_rows import read_json
from malmoi.inputs.readers.plain import read_lines, read_whole
from malmoi.inputs.readers.rows import Rows
from malmoi.inputs.readers.typed import read_parquet
from malmoi.inputs.readers.wiki import is_wiki, read_wiki
from malmoi.inputs.readers.workbook import read_workbook
from malmoi.inputs.settings import DocumentsSettings, Format
from malmoi.inputs.text import Opener, TextOpener, as_text

SUFFIXES: dict[str, Format] = {
    **{
        ".csv": "csv",
        ".tsv": "tsv",
        ".txt": "text",
        ".json": "json",
        ".jsonl": "json",
        ".ndjson": "json",
    },
    **{".parquet": "parquet", ".xlsx": "excel", ".xlsm": "excel", ".xls": "excel"},
}
_CODECS = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd", ".zstd": "zstd"}
_WIKI_EXTRACT = re.compile(r"wiki_\d+")
_SMALL_BYTES = 4_000_000


def format_of(name: str) -> Format | None:
    path = PurePath(name.lower())
    path = path.with_suffix("") if path.suffix in _CODECS else path
    return "wiki" if _WIKI_EXTRACT.fullmatch(path.name) else SUFFIXES.get(path.suffix)


def read_file(file: Path | Opener, name: str, settings: DocumentsSettings) -> Iterator[Rows]:
    """In batches. `name` tells the format and the compression, and stands in messages."""
    opener: Opener = (lambda: file.open("rb")) if isinstance(file, Path) else file
    kind = settings.format or format_of(name)
    if kind is None:
        raise InputError(
            f"{name} does not end in {', '.join(SUFFIXES)}. "
            "Rename it, or pass --set documents.format=csv (or tsv, json, text, wiki, parquet, excel)."
        )
    opener = _kept_if_small(partial(_unpacked, opener, name))
    if kind == "excel":
        with opener() as stream:
            yield from read_workbook(stream.read(), name, settings)
    elif kind == "parquet":
        with opener() as stream, _seekable(stream) as seekable:
            yield from read_parquet(seekable, name)
    else:
        yield from _read_text(as_text(opener, name, settings.encoding), name, kind, settings)


def decompressed(data: bytes, name: str) -> bytes:
    with _unpacked(partial(io.BytesIO, data), name) as file:
        return file.read()


@contextmanager
def _unpacked(opener: Opener, name: str) -> Iterator[IO[bytes]]:
    codec = _CODECS.get(PurePath(name).suffix.lower())
    with opener() as file:
        if codec is None:
            yield file
            return
        try:
            yield pa.CompressedInputStream(file, codec)
        except (OSError, pa.ArrowInvalid) as error:
            raise InputError(f"{name} is not a whole {codec} file: {error}.") from None


def _kept_if_small(opener: Opener) -> Opener:
    """The readers look at the start of a file several times. A small one is unpacked only once."""
    with opener() as file:
        start = file.read(_SMALL_BYTES)
        return opener if file.read(1) else partial(io.BytesIO, start)


@contextmanager
def _seekable(file: IO[bytes]) -> Iterator[IO[bytes]]:
    """A packed file is copied: to seek in it, it would be unpacked again from its start."""
    if isinstance(file, io.BufferedReader | io.BytesIO):
        yield file
        return
    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(file, copy)
        yield copy


def _read_text(
    text: TextOpener, name: str, kind: Format, settings: DocumentsSettings
) -> Iterator[Rows]:
    if kind == "wiki" or (kind == "text" and is_wiki(text)):
        batches = read_wiki(text) if is_wiki(text) else read_json(text, name, settings)
        return (replace(rows, blanks_are_usual=True) for rows in batches)  # a redirect has no text
    if kind == "json":
        return read_json(text, name, settings)
    if kind != "text":
        return read_delimited(text, "," if kind == "csv" else "\t", settings)
    if settings.unit == "file":
        return read_whole(text, name)
    is_table = settings.format is None and _has_tabs(text)
    return read_delimited(text, "\t", settings) if is_table else read_lines(text)


def _has_tabs(text: TextOpener) -> bool:
    """Excel's "Unicode text", like many a data set, is a TSV named .txt."""
    with text() as file:
        lines = [line for line in file.read(20_000).splitlines()[:10] if line.strip()]
    with_tabs = sum("\t" in line and not line.startswith("\t") for line in lines)
    return len(lines) > 1 and 2 * with_tabs > len(lines)
