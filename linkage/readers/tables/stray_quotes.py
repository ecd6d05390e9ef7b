"""Telling a quoted cell from two stray quotation marks with rows between them."""

from collections.abc import Iterator

from linkage.documents.record import Repair
from linkage.readers.tables.broken_rows import goes_on
from linkage.readers.tables.column_shapes import ColumnShapes
from linkage.readers.tables.rows import Row, split_lines

# In the units of ColumnShapes' scores.
_CLEARLY = 0.5

# The pieces of a quoted cell's line, by the column that each would be in if the line were a row.
_Pieces = dict[int, str]


def without_stray_quotes(rows: list[Row], header: Row, width: int, delimiter: str) -> list[Row]:
    is_spaced = f"{delimiter} " in header.raw
    suspects = {row.line: found for row in rows if (found := list(_rows_inside(row, width, delimiter, is_spaced)))}
    shapes = ColumnShapes([row.cells for row in rows if suspects and len(row.cells) == width], width)
    mended = []
    for row in rows:
        fits = [(_fit(pieces, shapes), pieces) for pieces in suspects.get(row.line, [])]
        if any(fit > _CLEARLY for fit, _ in fits) or _is_whole_only_unquoted(row, width, delimiter):
            mended += _unquoted(row, width, delimiter)
            continue
        breaks = row.raw.count("\n")
        if breaks and any(fit > -_CLEARLY and not any(map(goes_on, pieces.values())) for fit, pieces in fits):
            lines = f"Lines {row.line} to {row.line + breaks}"
            row.send_to_review(f"{lines} are read as one row, but their quotation marks may be stray.")
        elif breaks and width == 1:  # no other column can show whether these lines are one title
            row.repairs.append(Repair(header.cells[0], "line_break", row.cells[0].partition("\n")[0], row.cells[0]))
        mended.append(row)
    return mended


def _is_whole_only_unquoted(row: Row, width: int, delimiter: str) -> bool:
    """Each line is a whole row, and either the quoted row is not, or a mark stands alone for "as above"."""
    if width == 1 or '"' not in row.raw or (len(row.cells) == width and "\n" not in row.raw):
        return False
    lines = [line.split(delimiter) for line in row.raw.split("\n") if line.strip()]
    has_ditto = any('"' in map(str.strip, cells) for cells in lines)
    return all(len(cells) == width for cells in lines) and (has_ditto or (len(lines) > 1 and len(row.cells) != width))


def _rows_inside(row: Row, width: int, delimiter: str, is_spaced: bool) -> Iterator[_Pieces]:
    """The quoted lines that have enough delimiters to be rows."""
    if '"' not in row.raw or (len(row.cells) >= width and "\n" not in row.raw):
        return
    lines, first = row.raw.split("\n"), 0
    for column, cell in enumerate(row.cells):
        parts = cell.split("\n")
        # The row's own delimiters can make its first line look whole, so the cell must hold a row's worth too.
        holds_a_row = len(row.cells) < width or _separators(cell, delimiter, is_spaced) >= width - 1
        for at, part in enumerate(parts if len(parts) > 1 or len(row.cells) < width else []):
            inside = _separators(part, delimiter, is_spaced)
            outside = lines[first + at].count(delimiter) - part.count(delimiter)
            if inside and inside + outside >= width - 1 and (at or holds_a_row):
                pieces = enumerate(part.split(delimiter), 0 if at else column)
                yield {place: piece for place, piece in pieces if place != column and place < width}
        first += len(parts) - 1


def _separators(text: str, delimiter: str, is_spaced: bool) -> int:
    """People put a space after a comma. Unless the header does too, a delimiter with one separates no cells."""
    return text.count(delimiter) - (0 if is_spaced else text.count(f"{delimiter} "))


def _fit(pieces: _Pieces, shapes: ColumnShapes) -> float:
    """How much the pieces look like their columns' values. Prose is left out, since any piece of text passes for it."""
    fits = [shapes.as_value(piece)[at] for at, piece in pieces.items() if not shapes.is_prose[at]]
    return float(sum(fits) / max(1, len(fits)))


def _unquoted(row: Row, width: int, delimiter: str) -> list[Row]:
    rows = []
    for at, line in enumerate(row.raw.split("\n")):
        cells = line.split(delimiter)
        cells = cells if len(cells) == width else next(split_lines([line], delimiter)).cells
        rows.append(Row(row.line + at, cells, line, repairs=[Repair("", "stray_quote", line, line)] * ('"' in line)))
    return rows
