"""Writes the model in the ARPA format, which KenLM and SRILM read."""

from pathlib import Path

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
    # KenLM reads no model of order 1, so that one gets an empty section of bigrams.
    sizes = [
        len(table.token[table.rows_of(n)]) if n <= settings.order else 0
        for n in range(1, max(settings.order, 2) + 1)
    ]
    with path.open("wb") as file:
        file.write(
            (
                "\\data\\\n"
                + "".join(f"ngram {n}={size}\n" for n, size in enumerate(sizes, start=1))
            ).encode()
        )
        for order, texts in enumerate(table.texts(), start=1):
            file.write(f"\n\\{order}-grams:\n".encode())
            columns = [table.log_prob[table.rows_of(order)], table.backoff[table.rows_of(order)]]
            for start in range(0, len(texts), _LINES_AT_ONCE):
                rows = slice(start, start + _LINES_AT_ONCE)
                fields = [_numbers(columns[0][rows]), texts[rows]]
                file.write(
                    _lines([*fields, _numbers(columns[1][rows])] if order < len(sizes) else fields)
                )
        file.write(b"\n\\2-grams:\n" * (settings.order == 1) + b"\n\\end\\\n")


def _numbers(values: Array) -> pa.Array:
    return pa.array(np.clip(values, _NEVER, 0)).cast(pa.large_string())


def _lines(fields: list[pa.Array]) -> pa.Buffer:
    tab, end, nothing = (pa.scalar(text, pa.large_string()) for text in ("\t", "\n", ""))
    between = [part for field in fields for part in (field, tab)]
    lines = pc.binary_join_element_wise(*between[:-1], end, nothing)
    return lines.buffers()[2][: pc.sum(pc.binary_length(lines)).as_py()]
