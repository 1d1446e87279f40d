"""Excel workbooks."""

import io
from dataclasses import replace

from malmoi.errors import InputError, hint
from malmoi.inputs.readers.grid import Record, rows_from
from malmoi.inputs.readers.rows import Rows, as_string, name_key
from malmoi.inputs.settings import DocumentsSettings


def read_workbook(data: bytes, name: str, settings: DocumentsSettings) -> list[Rows]:
    """The longest sheet, and every other with the same columns."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        if settings.sheet and settings.sheet not in workbook.sheet_names:
            raise InputError(
                f'{name} has no sheet "{settings.sheet}". {hint(settings.sheet, workbook.sheet_names)}'
            )
        titles = [settings.sheet] if settings.sheet else workbook.sheet_names
        cells = {
            title: workbook.get_sheet_by_name(title, load_merged_cells=False).to_python(
                skip_empty_area=False
            )
            for title in titles
        }
    except CalamineError as error:
        raise InputError(
            f"{name} cannot be read as a workbook ({error}). Save it again as xlsx, without a password."
        ) from None
    sheets = []
    for title, grid in cells.items():
        strings = ([as_string(cell) or "" for cell in row] for row in grid)
        records = (
            Record(line, fields, "\t".join(fields)) for line, fields in enumerate(strings, start=1)
        )
        sheets.append(replace(rows_from(records, settings), part=title))
    longest = max(sheets, key=lambda sheet: len(sheet.table))
    alike = [sheet for sheet in sheets if _columns(sheet) == _columns(longest)]
    if others := [
        sheet.part for sheet in sheets if len(sheet.table) and _columns(sheet) != _columns(longest)
    ]:
        longest.notes.append(
            f"Left out sheets with other columns: {', '.join(others)}. See documents.sheet."
        )
    return alike


def _columns(sheet: Rows) -> set[str]:
    return set(map(name_key, sheet.table.column_names))
