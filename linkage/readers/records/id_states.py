"""What can be said of a list's NCT IDs without a registry."""

from collections import Counter
from collections.abc import Sequence

from linkage.documents.record import Record


def id_states(records: Sequence[Record]) -> dict[str, list[Record]]:
    uses = Counter(declared.nct_id for record in records for declared in record.declared)
    states: dict[str, list[Record]] = {}
    for record in records:
        states.setdefault(_state(record, uses), []).append(record)
    return dict(sorted(states.items(), key=lambda state: -len(state[1])))


def _state(record: Record, uses: Counter[str]) -> str:
    declared = record.declared
    if not declared:
        return "placeholder or other text" if record.nct_cell else "empty"
    if len(declared) > 1:
        return "several in one cell"
    if not declared[0].well_formed:
        return "too many digits"
    if uses[declared[0].nct_id] > 1:
        return "on more than one row"
    return "form mended" if declared[0].mended else "well formed"
