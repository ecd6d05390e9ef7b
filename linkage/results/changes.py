"""What differs between two runs of a list."""

from collections.abc import Iterator, Sequence
from typing import Any

from linkage.links.verdict import IdStatus, LinkDecision
from linkage.results.store import Results
from linkage.storage.database import sql

State = dict[str, Any]


def list_state(results: Results, list_name: str) -> list[State]:
    return results.rows(sql("results/list_state"), list_name)


def note_told(results: Results, list_name: str) -> None:
    results.delete("told", list_name)
    results.connection.execute(sql("results/note_told"), [list_name])


def changes_between(before: Sequence[State], after: Sequence[State]) -> Iterator[dict[str, Any]]:
    unmatched = {old["record_key"]: old for old in before}
    pairs = [(unmatched.pop(new["record_key"], None), new) for new in after]
    key_of = {old["fingerprint"]: key for key, old in unmatched.items()}
    for old, new in pairs:
        old = old or unmatched.pop(key_of.get(new["fingerprint"]), None)
        for kind, was, now in _differences(old, new):
            nct_id = new["nct_id"] or (old and old["nct_id"])
            yield {"record_id": new["record_id"], "kind": kind, "nct_id": nct_id, "before": was, "after": now}
        for alert in map(dict, new["alerts"] or ()):
            if alert.pop("mark") not in ((old and old["told"]) or ()):
                yield {"record_id": new["record_id"], **alert}
    for old in unmatched.values():
        yield {"record_id": old["record_id"], "kind": "row_removed", "nct_id": old["nct_id"], "before": old["title"]}


def _differences(old: State | None, new: State) -> Iterator[tuple[str, str | None, str | None]]:
    if old is None:
        yield "row_added", None, new["title"]
        old = dict.fromkeys(new)
    if new["id_status"] == IdStatus.CONFLICT and any(
        old[name] != new[name] for name in ("id_status", "declared_nct_id")
    ):
        yield "new_conflict", old["id_status"], new["declared_nct_id"]
    if new["decision"] == LinkDecision.REVIEW != old["decision"]:
        yield "needs_review", old["decision"], new["title"]
    if old["nct_id"] != new["nct_id"]:
        kind = "link_moved" if old["nct_id"] and new["nct_id"] else "link_new" if new["nct_id"] else "link_lost"
        yield kind, old["nct_id"] or old["decision"], new["nct_id"] or new["decision"]
    elif new["nct_id"]:
        yield from _study_differences(old, new)


def _study_differences(old: State, new: State) -> Iterator[tuple[str, str | None, str | None]]:
    """For criteria and outcomes, `before` has the items that went and `after` those that came."""
    if old["status"] != new["status"]:
        yield "status_changed", old["status"], new["status"]
    for kind, parts in (("criteria_changed", ("inclusion", "exclusion")), ("outcomes_changed", ("outcomes",))):
        was, now = (
            {f"{part}: {item}".removeprefix("outcomes: ") for part in parts for item in state[part]}
            for state in (old, new)
        )
        if was != now:
            yield kind, "\n".join(sorted(was - now)) or None, "\n".join(sorted(now - was)) or None
