"""The one writer of people's files. A command replaces only what it wrote, and only if nobody has changed that since.

A hidden receipt beside each output names the command and holds a hash of what it wrote.
"""

import filecmp
import hashlib
import json
import logging
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import date
from itertools import count
from pathlib import Path
from typing import Self

from linkage.errors import InputError
from linkage.migrations.outputs import may_be_earlier_output
from linkage.migrations.workspaces import open_workspace
from linkage.settings import model_cache
from linkage.storage.audience import Audience, audience_of, limit, narrowest
from linkage.storage.damage import DamagedFileError
from linkage.storage.files import STAMP_NAME, read_json, replacing
from linkage.storage.list_sources import file_of, latest_runs
from linkage.storage.workspace import OWN_NAMES, Workspace, is_own_name

log = logging.getLogger(__name__)

_RECEIPT = ".trial-link"


@dataclass(frozen=True)
class Destination:
    """`writer` is the command with its option, as in "match --output".

    `used` are the command's other files, where a folder stands for all that it holds. The output is no more open
    than its `source`, or than the lists of its `workspace`.
    """

    path: Path
    writer: str
    used: Sequence[Path] = ()
    workspace: Path | None = None
    source: Path | None = None

    def __str__(self) -> str:
        return str(self.path)

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    def at(self, path: Path) -> Self:
        """Another of the same option's files."""
        return replace(self, path=path)

    def check(self, columns: Sequence[str] = ()) -> None:
        """Before any long work. `columns` are those of the table to come, where they are known."""
        self._refuse_files_in_use()
        self._reason_to_set_aside(columns)

    @contextmanager
    def writing(self, columns: Sequence[str] = ()) -> Iterator[Path]:
        """Yield a path to write. What is in its way is judged again at the end, since people edit while jobs run."""
        self._refuse_files_in_use()
        audience = self._audience()
        with replacing(self.path, audience) as draft:
            yield draft
            reason = self._reason_to_set_aside(columns)
            if reason and not filecmp.cmp(draft, self.path, shallow=False):
                limit(self.path, audience)
                shutil.copymode(self.path, draft)
                log.warning("%s %s, so it is kept as %s.", self, reason, self.path.rename(self._dated_name()))
            with replacing(self._receipt, audience) as receipt:
                receipt.write_text(json.dumps({"command": self.writer, "sha256": _sha256(draft)}), encoding="utf-8")
        _drop_stale_receipts(self.path.parent)

    @property
    def _receipt(self) -> Path:
        return self.path.with_name(f".{self.path.name}{_RECEIPT}")

    def _opened_workspace(self) -> Workspace | None:
        return open_workspace(self.workspace) if self.workspace and (self.workspace / STAMP_NAME).exists() else None

    def _audience(self) -> Audience:
        workspace = self._opened_workspace()
        # A list may have been closed since it was last matched.
        files = [*_lists_files(workspace).values(), *filter(Path.exists, filter(None, [self.source]))]
        return narrowest([*map(audience_of, files), workspace.audience if workspace else "everyone"])

    def _reason_to_set_aside(self, columns: Sequence[str]) -> str:
        """Empty if the place is free. A file that is not this command's is refused."""
        if not self.path.exists():
            return ""
        if not self.path.is_file():
            raise InputError(f"Cannot write {self}: it is {'a folder' if self.path.is_dir() else 'not a file'}.")
        writer = written = None
        with suppress(FileNotFoundError, ValueError, LookupError, TypeError):
            writer, written = map(read_json(self._receipt).__getitem__, ("command", "sha256"))
        workspace = self._opened_workspace()
        for name, file in _lists_files(workspace).items():
            if file.samefile(self.path):
                raise self._refusal(f"which the list '{name}' came from")
        if not self.path.stat().st_size or (writer == self.writer and written == _sha256(self.path)):
            return ""
        if writer == self.writer:
            return "has been changed since it was written"
        if not writer and may_be_earlier_output(self.path, self.writer, workspace, columns):
            return "has no receipt, and may have been changed since it was written"
        raise self._refusal(f"which `{writer}` wrote" if writer else f"which `{self.writer}` did not write")

    def _refuse_files_in_use(self) -> None:
        # A link among the workspace's files is as much its own as the file that it leads to.
        places = {self.path.resolve(), self.path.parent.resolve() / self.path.name}
        places |= {parent for place in places for parent in place.parents}
        own = [self.workspace / name for name in OWN_NAMES] if self.workspace else []
        if any(_is_same(place, other) for other in self.used for place in places):
            raise self._refusal("which this command uses too")
        if (
            any(is_own_name(place.name) and (place.parent / STAMP_NAME).exists() for place in places)
            or any(_is_same(place, other) for other in (*own, *_converted_models()) for place in places)
            or (self.workspace and not self.workspace.exists() and _is_same(self.path, self.workspace))
        ):
            raise self._refusal("where trial-link keeps its own files")

    def _refusal(self, cause: str) -> InputError:
        return InputError(f"That would overwrite {self}, {cause}. Choose another name.")

    def _dated_name(self) -> Path:
        stem = f"{self.path.stem}.{date.today()}"
        names = (self.path.with_stem(f"{stem}-{copy}" if copy > 1 else stem) for copy in count(1))
        return next(name for name in names if not (name.exists() or name.is_symlink()))


def check_folder_of(path: Path) -> None:
    if not path.parent.is_dir():
        raise InputError(f"Cannot write {path}: its folder does not exist.")


def dump_files(dump: Path) -> list[Path]:
    """A dump may be unpacked in the folder that outputs go to."""
    return [*dump.glob("*.txt"), *dump.glob("NCT*.json")] if dump.is_dir() else [dump]


def _lists_files(workspace: Workspace | None) -> dict[str, Path]:
    """Damaged results must not stop an export of decisions, and whatever needs them says so."""
    with suppress(DamagedFileError):
        if workspace:
            files = ((run["list_name"], file_of(run, workspace.folder)) for run in latest_runs(workspace.results))
            return {name: file for name, file in files if file}
    return {}


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _drop_stale_receipts(folder: Path) -> None:
    """A job that dates its outputs and moves them away would leave one each night."""
    for receipt in folder.glob(f".*{_RECEIPT}"):
        name = receipt.name[1:].removesuffix(_RECEIPT)
        if not ((folder / f".{name}.draft").exists() or (folder / name).exists()):
            with suppress(OSError):
                receipt.unlink()


def _converted_models() -> list[Path]:
    return [description.parent for description in model_cache().glob("*/model.json")]


def _is_same(first: Path, second: Path) -> bool:
    return first.samefile(second) if first.exists() and second.exists() else first.resolve() == second.resolve()
