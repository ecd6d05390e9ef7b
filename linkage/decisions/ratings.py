"""People's verdicts on a paper's outcomes, and how far two raters agree."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any, NamedTuple

import msgspec

from linkage.decisions.making import ListRow, person
from linkage.decisions.store import Action, Decision
from linkage.outcomes.audit import Finding, Pairing
from linkage.outcomes.verdict import Switching


@dataclass(frozen=True)
class Rating:
    """One that `reconciles` was made in sight of the others'. A corrected pairing comes with its `findings`."""

    verdict: Switching
    reconciles: bool = False
    pairs: Pairing | None = None
    findings: list[dict[str, Any]] | None = None

    @classmethod
    def of(cls, decision: Decision) -> "Rating":
        return msgspec.json.decode(decision.detail, type=cls)


class Agreement(NamedTuple):
    """`kappa` is Cohen's. There is none if both gave every paper one and the same verdict."""

    raters: tuple[str, str]
    papers: int
    agreed: int
    kappa: float | None


def make_rating(
    row: ListRow,
    registration: str,
    verdict: Switching,
    earlier: Sequence[Decision],
    *,
    by: str,
    note: str,
    corrected: tuple[Pairing, list[Finding]] | None = None,
) -> Decision:
    """`earlier` are the paper's ratings. Once a rater and another have both rated it, each can see the other's."""
    rating = Rating(verdict, can_see_others(by, earlier))
    if corrected:
        rating = replace(rating, pairs=corrected[0], findings=[one._asdict() for one in corrected[1]])
    detail = msgspec.json.encode(rating).decode()
    return Decision(
        action=Action.RATE,
        nct_id=registration,
        decided_by=person(by),
        note=note.strip(),
        detail=detail,
        **row.description(),
    )


def can_see_others(rater: str, ratings: Sequence[Decision]) -> bool:
    raters = {one.decided_by.casefold() for one in ratings}
    return rater.strip().casefold() in raters and len(raters) > 1


def agreements(ratings: Iterable[Mapping[str, Any]]) -> Iterator[Agreement]:
    """From rows of the view `outcome_ratings`. Only what was rated blind counts."""
    verdicts: defaultdict[str, dict[object, str]] = defaultdict(dict)
    names: dict[str, str] = {}
    for row in (row for row in ratings if not row["reconciles"]):
        verdicts[names.setdefault(row["rater"].casefold(), row["rater"])][row["row_number"]] = row["verdict"]
    for first, second in combinations(sorted(verdicts), 2):
        if both := [
            (verdict, verdicts[second][paper])
            for paper, verdict in verdicts[first].items()
            if paper in verdicts[second]
        ]:
            agreed, (mine, theirs) = sum(a == b for a, b in both), map(Counter, zip(*both, strict=True))
            by_chance = sum(mine[verdict] * theirs[verdict] for verdict in mine) / len(both)
            kappa = (agreed - by_chance) / (len(both) - by_chance) if by_chance < len(both) else None
            yield Agreement((first, second), len(both), agreed, kappa)
