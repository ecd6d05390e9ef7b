"""Bringing the registry up to date from the ClinicalTrials.gov API."""

import gzip
import json
import logging
import shutil
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path
from typing import Any

import pyarrow
import pyarrow.parquet

from linkage.errors import UnavailableError
from linkage.progress import progress
from linkage.registry import api
from linkage.registry.build import add_staged_studies, drafting, finish, refuse_shrinkage
from linkage.registry.reader import Registry, Snapshot
from linkage.registry.tables import TABLES
from linkage.text.identifiers import is_nct_id
from linkage.text.normalise import digest
from linkage.workspace.database import Connection, literal, sql
from linkage.workspace.files import replacing
from linkage.workspace.layout import Workspace

log = logging.getLogger(__name__)

# A dump is made from data that may be a few days older than its name, and fetching a study twice does no harm.
_OVERLAP = timedelta(days=3)
_IDS_PER_REQUEST = 200


def sync(workspace: Workspace, service: api.Api, *, find_removed: bool = False, allow_shrink: bool = False) -> Snapshot:
    """Fetch what changed since the snapshot's date, or everything if there is no registry yet."""
    previous, held = None, set()
    if workspace.registry.exists():
        with Registry(workspace) as registry:
            previous, held = registry.snapshot, set(registry.nct_ids if find_removed else ())
    stamp = service.data_timestamp()
    query = {"fields": api.STUDY_FIELDS}
    if previous:
        query["query.term"] = f"AREA[LastUpdatePostDate]RANGE[{previous.snapshot_date - _OVERLAP},MAX]"
    pages = _Pages(workspace.sync_pages, service, stamp)
    files = pages.fetch(query)
    listed = None
    if previous and find_removed:
        listed = {api.nct_id_of(study) for study in _studies_in(pages.fetch({"fields": api.ID_FIELD}))}
        absent = sorted(listed - held - {api.nct_id_of(study) for study in _studies_in(files)})
        for start in range(0, len(absent), _IDS_PER_REQUEST):
            files += pages.fetch(
                {"fields": api.STUDY_FIELDS, "filter.ids": "|".join(absent[start : start + _IDS_PER_REQUEST])}
            )

    with workspace.lock("registry", wait=True), drafting(workspace, previous) as (connection, folder):
        if not _stage(connection, folder, files) and not previous:
            raise UnavailableError("The API sent no studies. Check its address.")
        add_staged_studies(connection)
        if previous:
            _keep_the_rest(connection, listed)
            if not allow_shrink:
                refuse_shrinkage(connection, "The API's answer")
        # A dump that was in stays "in", so that a job which still passes --aact does not undo the sync.
        dump_key, latest = (previous.dump_key, previous.snapshot_date) if previous else ("", date.min)
        snapshot_date = max(latest, date.fromisoformat(stamp[:10]))
        snapshot = finish(connection, folder, previous, snapshot_date, "API", dump_key)
    shutil.rmtree(workspace.sync_pages)
    return snapshot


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

    def _fetch(self, query: dict[str, str]) -> list[Path]:
        files: list[Path] = []
        token = None
        while token or not files:
            files.append(self._folder / f"{digest(query)}-{len(files)}.json.gz")
            if not files[-1].exists():
                page = self._service.page(query, token)
                with replacing(files[-1]) as draft:
                    draft.write_bytes(gzip.compress(json.dumps(page).encode(), 1))
                if len(files) % 20 == 0:
                    log.info("Fetched %s pages of studies.", len(files))
            token = _read(files[-1]).get("nextPageToken")
        return files


def _read(file: Path) -> dict[str, Any]:
    return dict(json.loads(gzip.decompress(file.read_bytes())))


def _studies_in(files: list[Path]) -> Iterator[dict[str, Any]]:
    return (study for file in files for study in _read(file)["studies"])


def _stage(connection: Connection, folder: Path, files: list[Path]) -> int:
    """A study that changed during the fetch can come twice, and the later copy counts."""
    schemas = {name: pyarrow.schema([(c, pyarrow.string()) for c in table.columns]) for name, table in TABLES.items()}
    writers = {name: pyarrow.parquet.ParquetWriter(folder / f"{name}.parquet", schemas[name]) for name in TABLES}
    seen: set[str] = set()
    with progress("Reading pages", len(files)) as advance:
        for file in reversed(files):
            rows: dict[str, list[dict[str, str | None]]] = {name: [] for name in TABLES}
            for study in reversed(_read(file)["studies"]):
                if not is_nct_id(nct_id := api.nct_id_of(study)):
                    raise UnavailableError("The API sent a study without an NCT ID. The registry is unchanged.")
                for table, row in api.aact_rows(study) if nct_id not in seen else ():
                    rows[table].append(row)
                seen.add(nct_id)
            for name, writer in writers.items():
                writer.write(pyarrow.Table.from_pylist(rows[name], schemas[name]))
            advance(1)
    for name, writer in writers.items():
        writer.close()
        connection.execute(
            f"CREATE TEMP VIEW staged_{name} AS FROM read_parquet({literal(folder / f'{name}.parquet')})"
        )
    return len(seen)


def _keep_the_rest(connection: Connection, listed: set[str] | None) -> None:
    """Studies that were not fetched stay, unless their number was retired or the full list lacks it."""
    connection.register("listed", pyarrow.table({"nct_id": pyarrow.array(list(listed or ()), pyarrow.string())}))
    connection.execute(sql("registry/keep_unfetched"), [listed is None])
