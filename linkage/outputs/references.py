"""A publication as it is handed to a screening tool: its fullest copy, with the gaps filled from the others."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from linkage.documents.citation import authors_in
from linkage.documents.record import Record
from linkage.readers.lists import RecordList
from linkage.text.normalise import one_line

Fields = list[tuple[str, str]]
# The fields that every format has a place for, and the list's fields that they come from.
STANDARD = {
    "title": ("title",),
    "authors": ("authors",),
    "year": ("published",),
    "journal": ("journal",),
    "volume": ("volume",),
    "issue": ("issue",),
    "pages": ("pages", "last_page"),
    "doi": ("doi",),
    "pmid": ("pmid",),
    "abstract": ("summary",),
}
_KEYWORD_TAGS = "kw|mh|ot|de|keyword|keywords|author_keywords|descriptorname|index terms|author keywords".split("|")
_LONGEST_COINCIDENCE = 60


_SHORT_RANGE = re.compile(r"^(\d{2,6})-(\d{1,5})$")


def _in_full(pages: re.Match[str]) -> str:
    """PubMed writes 301-307 as 301-7."""
    return f"{pages[1]}-{pages[1][: -len(pages[2])]}{pages[2]}"


class Copy(NamedTuple):
    """`originals` are an export's fields under their own tags. A table has none, since its cells are all there is."""

    record: Record
    listing: RecordList
    originals: Fields

    @property
    def standard(self) -> dict[str, str]:
        record, citation = self.record, self.record.citation
        numbers = {key.partition(":")[0]: key.partition(":")[2] for key in reversed(record.document.publications)}
        return {
            "title": record.title,
            "authors": "; ".join(authors_in(citation.authors)),
            "year": str(citation.year or ""),
            "journal": citation.journal.partition("\n")[0],
            "volume": citation.volume,
            "issue": citation.issue,
            "pages": _SHORT_RANGE.sub(_in_full, re.sub(r"-+", "-", citation.pages)),
            "doi": numbers.get("DOI", ""),
            "pmid": numbers.get("PMID", ""),
            "abstract": record.document.prose,
        }


@dataclass(frozen=True)
class Reference:
    """`copies` has the fullest first. `added` says where it was found, and which trial it reports."""

    copies: Sequence[Copy]
    added: dict[str, str]

    def standard(self) -> dict[str, str]:
        each = [one.standard for one in self.copies]
        return {name: next(filter(None, (one[name] for one in each)), "") for name in STANDARD}

    def others(self) -> Iterator[tuple[str, str]]:
        """The fullest copy's fields that are none of the standard ones."""
        record, listing, originals = self.copies[0]
        headers = {
            header for fields in STANDARD.values() for field in fields for header in listing.mapping.get(field, [])[:1]
        }
        if not originals:
            yield from (
                (header, cell) for header, cell in record.cells.items() if cell.strip() and header not in headers
            )
            return
        said = [one_line(record.cells[header]) for header in headers]
        parts = {one_line(line) for header in headers for line in record.cells[header].split("\n")}
        for tag, value in ((tag, one_line(value)) for tag, value in dict.fromkeys(originals)):
            is_said = value in parts or (len(value) > _LONGEST_COINCIDENCE and any(value in cell for cell in said))
            if value and (is_keyword(tag) or not is_said):
                yield tag, value


def is_keyword(tag: str) -> bool:
    return tag.lower() in _KEYWORD_TAGS
