"""Records' profiles."""

import re
from collections.abc import Sequence

import polars as pl

from linkage.profiles.reading import FIELDS, read_profiles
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
            "conditions": [without_form_labels(" ; ".join((trial.conditions, *trial.keywords)))],
            "treatments": [without_form_labels(trial.interventions)],
            "sponsors": [name for name in re.split(r"[|;]", trial.sponsor)[:_MOST_SPONSORS] if words(name)],
            "phases": list(map(str, trial.phases)),
            "start_date": trial.start_date,
            "enrollment": trial.enrollment,
        }
        for trial in trials
    ]
    return read_profiles(pl.DataFrame(fields, FIELDS))
