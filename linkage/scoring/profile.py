"""A record or a study in the one form in which they are compared."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from linkage.records.record import Trial
from linkage.registry.entries import acronym_words, listed_words, own_keys
from linkage.registry.lexicon import Lexicon
from linkage.registry.study import Study
from linkage.scoring import contrasts, trial_names
from linkage.scoring.title import Title, read_title
from linkage.text.boilerplate import without_form_labels
from linkage.text.identifiers import codes_in
from linkage.text.normalise import clean, fold
from linkage.text.words import STOP_WORDS, stems, words

# Words that many organisations' names have.
_ORGANISATION_WORDS = frozenset(
    stems(
        """university universitaire universitario hospital hopital medical medicine center centre institute institut
        national cancer health research foundation inc ltd limited llc gmbh ag sa co corp corporation company group
        pharma pharmaceuticals therapeutics international school college department clinic clinical development
        science sciences trust nhs comprehensive general dr md phd prof"""
    )
)


@dataclass(kw_only=True)
class Profile:
    lexicon: Lexicon
    titles: list[Title]
    acronym: str
    keys: set[str]
    condition_terms: set[str]
    treatment_terms: set[str]
    other_terms: set[str]
    sponsors: list[str]
    people: list[str]
    listed_phases: frozenset[int]
    start_date: date | None
    enrollment: int | None

    @cached_property
    def title_weights(self) -> dict[str, float]:
        return {term: weight for title in self.titles for term, weight in title.weights.items()}

    @cached_property
    def in_titles(self) -> set[str]:
        acronym = {self.lexicon.term(word) for word in acronym_words(self.acronym)} if self.acronym else set()
        return acronym.union(self.title_weights, *(title.other_forms for title in self.titles))

    @cached_property
    def anywhere(self) -> set[str]:
        listed = self.condition_terms | self.treatment_terms | self.other_terms
        return self.in_titles | listed | {key.lower() for key in self.keys}

    @cached_property
    def word_starts(self) -> set[str]:
        """Long words that begin alike are often one word in two forms or two languages."""
        return {term[:7] for term in self.anywhere if len(term) >= 7 and term.isalpha()}

    @cached_property
    def initials(self) -> str:
        text = " ; ".join(title.folded for title in self.titles)
        return "".join(word[0] for word in re.findall(r"[a-z]+|;", text) if word not in STOP_WORDS)

    @cached_property
    def stands_for(self) -> dict[str, list[str]]:
        return {short: long for title in self.titles for short, long in title.stands_for.items()}

    @cached_property
    def title_treatments(self) -> set[str]:
        return set(filter(self.lexicon.is_treatment, self.title_weights))

    @cached_property
    def title_diseases(self) -> set[str]:
        return set(filter(self.lexicon.is_disease, self.title_weights))

    @cached_property
    def listed_treatments(self) -> set[str]:
        return set(filter(self.lexicon.is_treatment, self.treatment_terms))

    @cached_property
    def listed_diseases(self) -> set[str]:
        return set(filter(self.lexicon.is_disease, self.condition_terms))

    @cached_property
    def numbers(self) -> set[str]:
        return {term for term in self.title_weights if term[0].isdigit()}

    @cached_property
    def names(self) -> set[str]:
        own = {key for key in [trial_names.name_key(self.acronym)] if len(key) >= 3}
        return own.union(*(title.names for title in self.titles))

    @cached_property
    def spellable(self) -> set[str]:
        in_titles = (title.spellable for title in self.titles)
        return self.names.union(trial_names.spellable(self.acronym), map(str.lower, self.keys), *in_titles)

    @cached_property
    def title_keys(self) -> set[str]:
        """Numbers that the titles quote. A drug's code is not one."""
        quoted = set(codes_in(self.acronym)).union(*(title.codes for title in self.titles))
        return {key for key in quoted if not self.lexicon.is_treatment(self.lexicon.term(key.lower()))}

    @cached_property
    def title_phases(self) -> frozenset[int]:
        return frozenset(phase for title in self.titles for phase in title.phases)

    @cached_property
    def phases(self) -> frozenset[int]:
        return self.listed_phases | self.title_phases

    @cached_property
    def clinical(self) -> contrasts.Choices:
        return contrasts.merged(title.clinical for title in self.titles)

    @cached_property
    def design(self) -> contrasts.Choices:
        return contrasts.merged(title.design for title in self.titles)

    @cached_property
    def offshoots(self) -> set[str]:
        return {kind for title in self.titles for kind in title.offshoots}

    @cached_property
    def parts(self) -> set[str]:
        return {part for title in self.titles for part in title.parts}

    @cached_property
    def sponsor_words(self) -> list[str]:
        """Each sponsor's name, less the words that any organisation has."""
        names = (" ".join(term for term in stems(name) if term not in _ORGANISATION_WORDS) for name in self.sponsors)
        return [telling or fold(name) for telling, name in zip(names, self.sponsors, strict=True)]


def profile_of_trial(trial: Trial, lexicon: Lexicon) -> Profile:
    return Profile(
        lexicon=lexicon,
        titles=_titles(trial.titles, lexicon),
        acronym=trial.acronym,
        keys=set(trial.identifiers),
        condition_terms=set(lexicon.terms(without_form_labels(" ; ".join((trial.conditions, *trial.keywords))))),
        treatment_terms=set(lexicon.terms(without_form_labels(trial.interventions))),
        other_terms=set(),
        sponsors=[name for name in re.split(r"[|;]", trial.sponsor)[:10] if words(name)],
        people=[trial.investigator] if trial.investigator else [],
        listed_phases=frozenset(trial.phases),
        start_date=trial.start_date,
        enrollment=trial.enrollment,
    )


def profile_of_study(study: Study, lexicon: Lexicon) -> Profile:
    def terms(names: Iterable[str]) -> set[str]:
        return {lexicon.term(word) for name in names for word in listed_words(name)}

    return Profile(
        lexicon=lexicon,
        titles=_titles(map(clean, study.titles), lexicon),
        acronym=study.acronym or "",
        keys=own_keys(study),
        condition_terms=terms(study.conditions),
        treatment_terms=terms(study.interventions),
        other_terms=terms((*study.keywords, *(other["name"] for other in study.other_names))),
        sponsors=[name for name in (study.sponsor, study.source, *study.collaborators) if name],
        people=study.officials,
        listed_phases=frozenset(map(int, re.findall(r"\d", study.phase or ""))),
        start_date=study.start_date,
        enrollment=study.enrollment,
    )


def _titles(texts: Iterable[str], lexicon: Lexicon) -> list[Title]:
    titles = (read_title(text, lexicon) for text in texts)
    return [title for title in titles if title.total]
