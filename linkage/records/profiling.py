"""Records' profiles."""

import re
from collections import Counter
from collections.abc import Sequence

import polars as pl

from linkage.profiles.reading import FIELDS, read_profiles
from linkage.records.papers import LONGEST_ABSTRACT
from linkage.records.record import Trial
from linkage.text.boilerplate import without_form_labels
from linkage.text.words import words

_MOST_SPONSORS = 10


def trial_profiles(trials: Sequence[Trial]) -> pl.DataFrame:
    fields = [
        {
            "titles": trial.titles,
            "acronym": trial.acronym,
            "keys": list(trial.identifiers),
            "conditions": [without_form_labels(" ; ".join((trial.conditions, *trial.keywords))), recurring],
            "treatments": [without_form_labels(trial.interventions), recurring],
            "keywords": [trial.summary[:LONGEST_ABSTRACT]] * trial.is_paper,
            "sponsors": [name for name in re.split(r"[|;]", trial.sponsor)[:_MOST_SPONSORS] if words(name)],
            "phases": list(map(str, trial.phases)),
            "start_date": trial.start_date,
            "enrollment": trial.enrollment,
        }
        for trial, recurring in zip(trials, map(_recurring_words, trials), strict=True)
    ]
    return read_profiles(pl.DataFrame(fields, FIELDS))


def _recurring_words(trial: Trial) -> str:
    """A paper lists no treatments or conditions. Those that its abstract names only once are often background."""
    counts = Counter(words(trial.summary[:LONGEST_ABSTRACT]) if trial.is_paper else ())
    return " ; ".join(word for word, count in counts.items() if count > 1)
