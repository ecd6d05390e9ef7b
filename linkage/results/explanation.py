"""Why a record got its decision, from the stored evidence."""

from tabulate import tabulate

from linkage.records.record import Record
from linkage.results.store import Results
from linkage.scoring.candidate import Candidate
from linkage.scoring.evidence import KINDS, SHOWN
from linkage.scoring.verdict import chances_of

_EXPLAINED = 3
_SMALLEST_SHOWN = 0.15


def explanation(results: Results, list_name: str, record: Record) -> str:
    link = results.rows("FROM links WHERE list_name = ? AND row_number = ?", list_name, record.row_number)[0]
    candidates = results.candidates(list_name, [record.key], weighed_only=True)[record.key]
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
    weights = {name: weight for name, weight in candidate.contributions.items() if name in KINDS}
    shown = sorted((name for name in weights if abs(weights[name]) >= _SMALLEST_SHOWN), key=lambda name: -weights[name])
    evidence = {name: f"{figure:z.2f}" for name, figure in candidate.evidence.items()}
    rows = [(f"{weights[name]:+.2f}", evidence[name], KINDS[name].meaning) for name in shown]
    rows += [
        ("", "yes" if candidate.evidence[name] else "no", kind.meaning)
        for name, kind in SHOWN.items()
        if name in evidence
    ]
    rows += [
        (
            f"{sum(weight for name, weight in weights.items() if name not in shown):+.2f}",
            "",
            "All the smaller evidence",
        ),
        (f"{candidate.contributions['baseline']:+.2f}", "", "Where a candidate with these fields starts"),
        (f"{candidate.score:+.2f}", "", "Log-odds against no match (each +0.7 doubles the odds)"),
    ]
    return tabulate(rows, ("adds", "value", f"evidence on {candidate.nct_id}"), disable_numparse=True)
