"""Doubtful pairs as a tab of the review spreadsheet."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from linkage.decisions.following import RowFinder
from linkage.decisions.history import owners
from linkage.decisions.making import ListRow, make_ruling
from linkage.decisions.safekeeping import restored_store
from linkage.decisions.store import ON_PUBLICATIONS, Action, Decision
from linkage.errors import InputError
from linkage.groups.grouping import Level
from linkage.outputs.tables import write_sheet
from linkage.storage.workspace import Workspace
from linkage.ui.sheets.answers import Answer, Cells, each_row, finders_of, record_meant, weighed, with_sightings

PAIRS_TAB = "Pairs"
_SIDES = ("", "other_")
PAIR_COLUMNS = (
    *(side + name for side in _SIDES for name in ("list_name", "record_key", "title")),
    "your_decision",
    "exported_at",
)
_SAME, _DIFFERENT = ("same", "thesame", "yes", "y"), ("different", "notthesame", "no", "n")
# These hold whatever was asked.
_OUTRIGHT = {
    "sametrial": Action.SAME,
    "differenttrials": Action.DIFFERENT,
    "duplicate": Action.DUPLICATE,
    "notduplicate": Action.NOT_DUPLICATE,
}


def write_pairs(workbook: Any, pairs: pl.DataFrame, finders: Mapping[str, RowFinder]) -> None:
    pairs = with_sightings(with_sightings(pairs, finders), finders, "other_")
    sheet, position = write_sheet(workbook, pairs, PAIRS_TAB), pairs.columns.index
    choices = {"validate": "list", "source": ["same", "different"], "show_error": False}
    sheet.data_validation(1, position("your_decision"), pairs.height, position("your_decision"), choices)
    sheet.set_column(position("last_seen"), position("other_last_seen"), options={"hidden": True})


def read_pair_answers(
    workspace: Workspace, path: Path, rows: Sequence[tuple[int, Cells]], by: str
) -> dict[int, Answer]:
    """By row of the tab."""
    answered = [row for row in rows if row[1]["your_decision"].strip()]
    if not answered:
        return {}
    store = restored_store(workspace)
    finders = finders_of(workspace)
    made, in_force = _by_pair(store.by_people(), finders), set(store.in_force())

    def read(cells: Cells) -> Answer:
        action = _answer(cells)
        two = [
            _row_meant(finders, {k.removeprefix(side): v for k, v in cells.items() if k.startswith(side)})
            for side in _SIDES
        ]
        sheet = cells["exported_at"]
        since = [one for one in made[frozenset((r.list_name, r.record.key) for r in two)] if one.decided_at > sheet]
        since = [one for one in since if (one.action in ON_PUBLICATIONS) == (action in ON_PUBLICATIONS)]
        halves = make_ruling(two, action, by=by, note=cells.get("note", ""))
        return weighed([replace(one, sheet=sheet) for one in halves], since, in_force)

    return dict(zip((line for line, _ in answered), each_row(path, answered, read), strict=True))


def _answer(cells: Cells) -> Action:
    word = re.sub(r"[\W_]", "", cells["your_decision"].lower())
    if word in (*_SAME, *_DIFFERENT):
        level = Level.PUBLICATION if cells.get("question") == Level.PUBLICATION else Level.TRIAL
        return level.action(is_same=word in _SAME)
    if word not in _OUTRIGHT:
        raise InputError(f"'{cells['your_decision']}' should be same or different. Remarks go in `note`.")
    return _OUTRIGHT[word]


def _row_meant(finders: Mapping[str, RowFinder], cells: Cells) -> ListRow:
    name = cells["list_name"]
    return ListRow(name, record_meant(finders, cells), finders[name])


def _by_pair(
    history: Sequence[Decision], finders: Mapping[str, RowFinder]
) -> defaultdict[frozenset[tuple[str, str]], list[Decision]]:
    halves, places = [one for one in history if one.pair], defaultdict(set)
    for name, finder in finders.items():
        for half, row in owners(finder.records, [one for one in halves if one.list_name == name]).items():
            places[half.pair].add((name, row.key if row else ""))
    made = defaultdict(list)
    for half in halves:
        made[frozenset(places[half.pair])].append(half)
    return made
