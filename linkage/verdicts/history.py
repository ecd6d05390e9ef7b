"""Which of today's rows each stored decision belongs to, and whether it is still about the same trial."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from linkage.differences.finding import contrast
from linkage.differences.statement import Statement
from linkage.profiles.facets import FACETS
from linkage.profiles.lexicon import Lexicon
from linkage.records.record import Record, Trial
from linkage.text.normalise import fold
from linkage.text.words import stem, stems, words
from linkage.verdicts.following import RowFinder, Sighting
from linkage.verdicts.wording import without_likes
from linkage.workspace.decisions import Action, Decision

_FILLER = frozenset(stems("study trial clinical patients treatment evaluate evaluating assess assessing investigate"))
# A decision must not lapse because the registry's vocabulary changed overnight.
_NO_REGISTRY = Lexicon(1, {}, {}, {}, {})


@dataclass
class DecisionHistory:
    """One record's decisions, summed up: the accept or no-match that holds, and the studies ruled out.

    `outdated` is the latest decision, if it was made when the record was another trial.
    """

    decisions: list[Decision] = field(default_factory=list)
    ruling: Decision | None = None
    rejections: dict[str, Decision] = field(default_factory=dict)
    outdated: Decision | None = None

    def add(self, decision: Decision, title: str) -> None:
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
        return {*self.rejections, *([self.ruling.nct_id] if self.ruling and self.ruling.nct_id else [])}


def row_finder(records: Sequence[Record]) -> RowFinder:
    return RowFinder(records, is_another_trial)


def owners(records: Sequence[Record], decisions: Sequence[Decision]) -> dict[Decision, Record | None]:
    """`decisions` are oldest first. Each follows its row, and in doubt no row."""
    finder, found = row_finder(records), dict[Decision, Record | None]()
    followed: set[str] = set()
    for decision in decisions:
        seen = Sighting.from_text(decision.last_seen) or _first_sighting(finder, decision)
        row = finder.find(seen) if seen else None
        if row:
            followed.add(row.key)
        elif seen and decision.record_key.startswith("id:"):
            row = finder.retitled(seen)
            row = None if row and row.key in followed else row  # its ID has passed to a row that was there all along
        found[decision] = row
    return found


def sightings(records: Sequence[Record], owner_of: Mapping[Decision, Record | None]) -> dict[Decision, str]:
    """Each decision's next `last_seen`. One whose row has become another trial goes on looking for the old one."""
    finder = row_finder(records)
    return {
        decision: finder.sighting(row).to_text()
        for decision, row in owner_of.items()
        if row and not is_another_trial(decision.title, row.title)
    }


def _first_sighting(finder: RowFinder, decision: Decision) -> Sighting | None:
    """Format 1 noted only a row's key and two hashes. A key that is neither ID nor fingerprint means it had twins."""
    key, alike = decision.record_key, finder.with_fingerprint(decision.fingerprint)
    if same := [row for row in alike if row.cells_digest == decision.cells_digest]:
        return finder.sighting(next((row for row in same if row.key == key), same[0]))
    if key.startswith("id:"):
        return finder.by_id_alone(decision.record_id, decision.title)
    return finder.sighting(alike[0]) if key == decision.fingerprint and len(alike) == 1 else None


def histories(records: Sequence[Record], decisions: Sequence[Decision]) -> dict[str, DecisionHistory]:
    """By record key."""
    found: defaultdict[str, DecisionHistory] = defaultdict(DecisionHistory)
    for decision, record in owners(records, decisions).items():
        if record and not decision.pair:
            found[record.key].add(decision, record.title)
    return dict(found)


def is_another_trial(old_title: str, new_title: str) -> bool:
    """Mended spelling or a few added words leave it the same trial. A swapped word, sign or label does not."""
    if old_title == new_title:
        return False
    old, new = ({word for word in words(title) if stem(word) not in _FILLER} for title in (old_title, new_title))
    lost, gained = without_likes(old, new), without_likes(new, old)
    return (
        bool(lost and gained)
        or 2 * len(lost) > len(old)
        or 2 * len(gained) > len(new)
        or any(len(word) == 1 for word in lost | gained)
        or FACETS["offshoot"].mentions(fold(old_title)).keys() != FACETS["offshoot"].mentions(fold(new_title)).keys()
        or bool(contrast(*(Statement.of(Trial(title=t), _NO_REGISTRY) for t in (old_title, new_title))).differences)
    )
