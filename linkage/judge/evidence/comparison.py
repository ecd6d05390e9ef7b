"""A batch of records beside their candidates."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import polars as pl

from linkage.documents.document import Document
from linkage.documents.lexicon import Lexicon
from linkage.judge.evidence.close_reading import ReadPairs
from linkage.judge.evidence.full_text import FullText
from linkage.judge.evidence.pairs import Pairs
from linkage.judge.evidence.table import QUICK, evidence_table
from linkage.judge.evidence.transformers import Transformers
from linkage.profiles.profile import weigh_profiles
from linkage.profiles.reading import KEYS, profiles_of

# Sites are half of a study's bulk, and only the institution reads them.
READ_CLOSELY = ["* EXCLUDE (sites, places, site_investigators)"]


class StudySource(Protocol):
    """The registry, or in training a view of it with fields hidden."""

    @property
    def lexicon(self) -> Lexicon: ...

    def profiles(self, nct_ids: Collection[str]) -> pl.DataFrame: ...

    def studies(self, nct_ids: Collection[str], fields: Sequence[str]) -> dict[str, Document]: ...

    def sharing(self, keys: Collection[str]) -> dict[str, int]: ...


@dataclass(frozen=True)
class Comparison:
    """`table` has the candidates' columns and the quick evidence, with a row for each of `pairs`."""

    table: pl.DataFrame
    pairs: Pairs
    documents: Sequence[Document]
    source: StudySource

    def with_full_text(self, places: np.ndarray, transformers: Transformers) -> ReadPairs:
        chosen, lexicon = self.table[places], self.source.lexicon
        studies = {
            n: FullText(study, lexicon) for n, study in self.source.studies(set(chosen["nct_id"]), READ_CLOSELY).items()
        }
        mine = [FullText(document, lexicon) for document in self.documents]
        texts = [(mine[row], studies[nct_id]) for row, nct_id in chosen.select("row", "nct_id").iter_rows()]
        return ReadPairs(self.pairs.only(places), texts, transformers)


def compare(documents: Sequence[Document], candidates: pl.DataFrame, source: StudySource) -> Comparison:
    mine, theirs = profiles_of(documents), source.profiles(set(candidates["nct_id"]))
    shared_by = source.sharing({key for name in KEYS for key in mine[name].explode().drop_nulls()})
    places = candidates.join(theirs.select("nct_id").with_row_index("place"), "nct_id", maintain_order="left")["place"]
    records, studies = (weigh_profiles(profiles, source.lexicon, shared_by) for profiles in (mine, theirs))
    pairs = Pairs(records, studies, candidates["row"].to_numpy(), places.to_numpy())
    return Comparison(candidates.hstack(evidence_table(pairs, QUICK)), pairs, documents, source)
