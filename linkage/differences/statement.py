"""All that a record or a study says about its trial, in the form in which differences are looked for."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Self

from linkage.differences.title import Title
from linkage.profiles.facets import FACETS, Facet
from linkage.profiles.lexicon import Lexicon
from linkage.profiles.profile import roots
from linkage.records.record import Trial
from linkage.registry.study import Study
from linkage.text.boilerplate import without_form_labels
from linkage.text.criteria import split_criteria
from linkage.text.glossary import SHORT_FORM, shipped_glossary
from linkage.text.normalise import clean

_LONGEST_TITLE = 1_000
_LONGEST_TEXT = 3_000
_HAS = re.compile(r"(?:\b(?:with|followed by|and|including|plus)|\+) (?:[\w,-]+ ){0,5}$")
_BRACKETED = re.compile(r"\([^()]*\)")
_SHORTEST_SURE = 4
_INITIALS = range(3, 7)
_ADULT_FROM, _ELDERLY_FROM = 18, 50


@dataclass(frozen=True, kw_only=True, eq=False)
class Statement:
    """`listed` has the treatments, keywords and acronym. `is_access` marks a programme that is no trial.

    `turns_away` has the facets' values that a study's limits of age and sex rule out, each with that limit in words.
    `published` is a paper's year, and `started` the year in which a study or a paper's recruitment began.
    """

    titles: list[Title]
    lexicon: Lexicon
    conditions: str = ""
    listed: str = ""
    arms: str = ""
    turns_away: Mapping[str, str] = field(default_factory=dict)
    summary: str = ""
    criteria: str = ""
    is_access: bool = False
    is_withdrawn: bool = False
    is_completed: bool = False
    is_paper: bool = False
    published: int | None = None
    started: int | None = None

    @classmethod
    def of(cls, source: Trial | Study, lexicon: Lexicon) -> Self:
        titles = [Title(clean(title[:_LONGEST_TITLE]), lexicon) for title in source.titles]
        summary, criteria = source.summary or "", source.criteria or ""
        if isinstance(source, Trial):
            return cls(
                titles=titles,
                lexicon=lexicon,
                conditions=without_form_labels(source.conditions),
                listed=_joined(source.acronym, without_form_labels(source.interventions), *source.keywords),
                summary=summary,
                criteria=criteria,
                is_completed=source.is_completed,
                is_paper=source.is_paper,
                published=source.published,
                started=source.start_date.year if source.start_date and source.is_paper else None,
            )
        other_names = (other["name"] for other in source.other_names)
        return cls(
            titles=titles,
            lexicon=lexicon,
            conditions=_joined(*source.conditions),
            listed=_joined(source.acronym, *source.interventions, *other_names, *source.keywords, *source.identifiers),
            arms=_joined(*source.arms),
            turns_away=_turned_away(source),
            summary=summary,
            criteria=criteria,
            is_access="EXPANDED" in (source.study_type or "").upper(),
            is_withdrawn=(source.status or "").upper() == "WITHDRAWN",
            started=source.start_date.year if source.start_date else None,
        )

    @cached_property
    def title_terms(self) -> set[str]:
        return {word.term for title in self.titles for word in title.words}

    @cached_property
    def neighbours(self) -> set[tuple[str, str]]:
        return {(a.term, b.term) for title in self.titles for a, b in pairwise(title.words)}

    @cached_property
    def offshoots(self) -> dict[str, str]:
        """What the trial is, and not what it has: a trial "with an extension" is none."""
        found = {"offshoot=access": "expanded access"} if self.is_access else {}
        for title in self.titles:
            named = FACETS["offshoot"].mentions(title.folded).items()
            found |= {tag: title.quote(*span) for tag, span in named if not _HAS.search(title.folded, 0, span[0])}
        return found

    @cached_property
    def short_forms(self) -> set[str]:
        return {short.removesuffix("s").lower() for title in self.titles for short in SHORT_FORM.findall(title.typed)}

    @cached_property
    def terms(self) -> set[str]:
        """Of the titles and lists, in every form that the other side might write them."""
        texts = [*self.titles, *(self._read(text) for text in (self.conditions, self.listed))]
        found = {word.term for text in texts for word in text.words}
        found |= {root for term in found for root in roots(term)}
        for text in texts:
            found.update(term for short in SHORT_FORM.findall(text.typed) for term in self.lexicon.spelt_out(short))
        for title in self.titles:
            initials = "".join(word.term[0] for word in title.words)
            found.update(initials[at : at + size] for size in _INITIALS for at in range(len(initials) - size + 1))
            found.update(title.joined(*two) for two in pairwise(title.words))
        return found

    @cached_property
    def prose(self) -> list[str]:
        """The terms of what the trial is about. Exclusion criteria name what it is not about."""
        inclusion = split_criteria(self.criteria).inclusion
        return [word.term for text in (self.summary, self.arms, _joined(*inclusion)) for word in self._read(text).words]

    def mentions(self, facet: Facet, *, with_conditions: bool = False) -> dict[str, str]:
        """The facet's values that the titles name, each in their own words."""
        texts = [*self.titles, *([self._read(self.conditions)] if with_conditions else [])]
        abbreviated = {tag: short for short, long in self._long_forms.items() for tag in facet.mentions(long)}
        return abbreviated | {
            tag: text.quote(*span) for text in texts for tag, span in facet.mentions(text.folded).items()
        }

    @cached_property
    def _long_forms(self) -> dict[str, str]:
        """A short form in brackets, or in a title of capitals, may be a trial's name."""
        plain = (_BRACKETED.sub("", title.typed) for title in self.titles if not title.typed.isupper())
        shorts = (short for text in plain for short in SHORT_FORM.findall(text) if len(short) >= _SHORTEST_SURE)
        return {short: long for short in shorts if (long := shipped_glossary().long_form(short, set()))}

    def _read(self, text: str) -> Title:
        return Title(text[:_LONGEST_TEXT], self.lexicon)


def _turned_away(study: Study) -> dict[str, str]:
    found = {"MALE": {"sex=women": "men only"}, "FEMALE": {"sex=men": "women only"}}.get(study.sex or "", {})
    if study.youngest_years is not None and study.youngest_years >= _ADULT_FROM:
        found["age=children"] = f"aged {study.youngest_years:g} or more"
    for tag, age in (("age=adults", _ADULT_FROM), ("age=elderly", _ELDERLY_FROM)):
        if study.oldest_years is not None and study.oldest_years < age:
            found[tag] = f"aged up to {study.oldest_years:g}"
    return found


def _joined(*parts: str | None) -> str:
    return " ; ".join(filter(None, parts))
