"""A record or a study in the one form in which they are compared."""

import math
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
from linkage.text.boilerplate import without_form_labels
from linkage.text.glossary import SHORT_FORM, shipped_glossary
from linkage.text.identifiers import codes_in
from linkage.text.normalise import clean, fold
from linkage.text.words import STOP_WORDS, phases_named, stems, words

# Words that many organisations' names have.
_ORGANISATION_WORDS = frozenset(
    stems(
        """university universitaire universitario hospital hopital medical medicine center centre institute institut
        national cancer health research foundation inc ltd limited llc gmbh ag sa co corp corporation company group
        pharma pharmaceuticals therapeutics international school college department clinic clinical development
        science sciences trust nhs comprehensive general dr md phd prof"""
    )
)


class Title:
    def __init__(self, text: str, lexicon: Lexicon) -> None:
        self.text, self.folded = text, fold(text)
        self.terms = lexicon.terms(text)
        self.weights = {term: lexicon.rarity(term) for term in self.terms}
        self.total = sum(self.weights.values())
        self.norm = math.hypot(*self.weights.values())
        self.joined = " ".join(self.terms)
        self.pairs = set(zip(self.terms, self.terms[1:], strict=False))
        self.letter_runs = {self.joined[at : at + 4] for at in range(len(self.joined) - 3)}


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
    def title_text(self) -> str:
        return " ; ".join(title.folded for title in self.titles)

    @cached_property
    def in_titles(self) -> set[str]:
        """The titles' terms, with what their abbreviations stand for and what their phrases are shortened to."""
        glossary, terms = shipped_glossary(), set(self.title_weights)
        for title in self.titles:
            for short in SHORT_FORM.findall(title.text) if not title.text.isupper() else ():
                terms.update(self.lexicon.terms(glossary.long_form(short, set()) or ""))
            terms.update(self.lexicon.term(short.lower()) for short, _ in glossary.short_forms(title.terms))
        return terms | {self.lexicon.term(word) for word in acronym_words(self.acronym)}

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
        return "".join(word[0] for word in re.findall(r"[a-z]+|;", self.title_text) if word not in STOP_WORDS)

    @cached_property
    def stands_for(self) -> dict[str, list[str]]:
        """For each abbreviation in the titles, the terms of its long form."""
        shorts = {short for title in self.titles for short in SHORT_FORM.findall(title.text)}
        longs = {short: shipped_glossary().long_form(short, set()) for short in shorts}
        return {self.lexicon.term(short.lower()): self.lexicon.terms(long or "") for short, long in longs.items()}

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
        found = {name for title in self.titles for name in trial_names.names_in(title.text, self.lexicon)}
        return found | {key for key in [trial_names.name_key(self.acronym)] if len(key) >= 3}

    @cached_property
    def spellable(self) -> set[str]:
        return trial_names.spellable(f"{self.title_text} {self.acronym}") | self.names | {key.lower() for key in self.keys}

    @cached_property
    def title_keys(self) -> set[str]:
        """Numbers that the titles quote. A drug's code is not one."""
        quoted = codes_in(" ; ".join((*(title.text for title in self.titles), self.acronym)))
        return {key for key in quoted if not self.lexicon.is_treatment(self.lexicon.term(key.lower()))}

    @cached_property
    def phases(self) -> frozenset[int]:
        return self.listed_phases | phases_named(self.title_text)

    @cached_property
    def clinical(self) -> contrasts.Choices:
        return contrasts.clinical_choices(self.title_text)

    @cached_property
    def design(self) -> contrasts.Choices:
        return contrasts.design_choices(self.title_text)

    @cached_property
    def offshoots(self) -> frozenset[str]:
        return contrasts.offshoots(self.title_text)

    @cached_property
    def parts(self) -> frozenset[str]:
        return contrasts.parts_named(self.title_text)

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
    titles = (Title(text[:1_000], lexicon) for text in texts)
    return [title for title in titles if title.total]
