"""What a workspace folder holds, its format version and its locks."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from linkage.errors import BusyError, InputError, StorageError
from linkage.workspace.files import read_json, write_json

FORMAT_VERSION = 1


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
        self._check_format(create)

    def _check_format(self, create: bool) -> None:
        stamp = self.folder / "workspace.json"
        if not stamp.exists():
            if not create:
                raise InputError(
                    f"There is no workspace at {self.folder}. "
                    "Name one with --workspace, or start one with `trial-link match --input FILE --aact DUMP`."
                )
            self.folder.mkdir(parents=True, exist_ok=True)
            with self.lock("stamp", wait=10):
                write_json(stamp, {"format": FORMAT_VERSION})
        try:
            found = int(read_json(stamp)["format"])
        except (ValueError, KeyError, TypeError) as error:
            raise StorageError(f"{stamp} is damaged. Restore it from a backup.") from error
        if found > FORMAT_VERSION:
            raise StorageError(
                f"The workspace {self.folder} has format {found}, and this release reads up to {FORMAT_VERSION}. "
                "Upgrade trial-link."
            )

    @contextmanager
    def lock(self, name: str, wait: float = 0) -> Iterator[None]:
        """The operating system holds the lock, so it ends with the process, however that ends."""
        lock = FileLock(self.folder / f".{name}.lock", timeout=wait)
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
