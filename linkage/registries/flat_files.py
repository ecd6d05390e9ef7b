"""AACT's pipe-delimited flat files."""

import logging
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Any

import duckdb

from linkage.errors import InputError
from linkage.progress import progress
from linkage.registries.package import Package
from linkage.registries.tables import TABLES
from linkage.storage.database import Connection, file_literal, literal, rows, sql, value

log = logging.getLogger(__name__)

_LONGEST_HEADER = 100_000
# More rows than this with a cell too many mean a wrong header or dialect.
_MOST_ROWS_LEFT_OUT = 100


class FlatFiles:
    # Of the text that is read: itself unpacked, its changed rows, and the registry that they become.
    DISK_PER_BYTE = 1.8

    def __init__(self, package: Package) -> None:
        self._package, self.path = package, package.path
        named = ((PurePosixPath(one.name.lower()), one) for one in package.members)
        self._tables = {name.stem: one for name, one in named if name.stem in TABLES and name.suffix == ".txt"}
        self.members = list(self._tables.values()) if "studies" in self._tables else []

    @contextmanager
    def staged(self, connection: Connection, folder: Path) -> Iterator[None]:
        """A view `staged_<table>` of every table. Reading the text twice is quicker than storing all of it."""
        unpacked = {name: folder / f"{name}.txt" for name in self._tables}
        with progress("Reading tables", sum(one.size for one in self.members) >> 20) as advance:
            for name, table in TABLES.items():
                query = table.no_rows
                if name in self._tables:
                    query = self._rows(name, self._unpack(name, unpacked[name]))
                    advance(self._tables[name].size >> 20)
                connection.execute(f"CREATE TEMP VIEW staged_{name} AS {query}")
        try:
            self._check_studies(connection)
            yield
            self._tell_of(self._rows_left_out(connection))
        except duckdb.InvalidInputException as error:
            file = re.search(r"(?m)^\s*file = .*?(\w+\.\w+)$", str(error))
            cause = " ".join(line for line in str(error).splitlines()[:4] if not line.startswith("Original Line"))
            raise InputError(
                f"{file[1] if file else 'A table'} in {self.path} is damaged or cut short. {cause[:300]}"
            ) from error
        for path in unpacked.values():
            path.unlink(missing_ok=True)

    def _unpack(self, name: str, target: Path) -> Path:
        if path := self._package.on_disk(self._tables[name]):
            return path
        with self._package.open(self._tables[name]) as packed, target.open("wb") as unpacked:
            shutil.copyfileobj(packed, unpacked, 1 << 20)
        return target

    def _rows(self, name: str, source: Path) -> str:
        with source.open(encoding="utf-8-sig", errors="replace") as text:
            header = [column.strip().strip('"').lower() for column in text.readline(_LONGEST_HEADER).split("|")]
        if missing := [column for column in ("nct_id", *TABLES[name].required) if column not in header]:
            raise InputError(
                f"{name}.txt in {self.path} has no column {', '.join(missing)}. "
                "Its first line should be AACT's header, with | between the names."
            )
        selected = ", ".join(c if c in header else f"NULL::VARCHAR AS {c}" for c in TABLES[name].columns)
        columns = "{" + ", ".join(f"{literal(column)}: 'VARCHAR'" for column in dict.fromkeys(header)) + "}"
        return f"SELECT {selected} {sql('registry/read_table').format(path=file_literal(source), columns=columns)}"

    def _rows_left_out(self, connection: Connection) -> list[dict[str, Any]]:
        """Nothing shows which cell of a row with one too many holds the stray pipe. Any other fault may be a cut."""
        found = rows(connection, sql("registry/rejected_rows") + f"LIMIT {_MOST_ROWS_LEFT_OUT + 1}")
        if found and (len(found) > _MOST_ROWS_LEFT_OUT or not found[0]["is_too_long"]):
            file, line, _, cause, _ = found[0].values()
            raise InputError(f"{file} in {self.path} is damaged or cut short. Line {line:,}: {cause[:300]}")
        return found

    def _tell_of(self, left_out: list[dict[str, Any]]) -> None:
        if left_out:
            places = "; ".join(f"{row['file']} line {row['line']:,}, of {row['nct_id']}" for row in left_out[:10])
            log.warning("Rows of the dump with too many cells are left out (%d): %s.", len(left_out), places)

    def _check_studies(self, connection: Connection) -> None:
        count = value(connection, "SELECT count(*) FROM staged_studies")
        unread = [row["nct_id"] for row in self._rows_left_out(connection) if row["file"].lower() == "studies.txt"]
        connection.execute("INSERT INTO unread_studies SELECT unnest(?::VARCHAR[])", [list(filter(None, unread))])
        if not count:
            raise InputError(f"studies.txt in {self.path} has no rows.")
        for nct_id, count in connection.execute(sql("registry/faulty_ids")).fetchall():
            fault = "more than once" if count > 1 else "where an NCT ID should be"
            raise InputError(f"studies.txt in {self.path} has '{nct_id or ''}' {fault}.")
