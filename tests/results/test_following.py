"""Which row a decision belongs to after the list is edited. These need no registry and no model."""

from dataclasses import asdict, replace

import polars as pl
import pytest

from linkage.decisions.history import owners, row_finder
from linkage.decisions.making import ListRow
from linkage.decisions.store import Action, Decision
from linkage.migrations.sightings import first_sighting
from linkage.readers.lists import read_list

TITLES = {
    "T": "Tea for gout in adults",
    "t": "Tea for gout in adulst",
    "T+": "Tea for gout in older adults",
    "X": "Music during colonoscopy",
    "Y": "Salt substitute after stroke",
}


def rows(text):
    header, *lines = (line.split("|") for line in text.split("; "))
    cells = [[TITLES.get(cell, cell) for cell in line] for line in lines]
    return read_list(pl.DataFrame(cells, header, orient="row")).records


def decided(records, number):
    row = ListRow("list", records[number - 1], row_finder(records))
    return Decision(action=Action.NO_MATCH, **row.description())


def places(records, decisions):
    return [row and row.row_number for row in owners(records, decisions).values()]


# The list before, the list after, and the row to which each of the earlier rows' decisions goes.
EDITS = {
    "twins renumbered": ("ID|Title|Ward; 1|T|a; 2|T|b", "ID|Title|Ward; 1|X|c; 2|T|a; 3|T|b", [2, 3]),
    "twins swapped and renumbered": ("ID|Title|Ward; 1|T|a; 2|T|b", "ID|Title|Ward; 1|T|b; 2|T|a", [2, 1]),
    "renumbered in tens": ("ID|Title|Ward; R10|T|a; R20|T|b", "ID|Title|Ward; R10|X|c; R20|T|a; R30|T|b", [2, 3]),
    "twin deleted and renumbered": ("ID|Title|Ward; 1|T|a; 2|T|b", "ID|Title|Ward; 1|T|b", [None, 1]),
    "identical twins renumbered": ("ID|Title; 1|T; 2|T", "ID|Title; 1|X; 2|T; 3|T", [None, None]),
    "identical twins reordered": ("ID|Title; 1|T; 2|T", "ID|Title; 2|T; 1|T; 3|X", [2, 1]),
    "twins swap status": ("ID|Title|Status; 1|T|Open; 2|T|Closed", "ID|Title|Status; 1|T|Closed; 2|T|Open", [1, 2]),
    "duplicate deleted": ("ID|Title; 1|X; 2|T; 3|T; 4|Y", "ID|Title; 1|X; 3|T; 4|Y", [1, None, 2, 3]),
    "lasting ID beats a copy": ("ID|Title|Ward; 7|T|a; 9|X|c", "ID|Title|Ward; 7|T|b; 9|X|c; 30|T|a", [1, 2]),
    "ID column added": ("Title; T; X; T", "ID|Title; A|T; B|X; C|T", [1, 2, 3]),
    "ID column renamed": ("ID|Title; A|T; B|T", "Shelf|Title; B|T; A|T", [2, 1]),
    "ID column renamed back": ("Shelf|Title; A|T; B|T", "ID|Title; B|T; A|T", [2, 1]),
    "zeros lost": ("ID|Title; 0041|T; 0052|T; 0090|X", "ID|Title; 52.0|T; 41|T+; 90|X", [2, 1, 3]),
    "column left half filled": ("ID|Title; A|T; B|X", "ID|Title; |X; A|T", [2, 1]),
    "spelling on a repeated ID": ("ID|Title; A|t; A|X", "ID|Title; A|X; A|T", [2, 1]),
    "spelling with no ID": ("Title; t; X", "Title; X; T", [2, 1]),
    "repeated ID loses a row": ("ID|Title; A|T; A|X", "ID|Title; A|X", [None, 1]),
    "a like title stays its own": ("Title; T; T+", "Title; T+", [None, 1]),
    "title reused": ("ID|Title|Sponsor|Ward; A|T|Acme|east", "ID|Title|Sponsor|Ward; B|T|Zenith|west", [None]),
}


@pytest.mark.parametrize(("before", "after", "expected"), EDITS.values(), ids=EDITS)
def test_a_decision_follows_its_row_or_none(before, after, expected):
    records = rows(before)
    decisions = [decided(records, record.row_number) for record in records]
    assert places(records, decisions) == [record.row_number for record in records]
    assert places(rows(after), decisions) == expected


def test_a_deleted_rows_number_does_not_unsettle_the_row_that_takes_it():
    records = rows("ID|Title; 1|T; 2|Y")
    assert places(rows("ID|Title; 1|Y"), [decided(records, 2), decided(records, 1)]) == [1, None]


@pytest.mark.parametrize(("today", "place"), [("ID|Title; 52|X; 41|T", 2), ("ID|Title; 52|X; 77|T", None)])
def test_a_decision_of_format_1_is_followed_too(today, place):
    old = decided(rows("ID|Title; 0041|T; 0052|X"), 1)
    migrated = replace(old, last_seen=first_sighting(asdict(old), row_finder(rows(today))))
    assert places(rows(today), [migrated]) == [place]
