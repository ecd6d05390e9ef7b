"""A paper with its whole text, as one row of a list."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass

from linkage.documents.record import WHOLE_TEXT
from linkage.readers.tables.rows import RawRows, Row
from linkage.text.identifiers import id_spans
from linkage.text.sections import Part, sentences_of

_HEADERS = "Record ID,Title,Abstract,Authors,Journal,Published,PMID,DOI,Volume,Issue,Pages".split(",")
_LONGEST_TEXT = 500_000
# Where a paper gives its own registration. Its introduction and discussion tell of other trials.
_LIKELIEST_FIRST = ((Part.ABSTRACT,), (Part.METHODS, Part.BACK), (Part.RESULTS, Part.INTRODUCTION, Part.DISCUSSION))


@dataclass(frozen=True, kw_only=True)
class Paper:
    """`text` has a line for each heading and paragraph."""

    file: str
    title: str = ""
    abstract: str = ""
    authors: str = ""
    journal: str = ""
    published: str = ""
    pmid: str = ""
    doi: str = ""
    volume: str = ""
    issue: str = ""
    pages: str = ""
    text: str = ""
    problem: str = ""

    def on_registration(self) -> str:
        """The sentences with a registry number, from the likeliest part that has any."""
        numbered = [one for one in sentences_of(self.text) if id_spans(one.text)]
        found = ([one.text for one in numbered if one.part in parts] for parts in _LIKELIEST_FIRST)
        return "\n".join(next(filter(None, found), []))


def as_rows(papers: Iterable[Paper], form: str) -> RawRows:
    rows = [Row(0, [*_HEADERS, WHOLE_TEXT, "Notes"])]
    for line, paper in enumerate(papers, 1):
        cells = [cell[:_LONGEST_TEXT] for cell in astuple(paper)[:-1]]
        rows.append(Row(line, [*cells, paper.on_registration()], problem=paper.problem))
    return RawRows(rows, form, header_is_first=True, is_export=True)
