"""Excel's workbooks, as rows of text."""

import re
from pathlib import Path

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from shapegas.errors import ShapegasError
from shapegas.formats.common import archives, limits
from shapegas.formats.common.text import Row, cell_text


def read_sheets(path: Path) -> dict[str, tuple[Row, ...]]:
    """The visible sheets by name, without empty rows or an empty margin on the left."""
    cells = sum(_grid_size(data) for name, data in archives.members(path) if "worksheets/" in name)
    limits.require_within(cells, limits.SHEET_CELLS, "cells")
    try:
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
            return {
                sheet.name: _rows(book.get_sheet_by_name(sheet.name, load_merged_cells=True))
                for sheet in book.sheets_metadata
                if sheet.visible == SheetVisibleEnum.Visible
            }
    except CalamineError as error:
        raise ShapegasError(f"it is not a readable workbook ({error})") from None


def _grid_size(sheet: bytes) -> int:
    """A sheet is loaded as a full grid, so one value in a far corner would take gigabytes."""
    rows = columns = 0
    for cell in re.finditer(rb'\br="([A-Z]{1,3})(\d{1,9})"[^>]{0,200}(?<!/)>', sheet):
        column = sum((letter - 64) * 26**n for n, letter in enumerate(cell[1][::-1]))
        rows, columns = max(rows, int(cell[2])), max(columns, column)
    return rows * columns


def _rows(sheet: CalamineSheet) -> tuple[Row, ...]:
    if not sheet.start or not sheet.end:
        return ()
    limits.require_within((sheet.end[0] + 1) * (sheet.end[1] + 1), limits.SHEET_CELLS, "cells")
    grid = [list(map(cell_text, values)) for values in sheet.to_python(skip_empty_area=False)]
    for (top, column), (bottom, _) in sheet.merged_cell_ranges or ():  # one value for several rows
        for cells in grid[top + 1 : bottom + 1]:
            cells[column : column + 1] = grid[top][column : column + 1]
    margin = sheet.start[1]
    return tuple((line, cells[margin:]) for line, cells in enumerate(grid, start=1) if any(cells))
