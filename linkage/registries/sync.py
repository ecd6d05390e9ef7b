"""Bringing the registry up to date from the ClinicalTrials.gov API."""

import gzip
import logging
import math
import shutil
from collections.abc import Collection, Sequence
from datetime import date, timedelta
from pathlib import Path
from typing import Any

import msgspec
import pyarrow

from linkage.errors import SuspiciousDataError, UnavailableError
from linkage.progress import in_batches, progress
from linkage.registries import api
from linkage.registries.assembling import set_aside_due
from linkage.registries.build import FROM_API, add_due_studies, drafting, finish, refuse_shrinkage
from linkage.registries.json_studies import NotAStudyError, nct_id_of, stage_studies
from linkage.registries.reader import Registry, Snapshot
from linkage.storage.database import sql
from linkage.storage.files import check_free_space, replacing
from linkage.storage.workspace import Workspace
from linkage.text.normalise import digest, digest_number

log = logging.getLogger(__name__)

# A dump is made from data that may be a few days older than its name, and fetching a study twice does no harm.
_OVERLAP = timedelta(days=3)
_IDS_PER_REQUEST = 200
_DAYS_IN_A_ROUND = 28
# A study's page, its staged rows, and its part of the registry.
_DISK_PER_STUDY = 15_000
_MOST_MISSING, _FEWEST_MISSING = 0.05, 10


def sync(workspace: Workspace, service: api.Api, *, find_removed: bool = False, allow_shrink: bool = False) -> Snapshot:
    """Fetch what changed since the snapshot's date and a share of the rest; or everything, if there is no registry."""
    try:
        return _sync(workspace, service, find_removed, allow_shrink)
    except SuspiciousDataError:
        shutil.rmtree(workspace.sync_pages)  # or the next attempt would read the same answer
        raise
    except NotAStudyError as error:
        shutil.rmtree(workspace.sync_pages)
        raise UnavailableError(f"The API sent {error}. The registry is unchanged.") from error


def _sync(workspace: Workspace, service: api.Api, find_removed: bool, allow_shrink: bool) -> Snapshot:
    previous, held = None, set()
    if workspace.registry.exists():
        check_free_space(workspace.folder, 1.2 * workspace.registry.stat().st_size)
        with Registry(workspace) as registry:
            previous = registry.snapshot if registry.snapshot.studies else None
            held = set(registry.query("SELECT nct_id FROM studies")[0].to_pylist())
    stamp = service.data_timestamp()
    today, pages = date.fromisoformat(stamp[:10]), _Pages(workspace.sync_pages, service, stamp)
    gone: set[str] = set()
    if not previous:
        files = pages.fetch({"fields": api.STUDY_FIELDS})
    else:
        since = f"AREA[LastUpdatePostDate]RANGE[{previous.snapshot_date - _OVERLAP},MAX]"
        files = pages.fetch({"fields": api.STUDY_FIELDS, "query.term": since})
        listed = _ids_in(pages.fetch({"fields": api.ID_FIELD})) if find_removed else held
        asked = ((listed - held) | due_for_refresh(held & listed, previous.snapshot_date, today)) - _ids_in(files)
        refreshed = pages.fetch_by_id(sorted(asked))
        missing = asked - _ids_in(refreshed)
        if not allow_shrink:
            _refuse_many_missing(missing, asked)
        files, gone = files + refreshed, missing | (held - listed)

    with workspace.lock("registry", wait=True), drafting(workspace, previous) as (connection, folder):
        # A study that changed during the fetch can come twice, and the later copy counts.
        studies = (
            one for (file,) in in_batches("Reading pages", files[::-1], 1) for one in _read(file)["studies"][::-1]
        )
        if not stage_studies(connection, folder, studies)[0] and not previous:
            raise UnavailableError("The API sent no studies. Check its address.")
        connection.register("gone", pyarrow.table({"nct_id": pyarrow.array(list(gone), pyarrow.string())}))
        connection.execute(sql("registry/drop_gone"))
        set_aside_due(connection, folder)
        add_due_studies(connection, folder)
        if previous and not allow_shrink:
            refuse_shrinkage(connection, "The API's answer")
        # A dump that was in stays "in", so that a job which still passes --aact does not undo the sync.
        dump_key, latest = (previous.dump_key, previous.snapshot_date) if previous else ("", date.min)
        snapshot = finish(connection, folder, previous, max(latest, today), FROM_API, dump_key)
    shutil.rmtree(workspace.sync_pages)
    return snapshot


def due_for_refresh(nct_ids: Collection[str], since: date, today: date) -> set[str]:
    """A study can change, or go, with no new posted date. So each has a day of the round, and missed days catch up."""
    days = {day % _DAYS_IN_A_ROUND for day in range(since.toordinal() + 1, today.toordinal() + 1)}
    return {nct_id for nct_id in nct_ids if digest_number(nct_id) % _DAYS_IN_A_ROUND in days}


def _refuse_many_missing(missing: Collection[str], asked: Collection[str]) -> None:
    """A day's share is too small for the check on the whole registry to notice."""
    if len(missing) > max(_FEWEST_MISSING, _MOST_MISSING * len(asked)) or len(missing) == len(asked) > 1:
        raise SuspiciousDataError(
            f"The API did not send {len(missing):,} of the {len(asked):,} studies that it was asked for, such as "
            f"{min(missing)}. The registry is unchanged. Run again later. If they have gone, pass --allow-shrink."
        )


class _Pages:
    """Pages are kept until the sync ends, so that another attempt at the same data need not fetch them again."""

    def __init__(self, folder: Path, service: api.Api, stamp: str) -> None:
        self._folder, self._service = folder / digest(stamp), service
        if not self._folder.exists():
            shutil.rmtree(folder, ignore_errors=True)
            self._folder.mkdir(parents=True)

    def fetch(self, query: dict[str, str]) -> list[Path]:
        try:
            return self._fetch(query)
        except api.PageTokenRefusedError:
            log.info("The API no longer takes the saved page token. Starting from the first page.")
            for file in self._folder.glob(f"{digest(query)}-*"):
                file.unlink()
            return self._fetch(query)

    def fetch_by_id(self, nct_ids: Sequence[str]) -> list[Path]:
        batches = in_batches("Refreshing studies", nct_ids, _IDS_PER_REQUEST)
        return [f for ids in batches for f in self.fetch({"fields": api.STUDY_FIELDS, "filter.ids": "|".join(ids)})]

    def _fetch(self, query: dict[str, str]) -> list[Path]:
        """Only the first page has the count, from which the disk is checked."""
        files = [self._page(query, 0, None)]
        page = _read(files[0])
        total = page.get("totalCount", 0)
        if query["fields"] == api.STUDY_FIELDS:
            kept = sum(file.stat().st_size for file in self._folder.glob(f"{digest(query)}-*"))
            check_free_space(self._folder, _DISK_PER_STUDY * total - kept)
        if total > api.PAGE_SIZE:
            log.info("Fetching %s studies, in about %s pages.", f"{total:,}", math.ceil(total / api.PAGE_SIZE))
        with progress("Fetching studies", max(0, total - len(page["studies"]))) as advance:
            while token := page.get("nextPageToken"):
                files.append(self._page(query, len(files), token))
                page = _read(files[-1])
                advance(len(page["studies"]))
        return files

    def _page(self, query: dict[str, str], number: int, token: str | None) -> Path:
        file = self._folder / f"{digest(query)}-{number}.json.gz"
        if not file.exists():
            page = self._service.page(query | {"countTotal": "true"}, token)
            with replacing(file) as draft:
                draft.write_bytes(gzip.compress(msgspec.json.encode(page), 1))
        return file


def _read(file: Path) -> dict[str, Any]:
    return dict(msgspec.json.decode(gzip.decompress(file.read_bytes())))


def _ids_in(files: list[Path]) -> set[str]:
    return {nct_id_of(study) for file in files for study in _read(file)["studies"]}
