"""What a list's latest run has left for a person to do."""

from collections import defaultdict
from textwrap import shorten
from typing import Any

from linkage.results.store import Results
from linkage.storage.database import sql

# What each kind of change is called. A change to a row's link is listed once, under the first that fits.
HEADINGS = {
    "new_conflict": "IDs that do not fit their row",
    "link_moved": "Links that moved to another study",
    "link_lost": "Links that were lost",
    "row_removed": "Rows that have left the list",
    "needs_review": "New rows to review",
    "new_no_match": "Open rows with no match",
    "link_new": "Rows that now have a link",
    "closed_there": "Open on the list, but closed in the registry",
    "new_discrepancy": "New discrepancies",
}
_MOST_LISTED, _LONGEST_LINE = 20, 150


def needing_attention(results: Results, list_name: str) -> list[dict[str, Any]]:
    return results.rows(sql("results/attention"), list_name, list(HEADINGS))


def attention_in_lines(list_name: str, items: list[dict[str, Any]]) -> list[str]:
    grouped = defaultdict(list)
    for item in items:
        grouped[item["kind"]].append("  " + shorten(f"{item['record_id']}: {item['detail']}", _LONGEST_LINE))
    lines = []
    for kind, listed in grouped.items():
        lines += [f"{list_name}: {HEADINGS[kind]} ({len(listed):,})", *listed[:_MOST_LISTED]]
        lines += [f"  and {len(listed) - _MOST_LISTED:,} more"] * (len(listed) > _MOST_LISTED)
    return lines
