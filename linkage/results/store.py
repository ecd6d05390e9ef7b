"""Reading and changing the stored results."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import msgspec
import polars as pl
import pyarrow

from linkage.documents.record import Record
from linkage.errors import InputError, StorageError
from linkage.judge.candidate import Candidate
from linkage.judge.differences.finding import Contrast
from linkage.judge.evidence.feature import Evidence
from linkage.judge.evidence.table import FEATURES
from linkage.judge.model import ThresholdsByKind
from linkage.storage import results_file
from linkage.storage.database import Connection, rows, sql
from linkage.storage.workspace import FORMAT_VERSION, Workspace


class Results:
    def __init__(self, connection: Connection) -> None:
        self.connection = connection

    def rows(self, query: str, *parameters: Any) -> list[dict[str, Any]]:
        return rows(self.connection, query, parameters)

    def frame(self, query: str, *parameters: Any) -> pl.DataFrame:
        return pl.DataFrame(self.connection.sql(query, params=parameters).to_arrow_table())

    def link(self, list_name: str, record: Record) -> dict[str, Any]:
        return self.rows("FROM links WHERE list_name = ? AND row_number = ?", list_name, record.row_number)[0]

    def list_names(self) -> list[str]:
        return [row["list_name"] for row in self.rows("SELECT DISTINCT list_name FROM store.runs ORDER BY 1")]

    def choose_list(self, name: str | None) -> str:
        names = self.list_names()
        if name in names or (name is None and len(names) == 1):
            return name or names[0]
        cause = f"There is no list called '{name}'" if name else "The workspace has several lists"
        raise InputError(f"{cause}. Choose one with --list: {', '.join(names)}.")

    def latest_run(self, list_name: str) -> dict[str, Any] | None:
        found = self.rows("FROM store.runs WHERE list_name = ? ORDER BY run_id DESC LIMIT 1", list_name)
        return found[0] if found else None

    def thresholds(self, list_name: str) -> ThresholdsByKind:
        return msgspec.json.decode((self.latest_run(list_name) or {})["thresholds"], type=ThresholdsByKind)

    def records(self, list_name: str) -> list[Record]:
        run = self.latest_run(list_name)
        found = self.rows("SELECT content, cells FROM store.records WHERE list_name = ? ORDER BY row_number", list_name)
        headers = run["headers"] if run else []
        return [Record.from_json(row["content"], dict(zip(headers, row["cells"], strict=True))) for row in found]

    def find_record(
        self, record_id: str, list_name: str | None, row_number: int | None = None, flag: str = "--"
    ) -> tuple[str, Record]:
        found = self.rows(sql("results/find_record"), record_id, list_name and self.choose_list(list_name), row_number)
        if not found:
            raise InputError(f"There is no record '{record_id}'{f' in {list_name}' if list_name else ''}.")
        if len(found) > 1:
            places = "; ".join(f"{flag}list {row['list_name']} {flag}row {row['row_number']}" for row in found[:10])
            raise InputError(f"Several records are called '{record_id}'. Choose one with: {places}.")
        return found[0]["list_name"], self.records(found[0]["list_name"])[found[0]["row_number"] - 1]

    def candidates(self, list_name: str, keys: Collection[str]) -> dict[str, list[Candidate]]:
        """Those that have evidence, the best first."""
        found: dict[str, list[Candidate]] = {key: [] for key in keys}
        for row in self.rows(sql("results/candidates"), list_name, list(keys)):
            typed: dict[str, Any] = {name: _by_feature(row[name]) for name in ("evidence", "contributions")}
            typed["contrast"] = msgspec.json.decode(row["contrast"] or "[]", type=Contrast)
            found[row.pop("record_key")].append(Candidate(**row | typed))
        return found

    def insert(self, table: str, new_rows: Sequence[Mapping[str, Any]], **constants: Any) -> None:
        schema = self.connection.sql(f"FROM store.{table} LIMIT 0").to_arrow_table().schema
        if unknown := set(constants).union(*new_rows) - set(schema.names):
            raise KeyError(f"store.{table} has no column {', '.join(sorted(unknown))}")
        self.connection.register(
            "new_rows", pyarrow.Table.from_pylist([{**constants, **row} for row in new_rows], schema)
        )
        self.connection.execute(f"INSERT INTO store.{table} FROM new_rows")

    def delete(self, table: str, list_name: str, keys: Collection[str] | None = None) -> None:
        statement = f"DELETE FROM store.{table} WHERE list_name = ?"
        if keys is None:
            self.connection.execute(statement, [list_name])
        else:
            self.connection.execute(
                f"{statement} AND record_key IN (SELECT unnest(?::VARCHAR[]))", [list_name, list(keys)]
            )


@contextmanager
def reading(workspace: Workspace) -> Iterator[Results]:
    if not workspace.results.exists():
        raise InputError(f"The workspace {workspace.folder} has no results yet. Run `trial-link match` first.")
    if workspace.stored_format() < FORMAT_VERSION:
        raise StorageError(
            f"{workspace.folder} needs upgrading. Any command does that, for an account that can write there."
        )
    with results_file.opened(workspace.results) as connection:
        yield Results(connection)


@contextmanager
def rewriting(workspace: Workspace) -> Iterator[Results]:
    """Yield a copy of the results to change. It takes their place if the block ends well."""
    with workspace.lock("results", wait=True), results_file.redrafted(workspace.results) as draft:
        yield Results(draft)


def _by_feature(stored: Mapping[str, float]) -> Evidence:
    return {FEATURES[name]: value for name, value in stored.items() if name in FEATURES}
