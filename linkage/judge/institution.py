"""The institution's evidence on candidates, at the worth that the list's confirmed rows give it."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from enum import Enum
from typing import NamedTuple

from linkage.documents.document import Document, Kind
from linkage.documents.record import Record
from linkage.institution.learning import SiteOptions, learn_institution
from linkage.institution.names import Finding, Institution
from linkage.judge.candidate import Candidate, best_first
from linkage.judge.evidence import local
from linkage.judge.evidence.feature import Evidence, Feature
from linkage.judge.evidence.table import LOCAL
from linkage.registries.reader import Registry
from linkage.text.normalise import digest

_FINISHED = ("COMPLETED", "TERMINATED", "WITHDRAWN", "UNKNOWN", "NO_LONGER_AVAILABLE", "APPROVED_FOR_MARKETING")
# A list with few confirmed rows leans on each sign's `usual` shares, which count as this many rows.
_USUAL_ROWS = 10
_RIVALS, _ROWS_WITH_RIVALS = 10, 300
_PEOPLE_SHOWN = 5


class _Meaning(NamedTuple):
    """`usual` are the shares of right studies, and of their rivals, that show it. `most` bounds its worth."""

    feature: Feature
    words: str
    usual: tuple[float, float]
    most: float = 3.0


class Sign(Enum):
    """They overlap, so a pair counts only the first that it shows."""

    INVESTIGATOR = _Meaning(local.investigator_agrees, "names the row's investigator", (0.1, 0.01))
    SITE = _Meaning(local.site_listed, "names the institution", (0.6, 0.15))
    COLLEAGUE = _Meaning(local.colleague_named, "names another of its investigators", (0.01, 0.01))
    CITY = _Meaning(local.city_listed, "has a site in its city", (0.09, 0.09))
    DROPPED = _Meaning(local.site_listed, "lists only other sites, and has ended", (0.12, 0.37), -1.5)
    ELSEWHERE = _Meaning(local.site_listed, "lists only other sites", (0.08, 0.37), -2.5)
    STRANGERS = _Meaning(local.investigator_agrees, "names only other people", (0.3, 0.3), 0.0)


Pair = tuple[str, str]  # a record's key, and an NCT ID


def weigh_institution(
    records: Sequence[Record],
    candidates: Mapping[str, Sequence[Candidate]],
    confirmed: Mapping[str, str],
    registry: Registry,
    options: SiteOptions,
) -> tuple[Institution, dict[str, list[Candidate]]]:
    """`candidates` are scored by their text alone, and `confirmed` has the study of each row that is linked by that."""
    known = registry.studies(set(confirmed.values()), local.STUDY_COLUMNS)
    institution = learn_institution(known.values(), registry, options)
    linked = [(record.document, known[confirmed[record.key]]) for record in records if record.key in confirmed]
    institution = replace(institution, is_known_by_its_people=options.learn and local.share_investigators(linked))
    # A paper's authors count without an institution.
    has_worth = bool(institution) or any(record.document.kind == Kind.PAPER for record in records)
    trials = {record.key: record.document for record in records if has_worth or record.document.investigators}
    rivals = _rivals(candidates, confirmed) if has_worth else []
    pairs = sorted(
        {(key, one.nct_id) for key in trials for one in candidates[key] if one.score is not None} | {*rivals}
    )
    studies = known | registry.studies({nct_id for _, nct_id in pairs} - known.keys(), local.STUDY_COLUMNS)
    pairs = [pair for pair in pairs if pair[1] in studies]  # a row that keeps its scores may have lost a remote rival
    colleagues = local.Colleagues(trials.values(), linked, institution)
    batch = local.LocalPairs([(trials[key], studies[nct_id]) for key, nct_id in pairs], institution, colleagues)
    columns = {feature: feature.compute(batch) for feature in LOCAL}
    evidence = {
        pair: {feature: float(column[at]) for feature, column in columns.items() if not math.isnan(column[at])}
        for at, pair in enumerate(pairs)
    }
    signs = {pair: _sign(found, studies[pair[1]]) for pair, found in evidence.items()} if has_worth else {}
    tally = _Tally(list(confirmed.items()), rivals, signs)

    def weighed(key: str, one: Candidate) -> Candidate:
        sign = signs.get((key, one.nct_id))
        worth = tally.worth(sign, without=key) if sign else 0.0
        # Being another row's study already explains why it is at the institution.
        is_anothers = one.nct_id in known and confirmed.get(key) != one.nct_id
        worth = min(0.0, worth) if one.differs or is_anothers else worth
        return one.with_institution(
            evidence.get((key, one.nct_id), {}), {sign.value.feature: worth} if sign and worth else {}
        )

    ranked = {key: best_first([weighed(key, one) for one in found]) for key, found in candidates.items()}
    people = sorted(colleagues.recurring.items(), key=lambda person: (-person[1], person[0]))[:_PEOPLE_SHOWN]
    findings = [
        Finding("investigator", name, rows) for name, rows in people if institution and rows > 1
    ] + tally.findings()
    return replace(institution, findings=institution.findings + findings), ranked


def _rivals(candidates: Mapping[str, Sequence[Candidate]], confirmed: Mapping[str, str]) -> list[Pair]:
    """Confirmed rows' other candidates, but for the studies of other rows. Some hundreds of rows are enough."""
    taken, keys = set(confirmed.values()), sorted(confirmed, key=digest)[:_ROWS_WITH_RIVALS]
    return [(key, one.nct_id) for key in keys for one in candidates[key][:_RIVALS] if one.nct_id not in taken]


def _sign(evidence: Evidence, study: Document) -> Sign | None:
    for sign in (Sign.INVESTIGATOR, Sign.SITE, Sign.COLLEAGUE, Sign.CITY):
        if evidence.get(sign.value.feature):
            return sign
    if local.site_listed in evidence:
        return Sign.DROPPED if study.status in _FINISHED else Sign.ELSEWHERE
    return Sign.STRANGERS if local.investigator_agrees in evidence else None


class _Tally:
    """The signs of each confirmed row's study, and of its rivals. Both are by record key."""

    def __init__(self, right: Sequence[Pair], rivals: Sequence[Pair], signs: Mapping[Pair, Sign | None]) -> None:
        self._sides: list[dict[str, Counter[Sign]]] = [defaultdict(Counter), defaultdict(Counter)]
        self._counts: list[Counter[Sign]] = [Counter(), Counter()]
        for side, counts, pairs in zip(self._sides, self._counts, (right, rivals), strict=True):
            for pair in pairs:
                if sign := signs.get(pair):
                    side[pair[0]][sign] += 1
                    counts[sign] += 1

    def worth(self, sign: Sign, without: str = "") -> float:
        """The log of how much commoner the sign is among right studies, leaving out the row that is being judged."""
        right, rival = (
            (counts[sign] - side[without][sign] + _USUAL_ROWS * usual)
            / (counts.total() - side[without].total() + _USUAL_ROWS)
            for side, counts, usual in zip(self._sides, self._counts, sign.value.usual, strict=True)
        )
        least, most = sorted((0.0, sign.value.most))
        return round(min(max(math.log(right / rival), least), most), 2)

    def findings(self) -> list[Finding]:
        seen = [sign for sign in Sign if any(counts[sign] for counts in self._counts)]
        return [Finding("sign", sign.value.words, self._counts[0][sign], worth=self.worth(sign)) for sign in seen]
