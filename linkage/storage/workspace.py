"""What a workspace folder holds, its format version and its locks."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from linkage.errors import BusyError, InputError, StorageError
from linkage.settings import command_hint
from linkage.storage.audience import Audience, audience_of, limit, narrowest
from linkage.storage.database import check_database_path
from linkage.storage.files import STAMP_NAME, read_json, write_json

log = logging.getLogger(__name__)

# Raise this with any change to what sql/results/schema.sql, sql/results/views.sql or sql/decisions/ stores.
FORMAT_VERSION = 5
OWN_NAMES = frozenset(
    {STAMP_NAME, "results.duckdb", "registry.duckdb", "decisions.sqlite", "decision.json", "score-cache.sqlite"}
    | {"semantic", "sync", "backups", ".warnings.json", "review-secret", "review-page.html", "replies.sqlite"}
)
_SECONDS_TO_WAIT = 300
_GROUP_ONLY = "To find duplicates without one, pass `match` --no-registry."


class Workspace:
    """Commands get one from `open_workspace`, which upgrades it first."""

    def __init__(self, folder: Path | str, *, create: bool = False) -> None:
        self.folder = Path(folder)
        self.results = self.folder / "results.duckdb"
        self.registry = self.folder / "registry.duckdb"
        self.decisions = self.folder / "decisions.sqlite"
        self.correction = self.folder / "decision.json"
        self.semantic = self.folder / "semantic"
        self.score_cache = self.folder / "score-cache.sqlite"
        self.replies = self.folder / "replies.sqlite"
        self.sync_pages = self.folder / "sync"
        self.backups = self.folder / "backups"
        self.review_secret = self.folder / "review-secret"
        self.review_page = self.folder / "review-page.html"
        self.stamp = self.folder / STAMP_NAME
        if not self.stamp.exists():
            self._start(create)
        self.stored_format()

    def facts(self) -> dict[str, Any]:
        """What the stamp holds: the `format`, each list's `readers`, and when it was `upgraded_at`."""
        try:
            facts = read_json(self.stamp)
            return {"readers": {}} | facts | {"format": int(facts["format"])}
        except (ValueError, KeyError, TypeError) as error:
            raise StorageError(f"{self.stamp} is damaged. Restore it from a backup.") from error

    def stored_format(self) -> int:
        if (found := int(self.facts()["format"])) > FORMAT_VERSION:
            raise StorageError(
                f"The workspace {self.folder} has format {found}, and this release reads up to {FORMAT_VERSION}. "
                "Upgrade trial-link."
            )
        return found

    @property
    def audience(self) -> Audience:
        """Those who may read every list. Rows are grouped across lists, so any result may tell of any list."""
        return narrowest(self.facts()["readers"].values())

    def admit(self, list_name: str, source: Path) -> None:
        """Before any of a list's text is stored."""
        if self.facts()["readers"].get(list_name, "everyone") != (readers := audience_of(source)):
            with self.lock("stamp", wait=True):
                facts = self.facts()
                write_json(self.stamp, facts | {"readers": facts["readers"] | {list_name: readers}})
        self.keep_private()

    def keep_private(self) -> None:
        """A folder that holds anything else, such as a home folder, is left as it is."""
        if (audience := self.audience) == "everyone":
            return
        entries = list(self.folder.iterdir())
        own = [entry for entry in entries if is_own_name(entry.name)]
        within = [path for entry in own if not entry.is_symlink() for path in entry.rglob("*")]
        for path in [self.folder] * (own == entries) + own + within:
            try:
                limit(path, audience)
            except FileNotFoundError:
                continue  # another process has just finished with it
            except PermissionError:
                log.warning("%s is open to more accounts than a list is, and only its owner can change that.", path)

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


def is_own_name(name: str) -> bool:
    """Locks and drafts are hidden files. SQLite and DuckDB keep a journal under a longer name beside their file."""
    is_hidden = name.startswith(".") and name.endswith((".lock", ".draft"))
    return is_hidden or name.lower().removesuffix("-journal").removesuffix(".wal") in OWN_NAMES
