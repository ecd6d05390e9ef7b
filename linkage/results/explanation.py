"""Why a record got its decision, from the stored evidence."""

from tabulate import tabulate

from linkage.evidence.table import SHOWN_ONLY
from linkage.ranking.candidate import Candidate
from linkage.records.record import Record
from linkage.results.store import Results
from linkage.verdicts.verdict import chances_of

_EXPLAINED = 3
_SMALLEST_SHOWN = 0.15


def explanation(results: Results, list_name: str, record: Record) -> str:
    link = results.link(list_name, record)
    candidates = results.candidates(list_name, [record.key])[record.key]
    titles = {
        row["nct_id"]: row["title"]
        for row in results.rows("SELECT nct_id, title FROM store.studies WHERE list_name = ?", list_name)
    }
    chances, thresholds = chances_of(candidates), results.thresholds(list_name)
    decisions = results.rows("FROM store.decisions WHERE list_name = ? AND record_key = ?", list_name, record.key)
    said = {one["nct_id"]: f" ({one['action']}ed by {one['decided_by']})" for one in decisions}
    listed = [
        (
            c.nct_id + said.get(c.nct_id, ""),
            f"{chances[c.nct_id]:.3f}" if c.nct_id in chances else "screened out",
            ", ".join(c.sources),
            (titles.get(c.nct_id) or "")[:90],
        )
        for c in candidates
    ]
    parts = [
        f"{record.record_id} ({list_name}, row {record.row_number}): {record.title}\n"
        f"Decision: {' '.join(filter(None, (link['decision'], link['nct_id'])))}, "
        f"by {link['decided_by']}. {link['reason']}\n"
        f"The list's own ID: {' '.join(filter(None, (link['declared_nct_id'], link['id_status'])))}\n"
        f"A row is linked from a probability of {thresholds.link:.2f}; "
        f"its own ID is confirmed from {thresholds.confirm:.2f}.",
        tabulate(
            [*listed, ("none of them", f"{1 - sum(chances.values()):.3f}", "", "")],
            ("candidate", "probability", "found by", "title"),
            disable_numparse=True,
        ),
    ]
    return "\n\n".join(
        parts + [_weighed(candidate) for candidate in candidates[:_EXPLAINED] if candidate.score is not None]
    )


def _weighed(candidate: Candidate) -> str:
    """Weights are log-odds, so they add up: each +0.7 doubles the odds against "none of them"."""
    weights, evidence = candidate.contributions, candidate.evidence
    shown = sorted((kind for kind in weights if abs(weights[kind]) >= _SMALLEST_SHOWN), key=lambda kind: -weights[kind])
    rows = [(f"{weights[kind]:+.2f}", f"{evidence[kind]:z.2f}", kind.meaning) for kind in shown]
    rows += [("", "yes" if evidence[kind] else "no", kind.meaning) for kind in SHOWN_ONLY if kind in evidence]
    rows += [
        (f"{sum(weights[kind] for kind in weights if kind not in shown):+.2f}", "", "All the smaller evidence"),
        (f"{candidate.baseline:+.2f}", "", "Where a candidate with these fields starts"),
        (f"{candidate.score:+.2f}", "", "Log-odds against no match (each +0.7 doubles the odds)"),
    ]
    return tabulate(rows, ("adds", "value", f"evidence on {candidate.nct_id}"), disable_numparse=True)
