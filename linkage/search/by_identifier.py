"""Studies named by a record's NCT ID or by its other identifiers."""

from collections.abc import Sequence

import polars as pl

from linkage.documents.record import Record
from linkage.profiles.reading import KEYS
from linkage.registries.reader import Registry
from linkage.text.identifiers import nct_ids_in

# A grant number or a drug's code can be shared by hundreds of studies, and then it singles out none.
_MOST_SHARING = 12


class IdentifierSearch:
    """`profiles` are the records'."""

    def __init__(self, registry: Registry, records: Sequence[Record], profiles: pl.DataFrame) -> None:
        self._keys: list[list[str]] = profiles.select(pl.concat_list(KEYS)).to_series().to_list()
        keys = {key for own in self._keys for key in own}
        found = registry.query("FROM identifiers SEMI JOIN wanted USING (key) ORDER BY nct_id", keys).to_pylist()
        self._studies_with: dict[str, list[str]] = {}
        for row in found:
            if row["shared_by"] <= _MOST_SHARING:
                self._studies_with.setdefault(row["key"], []).append(row["nct_id"])
        named = {declared.nct_id for record in records for declared in record.declared}
        named |= {nct_id for record in records for nct_id in nct_ids_in(record.title)}
        named |= {nct_id for record in records for nct_id in _swapped(record)}
        self._current = registry.current_ids(named)

    def by_other_identifiers(self, row: int, record: Record) -> list[str]:
        named = [*nct_ids_in(record.document.title), *_swapped(record)]
        quoted = [self._current[nct_id] for nct_id in named if nct_id in self._current]
        return quoted + [nct_id for key in self._keys[row] for nct_id in self._studies_with.get(key, [])]

    def declared(self, record: Record) -> dict[str, str]:
        """The studies that the record's own NCT IDs lead to, each with the first ID that does."""
        return {
            self._current[one.nct_id]: one.nct_id for one in reversed(record.declared) if one.nct_id in self._current
        }


def _swapped(record: Record) -> set[str]:
    return {nct_id for one in record.declared[:1] if one.well_formed for nct_id in one.one_swap_away()}
