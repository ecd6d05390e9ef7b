"""Formulas that systems write into text files, so that a spreadsheet keeps a number's zeros or shows a link."""

import re

from linkage.readers.tables.rows import Row

_TEXT = r'"((?:[^"]|"")*)"'
TEXT_FORMULA = re.compile(f"={_TEXT}")
_LINK = re.compile(rf"(?i)=HYPERLINK\(\s*{_TEXT}(?:\s*[,;]\s*{_TEXT})?\s*\)")


def show_formulas(row: Row) -> None:
    """Each such cell becomes what a spreadsheet would show."""
    for at, cell in enumerate(row.cells):
        if found := cell.startswith("=") and (TEXT_FORMULA.fullmatch(cell) or _LINK.fullmatch(cell)):
            row.formulas[at], row.cells[at] = cell, found[found.lastindex or 1].replace('""', '"')
            if found.re is _LINK:
                row.links = row.links | {at: found[1]}
