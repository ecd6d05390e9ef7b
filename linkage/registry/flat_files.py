"""AACT's pipe-delimited flat files."""

import shutil
from pathlib import Path, PurePosixPath

import duckdb

from linkage.errors import InputError
from linkage.progress import progress
from linkage.registry.package import Package
from linkage.registry.tables import TABLES
from linkage.text.normalise import digest
from linkage.workspace.database import Connection, literal, sql, value

_LONGEST_HEADER = 100_000


class FlatFiles:
    # Of the text that is read: its staged form, the largest table unpacked, and the registry that it becomes.
    DISK_PER_BYTE = 1.8

    def __init__(self, package: Package) -> None:
        self._package, self.path = package, package.path
        named = ((PurePosixPath(one.name.lower()), one) for one in package.members)
        self._tables = {name.stem: one for name, one in named if name.stem in TABLES and name.suffix == ".txt"}
        self.members = list(self._tables.values()) if "studies" in self._tables else []

    @property
    def key(self) -> str:
        """As the first release made it, so that a dump which it ingested is still known."""
        tables = ((name, one) for name, one in self._tables.items() if TABLES[name].in_first_release)
        return digest(sorted((name, (one.name, (one.size, one.mark))) for name, one in tables))

    def stage(self, connection: Connection, folder: Path) -> None:
        """Make a view `staged_<table>` of every table. They are unpacked in turn, and only used columns stay."""
        with progress("Reading tables", sum(one.size for one in self.members) >> 20) as advance:
            for name, table in TABLES.items():
                if name not in self._tables:
                    nothing = ", ".join(f"NULL::VARCHAR AS {column}" for column in table.columns)
                    connection.execute(f"CREATE TEMP VIEW staged_{name} AS SELECT {nothing} WHERE false")
                    continue
                unpacked, staged = folder / f"{name}.txt", folder / f"{name}.parquet"
                self._convert(connection, name, self._unpack(name, unpacked), staged)
                unpacked.unlink(missing_ok=True)
                connection.execute(f"CREATE TEMP VIEW staged_{name} AS FROM read_parquet({literal(staged)})")
                advance(self._tables[name].size >> 20)
        self._check_studies(connection)

    def _unpack(self, name: str, target: Path) -> Path:
        if path := self._package.on_disk(self._tables[name]):
            return path
        with self._package.open(self._tables[name]) as packed, target.open("wb") as unpacked:
            shutil.copyfileobj(packed, unpacked, 1 << 20)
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
