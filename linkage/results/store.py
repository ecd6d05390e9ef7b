"""results.duckdb: reading it, and replacing it whole, so that readers never block a job or see half of one."""

import json
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import duckdb
import pyarrow

from linkage.errors import InputError, StorageError
from linkage.records.record import Record
from linkage.scoring.candidate import Candidate
from linkage.scoring.model import Thresholds
from linkage.workspace.database import Connection, literal, new_database, read_only, rows, sql, value
from linkage.workspace.layout import FORMAT_VERSION, Workspace

# Publishing takes a second or so, and whoever comes second waits.
_SECONDS_TO_WAIT = 300


class Results:
    def __init__(self, connection: Connection) -> None:
        self.connection = connection

    def rows(self, query: str, *parameters: Any) -> list[dict[str, Any]]:
        return rows(self.connection, query, parameters)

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

    def thresholds(self, list_name: str) -> Thresholds:
        run = self.latest_run(list_name)
        assert run is not None
        return Thresholds(run["link_threshold"], run["no_match_threshold"], run["confirm_threshold"])

    def records(self, list_name: str) -> list[Record]:
        run = self.latest_run(list_name)
        found = self.rows("SELECT content, cells FROM store.records WHERE list_name = ? ORDER BY row_number", list_name)
        headers = run["headers"] if run else []
        return [
            Record.from_json(json.loads(row["content"]), dict(zip(headers, row["cells"], strict=True))) for row in found
        ]

    def find_record(self, record_id: str, list_name: str | None, row_number: int | None = None) -> tuple[str, Record]:
        found = self.rows(
            """SELECT list_name, row_number FROM store.records
            WHERE trim(record_id) = trim($1) AND list_name = coalesce($2, list_name)
                AND row_number = coalesce($3, row_number)
            ORDER BY ALL""",
            record_id, list_name and self.choose_list(list_name), row_number,
        )  # fmt: skip
        if not found:
            raise InputError(f"There is no record '{record_id}'{f' in {list_name}' if list_name else ''}.")
        if len(found) > 1:
            places = "; ".join(f"--list {row['list_name']} --row {row['row_number']}" for row in found[:10])
            raise InputError(f"Several records are called '{record_id}'. Choose one with: {places}.")
        return found[0]["list_name"], self.records(found[0]["list_name"])[found[0]["row_number"] - 1]

    def candidates(
        self, list_name: str, keys: Collection[str], *, weighed_only: bool = False
    ) -> dict[str, list[Candidate]]:
        found: dict[str, list[Candidate]] = {key: [] for key in keys}
        for row in self.rows(
            """SELECT record_key, nct_id, sources, declared_as, score, evidence, contributions FROM store.candidates
            WHERE list_name = ? AND record_key IN (SELECT unnest(?::VARCHAR[])) AND (NOT ? OR cardinality(evidence) > 0)
            ORDER BY rank""",
            list_name, list(keys), weighed_only,
        ):  # fmt: skip
            found[row.pop("record_key")].append(Candidate(**row))
        return found

    def insert(self, table: str, new_rows: Sequence[dict[str, Any]], **constants: Any) -> None:
        schema = self.connection.sql(f"FROM store.{table} LIMIT 0").to_arrow_table().schema
        self.connection.register("new_rows", pyarrow.Table.from_pylist([constants | row for row in new_rows], schema))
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
    try:
        connection = read_only(workspace.results)
    except duckdb.Error as error:
        raise _unreadable(workspace, error) from error
    with connection, _noticing_damage(workspace):
        yield Results(connection)


@contextmanager
def rewriting(workspace: Workspace) -> Iterator[Results]:
    """Yield a copy of the results to change. It takes their place if the block ends well."""
    with (
        workspace.lock("results", _SECONDS_TO_WAIT),
        new_database(workspace.results, for_any_client=True) as (draft, _),
    ):
        draft.execute(sql("results/schema"))
        draft.execute(sql("results/views"))
        if workspace.results.exists():
            try:
                draft.execute(f"ATTACH {literal(workspace.results)} AS previous (READ_ONLY)")
            except duckdb.Error as error:
                raise _unreadable(workspace, error) from error
            for table in rows(draft, "FROM duckdb_tables() WHERE database_name = 'previous' AND schema_name = 'store'"):
                with _noticing_damage(workspace):
                    draft.execute("INSERT INTO store.{0} BY NAME FROM previous.store.{0}".format(table["table_name"]))
            draft.execute("DETACH previous")
        if not value(draft, "SELECT count(*) FROM store.format"):
            draft.execute("INSERT INTO store.format VALUES (?)", [FORMAT_VERSION])
        yield Results(draft)


@contextmanager
def _noticing_damage(workspace: Workspace) -> Iterator[None]:
    """DuckDB checks a block only when it reads it, so a damaged file may open well."""
    try:
        yield
    except duckdb.Error as error:
        if "Corrupt database file" not in str(error):
            raise
        raise _unreadable(workspace, error) from error


def _unreadable(workspace: Workspace, error: duckdb.Error) -> StorageError:
    return StorageError(
        f"{workspace.results} is damaged ({str(error).splitlines()[0]}). Restore it from a backup, or delete it and "
        "run `trial-link match` again. People's decisions are kept elsewhere, and are safe."
    )
