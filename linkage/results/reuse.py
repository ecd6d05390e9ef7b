"""Which records need scoring again."""

from collections.abc import Mapping, Sequence
from importlib.metadata import version

from linkage.records.record import Record
from linkage.results.standing import standings
from linkage.results.store import reading
from linkage.text.normalise import digest
from linkage.workspace.decisions import DecisionStore
from linkage.workspace.layout import Workspace


def rejections(workspace: Workspace, list_name: str, records: Sequence[Record]) -> dict[str, list[str]]:
    decided = standings(records, DecisionStore(workspace.decisions).standing(list_name))
    return {key: sorted(standing.rejections) for key, standing in decided.items() if standing.rejections}


def work_keys(
    records: Sequence[Record], rejected: Mapping[str, list[str]], shared: tuple[object, ...]
) -> dict[str, str]:
    """A hash of all that a record's candidates depend on. `shared` is the part that is the same for every record."""
    context = digest(version("trial-link"), *shared)
    return {r.key: digest(context, r.trial, r.title, r.declared, rejected.get(r.key)) for r in records}


def unchanged_keys(workspace: Workspace, list_name: str, keys: Mapping[str, str]) -> set[str]:
    if not workspace.results.exists():
        return set()
    with reading(workspace) as results:
        stored = results.rows("SELECT record_key, work_key FROM store.records WHERE list_name = ?", list_name)
    return {row["record_key"] for row in stored if keys.get(row["record_key"]) == row["work_key"]}
