"""The XML inside an xlsx file. openpyxl streams only a sheet's values, and loses much of a workbook that it saves."""

import posixpath
from collections.abc import Iterable, Iterator
from zipfile import ZipFile

from lxml import etree
from lxml.etree import _Element as Element
from openpyxl.utils import coordinate_to_tuple


def parsed(archive: ZipFile, part: str) -> Element:
    return etree.fromstring(archive.read(part), etree.XMLParser(resolve_entities=False))


def relations_part(part: str) -> str:
    return posixpath.join(posixpath.dirname(part), "_rels", posixpath.basename(part) + ".rels")


def relations(archive: ZipFile, part: str) -> list[Element]:
    return list(parsed(archive, relations_part(part))) if relations_part(part) in archive.namelist() else []


def target_part(part: str, relation: Element) -> str:
    return posixpath.normpath(posixpath.join("/", posixpath.dirname(part), relation.get("Target"))).lstrip("/")


def relation_id(element: Element) -> str | None:
    return next((value for name, value in element.items() if name.endswith("}id")), None)


def workbook_part(archive: ZipFile) -> str:
    (book,) = (one for one in relations(archive, "") if one.get("Type").endswith("/officeDocument"))
    return target_part("", book)


def sheet_part(archive: ZipFile, title: str) -> str:
    book = workbook_part(archive)
    ids = {sheet.get("name"): relation_id(sheet) for sheet in parsed(archive, book).iter("{*}sheet")}
    return {one.get("Id"): target_part(book, one) for one in relations(archive, book)}[ids[title]]


def numbered_cells(row: Iterable[Element]) -> Iterator[tuple[int, Element]]:
    """Each with its column, from 0. A cell that does not give its place follows the one before."""
    column = -1
    for cell in row:
        if cell.tag.endswith("}c"):
            column = coordinate_to_tuple(place)[1] - 1 if (place := cell.get("r")) else column + 1
            yield column, cell
