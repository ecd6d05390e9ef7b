"""From a list's file and its settings to a job."""

import json
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path

import polars as pl

from linkage.institution.learning import SiteOptions
from linkage.jobs.linking import Job
from linkage.jobs.list_settings import ListSettings, naming_remembered
from linkage.judge.model import check_target_precision
from linkage.readers.lists import ReadOptions, read_list
from linkage.readers.shorthand_file import read_shorthand
from linkage.settings import DEFAULT_KEEP_RUNS
from linkage.storage.list_sources import place_of
from linkage.text.shorthand import Shorthand


def prepare(
    name: str,
    source: Path | pl.DataFrame,
    folder: Path,
    options: ReadOptions,
    settings: ListSettings,
    remembered: ListSettings,
) -> Job:
    """`settings` are the `remembered` ones with any that were given now."""
    started_at = datetime.now(UTC)
    check_target_precision(settings.target_precision)
    site = SiteOptions(tuple(settings.site), tuple(settings.not_site), settings.learn_site)
    with naming_remembered(remembered):
        shorthand = read_shorthand(Path(settings.shorthand)) if settings.shorthand else Shorthand({})
        listing = read_list(source, options)
    origin = place_of(source, folder) if isinstance(source, Path) else {}
    origin |= {"read_options": json.dumps(asdict(options)), "settings": json.dumps(asdict(settings))}
    return Job(name, listing, origin, settings.target_precision, DEFAULT_KEEP_RUNS, started_at, site, shorthand)
