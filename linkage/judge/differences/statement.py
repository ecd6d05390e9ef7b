"""All that a document says about its trial, in the form in which differences are looked for."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from linkage.documents.document import Document
from linkage.documents.facets import FACETS, Facet
from linkage.documents.lexicon import Lexicon
from linkage.judge.differences.title import Title
from linkage.profiles.profile import roots
from linkage.text.criteria import split_criteria
from linkage.text.glossary import SHORT_FORM, shipped_glossary
from linkage.text.normalise import clean

_LONGEST_TITLE = 1_000
_LONGEST_TEXT = 3_000
_BRACKETED = re.compile(r"\([^()]*\)")
_LEADING_ZEROS = re.compile(r"(?<=[a-z])0+(?=\d{3})")
_SHORTEST_SURE = 4
_INITIALS = range(3, 7)
_ADULT_FROM, _ELDERLY_FROM = 18, 50


@dataclass(frozen=True, eq=False)
class Statement:
    document: Document
    lexicon: Lexicon

    @cached_property
    def titles(self) -> list[Title]:
        return [Title(clean(title[:_LONGEST_TITLE]), self.lexicon) for title in self.document.titles]

    @cached_property
    def turns_away(self) -> dict[str, str]:
        """The facets' values that its limits of age and sex rule out, each with that limit in words."""
        sex, youngest, oldest = self.document.sex, self.document.youngest_years, self.document.oldest_years
        found = {"MALE": {"sex=women": "men only"}, "FEMALE": {"sex=men": "women only"}}.get(sex, {})
        if youngest is not None and youngest >= _ADULT_FROM:
            found["age=children"] = f"aged {youngest:g} or more"
        for tag, age in (("age=adults", _ADULT_FROM), ("age=elderly", _ELDERLY_FROM)):
            if oldest is not None and oldest < age:
                found[tag] = f"aged up to {oldest:g}"
        return found

    @cached_property
    def title_terms(self) -> set[str]:
        return {word.term for title in self.titles for word in title.words}

    @cached_property
    def typed_terms(self) -> set[str]:
        """Without those that only spelling out its shorthand has added."""
        typed = zip(self.document.titles, self.titles, strict=True)
        return {word.term for text, title in typed if text != self.document.spelt_out for word in title.words}

    @cached_property
    def title_words(self) -> set[str]:
        return {title.folded[word.start : word.end] for title in self.titles for word in title.words}

    @cached_property
    def neighbours(self) -> set[tuple[str, str]]:
        return {(a.term, b.term) for title in self.titles for a, b in pairwise(title.words)}

    @cached_property
    def offshoots(self) -> dict[str, str]:
        found = {"offshoot=access": "expanded access"} if "EXPANDED" in self.document.study_type else {}
        for title in self.titles:
            found |= {tag: title.quote(*span) for tag, span in FACETS["offshoot"].mentions(title.folded).items()}
        return found

    @cached_property
    def short_forms(self) -> set[str]:
        return {short.removesuffix("s").lower() for title in self.titles for short in SHORT_FORM.findall(title.typed)}

    @cached_property
    def terms(self) -> set[str]:
        """Of the titles and lists, in every form that the other side might write them."""
        own = self.document
        other_names = (other.name for other in own.other_names)
        listed = self._read(own.acronym, *own.interventions, *other_names, *own.keywords, *own.identifiers)
        texts = [*self.titles, self._read(*own.conditions), listed]
        found = {word.term for text in texts for word in text.words}
        found |= {word for term in found for long in self.lexicon.meanings(term)[:1] for word in long}
        found |= {_LEADING_ZEROS.sub("", term) for term in found}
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
        parts = [self.document.prose], self.document.arms, split_criteria(self.document.criteria).inclusion
        return [word.term for texts in parts for word in self._read(*texts).words]

    def mentions(self, facet: Facet, *, with_conditions: bool = False) -> dict[str, str]:
        """The facet's values that the titles name, each in their own words."""
        texts = [*self.titles, *([self._read(*self.document.conditions)] if with_conditions else [])]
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

    def _read(self, *texts: str) -> Title:
        return Title(" ; ".join(texts)[:_LONGEST_TEXT], self.lexicon)
