"""Changing some cells of an xlsx file. Every other cell, sheet, chart and style is copied as it is."""

from collections.abc import Mapping
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from lxml import etree
from lxml.etree import _Element as Element
from openpyxl.formula.translate import Translator
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.cell_range import CellRange

from linkage.readers.workbooks import xlsx_parts

_PROPERTIES = "docProps/app.xml"


def edit_column(
    source: Path, target: Path, sheet: str, column: int | None, texts: Mapping[int, str], changed: set[int]
) -> None:
    """`texts` has each row's text by line, and the lines that have `changed` are written. No `column` adds one."""
    with ZipFile(source) as archive, ZipFile(target, "w", ZIP_DEFLATED) as copy:
        part = xlsx_parts.sheet_part(archive, sheet)
        root = xlsx_parts.parsed(archive, part)
        rows = _numbered_rows(root)
        column = _add_column(root, rows) if column is None else column
        changed = changed | (_unmerge(root, column, changed) & texts.keys())
        _unlink(root, column, changed)
        cells = {line: _cell_at(rows[line], line, column) for line in changed}
        formulas = [formula for cell in cells.values() for formula in cell.findall("{*}f")]
        _spell_out_shared_formulas(root, formulas)
        for line, cell in cells.items():
            _set_text(cell, texts[line])
        edited = {part: root} | (_without_calculation_chain(archive) if formulas else {})
        _recalculate_on_opening(archive, edited)
        for member in archive.infolist():
            if member.filename not in edited:
                copy.writestr(member, archive.read(member))
            elif (tree := edited[member.filename]) is not None:
                copy.writestr(member, etree.tostring(tree, xml_declaration=True, encoding="UTF-8", standalone=True))


def _numbered_rows(root: Element) -> dict[int, Element]:
    rows, line = {}, 0
    for row in root.iterfind("{*}sheetData/{*}row"):
        line = int(float(row.get("r", line + 1)))
        rows[line] = row
    return rows


def _add_column(root: Element, rows: Mapping[int, Element]) -> int:
    """After all that any row holds. The sheet's stored size is optional, and would no longer be true."""
    for size in root.findall("{*}dimension"):
        root.remove(size)
    return 1 + max(at for row in rows.values() for at, cell in xlsx_parts.numbered_cells(row) if len(cell))


def _covering(root: Element, path: str, column: int, lines: set[int]) -> list[tuple[Element, range]]:
    areas = ((element, CellRange(element.get("ref"))) for element in root.iterfind(path))
    spans = ((one, range(a.min_row, a.max_row + 1)) for one, a in areas if a.min_col <= column + 1 <= a.max_col)
    return [(element, span) for element, span in spans if not lines.isdisjoint(span)]


def _remove(element: Element) -> None:
    """Excel takes an empty list of merges or links for damage."""
    parent = element.getparent()
    parent.remove(element)
    parent.attrib.pop("count", None)
    if not len(parent):
        parent.getparent().remove(parent)


def _unmerge(root: Element, column: int, lines: set[int]) -> set[int]:
    """Rows that shared a cell may now differ. Returns their lines."""
    merges = _covering(root, "{*}mergeCells/{*}mergeCell", column, lines)
    for merge, _ in merges:
        _remove(merge)
    return {line for _, span in merges for line in span}


def _unlink(root: Element, column: int, lines: set[int]) -> None:
    """A link would still lead to the study that the cell used to name."""
    for link, _ in _covering(root, "{*}hyperlinks/{*}hyperlink", column, lines):
        _remove(link)


def _cell_at(row: Element, line: int, column: int) -> Element:
    cells = dict(xlsx_parts.numbered_cells(row))
    if column not in cells:
        cells[column] = row.makeelement(row.tag.removesuffix("row") + "c")
        row.insert(sum(at < column for at in cells), cells[column])
        row.attrib.pop("spans", None)
    for at, cell in cells.items():
        cell.set("r", f"{get_column_letter(at + 1)}{line}")
    return cells[column]


def _spell_out_shared_formulas(root: Element, going: list[Element]) -> None:
    """A formula that was filled down is stored in its first cell alone."""
    firsts = {one.get("si"): one for one in going if one.get("t") == "shared" and one.text}
    translators = {key: Translator(f"={one.text}", one.getparent().get("r")) for key, one in firsts.items()}
    for formula in root.iter("{*}f") if firsts else ():
        if translator := translators.get(formula.get("si")):
            formula.text = translator.translate_formula(formula.getparent().get("r")).removeprefix("=")
            formula.attrib.clear()


def _set_text(cell: Element, text: str) -> None:
    kept, namespace = {name: cell.get(name) for name in ("r", "s") if cell.get(name)}, cell.tag.removesuffix("c")
    cell.clear()
    cell.attrib.update(kept)
    if text:
        cell.set("t", "inlineStr")
        etree.SubElement(etree.SubElement(cell, f"{namespace}is"), f"{namespace}t").text = text


def _without_calculation_chain(archive: ZipFile) -> dict[str, Element | None]:
    """It lists the cells that have formulas. Excel remakes a missing one, and takes a wrong one for damage."""
    edited: dict[str, Element | None] = {name: None for name in archive.namelist() if name.endswith("calcChain.xml")}
    for part in ("[Content_Types].xml", xlsx_parts.relations_part(xlsx_parts.workbook_part(archive))):
        edited[part] = root = xlsx_parts.parsed(archive, part)
        root[:] = [one for one in root if not (one.get("PartName") or one.get("Target", "")).endswith("calcChain.xml")]
    return edited


def _recalculate_on_opening(archive: ZipFile, edited: dict[str, Element | None]) -> None:
    """Other formulas may use the changed cells."""
    part = xlsx_parts.workbook_part(archive)
    edited[part] = book = xlsx_parts.parsed(archive, part)
    for settings in book.iterfind("{*}calcPr"):
        settings.set("fullCalcOnLoad", "1")
    # LibreOffice ignores that, and trusts the stored values of a file that names Excel or itself as its maker.
    book[:] = [one for one in book if not one.tag.endswith("}fileVersion")]
    if _PROPERTIES in archive.namelist():
        edited[_PROPERTIES] = properties = xlsx_parts.parsed(archive, _PROPERTIES)
        properties[:] = [one for one in properties if not one.tag.endswith("}Application")]
