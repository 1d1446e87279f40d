"""Tells a file's format from its name, and hands its bytes to the right reader."""

import re
from collections.abc import Iterator
from pathlib import Path, PurePath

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
from malmoi.inputs.text import Opener, decode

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
    with opener() as stream:
        data = decompressed(stream.read(), name)
    if kind == "excel":
        yield from read_workbook(data, name, settings)
    elif kind == "parquet":
        yield read_parquet(data, name)
    else:
        yield _read_text(decode(data, name, settings.encoding), name, kind, settings)


def decompressed(data: bytes, name: str) -> bytes:
    codec = _CODECS.get(PurePath(name).suffix.lower())
    if codec is None:
        return data
    try:
        return bytes(pa.CompressedInputStream(pa.BufferReader(data), codec).read())
    except (OSError, pa.ArrowInvalid) as error:
        raise InputError(f"{name} is not a whole {codec} file: {error}.") from None


def _read_text(text: str, name: str, kind: Format, settings: DocumentsSettings) -> Rows:
    if kind == "wiki" or (kind == "text" and is_wiki(text)):
        rows = read_wiki(text) if is_wiki(text) else read_json(text, name, settings)
        rows.blanks_are_usual = True  # a redirect has no text
        return rows
    if kind == "json":
        return read_json(text, name, settings)
    if kind != "text":
        return read_delimited(text, "," if kind == "csv" else "\t", settings)
    if settings.unit == "file":
        return read_whole(text, name)
    # Excel's "Unicode text", like many a data set, is a TSV named .txt.
    lines = [line for line in text[:20_000].splitlines()[:10] if line.strip()]
    tabs = [line.count("\t") for line in lines if not line.startswith("\t")]
    is_table = settings.format is None and len(lines) > 1 and 2 * sum(map(bool, tabs)) > len(lines)
    return read_delimited(text, "\t", settings) if is_table else read_lines(text)
