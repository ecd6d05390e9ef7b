"""A row of a list: its document, where it stands, and the numbers that it gives as its own."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import msgspec

from linkage.documents.document import Document
from linkage.text.identifiers import DeclaredId, declared_ids
from linkage.text.normalise import digest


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
    cells: dict[str, str] = field(default_factory=dict)
    repairs: tuple[Repair, ...] = ()

    @property
    def declared(self) -> list[DeclaredId]:
        return declared_ids(self.nct_cell)

    @property
    def cells_digest(self) -> str:
        """Tells apart rows that share a fingerprint."""
        return digest(self.fingerprint, sorted(self.cells.items()))

    def to_json(self) -> str:
        """Without the cells and repairs, which the results keep in columns of their own."""
        return msgspec.json.encode(replace(self, cells={}, repairs=())).decode()

    @classmethod
    def from_json(cls, content: str, cells: dict[str, str]) -> Self:
        return replace(msgspec.json.decode(content, type=cls), cells=cells)
