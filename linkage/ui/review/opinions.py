"""What a language model said of the doubt that is on the page."""

from collections.abc import Sequence
from typing import Any

from linkage.results.store import reading
from linkage.storage.workspace import Workspace


def opinion_on(workspace: Workspace, question: str, places: Sequence[tuple[str, str]]) -> dict[str, Any] | None:
    """`places` are each row's list and key."""
    with reading(workspace) as results:
        query = "FROM store.opinions WHERE question = ? AND list_contains(?, record_key)"
        for one in results.rows(query, str(question), [key for _, key in places]):
            if {(one.pop(f"{side}list_name"), one.pop(f"{side}record_key")) for side in ("", "other_")} >= set(places):
                return one
    return None
