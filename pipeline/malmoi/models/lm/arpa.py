"""Writes the model in the ARPA format, which KenLM and SRILM read."""

from pathlib import Path
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from malmoi.errors import InputError
from malmoi.models.lm.ngrams import NgramTable
from malmoi.support.arrays import Array

_NEVER = -99.0  # the format's log10 of zero
_LINES_AT_ONCE = 500_000


def write_arpa(table: NgramTable, path: Path) -> None:
    settings = table.settings
    if settings.smoothing != "kneser_ney":
        raise InputError(
            f"An ARPA file would give other scores than {settings.smoothing} smoothing does. "
            "Build with --set lm.smoothing=kneser_ney."
        )
    sizes = [len(table.token[table.rows_of(order)]) for order in range(1, settings.order + 1)]
    if settings.order == 1:
        sizes.append(0)  # KenLM reads no model of order 1, so it gets an empty section of bigrams
    with path.open("wb") as file:
        file.write(b"\\data\\\n")
        for order, size in enumerate(sizes, start=1):
            file.write(f"ngram {order}={size}\n".encode())
        for order, texts in enumerate(table.texts(), start=1):
            _write_section(file, table, order, texts, with_backoff=order < len(sizes))
        if settings.order == 1:
            file.write(b"\n\\2-grams:\n")
        file.write(b"\n\\end\\\n")


def _write_section(
    file: BinaryIO, table: NgramTable, order: int, texts: pa.Array, *, with_backoff: bool
) -> None:
    file.write(f"\n\\{order}-grams:\n".encode())
    log_prob = table.log_prob[table.rows_of(order)]
    backoff = table.backoff[table.rows_of(order)]
    for start in range(0, len(texts), _LINES_AT_ONCE):
        rows = slice(start, start + _LINES_AT_ONCE)
        fields = [_numbers(log_prob[rows]), texts[rows]]
        if with_backoff:
            fields.append(_numbers(backoff[rows]))
        file.write(_lines(fields))


def _numbers(values: Array) -> pa.Array:
    return pa.array(np.clip(values, _NEVER, 0)).cast(pa.large_string())


def _lines(fields: list[pa.Array]) -> pa.Buffer:
    """The bytes of a line for each row, with tabs between the fields."""
    tab, newline, no_separator = (pa.scalar(text, pa.large_string()) for text in ("\t", "\n", ""))
    parts = [fields[0]]
    for field in fields[1:]:
        parts += [tab, field]
    lines = pc.binary_join_element_wise(*parts, newline, no_separator)
    # Arrow keeps the strings end to end in one buffer, which can be written without a copy.
    _validity, _offsets, data = lines.buffers()
    size = pc.sum(pc.binary_length(lines)).as_py()
    return data[:size]
