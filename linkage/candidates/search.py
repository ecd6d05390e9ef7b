"""Gathering each record's candidates from the three sources."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from linkage.candidates.by_identifier import IdentifierSearch
from linkage.candidates.lexical import LexicalSearch
from linkage.records.record import Record, Trial
from linkage.registry.entries import acronym_words
from linkage.registry.lexicon import Lexicon
from linkage.registry.reader import Registry
from linkage.text.boilerplate import without_form_labels
from linkage.text.glossary import SHORT_FORM, shipped_glossary

SEMANTIC_HITS = 10
_FEWEST_HITS = 12
_MOST_HITS_BY_TITLE = 100
_MOST_HITS_BY_ALL_FIELDS = 40
_MOST_FIELD_TERMS = 12
_FIELD_WEIGHT = 0.6


@dataclass
class Pool:
    """`sources` says how each candidate was found. `declared` maps the record's own NCT IDs to present ones."""

    sources: dict[str, list[str]] = field(default_factory=dict)
    declared: dict[str, str] = field(default_factory=dict)
    top_semantic: str | None = None

    def add(self, source: str, nct_ids: Sequence[str]) -> None:
        for nct_id in dict.fromkeys(nct_ids):
            self.sources.setdefault(nct_id, []).append(source)


def find_candidates(
    registry: Registry, records: Sequence[Record], identifiers: IdentifierSearch, semantic_hits: Sequence[list[str]]
) -> list[Pool]:
    queries = [_queries(record.trial, registry.lexicon) for record in records]
    lexical = LexicalSearch(registry, (term for each in queries for weights, _ in each for term in weights))
    pools = []
    for record, record_queries, by_meaning in zip(records, queries, semantic_hits, strict=True):
        pool = Pool(declared=identifiers.declared(record), top_semantic=by_meaning[0] if by_meaning else None)
        pool.add("declared", list(pool.declared.values()))
        pool.add("identifier", identifiers.by_other_identifiers(record.trial))
        by_words = (lexical.search(weights, _FEWEST_HITS, or_up_to=most) for weights, most in record_queries)
        pool.add("lexical", [nct_id for hits in by_words for nct_id in hits])
        pool.add("semantic", by_meaning)
        pools.append(pool)
    return pools


def _queries(trial: Trial, lexicon: Lexicon) -> list[tuple[dict[str, float], int]]:
    """The titles alone, and then with the sponsor and the most telling of the conditions and interventions."""
    terms = {term for title in trial.titles for term in lexicon.terms(title)}
    by_title = dict.fromkeys(terms | {lexicon.term(word) for word in acronym_words(trial.acronym)}, 1.0)
    by_title = dict(_other_forms(trial, lexicon)) | by_title
    listed = " ; ".join((trial.conditions, trial.interventions, *trial.keywords))
    others = {t for t in lexicon.terms(without_form_labels(listed)) if lexicon.is_treatment(t) or lexicon.is_disease(t)}
    rarest = sorted(others - set(by_title), key=lambda term: (-lexicon.rarity(term), term))[:_MOST_FIELD_TERMS]
    more = dict.fromkeys(rarest + lexicon.terms(trial.sponsor)[:_MOST_FIELD_TERMS], _FIELD_WEIGHT)
    return [(by_title, _MOST_HITS_BY_TITLE), *([(more | by_title, _MOST_HITS_BY_ALL_FIELDS)] if more else [])]


def _other_forms(trial: Trial, lexicon: Lexicon) -> Iterator[tuple[str, float]]:
    """The titles' phrases abbreviated, and their abbreviations spelt out. A long form counts as one word in all."""
    glossary = shipped_glossary()
    for title in trial.titles:
        for short, _ in glossary.short_forms(lexicon.terms(title)):
            yield lexicon.term(short.lower()), _FIELD_WEIGHT
        for short in SHORT_FORM.findall(title) if not title.isupper() else ():
            terms = lexicon.terms(glossary.long_form(short, set()) or "")
            yield from ((term, min(_FIELD_WEIGHT, 1 / len(terms))) for term in terms)
