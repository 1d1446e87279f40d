"""Writes the model in the ARPA format, which KenLM and SRILM read."""

from functools import partial
from pathlib import Path

from malmoi.errors import InputError
from malmoi.models.lm.arpa_lines import Formatter
from malmoi.models.lm.ngrams import NgramTable
from malmoi.store.machine import Machine
from malmoi.support.arrays import Array
from malmoi.support.files import start_flushing

_LINES_AT_ONCE = 50_000


def write_arpa(table: NgramTable, path: Path) -> None:
    settings = table.settings
    if settings.smoothing != "kneser_ney":
        raise InputError(
            f"An ARPA file would give other scores than {settings.smoothing} smoothing does. "
            "Build with --set lm.smoothing=kneser_ney."
        )
    orders = range(1, settings.order + 1)
    sizes = [len(table.token[table.rows_of(order)]) for order in orders]
    if settings.order == 1:
        sizes.append(0)  # KenLM reads no model of order 1, so it gets an empty section of bigrams
    formatter = Formatter(table.tokens)
    with path.open("wb") as file:
        file.write(b"\\data\\\n")
        for order, size in enumerate(sizes, start=1):
            file.write(f"ngram {order}={size}\n".encode())
        for order in orders:
            file.write(f"\n\\{order}-grams:\n".encode())
            lines_of = partial(_lines, table, formatter, order, with_backoff=order < len(sizes))
            for lines in Machine().map(lines_of, table.blocks_of(order, _LINES_AT_ONCE)):
                file.write(lines.data)
                start_flushing(file)
        if settings.order == 1:
            file.write(b"\n\\2-grams:\n")
        file.write(b"\n\\end\\\n")


def _lines(
    table: NgramTable, formatter: Formatter, order: int, rows: slice, *, with_backoff: bool
) -> Array:
    backoff = table.backoff[rows if with_backoff else slice(0)]
    return formatter.lines(table.log_prob[rows], table.spelled_out(rows, order), backoff)
