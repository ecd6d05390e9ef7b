"""From records to scored candidates: cheap evidence on many, close reading of the few that could win."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from linkage.candidates.by_identifier import IdentifierSearch
from linkage.candidates.search import SEMANTIC_HITS, Pool, find_candidates
from linkage.candidates.semantic import SemanticIndex
from linkage.progress import progress
from linkage.records.record import Record, Repair
from linkage.registry.reader import SHORT_FIELDS, Registry
from linkage.scoring.candidate import Candidate
from linkage.scoring.close_reading import Readers, Side, close_evidence
from linkage.scoring.evidence import Evidence
from linkage.scoring.model import DecisionModel
from linkage.scoring.profile import Profile, profile_of_study, profile_of_trial
from linkage.scoring.quick import Comparison, among_rivals, compare
from linkage.scoring.ranker import probabilities
from linkage.text.normalise import fold
from linkage.text.spelling import Speller
from linkage.text.words import stems

_ROWS_AT_ONCE = 1_000
_PROFILES_KEPT = 10_000
_MOST_READ = 6
_WORTH_READING = 0.01
_MOST_STORED = 10


@dataclass
class Case:
    """A record, its candidates, and the quick comparison with each."""

    record: Record
    profile: Profile
    pool: Pool
    comparisons: dict[str, Comparison]
    shared_by: Mapping[str, int]

    def evidence(self) -> dict[str, Evidence]:
        return dict(zip(self.comparisons, among_rivals(self.profile, list(self.comparisons.values())), strict=True))


def with_spelling_corrected(records: Sequence[Record], registry: Registry, header: str = "") -> list[Record]:
    speller = Speller(registry.spellings())
    corrected = []
    for record in records:
        title = speller.correct(record.trial.title)
        if title != record.trial.title:
            repair = Repair(header, "spelling", record.trial.title, title)
            record = replace(record, trial=replace(record.trial, title=title), repairs=(*record.repairs, repair))
        corrected.append(record)
    return corrected


def shortlist(nct_ids: Sequence[str], screen_scores: np.ndarray, pool: Pool) -> list[str]:
    """The best two, any other with a fair chance, the declared study and the nearest in meaning."""
    chances = probabilities(screen_scores)
    best = np.argsort(-screen_scores, kind="stable")[:_MOST_READ]
    likely = [nct_ids[at] for rank, at in enumerate(best) if rank < 2 or chances[at] >= _WORTH_READING]
    return list(dict.fromkeys(n for n in (*likely, *pool.declared.values(), pool.top_semantic) if n and n in nct_ids))


class Matcher:
    def __init__(self, registry: Registry, readers: Readers, index: SemanticIndex | None = None) -> None:
        self.registry, self._readers, self._index = registry, readers, index

    def candidates(
        self, records: Sequence[Record], model: DecisionModel, *, site: str | None = None,
        rejected: Mapping[str, Collection[str]] | None = None,
    ) -> list[list[Candidate]]:  # fmt: skip
        """Each record's candidates, the best first. Studies that a person `rejected` leave room on the shortlist."""
        found = []
        for cases in self.cases(records):
            evidence = [case.evidence() for case in cases]
            screened = [model.screen.scores(list(each.values())) for each in evidence]
            lists = []
            for case, each, scores in zip(cases, evidence, screened, strict=True):
                still_open = ~np.isin(list(each), list((rejected or {}).get(case.record.key, ())))
                open_ids = [nct_id for nct_id, is_open in zip(each, still_open, strict=True) if is_open]
                both = shortlist(list(each), scores, case.pool) + shortlist(open_ids, scores[still_open], case.pool)
                lists.append(list(dict.fromkeys(both)))
            for case, each, scores, close in zip(
                cases, evidence, screened, self.read_closely(cases, lists, site), strict=True
            ):
                found.append(_ranked(case.pool, each, scores, close, model))
        return found

    def cases(self, records: Sequence[Record]) -> Iterator[list[Case]]:
        """In batches, so that memory does not grow with the list."""
        by_meaning = self._semantic_hits(records)
        with progress("Matching rows", len(records)) as advance:
            for start in range(0, len(records), _ROWS_AT_ONCE):
                batch = slice(start, start + _ROWS_AT_ONCE)
                yield self._cases(records[batch], by_meaning[batch])
                advance(len(records[batch]))

    def read_closely(
        self, cases: Sequence[Case], shortlists: Sequence[list[str]], site: str | None = None
    ) -> list[dict[str, Evidence]]:
        studies = self.registry.studies({nct_id for nct_ids in shortlists for nct_id in nct_ids})
        sides = {
            nct_id: Side(profile_of_study(study, self.registry.lexicon), study) for nct_id, study in studies.items()
        }
        rows = [
            (Side(c.profile, c.record.trial), [sides[n] for n in ids]) for c, ids in zip(cases, shortlists, strict=True)
        ]
        read = [
            dict(zip(ids, row, strict=True))
            for ids, row in zip(shortlists, close_evidence(self._readers, rows), strict=True)
        ]
        site_words = set(stems(site or ""))
        for nct_id, evidence in (pair for row in read for pair in row.items()):
            if site_words and studies[nct_id].sites:
                evidence["site_listed"] = float(any(site_words.issubset(stems(name)) for name in studies[nct_id].sites))
        return read

    def _semantic_hits(self, records: Sequence[Record]) -> list[list[str]]:
        titled = [record for record in records if record.trial.title]
        if not (titled and self._index and self._index.version):
            return [[] for _ in records]
        vectors = self._readers.encoder.run([fold(record.trial.title) for record in titled])
        hits = iter(self._index.search(vectors, SEMANTIC_HITS))
        self._index.release()  # the graph is the largest thing in memory
        return [next(hits) if record.trial.title else [] for record in records]

    def _cases(self, records: Sequence[Record], by_meaning: Sequence[list[str]]) -> list[Case]:
        lexicon, identifiers = self.registry.lexicon, IdentifierSearch(self.registry, records)
        pools = find_candidates(self.registry, records, identifiers, by_meaning)
        studies = self.registry.studies({nct_id for pool in pools for nct_id in pool.sources}, SHORT_FIELDS)
        profile_of: Callable[[str], Profile] = lru_cache(_PROFILES_KEPT)(
            lambda n: profile_of_study(studies[n], lexicon)
        )
        cases = []
        for record, pool in zip(records, pools, strict=True):
            profile = profile_of_trial(record.trial, lexicon)
            comparisons = {n: compare(profile, profile_of(n), identifiers.shared_by) for n in sorted(pool.sources)}
            cases.append(Case(record, profile, pool, comparisons, identifiers.shared_by))
        return cases


def _ranked(
    pool: Pool, quick: dict[str, Evidence], screen_scores: np.ndarray, close: dict[str, Evidence], model: DecisionModel
) -> list[Candidate]:
    declared_as = {present: declared for declared, present in reversed(pool.declared.items())}
    evidence = [quick[nct_id] | more for nct_id, more in close.items()]
    scored = zip(
        close, evidence, model.final.scores(evidence).tolist(), model.final.contributions(evidence), strict=True
    )
    read = [Candidate(n, pool.sources[n], each, score, parts, declared_as.get(n)) for n, each, score, parts in scored]
    read.sort(key=lambda candidate: (-(candidate.score or 0), candidate.nct_id))
    by_screen = np.array(list(quick))[np.argsort(-screen_scores, kind="stable")].tolist()
    unread = [Candidate(nct_id, pool.sources[nct_id], quick[nct_id]) for nct_id in by_screen if nct_id not in close]
    # The rest keep their place and source, so that candidate recall can be measured, but not their evidence.
    return (
        read
        + unread[: _MOST_STORED - len(read)]
        + [replace(c, evidence={}) for c in unread[_MOST_STORED - len(read) :]]
    )
