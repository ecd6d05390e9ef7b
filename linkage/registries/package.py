"""The files of a download, which may be a zip, a folder or a single file."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from linkage.errors import InputError


class Member(NamedTuple):
    """`mark` changes when the content does."""

    name: str
    size: int
    mark: int


class Package:
    def __init__(self, path: Path) -> None:
        if not path.exists():
            raise InputError(f"There is no registry download at {path}.")
        self.path, self._zip = path, None
        self._folder = path if path.is_dir() else path.parent
        if path.is_file() and _starts_as_zip(path):
            with self._noticing_damage():
                self._zip = zipfile.ZipFile(path)
            found = [Member(one.filename, one.file_size, one.CRC) for one in self._zip.infolist()]
        else:
            files = _files_in(path) if path.is_dir() else [path]
            stats = ((file.relative_to(self._folder).as_posix(), file.stat()) for file in files)
            found = [Member(name, stat.st_size, stat.st_mtime_ns) for name, stat in stats]
        # macOS adds a hidden twin of each file to the zips that it makes.
        self.members = sorted(one for one in found if not PurePosixPath(one.name).name.startswith("."))

    @contextmanager
    def open(self, member: Member) -> Iterator[IO[bytes]]:
        with (
            self._noticing_damage(),
            self._zip.open(member.name) if self._zip else (self._folder / member.name).open("rb") as file,
        ):
            yield file

    def on_disk(self, member: Member) -> Path | None:
        return None if self._zip else self._folder / member.name

    def date_of(self, member: Member) -> date:
        return (
            date(*self._zip.getinfo(member.name).date_time[:3]) if self._zip else date.fromtimestamp(member.mark / 1e9)
        )

    def close(self) -> None:
        if self._zip:
            self._zip.close()

    @contextmanager
    def _noticing_damage(self) -> Iterator[None]:
        try:
            yield
        except (zipfile.BadZipFile, zlib.error, EOFError) as error:
            raise InputError(
                f"{self.path} is not a whole zip file: it is truncated or damaged. Download it again."
            ) from error


def _files_in(folder: Path) -> list[Path]:
    """JSON comes in sub-folders. Flat files may be unpacked beside anything, so nothing is searched beneath them."""
    top = [file for file in folder.iterdir() if file.is_file()]
    return top if any(file.name.lower() == "studies.txt" for file in top) else [*top, *folder.glob("*/**/*.json")]


def _starts_as_zip(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(2) == b"PK"
