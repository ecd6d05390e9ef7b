"""The long text of a record or a study, which is parsed only for the few pairs that are read closely."""

from dataclasses import dataclass
from functools import cached_property

from linkage.differences.statement import Statement
from linkage.evidence.criteria import Item, criteria_items
from linkage.outcomes.extraction import outcomes_in_prose
from linkage.outcomes.items import Listed, outcomes_of_study, outcomes_of_trial
from linkage.profiles.lexicon import Lexicon
from linkage.records.record import Trial
from linkage.registry.study import Study

_MOST_CHARACTERS = 6_000
_MOST_CRITERIA_CHARACTERS = 2_000


@dataclass(eq=False)
class FullText:
    source: Trial | Study
    lexicon: Lexicon

    @cached_property
    def statement(self) -> Statement:
        return Statement.of(self.source, self.lexicon)

    @cached_property
    def criteria(self) -> list[Item]:
        return criteria_items(self.source.criteria or "", self.lexicon)

    @cached_property
    def outcomes(self) -> list[Listed]:
        source = self.source
        if isinstance(source, Study):
            return outcomes_of_study(source)
        return outcomes_of_trial(source) or (outcomes_in_prose(source.summary) if source.is_paper else [])

    @cached_property
    def prose(self) -> str:
        source = self.source
        parts = source.summary, source.primary_outcomes, (source.criteria or "")[:_MOST_CRITERIA_CHARACTERS]
        return " ; ".join(part[:_MOST_CHARACTERS] for part in parts if part)
