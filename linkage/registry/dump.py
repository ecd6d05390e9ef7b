"""Reading an AACT flat-file dump, zipped or unpacked."""

import re
import shutil
import zipfile
import zlib
from contextlib import suppress
from datetime import date
from pathlib import Path, PurePosixPath

import duckdb

from linkage.errors import InputError
from linkage.registry.tables import TABLES
from linkage.text.normalise import digest
from linkage.workspace.database import Connection, literal, sql, value

_LONGEST_HEADER = 100_000


class Dump:
    def __init__(self, path: Path) -> None:
        self.path = path
        if not path.exists():
            raise InputError(f"There is no AACT dump at {path}.")
        members = self._list_folder() if path.is_dir() else self._list_zip()
        self._members = {
            name.stem.lower(): (str(name), mark)
            for name, mark in members
            if name.stem.lower() in TABLES and name.suffix.lower() == ".txt"
        }
        if "studies" not in self._members:
            if any(name.suffix == ".dmp" or name.name == "toc.dat" for name, _ in members):
                raise self._wrong_download()
            raise InputError(f"{path} has no studies.txt, so it is not an AACT flat-file dump.")

    @property
    def key(self) -> str:
        """Tells one dump from another without reading it."""
        return digest(sorted(self._members.items()))

    def stage(self, connection: Connection, folder: Path) -> None:
        """Make a view `staged_<table>` of every table. They are unpacked in turn, and only used columns stay."""
        for name, table in TABLES.items():
            if name not in self._members:
                nothing = ", ".join(f"NULL::VARCHAR AS {column}" for column in table.columns)
                connection.execute(f"CREATE TEMP VIEW staged_{name} AS SELECT {nothing} WHERE false")
                continue
            unpacked, staged = folder / f"{name}.txt", folder / f"{name}.parquet"
            self._convert(connection, name, self._unpack(name, unpacked), staged)
            unpacked.unlink(missing_ok=True)
            connection.execute(f"CREATE TEMP VIEW staged_{name} AS FROM read_parquet({literal(staged)})")
        self._check_studies(connection)

    def snapshot_date(self, connection: Connection) -> date:
        """From the dump's name, else from its newest row, else from its file's date."""
        if named := re.search(r"(?<!\d)(20\d\d)-?(\d\d)-?(\d\d)(?!\d)", self.path.name):
            with suppress(ValueError):
                return date(*map(int, named.groups()))
        if newest := value(connection, "SELECT max(try_cast(updated_at AS TIMESTAMP))::DATE FROM staged_studies"):
            return newest
        member = self._members["studies"][0]
        if self.path.is_dir():
            return date.fromtimestamp((self.path / member).stat().st_mtime)
        with zipfile.ZipFile(self.path) as archive:
            return date(*archive.getinfo(member).date_time[:3])

    def _list_folder(self) -> list[tuple[PurePosixPath, object]]:
        files = sorted(self.path.iterdir())
        return [(PurePosixPath(file.name), (file.stat().st_size, file.stat().st_mtime_ns)) for file in files]

    def _list_zip(self) -> list[tuple[PurePosixPath, object]]:
        if self.path.suffix == ".dmp":
            raise self._wrong_download()
        try:
            with zipfile.ZipFile(self.path) as archive:
                return [
                    (PurePosixPath(member.filename), (member.file_size, member.CRC)) for member in archive.infolist()
                ]
        except zipfile.BadZipFile as error:
            raise self._damaged() from error

    def _unpack(self, name: str, target: Path) -> Path:
        member = self._members[name][0]
        if self.path.is_dir():
            return self.path / member
        try:
            with zipfile.ZipFile(self.path) as archive, archive.open(member) as packed, target.open("wb") as unpacked:
                shutil.copyfileobj(packed, unpacked, 1 << 20)
        except (zipfile.BadZipFile, zlib.error, EOFError) as error:
            raise self._damaged() from error
        return target

    def _convert(self, connection: Connection, name: str, source: Path, staged: Path) -> None:
        with source.open(encoding="utf-8-sig", errors="replace") as text:
            header = [column.strip().strip('"').lower() for column in text.readline(_LONGEST_HEADER).split("|")]
        if missing := [column for column in ("nct_id", *TABLES[name].required) if column not in header]:
            raise InputError(
                f"{name}.txt in {self.path} has no column {', '.join(missing)}. "
                "Its first line should be AACT's header, with | between the names."
            )
        selected = ", ".join(c if c in header else f"NULL::VARCHAR AS {c}" for c in TABLES[name].columns)
        try:
            connection.execute(
                f"COPY (SELECT {selected} {sql('registry/read_table')}) TO {literal(staged)}",
                {"path": str(source), "columns": dict.fromkeys(header, "VARCHAR")},
            )
        except duckdb.InvalidInputException as error:
            cause = " ".join(line for line in str(error).splitlines()[:4] if not line.startswith("Original Line"))
            raise InputError(f"{name}.txt in {self.path} is damaged or cut short. {cause[:300]}") from error

    def _check_studies(self, connection: Connection) -> None:
        if not value(connection, "SELECT count(*) FROM staged_studies"):
            raise InputError(f"studies.txt in {self.path} has no rows.")
        for nct_id, count in connection.execute(sql("registry/faulty_ids")).fetchall():
            fault = "more than once" if count > 1 else "where an NCT ID should be"
            raise InputError(f"studies.txt in {self.path} has '{nct_id or ''}' {fault}.")

    def _damaged(self) -> InputError:
        return InputError(f"{self.path} is not a whole zip file: it is truncated or damaged. Download it again.")

    def _wrong_download(self) -> InputError:
        return InputError(
            f"{self.path} is AACT's PostgreSQL dump. Download the pipe-delimited flat files instead "
            "(a name such as 20260101_export_ctgov.zip)."
        )
