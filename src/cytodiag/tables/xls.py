"""What calamine does not tell of an xls sheet: its percentages."""

import io

import xlrd

from cytodiag.tables.sheets import Place, is_percent_format


def percent_cells(raw: bytes, title: str) -> list[Place]:
    book = xlrd.open_workbook(
        file_contents=raw,
        logfile=io.StringIO(),
        formatting_info=True,
        on_demand=True,  # the slow reading of a sheet is spared where no style is a percentage
        ragged_rows=True,
        ignore_workbook_corruption=True,
    )
    keys = {
        key for key, form in book.format_map.items() if is_percent_format(form.format_str or "")
    }
    styles = {xf.xf_index for xf in book.xf_list if xf.format_key in keys and not xf.is_style}
    if not styles:
        return []
    return [
        (row, column)
        for row, cells in enumerate(book.sheet_by_name(title).get_rows())
        for column, cell in enumerate(cells)
        if cell.ctype == xlrd.XL_CELL_NUMBER and cell.xf_index in styles
    ]
