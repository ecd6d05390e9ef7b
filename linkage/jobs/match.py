"""`match`, for the command and for Python: the checks before a run, and its outputs after."""

import logging
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import polars as pl

from linkage.decisions import safekeeping
from linkage.errors import InputError
from linkage.jobs import guards
from linkage.jobs.linking import run_jobs
from linkage.jobs.list_settings import ListSettings
from linkage.jobs.preparing import prepare
from linkage.migrations.workspaces import open_workspace
from linkage.outputs.destinations import Destination, check_folder_of, dump_files
from linkage.outputs.tables import check_table_file, links_frame, write_frame
from linkage.registries.build import ingest, open_registry, start_empty
from linkage.results.store import reading
from linkage.results.summary import summarise
from linkage.settings import DEFAULT_KEEP_RUNS, Models, default_workspace
from linkage.storage.damage import DamagedFileError

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class MatchResult:
    """`links` has one row for each input record. `summary` is what `match --summary` writes as JSON."""

    links: pl.DataFrame
    summary: dict[str, Any] = field(repr=False)


def match(
    source: str | Path | pl.DataFrame,
    *,
    registry: str | Path | None = None,
    aact: str | Path | None = None,
    output: str | Path | None = None,
    workspace: str | Path | None = None,
    list_name: str | None = None,
    columns: Mapping[str, str | Sequence[str]] | None = None,
    encoding: str = "utf-8",
    sheet: str | None = None,
    day_first: bool | None = None,
    target_precision: float | None = None,
    site: str | Sequence[str] | None = None,
    max_registry_age: int | None = None,
    allow_shrink: bool = False,
    keep_runs: int = DEFAULT_KEEP_RUNS,
    models: Models | None = None,
    not_site: str | Sequence[str] | None = None,
    learn_site: bool | None = None,
    no_registry: bool = False,
    shorthand: str | Path | None = None,
    forget_settings: bool = False,
) -> MatchResult:
    """Do what `trial-link match` does. Expected failures raise a `TrialLinkError`."""
    if registry and aact:
        raise InputError("`registry` and `aact` are two names for one thing. Give one.")
    aact = registry or aact
    source = source if isinstance(source, pl.DataFrame) else Path(source)
    path = source if isinstance(source, Path) else None
    name = list_name or (path.stem if path else "list")
    folder = Path(workspace or default_workspace())
    remembered = ListSettings() if forget_settings else ListSettings.of_list(folder, name)
    settings = remembered.with_given(
        columns,
        site=_names(site),
        not_site=_names(not_site),
        learn_site=learn_site,
        day_first=day_first,
        target_precision=target_precision,
        shorthand=str(Path(shorthand).absolute()) if shorthand else None,
    )
    used = [*map(Path, filter(None, [path, settings.shorthand])), *(dump_files(Path(aact)) if aact else [])]
    destination = Destination(Path(output), "match --output", used, folder, path) if output else None
    if destination:
        check_folder_of(destination.path)
        destination.check()
        check_table_file(destination)
    job = prepare(name, source, folder, settings.read_options(encoding, sheet), settings, remembered)
    job, listing = replace(job, keep_runs=max(1, keep_runs)), job.listing
    log.info("Read %s rows (%s). Columns: %s", f"{len(listing.records):,}", listing.form, listing.describe_mapping())
    log.info("Settings, which this list keeps for later runs: %s", settings.as_flags() or "the defaults")

    space = open_workspace(folder, create=bool(aact) or no_registry)

    def link(*, verify: bool) -> None:
        if aact:
            ingest(space, Path(aact), allow_shrink=allow_shrink, verify=verify)
        if no_registry and not space.registry.exists():
            start_empty(space)
        with open_registry(space) as studies:
            guards.check_registry(space, studies.snapshot, max_registry_age, may_be_empty=no_registry)
            run_jobs([job], space, studies, models or Models())

    with space.lock("job"):
        advice = f"To keep both, name this one with --list. To replace that list, pass --list {shlex.quote(name)}."
        guards.check_list(space, name, listing, path, allow_shrink=allow_shrink, advice=None if list_name else advice)
        if path:
            space.admit(name, path)
        try:
            link(verify=False)
        except DamagedFileError as error:
            if not aact or error.path != space.registry:
                raise
            link(verify=True)
        safekeeping.back_up(space)
        space.keep_private()
        with reading(space) as results:
            result = MatchResult(links_frame(results, name), summarise(results, name))
        if destination:
            write_frame(result.links, destination)
    return result


def _names(given: str | Sequence[str] | None) -> list[str] | None:
    """An empty name gives no names, which is how remembered ones are dropped."""
    return None if given is None else list(filter(None, [given] if isinstance(given, str) else given))
