"""`where`, `by` and `columns`: choosing and grouping documents by their columns, and showing those."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import date
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from malmoi.corpus.groups import By, Groups, columns_in, groups_by
from malmoi.errors import InputError, hint
from malmoi.inputs.dates import dates_of
from malmoi.store.tables import Table
from malmoi.support.arrays import Array

Where = Mapping[str, Any]

_MOST_HINTS = 1000  # values among which a near one is looked for
_WEEK = re.compile(r"\d{4}-W\d\d")


class Documents:
    def __init__(self, table: Table, source_names: Mapping[str, str]) -> None:
        """`source_names` gives `label` for `rating`, after `--label rating`."""
        self._table = table
        self._date_names = {
            "date",
            *(name for name, role in source_names.items() if role == "date"),
        }
        self._names = dict(source_names) | {name: name for name in table.columns if name != "doc"}
        self.column = lru_cache(maxsize=None)(self._read)
        self._mask = lru_cache(maxsize=64)(self._chosen)

    def mask(self, where: Where | None) -> Array | None:
        """For each document, whether it meets every condition. None, if there are none."""
        if where is not None and not isinstance(where, Mapping):
            raise InputError(
                f'where takes a value for each column, as in {{"shop": "a"}}, not {where!r:.80}.'
            )
        masks = []
        for name, value in (where or {}).items():
            masks.append(self._mask(str(name), values_of(value)))
        return np.logical_and.reduce(masks) if masks else None

    def subset(self, where: Where | None) -> Array:
        """The same for counting in, where an empty subset is a mistake."""
        mask = self.mask(where)
        if mask is None:
            return np.ones(self._table.rows, bool)
        if not mask.any():
            raise InputError(self._why_empty(where or {}))
        return mask

    def groups(self, by: By, where: Where | None = None) -> Groups:
        """The groups that have a document in the subset."""
        names = columns_in(by, self._names)
        columns = [self._names.get(name, name) for name in names]
        return groups_by(self._table, columns, self.subset(where))._replace(columns=names)

    @cached_property
    def dates(self) -> pa.Array:
        """The column is text if it was only kept, and not named with --date."""
        if "date" not in self._table.columns:
            return pa.nulls(self._table.rows, pa.date32())
        column = self.column("date")
        if pa.types.is_date(column.type):
            return column
        return dates_of(pa.chunked_array([column.cast(pa.large_string())])).combine_chunks()

    def _why_empty(self, where: Where) -> str:
        for name, value in where.items():
            if not np.any(self.mask({name: value})):
                given = ", ".join(str(each) for each in values_of(value))
                values = self.column(name).cast(pa.large_string()).drop_null()
                if self._names[name] == "date" and len(values):
                    advice = "The dates run from {min} to {max}.".format(
                        **pc.min_max(values).as_py()
                    )
                else:
                    advice = hint(given, values.unique()[:_MOST_HINTS].to_pylist())
                return f'No document has the {name} "{given[:80]}". {advice}'
        return f"No document meets the conditions on {' and '.join(where)} together."

    def _read(self, name: str) -> pa.Array:
        if name not in self._names:
            raise InputError(f'The documents have no column "{name}". {hint(name, self._names)}')
        return self._table.read(self._names[name]).column(0).combine_chunks()

    def _chosen(self, name: str, values: tuple[str | None, ...]) -> Array:
        column = self.column(name)
        if name in self._date_names:
            is_chosen = _between(self.dates, values)
        else:
            texts = column.cast(pa.large_string())
            # Arrow writes true, where Python and people write True.
            truths = [value.lower() for value in values if value and value in ("True", "False")]
            is_chosen = pc.is_in(texts, pa.array([*values, *truths], pa.large_string()))
        mask: Array = is_chosen.fill_null(False).to_numpy(zero_copy_only=False)
        return mask


def conditions(pairs: Sequence[str], between: str) -> dict[str, list[str]]:
    """From `COL=VALUE` on the command line, or `COL:VALUE` over HTTP. A column may come several times."""
    where: dict[str, list[str]] = {}
    for pair in pairs:
        name, found, value = pair.partition(between)
        if not found:
            raise InputError(f'Write a condition as COL{between}VALUE, not "{pair[:80]}".')
        where.setdefault(name, []).append(value)
    return where


def column_names(given: Sequence[str]) -> list[str]:
    """Each may be several, with commas between them."""
    return [name.strip() for names in given for name in names.split(",")]


def values_of(condition: Any) -> tuple[str | None, ...]:
    """A column's one value or several, as text."""
    is_one = isinstance(condition, str) or not np.iterable(condition)
    return tuple(map(_as_text, [condition] if is_one else condition))


def _as_text(value: Any) -> str | None:
    """So that 5, 5.0 and "5" are one."""
    if value is None or _is_missing(value):
        return None
    is_whole = isinstance(value, float | np.floating) and float(value).is_integer()
    return str(int(value) if is_whole else value).encode(errors="replace").decode()


def _is_missing(value: Any) -> bool:
    """As pandas writes it: NaN, NaT or NA."""
    if isinstance(value, str | int):
        return False
    import pandas as pd

    return pd.isna(value) is True


def _between(dates: pa.Array, ends: tuple[str | None, ...]) -> pa.Array:
    """Both ends count, and either may be left open. A longer period stands for all its days."""
    if len(ends) == 1 and ends[0]:
        first, dots, last = ends[0].partition("..")
        ends = (first, last if dots else first)
    if len(ends) != 2:
        raise InputError("The date takes one day, month or year, or a pair of ends.")
    is_chosen = dates.is_valid()
    if ends[0]:
        is_chosen = pc.and_(is_chosen, pc.greater_equal(dates, _day(ends[0], is_last=False)))
    if ends[1]:
        is_chosen = pc.and_(is_chosen, pc.less_equal(dates, _day(ends[1], is_last=True)))
    return is_chosen


def _day(text: str, *, is_last: bool) -> pa.Scalar:
    import pandas as pd

    if _WEEK.fullmatch(text):
        with suppress(ValueError):
            return pa.scalar(date.fromisoformat(f"{text}-{7 if is_last else 1}"), pa.date32())
    numbers = re.findall(r"\d+", text)
    is_year = len(numbers) == 1 and len(numbers[0]) == 4
    day = dates_of(pa.chunked_array([[f"{numbers[0]}-01-01" if is_year else text]]))[0].as_py()
    if day is None:
        raise InputError(f'"{text[:40]}" is not a date. Write it as 2026-03-15, 2026-03 or 2026.')
    # 202603 is a month, but 260301 is a day.
    is_month = len("".join(numbers)) <= 6 and numbers[0].startswith(str(day.year))
    period = "Y" if is_year else "Q" if "Q" in text else "M" if is_month else None
    if is_last and period:
        day = pd.Period(day, period).end_time.date()
    return pa.scalar(day, pa.date32())
