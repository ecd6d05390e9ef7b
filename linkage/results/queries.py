"""Running people's SQL, which may read everything and change nothing."""

from pathlib import Path
from typing import Any

import duckdb

from linkage.errors import InputError, StorageError
from linkage.results.store import Results
from linkage.storage.damage import noticing_damage
from linkage.storage.database import Connection, literal, rows, scratch, sql, sql_names
from linkage.storage.results_file import opened
from linkage.storage.workspace import Workspace


def named_queries() -> dict[str, str]:
    """Each name, with the comment that opens its file."""
    return {name: sql(f"queries/{name}").splitlines()[0].removeprefix("-- ") for name in sql_names("queries")}


def run_query(
    workspace: Workspace, query: str, list_name: str | None = None
) -> tuple[list[str], list[tuple[Any, ...]]]:
    """With `list_name`, every view shows that list alone."""
    names = named_queries()
    if query in names:
        query = sql(f"queries/{query}")
        query = f"FROM ({query}) WHERE list_name = {literal(list_name)}" if list_name else query
    elif len(query.split()) < 2:
        raise InputError(f"There is no query called '{query}'. The named ones are: {', '.join(names)}.")
    files = [path for path in (workspace.registry, workspace.results) if path.exists()]
    if not files:
        raise InputError(f"The workspace {workspace.folder} has nothing to query yet. Run `trial-link match` first.")
    if list_name and workspace.results.exists():
        with opened(workspace.results) as stored:
            Results(stored).choose_list(list_name)
    try:
        with noticing_damage(*files), scratch() as connection:
            for path in files:
                _attach(connection, path)
            if list_name:
                _narrow_views(connection, list_name)
            connection.execute("SET enable_external_access = false; SET lock_configuration = true")
            statements = connection.extract_statements(query)
            if [statement.type for statement in statements] != [duckdb.StatementType.SELECT]:
                raise InputError("`trial-link sql` runs one query that reads. It cannot change stored data.")
            result = connection.execute(query)
            return _distinct([column[0] for column in result.description]), result.fetchall()
    except duckdb.Error as error:
        raise InputError(str(error)) from error


def _attach(connection: Connection, path: Path) -> None:
    try:
        connection.execute(f"ATTACH {literal(path)} AS {path.stem} (READ_ONLY); USE {path.stem}")
    except duckdb.Error as error:
        raise StorageError(f"{path} cannot be opened: {str(error).splitlines()[0]}") from error


def _narrow_views(connection: Connection, list_name: str) -> None:
    """A temporary view is found before the stored one of its name."""
    name = literal(list_name)
    tests = dict.fromkeys(("trials", "publications"), f"list_contains(lists, {name})")
    tests |= {"doubtful_pairs": f"{name} IN (list_name, other_list_name)"}
    for view in rows(connection, "FROM duckdb_views() WHERE (database_name, schema_name) = ('results', 'main')"):
        stored = f"FROM results.main.{view['view_name']} WHERE {tests.get(view['view_name'], f'list_name = {name}')}"
        connection.execute(f"CREATE TEMP VIEW {view['view_name']} AS {stored}")


def _distinct(names: list[str]) -> list[str]:
    distinct: list[str] = []
    for position, name in enumerate(names, 1):
        while name in distinct:
            name = f"{name}_{position}"
        distinct.append(name)
    return distinct
