"""Which of today's rows each stored decision belongs to, and whether it is still about the same trial."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from rapidfuzz.distance import OSA

from linkage.profiles.facets import FACETS
from linkage.records.record import Record
from linkage.text.normalise import fold
from linkage.text.words import stem, stems, words
from linkage.workspace.decisions import Action, Decision

_FILLER = frozenset(stems("study trial clinical patients treatment evaluate evaluating assess assessing investigate"))
_SHORTEST_MISSPELT = 5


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


def owners(records: Sequence[Record], decisions: Sequence[Decision]) -> dict[Decision, Record | None]:
    """A key changes when a row gains or loses a twin. A decision then follows its row, and in doubt no row."""
    by_key, alike = {record.key: record for record in records}, defaultdict(list)
    for record in records:
        alike[record.fingerprint].append(record)

    def followed(decision: Decision) -> Record | None:
        rows = alike[decision.fingerprint]
        had_no_twin = decision.record_key == decision.fingerprint or decision.record_key.startswith("id:")
        if had_no_twin and len(rows) == 1:
            return rows[0]
        return next((row for row in rows if row.cells_digest == decision.cells_digest), None)

    return {decision: by_key.get(decision.record_key) or followed(decision) for decision in decisions}


def histories(records: Sequence[Record], decisions: Sequence[Decision]) -> dict[str, DecisionHistory]:
    """By record key."""
    found: defaultdict[str, DecisionHistory] = defaultdict(DecisionHistory)
    for decision, record in owners(records, decisions).items():
        if record:
            found[record.key].add(decision, record.title)
    return dict(found)


def is_another_trial(old_title: str, new_title: str) -> bool:
    """Mended spelling or a few added words leave it the same trial. A swapped word or another label does not."""
    if old_title == new_title:
        return False
    old, new = ({word for word in words(title) if stem(word) not in _FILLER} for title in (old_title, new_title))
    lost, gained = _without_likes(old, new), _without_likes(new, old)
    return (
        bool(lost and gained)
        or 2 * len(lost) > len(old)
        or 2 * len(gained) > len(new)
        or any(len(word) == 1 for word in lost | gained)
        or FACETS["offshoot"].mentions(fold(old_title)).keys() != FACETS["offshoot"].mentions(fold(new_title)).keys()
    )


def _without_likes(own: set[str], others: set[str]) -> set[str]:
    return {word for word in own - others if not any(_is_same_word(word, other) for other in others)}


def _is_same_word(first: str, second: str) -> bool:
    """A first letter is seldom mistyped, and "atypical" is not "typical"."""
    could_be_misspelt = (first + second).isalpha() and len(first) >= _SHORTEST_MISSPELT and first[0] == second[0]
    return stem(first) == stem(second) or (could_be_misspelt and OSA.distance(first, second) == 1)
