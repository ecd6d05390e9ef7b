"""A row of a list: its document, where it stands, and the numbers that it gives as its own."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import msgspec

from linkage.documents.citation import Citation
from linkage.documents.document import Document
from linkage.text.identifiers import DeclaredId, declared_ids
from linkage.text.normalise import digest

# The header under which a paper's own file gives its text. It is too long to be copied into the document.
WHOLE_TEXT = "Text of the paper"


class Repair(NamedTuple):
    """One change made in reading. `field` is the list's own header, or empty for the row as a whole."""

    field: str
    kind: str
    before: str
    after: str


@dataclass(frozen=True, kw_only=True)
class Record:
    """`key` follows a record from run to run. `fingerprint` finds it again if its key changes.

    `review_sign` has the words that show a paper to be a review or a comment, which reports no trial of its own.
    `is_id_in_passing` says that `nct_cell` came from a sentence which may be about another trial.
    `numbers` are those that the row gives as its own, in registries other than ClinicalTrials.gov.
    `registration` is the number of the one that the row is a copy of, as a library's or a registry's export has it.
    """

    record_id: str
    key: str
    fingerprint: str
    row_number: int
    line: int
    title: str
    document: Document
    nct_cell: str = ""
    is_id_in_passing: bool = False
    status: str = ""
    department: str = ""
    problem: str = ""
    raw_text: str = ""
    is_foreign: bool = False
    review_sign: str = ""
    numbers: tuple[str, ...] = ()
    registration: str = ""
    citation: Citation = field(default_factory=Citation)
    cells: dict[str, str] = field(default_factory=dict)
    repairs: tuple[Repair, ...] = ()

    @property
    def declared(self) -> list[DeclaredId]:
        return declared_ids(self.nct_cell)

    @property
    def text(self) -> str:
        """A paper's whole text, or else its abstract."""
        return self.cells.get(WHOLE_TEXT) or self.document.prose

    @property
    def cells_digest(self) -> str:
        """Tells apart rows that share a fingerprint."""
        return digest(self.fingerprint, sorted(self.cells.items()))

    @property
    def fullness(self) -> tuple[int, ...]:
        """Orders the copies of a publication. A screener needs the abstract most."""
        document, citation = self.document, self.citation
        places = sum(map(bool, (citation.journal, citation.volume, citation.issue, citation.pages)))
        return bool(document.prose), len(document.publications), places, sum(map(len, self.cells.values()))

    def to_json(self) -> str:
        """Without the cells and repairs, which the results keep in columns of their own."""
        return msgspec.json.encode(replace(self, cells={}, repairs=())).decode()

    @classmethod
    def from_json(cls, content: str, cells: dict[str, str]) -> Self:
        return replace(msgspec.json.decode(content, type=cls), cells=cells)
