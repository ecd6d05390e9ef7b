"""The long text of a document, which is parsed only for the few pairs that are read closely."""

from functools import cached_property

from linkage.documents.outcome_lists import Listed, taken_apart
from linkage.judge.differences.statement import Statement
from linkage.judge.evidence.criteria import Item, criteria_items
from linkage.outcomes.extraction import outcomes_in_prose

_MOST_CHARACTERS = 6_000
_MOST_CRITERIA_CHARACTERS = 2_000


class FullText(Statement):
    @cached_property
    def criteria(self) -> list[Item]:
        return criteria_items(self.document.criteria, self.lexicon)

    @cached_property
    def outcomes(self) -> list[Listed]:
        return taken_apart(self.document.outcomes) or outcomes_in_prose(self.document.abstract)

    @cached_property
    def long_text(self) -> str:
        parts = self.document.prose, self.document.primary_outcomes, self.document.criteria[:_MOST_CRITERIA_CHARACTERS]
        return " ; ".join(part[:_MOST_CHARACTERS] for part in parts if part)
