"""`dedupe`: each export of a search becomes a list, and each publication among them is written once."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from linkage.decisions import safekeeping
from linkage.errors import InputError
from linkage.jobs import guards
from linkage.jobs.linking import Job, run_jobs
from linkage.jobs.list_settings import ListSettings
from linkage.jobs.preparing import prepare
from linkage.migrations.workspaces import open_workspace
from linkage.outputs.destinations import Destination
from linkage.outputs.reference_files import check_reference_file, write_references
from linkage.outputs.references import Copy, Reference
from linkage.readers.lists import RecordList
from linkage.registries.build import open_registry, start_empty
from linkage.results.store import Results, reading
from linkage.results.summary import prisma
from linkage.settings import Models

log = logging.getLogger(__name__)

_OTHER_LIST_ADVICE = "To keep both, rename this file or choose another --workspace."


def dedupe(
    files: Sequence[Path],
    output: Destination,
    folder: Path,
    columns: Mapping[str, Any],
    encoding: str,
    *,
    allow_shrink: bool,
) -> dict[str, Any]:
    """Returns the counts for PRISMA. The workspace's other lists are in neither them nor the output."""
    check_reference_file(output)
    sources = _named(files)
    jobs = [_job(name, file, folder, columns, encoding) for name, file in sources.items()]
    space = open_workspace(folder, create=True)
    with space.lock("job"):
        for job in jobs:
            file = sources[job.list_name]
            guards.check_list(
                space, job.list_name, job.listing, file, allow_shrink=allow_shrink, advice=_OTHER_LIST_ADVICE
            )
        for name, file in sources.items():
            space.admit(name, file)
        if not space.registry.exists():
            start_empty(space)
        with open_registry(space) as registry:
            run_jobs(jobs, space, registry, Models())
        safekeeping.back_up(space)
        space.keep_private()
        with reading(space) as results:
            counts = prisma(results, list(sources))
            references = list(_references(results, {job.list_name: job.listing for job in jobs}))
        write_references(references, output)
    return counts


def _named(files: Sequence[Path]) -> dict[str, Path]:
    """By their stems, with their folders and suffixes where those are not enough."""
    files = list({file.resolve(): file for file in files}.values())
    stems = Counter(file.stem for file in files)
    named = {
        file.stem if stems[file.stem] == 1 else f"{file.resolve().parent.name}-{file.name}": file for file in files
    }
    if len(named) < len(files):
        raise InputError("Two of the files have the same name, in folders of the same name. Rename one.")
    return named


def _job(name: str, file: Path, folder: Path, columns: Mapping[str, Any], encoding: str) -> Job:
    remembered = ListSettings.of_list(folder, name)
    settings = remembered.with_given(columns)
    try:
        job = prepare(name, file, folder, settings.read_options(encoding, None), settings, remembered)
    except InputError as error:
        raise InputError(str(error) if str(file) in str(error) else f"{file}: {error}") from error
    log.info("Read %s records from %s (%s).", f"{len(job.listing.records):,}", file, job.listing.form)
    return job


def _references(results: Results, listings: Mapping[str, RecordList]) -> Iterator[Reference]:
    """In the order of the files."""
    query = "SELECT list_name, record_key, publication_group FROM store.groups"
    group_of = {(name, key): group for name, key, group in results.frame(query).iter_rows()}
    query = "SELECT publication_group, if(reports_a_trial, trial_group, '') FROM publications"
    trial_of, groups = dict(results.frame(query).iter_rows()), defaultdict(list)
    for name, listing in listings.items():
        originals = list(listing.table.originals()) if listing.table and listing.table.originals else []
        for record in listing.records:
            copy = Copy(record, listing, originals[record.line - 1] if originals else [])
            groups[group_of[name, record.key]].append((name, copy))
    for group, found in groups.items():
        sources = "; ".join(f"{name} ({copy.record.record_id})" for name, copy in found)
        copies = sorted((copy for _, copy in found), key=lambda copy: copy.record.fullness, reverse=True)
        yield Reference(copies, {"sources": sources, "trial_group": trial_of[group], "publication_group": group})
