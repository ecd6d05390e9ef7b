"""Decisions, exports and review sheets of format 1, which noted a row's key and hashes but not how it looked."""

from collections.abc import Mapping

from linkage.decisions.following import Look, RowFinder, Sighting, plain_cell

LATER_COLUMNS = ("last_seen", "sheet", "spot_check", "pair", "detail")


def first_sighting(cells: Mapping[str, str], finder: RowFinder | None) -> str:
    """The `last_seen` of the row that is meant. It is empty if that could as well be a twin."""
    key, rows = cells["record_key"], finder.records if finder else []
    alike = [row for row in rows if row.fingerprint == cells.get("fingerprint", key)]
    same = [row for row in alike if row.cells_digest == cells.get("cells_digest")]
    if "fingerprint" not in cells and not key.startswith("id:"):  # a sheet's row, whose key is a hash of it
        same = [row for row in rows if row.key == key]
    if finder and same:
        return finder.sighting(next((row for row in same if row.key == key), same[0])).to_text()
    if key.startswith("id:"):
        look, known = Look(plain_cell(key.removeprefix("id:")), cells["title"]), {Look.of(row).own_id for row in rows}
        # A row with another ID may have been there all along.
        is_sure = look.own_id in known or not any(known)
    else:
        look = Look.of(alike[0]) if alike else Look("", cells["title"])
        is_sure = key == cells.get("fingerprint") and (len(alike) == 1 or not finder)
    return Sighting((look,), 0).to_text() if is_sure else ""


def with_sighting(cells: dict[str, str], finders: Mapping[str, RowFinder]) -> dict[str, str]:
    """A row of an imported file."""
    if Sighting.from_text(cells.get("last_seen", "")):
        return cells
    return cells | {"last_seen": first_sighting(cells, finders.get(cells["list_name"]))}
