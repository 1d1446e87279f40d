"""The cells of an Excel workbook, sheet by sheet."""

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from malmoi.errors import InputError, hint
from malmoi.inputs.readers.grid import Record
from malmoi.inputs.readers.rows import as_string

_LAST_CELL = re.compile(rb'<dimension ref="(?:\w+:)?([A-Z]+)(\d+)"')
_FEW_CELLS = 1_000_000

Cell = tuple[int, int]  # row and column, from 0
Merge = tuple[Cell, Cell]  # the first and the last cell
_Grid = Iterable[tuple[int, list[Any]]]  # numbered rows


class Sheet(NamedTuple):
    title: str
    records: list[Record]  # the rows that hold anything
    merges: list[Merge]


def read_sheets(data: bytes, name: str, only: str | None = None) -> list[Sheet]:
    """The named sheet, or else the visible ones."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        if only and only not in workbook.sheet_names:
            raise InputError(f'{name} has no sheet "{only}". {hint(only, workbook.sheet_names)}')
        visible = [
            sheet.name
            for sheet in workbook.sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet
        ]
        titles = [only] if only else visible
        if _is_sparse(data):
            return list(_sparse_sheets(data, titles))
        sheets = []
        for title in titles:
            sheet = workbook.get_sheet_by_name(title, load_merged_cells=True)
            grid = enumerate(sheet.to_python(skip_empty_area=False))
            sheets.append(_sheet(title, grid, sheet.merged_cell_ranges))
        return sheets
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(
            f"{name} cannot be read as a workbook ({error}). Save it again as xlsx, without a password."
        ) from None


def _is_sparse(data: bytes) -> bool:
    """calamine takes memory for every cell up to the last: for one in the far corner, 500 GB."""
    if not data.startswith(b"PK"):  # an .xls has at most 65,536 rows and 256 columns
        return False
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for member in archive.infolist():
            with archive.open(member) as file:
                last = _LAST_CELL.search(file.read(4096))
            if last:
                columns = 0
                for letter in last[1]:
                    columns = 26 * columns + letter - ord("A") + 1
                if columns * int(last[2]) > max(_FEW_CELLS, member.file_size):
                    return True
    return False


def _sparse_sheets(data: bytes, titles: list[str]) -> Iterator[Sheet]:
    """openpyxl is ten times as slow, but keeps only the cells that exist."""
    import openpyxl

    workbook = openpyxl.load_workbook(io.BytesIO(data), data_only=True)
    for title in titles:
        rows: dict[int, list[Any]] = defaultdict(list)
        # Its public iterators make the missing cells too.
        for (row, column), cell in sorted(workbook[title]._cells.items()):
            if cell.value is not None:
                values = rows[row - 1]
                values += [None] * (column - 1 - len(values)) + [cell.value]
        merges = [
            ((area.min_row - 1, area.min_col - 1), (area.max_row - 1, area.max_col - 1))
            for area in workbook[title].merged_cells.ranges
        ]
        yield _sheet(title, rows.items(), merges)


def _sheet(title: str, grid: _Grid, merges: list[Merge]) -> Sheet:
    records = []
    for row, values in grid:
        fields = [as_string(value) or "" for value in values]
        while fields and not fields[-1].strip():
            fields.pop()
        if fields:
            records.append(Record(row + 1, fields, "\t".join(fields)))
    return Sheet(title, records, merges)
