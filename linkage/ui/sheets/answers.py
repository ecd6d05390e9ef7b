"""Reading a file of decisions or answers, where one bad cell refuses them all so that nothing is half applied."""

from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import polars as pl

from linkage.decisions.following import RowFinder, Sighting
from linkage.decisions.history import row_finder
from linkage.decisions.store import Decision
from linkage.documents.record import Record
from linkage.errors import InputError
from linkage.judge.judge import is_another_trial
from linkage.migrations.sightings import with_sighting
from linkage.outputs.tables import without_formula_guard
from linkage.readers.files import read_table
from linkage.readers.records.columns import header_key
from linkage.results.store import reading
from linkage.storage.workspace import Workspace

T = TypeVar("T")
Cells = dict[str, str]
_MOST_FAULTS_SHOWN = 20


@dataclass(frozen=True)
class Answer:
    """It has no `decisions` if it is in already or has been overtaken. `overtaken` then says by what."""

    decisions: Sequence[Decision] = ()
    overtaken: str = ""


def read_rows(
    path: Path, known: Sequence[str], encoding: str = "utf-8", tab: str | None = None
) -> tuple[list[str], list[tuple[int, Cells]]]:
    """The headers, with the `known` ones in their proper form, and each row with its line."""
    names = {header_key(name): name for name in known}
    table = read_table(path, lambda cells: sum(header_key(cell) in names for cell in cells), encoding, tab)
    headers = [names.get(header_key(header), header) for header in table.headers]
    rows = [(row.line, dict(zip(headers, map(without_formula_guard, row.cells), strict=True))) for row in table.rows]
    return headers, rows


def require_columns(path: Path, headers: Sequence[str], needed: Sequence[str]) -> None:
    if missing := [name for name in needed if name not in headers]:
        raise InputError(f"{path} has no column {', '.join(missing)}. Import a file that trial-link exported.")


def each_row(path: Path, rows: Sequence[tuple[int, Cells]], read: Callable[[Cells], T]) -> list[T]:
    found, faults = [], []
    for line, cells in rows:
        try:
            found.append(read(cells))
        except InputError as error:
            faults.append(f"  Row {line}: {error}")
    if faults:
        raise InputError(
            "\n".join([f"Nothing was imported from {path}. To mend ({len(faults)}):", *faults[:_MOST_FAULTS_SHOWN]])
        )
    return found


def with_sightings(rows: pl.DataFrame, finders: Mapping[str, RowFinder], side: str = "") -> pl.DataFrame:
    """Adds `last_seen`, by which a row is found again in a list that has been edited."""
    records = {(name, record.key): record for name, finder in finders.items() for record in finder.records}
    places = rows[f"{side}list_name", f"{side}record_key"].rows()
    seen = [finders[name].sighting(records[name, key]).to_text() for name, key in places]
    return rows.with_columns(pl.Series(f"{side}last_seen", seen, pl.String))


def record_meant(finders: Mapping[str, RowFinder], cells: Cells) -> Record:
    finder, seen = finders.get(cells["list_name"]), Sighting.from_text(with_sighting(cells, finders)["last_seen"])
    record = finder.find(seen) if finder and seen else None
    if record is None or is_another_trial(cells["title"], record.title):
        raise InputError("its record has left the list or changed since the export. Answer it in a new sheet.")
    return record


def weighed(made: Sequence[Decision], since: Sequence[Decision], in_force: Container[Decision]) -> Answer:
    """An answer gives way to whatever has happened to its row or pair since the export, except from the same sheet."""
    decision, standing = made[0], [one for one in since if one in in_force]
    if same := [one for one in since if (one.action, one.nct_id) == (decision.action, decision.nct_id)]:
        is_latest = standing and standing[-1] in same
        if is_latest and standing[-1].sheet == decision.sheet and decision.note not in ("", standing[-1].note):
            return Answer(made)
        return Answer(overtaken="" if is_latest else "was imported before and has been changed since")
    if others := [one for one in standing if not one.sheet or one.sheet != decision.sheet]:
        return Answer(overtaken=f"was decided by {others[-1].decided_by} on {others[-1].decided_at[:10]}")
    return Answer(made)


def finders_of(workspace: Workspace) -> dict[str, RowFinder]:
    if not workspace.results.exists():
        return {}
    with reading(workspace) as results:
        return {name: row_finder(results.records(name)) for name in results.list_names()}
