"""Evidence that needs no transformer. A field that either side lacks gives none."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from rapidfuzz import fuzz

from linkage.scoring.contrasts import contradictions
from linkage.scoring.evidence import Evidence
from linkage.scoring.profile import Profile, Title
from linkage.scoring.trial_names import without_number
from linkage.text.words import words

_EUDRACT = re.compile(r"20\d\d0\d{7}")
_SAME_START_YEARS = 0.125
QUICK_LEADS = {"cosine_lead": "title_cosine", "letters_lead": "title_letters", "found_lead": "record_words_found"}


class Comparison(NamedTuple):
    evidence: Evidence
    terms_found: set[str]


def compare(record: Profile, study: Profile, shared_by: Mapping[str, int]) -> Comparison:
    in_study = found_terms(record.title_weights, record, study)
    evidence = _compare_titles(record, study, in_study) | _compare_names(record, study)
    evidence |= _compare_identifiers(record, study, shared_by) | _compare_contrasts(record, study)
    return Comparison(evidence | _compare_fields(record, study), in_study)


def among_rivals(record: Profile, comparisons: Sequence[Comparison]) -> list[Evidence]:
    """Each candidate's evidence, with how it stands among all the record's candidates."""
    evidence = [dict(comparison.evidence) for comparison in comparisons]
    for name, basis in QUICK_LEADS.items():
        add_lead(evidence, basis, name)
    cosines = sorted((each.get("title_cosine", 0) for each in evidence), reverse=True)
    rivals_with = Counter(term for comparison in comparisons for term in comparison.terms_found)
    for each, (_, terms) in zip(evidence, comparisons, strict=True):
        each["lead_over_fifth"] = each.get("title_cosine", 0) - (cosines[4] if len(cosines) > 4 else 0)
        each["rare_among_rivals"] = math.fsum(record.title_weights[term] / rivals_with[term] for term in terms)
    return evidence


def add_lead(evidence: Sequence[Evidence], basis: str, name: str) -> None:
    values = sorted((each[basis] for each in evidence if basis in each), reverse=True)
    for each in evidence:
        each.pop(name, None)
        if basis in each and len(values) > 1:
            each[name] = each[basis] - values[each[basis] == values[0]]


def found_terms(terms: Iterable[str], owner: Profile, other: Profile) -> set[str]:
    """Those of `owner`'s terms that `other` has, as they are, abbreviated, spelt out or nearly so."""
    found, anywhere = set(), other.anywhere
    for term in terms:
        if term in anywhere or term in other.spellable:
            found.add(term)
        elif term in owner.stands_for:
            long = owner.stands_for[term]
            if (long and anywhere.issuperset(long)) or (len(term) >= 3 and term in other.initials):
                found.add(term)
        elif term[:7] in other.word_starts:
            found.add(term)
    return found


def closest_titles(record: Profile, study: Profile) -> tuple[Title, Title]:
    return max(((mine, theirs) for mine in record.titles for theirs in study.titles), key=lambda two: _cosine(*two))


def share(terms: Iterable[str], found: set[str], owner: Profile) -> float:
    weights = {term: owner.lexicon.rarity(term) for term in terms}
    return math.fsum(weight for term, weight in weights.items() if term in found) / (math.fsum(weights.values()) or 1)


def _cosine(first: Title, second: Title) -> float:
    shared = math.fsum(weight**2 for term, weight in first.weights.items() if term in second.weights)
    return shared / (first.norm * second.norm)


def _dice(first: set, second: set) -> float:
    return 2 * len(first & second) / (len(first) + len(second) or 1)


def _compare_titles(record: Profile, study: Profile, in_study: set[str]) -> Evidence:
    if not (record.titles and study.titles):
        return {}
    rarity = record.lexicon.rarity
    mine, theirs = closest_titles(record, study)
    in_record = found_terms(study.title_weights, study, record)
    pairs = [(first, second) for first in record.titles for second in study.titles]

    def weight(terms: Iterable[str]) -> float:
        return math.fsum(map(rarity, terms))

    evidence = {
        "title_cosine": _cosine(mine, theirs),
        "title_letters": max(_dice(first.letter_runs, second.letter_runs) for first, second in pairs),
        "title_order": max(fuzz.ratio(first.joined, second.joined) for first, second in pairs) / 100,
        "title_within": fuzz.partial_ratio(mine.joined[:200], theirs.joined[:200]) / 100,
        "title_word_pairs": max(_dice(first.pairs, second.pairs) for first, second in pairs),
        "record_words_in_titles": weight(mine.weights.keys() & study.in_titles) / mine.total,
        "record_words_found": max(weight(title.weights.keys() & in_study) / title.total for title in record.titles),
        "study_words_found": max(weight(title.weights.keys() & in_record) / title.total for title in study.titles),
        "all_study_words_found": weight(in_record) / weight(study.title_weights),
        "shared_weight": weight(in_study),
        "rarest_shared": max(map(rarity, in_study), default=0),
        "rarest_only_in_record": max(map(rarity, mine.weights.keys() - in_study), default=0),
        "rarest_only_in_study": max(map(rarity, theirs.weights.keys() - in_record), default=0),
        "weight_only_in_record": weight(mine.weights.keys() - in_study),
        "title_weight": mine.total,
        "treatments_shared": weight(record.title_treatments & in_study),
        "treatments_only_in_record": weight(record.title_treatments - in_study),
        "treatments_only_in_study": weight(study.title_treatments - in_record),
        "diseases_only_in_record": weight(record.title_diseases - in_study),
        "diseases_only_in_study": weight(study.title_diseases - in_record),
        "words_unshared": math.log1p(len(mine.weights.keys() ^ theirs.weights.keys())),
    }
    # One side saying more is usual. Each saying something that the other lacks is the mark of a sibling.
    for kind in ("rarest", "treatments", "diseases"):
        evidence[f"{kind}_swapped"] = min(evidence[f"{kind}_only_in_{side}"] for side in ("record", "study"))
    return evidence


def _compare_names(record: Profile, study: Profile) -> Evidence:
    shared = (record.names & study.spellable) | (study.names & record.spellable)
    evidence = {"name_shared": max((record.lexicon.rarity(record.lexicon.term(name)) for name in shared), default=0)}
    same_series = {without_number(name) for name in record.names} & {without_number(name) for name in study.names}
    other_part = bool(record.parts and study.parts) and record.parts.isdisjoint(study.parts)
    evidence["sequel_differs"] = float(
        other_part or (bool(same_series - {""}) and record.names.isdisjoint(study.names))
    )
    evidence["name_only_in_record"] = float(bool(record.names) and not shared)
    likeness = max((fuzz.ratio(mine, theirs) for mine in record.names for theirs in study.names), default=100)
    evidence["names_differ"] = 0.0 if shared else 1 - likeness / 100
    return evidence


def _compare_identifiers(record: Profile, study: Profile, shared_by: Mapping[str, int]) -> Evidence:
    def strength(keys: set[str]) -> float:
        # A short number of digits alone is often another institution's.
        return max(
            (min(1, len(key) / (10 if key.isdigit() else 6)) ** 2 / shared_by.get(key, 1) for key in keys), default=0
        )

    shared = (record.keys | record.title_keys) & study.keys
    quoted = (record.keys | record.title_keys) & study.title_keys
    mine, theirs = (side.keys | side.title_keys for side in (record, study))
    differs = not shared and any(_of_one_series(first, second) for first in mine - theirs for second in theirs - mine)
    return {
        "identifier_shared": strength(shared),
        "identifier_quoted": strength(quoted),
        "identifier_differs": float(differs),
    }


def _of_one_series(first: str, second: str) -> bool:
    if _EUDRACT.fullmatch(first) and _EUDRACT.fullmatch(second):
        return True
    is_code = not first.isdigit() and ":" not in first and len(first) >= 6
    return is_code and first[:4] == second[:4] and (len(first) == len(second) or fuzz.ratio(first, second) >= 80)


def _compare_contrasts(record: Profile, study: Profile) -> Evidence:
    evidence = {
        "clinical_contrasts": float(len(contradictions(record.clinical, study.clinical))),
        "clinical_one_sided": float(len(record.clinical.keys() - study.clinical.keys())),
        "design_contrasts": float(len(contradictions(record.design, study.design))),
        "offshoot_differs": sum(0.3 if kind == "pilot" else 1.0 for kind in record.offshoots ^ study.offshoots),
    }
    if record.numbers and study.numbers:
        shared = len(record.numbers & study.numbers)
        evidence["numbers_agree"] = shared - min(len(record.numbers), len(study.numbers)) + min(shared, 3) / 3
        evidence["numbers_swapped"] = float(bool(record.numbers - study.numbers and study.numbers - record.numbers))
    if record.title_phases and study.title_phases:
        evidence["title_phase_differs"] = float(record.title_phases != study.title_phases)
    if record.phases and study.phases:
        evidence["phase_agrees"] = (
            1.0 if record.phases == study.phases else 0.0 if record.phases & study.phases else -1.0
        )
    return evidence


def _compare_fields(record: Profile, study: Profile) -> Evidence:
    evidence = {}
    for name, owner, other, terms in (
        ("record_arms_found", record, study, record.listed_treatments),
        ("study_arms_found", study, record, study.listed_treatments),
        ("record_conditions_found", record, study, record.listed_diseases),
        ("study_conditions_found", study, record, study.listed_diseases),
    ):
        if terms:
            evidence[name] = share(terms, other.anywhere, owner)
    if record.sponsors and study.sponsors:
        evidence["sponsor_agrees"] = max(
            _name_likeness(a, b) for a in record.sponsor_words for b in study.sponsor_words
        )
    if record.people and study.people:
        surnames = {word for word in words(record.people[0]) if len(word) > 2}
        evidence["investigator_agrees"] = float(any(surnames and surnames <= set(words(p)) for p in study.people))
    if record.start_date and study.start_date:
        evidence["years_apart"] = abs((record.start_date - study.start_date).days) / 365.25
        evidence["same_start"] = float(evidence["years_apart"] <= _SAME_START_YEARS)
    if record.enrollment and study.enrollment:
        evidence["enrollment_apart"] = abs(math.log(record.enrollment / study.enrollment))
        # Round numbers are often equal by chance.
        is_round = record.enrollment % 10 == 0
        evidence["same_enrollment"] = (record.enrollment == study.enrollment) * (0.5 if is_round else 1.0)
    return evidence


def _name_likeness(first: str, second: str) -> float:
    """One telling word in common is most of the evidence: a sponsor's branches differ in all the rest."""
    shares_a_word = any(len(word) >= 4 for word in set(first.split()) & set(second.split()))
    return max(fuzz.token_set_ratio(first, second) / 100, 0.85 * shares_a_word)
