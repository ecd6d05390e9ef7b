"""Which of today's rows each stored decision belongs to, and whether it is still about the same trial."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from linkage.decisions.following import RowFinder, Sighting
from linkage.decisions.store import ON_A_LINK, Action, Decision
from linkage.documents.description import mark_of
from linkage.documents.record import Record
from linkage.judge.judge import is_another_trial


@dataclass
class DecisionHistory:
    """One record's decisions, summed up: the accept or no-match that holds, and the studies ruled out.

    `outdated` is the latest decision, if it was made when the record was another trial.
    All but `by_language_model` are people's.
    """

    decisions: list[Decision] = field(default_factory=list)
    ruling: Decision | None = None
    rejections: dict[str, Decision] = field(default_factory=dict)
    outdated: Decision | None = None
    by_language_model: Decision | None = None

    def add(self, decision: Decision, title: str) -> None:
        if decision.is_by_language_model:
            self.by_language_model = decision
            return
        self.decisions.append(decision)
        self.outdated = decision if is_another_trial(decision.title, title) else None
        if self.outdated:
            return
        if decision.action == Action.REJECT:
            self.rejections[decision.nct_id] = decision
            if self.ruling and self.ruling.nct_id == decision.nct_id:
                self.ruling = None
        else:
            self.ruling = decision
            self.rejections.pop(decision.nct_id, None)

    @property
    def nct_ids(self) -> set[str]:
        return {*self.rejections, *(one.nct_id for one in (self.ruling, self.by_language_model) if one and one.nct_id)}


def row_finder(records: Sequence[Record]) -> RowFinder:
    return RowFinder(records, is_another_trial)


def owners(records: Sequence[Record], decisions: Sequence[Decision]) -> dict[Decision, Record | None]:
    """`decisions` are oldest first. Each follows its row, and in doubt no row."""
    finder, found = row_finder(records), dict[Decision, Record | None]()
    followed: set[str] = set()
    for decision in decisions:
        seen = Sighting.from_text(decision.last_seen)
        row = finder.find(seen) if seen else None
        if row:
            followed.add(row.key)
        elif seen and decision.record_key.startswith("id:"):
            row = finder.retitled(seen)
            row = None if row and row.key in followed else row  # its ID has passed to a row that was there all along
        has_lapsed = row and decision.is_by_language_model and decision.detail != mark_of(row)
        found[decision] = None if has_lapsed else row
    return found


def sightings(records: Sequence[Record], owner_of: Mapping[Decision, Record | None]) -> dict[Decision, str]:
    """Each decision's next `last_seen`. One whose row has become another trial goes on looking for the old one."""
    finder = row_finder(records)
    return {
        decision: finder.sighting(row).to_text()
        for decision, row in owner_of.items()
        if row and not is_another_trial(decision.title, row.title)
    }


def histories(records: Sequence[Record], decisions: Sequence[Decision]) -> dict[str, DecisionHistory]:
    """By record key."""
    found: defaultdict[str, DecisionHistory] = defaultdict(DecisionHistory)
    for decision, record in owners(records, decisions).items():
        if record and decision.action in ON_A_LINK:
            found[record.key].add(decision, record.title)
    return dict(found)
