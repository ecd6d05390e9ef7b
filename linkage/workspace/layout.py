"""What a workspace folder holds, its format version and its locks."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from linkage.errors import BusyError, InputError, StorageError
from linkage.settings import command_hint
from linkage.workspace.database import check_database_path
from linkage.workspace.files import read_json, write_json
from linkage.workspace.migrations import FORMAT_VERSION, migrate

STAMP_NAME = "workspace.json"
OWN_NAMES = frozenset(
    {STAMP_NAME, "results.duckdb", "registry.duckdb", "decisions.sqlite", "decision.json", "score-cache.sqlite"}
    | {"semantic", "sync", "backups"}
)
_SECONDS_TO_WAIT = 300
_GROUP_ONLY = "To find duplicates without one, pass `match` --no-registry."


class Workspace:
    def __init__(self, folder: Path | str, *, create: bool = False) -> None:
        self.folder = Path(folder)
        self.results = self.folder / "results.duckdb"
        self.registry = self.folder / "registry.duckdb"
        self.decisions = self.folder / "decisions.sqlite"
        self.decision_model = self.folder / "decision.json"
        self.semantic = self.folder / "semantic"
        self.score_cache = self.folder / "score-cache.sqlite"
        self.sync_pages = self.folder / "sync"
        self.backups = self.folder / "backups"
        self.stamp = self.folder / STAMP_NAME
        if not self.stamp.exists():
            self._start(create)
        # Someone who may only read the folder can still query it as it is.
        if self.stored_format() < FORMAT_VERSION and os.access(self.folder, os.W_OK):
            with self.lock("stamp", wait=True), self.lock("results", wait=True):
                migrate(self)

    def stored_format(self) -> int:
        try:
            found = int(read_json(self.stamp)["format"])
        except (ValueError, KeyError, TypeError) as error:
            raise StorageError(f"{self.stamp} is damaged. Restore it from a backup.") from error
        if found > FORMAT_VERSION:
            raise StorageError(
                f"The workspace {self.folder} has format {found}, and this release reads up to {FORMAT_VERSION}. "
                "Upgrade trial-link."
            )
        return found

    def how_to_start(self) -> str:
        sync = command_hint("sync", self.folder)
        return f"`{sync}` fetches the registry, with no account. Or pass a download with --registry. " + _GROUP_ONLY

    def _start(self, create: bool) -> None:
        if not create:
            raise InputError(
                f"There is no workspace at {self.folder}. Name yours with --workspace. {self.how_to_start()}"
            )
        check_database_path(self.folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        # Files that lost their stamp may be of any format, and a migration skips a file that has had it.
        has_files = self.results.exists() or self.decisions.exists()
        with self.lock("stamp", wait=True):
            write_json(self.stamp, {"format": 1 if has_files else FORMAT_VERSION})

    @contextmanager
    def lock(self, name: str, *, wait: bool = False) -> Iterator[None]:
        """The operating system holds the lock, so it ends with the process, however that ends."""
        lock = FileLock(self.folder / f".{name}.lock", timeout=_SECONDS_TO_WAIT if wait else 0)
        try:
            lock.acquire()
        except Timeout as error:
            raise BusyError(
                f"Another trial-link job is using {self.folder}. Nothing was changed; run again when it has ended."
            ) from error
        try:
            yield
        finally:
            lock.release()
