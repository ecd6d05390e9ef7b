"""A batch of records beside their candidates."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import polars as pl

from linkage.evidence.abstracts import PaperPairs
from linkage.evidence.close_reading import ReadPairs
from linkage.evidence.full_text import FullText
from linkage.evidence.pairs import Pairs
from linkage.evidence.readers import Readers
from linkage.evidence.table import QUICK, QUICK_FOR_PAPERS, evidence_table
from linkage.profiles.lexicon import Lexicon
from linkage.profiles.profile import weigh_profiles
from linkage.records.profiling import trial_profiles
from linkage.records.record import Trial
from linkage.registry.study import Study


class StudySource(Protocol):
    """The registry, or in training a view of it with fields hidden."""

    @property
    def lexicon(self) -> Lexicon: ...

    def profiles(self, nct_ids: Collection[str]) -> pl.DataFrame: ...

    def studies(self, nct_ids: Collection[str]) -> dict[str, Study]: ...

    def sharing(self, keys: Collection[str]) -> dict[str, int]: ...


@dataclass(frozen=True)
class Comparison:
    """`table` has the candidates' columns and the quick evidence, with a row for each of `pairs`."""

    table: pl.DataFrame
    pairs: Pairs
    trials: Sequence[Trial]
    source: StudySource

    def with_full_text(self, places: np.ndarray, readers: Readers) -> ReadPairs:
        chosen, lexicon = self.table[places], self.source.lexicon
        studies = {n: FullText(study, lexicon) for n, study in self.source.studies(set(chosen["nct_id"])).items()}
        trials = [FullText(trial, lexicon) for trial in self.trials]
        texts = [(trials[row], studies[nct_id]) for row, nct_id in chosen.select("row", "nct_id").iter_rows()]
        return ReadPairs(self.pairs.only(places), texts, readers)


def compare(trials: Sequence[Trial], candidates: pl.DataFrame, source: StudySource) -> Comparison:
    mine, theirs = trial_profiles(trials), source.profiles(set(candidates["nct_id"]))
    shared_by = source.sharing({*mine["keys"].explode().drop_nulls(), *mine["title_keys"].explode().drop_nulls()})
    places = candidates.join(theirs.select("nct_id").with_row_index("place"), "nct_id", maintain_order="left")["place"]
    records, studies = (weigh_profiles(profiles, source.lexicon, shared_by) for profiles in (mine, theirs))
    pairs = Pairs(records, studies, candidates["row"].to_numpy(), places.to_numpy())
    table = candidates.hstack(evidence_table(pairs, QUICK))
    if any(trial.is_paper for trial in trials):
        table = table.hstack(evidence_table(PaperPairs(pairs, trials, source.lexicon), QUICK_FOR_PAPERS))
    return Comparison(table, pairs, trials, source)
