"""Why a record got its decision, from the stored evidence."""

from dataclasses import replace

from tabulate import tabulate

from linkage.decisions.store import ON_A_LINK
from linkage.documents.record import Record
from linkage.judge.candidate import Candidate, chances_of
from linkage.judge.evidence.table import LOCAL
from linkage.links.reasons import differences_in_words, leftovers_in_words
from linkage.registries.reader import Registry
from linkage.results.store import Results
from linkage.ui.fields import fields_beside

_EXPLAINED = 3
_SMALLEST_SHOWN = 0.15
_COLUMN_WIDTH = 55
_FOUND_BY = {"declared": "the list's ID", "identifier": "another number", "lexical": "words", "semantic": "meaning"}


def explanation(results: Results, registry: Registry, list_name: str, record: Record) -> str:
    link, thresholds = (
        results.link(list_name, record),
        results.thresholds(list_name)[record.document.kind].for_row(record.document),
    )
    candidates = results.candidates(list_name, [record.key])[record.key]
    candidates.sort(key=lambda one: (one.nct_id != link["best_nct_id"], not one.declared_as))
    studies = {row["nct_id"]: row for row in results.rows("FROM store.studies WHERE list_name = ?", list_name)}
    decisions = results.rows("FROM store.decisions WHERE list_name = ? AND record_key = ?", list_name, record.key)
    said = {
        one["nct_id"]: f" ({one['action']}ed by {one['decided_by']})" for one in decisions if one["action"] in ON_A_LINK
    }
    chances = chances_of(candidates)
    listed = [
        (
            one.nct_id + said.get(one.nct_id, ""),
            f"{chances[one.nct_id]:.3f}" if one.nct_id in chances else "too low to weigh",
            ", ".join(_FOUND_BY[source] for source in one.sources),
            (studies.get(one.nct_id, {}).get("title") or "")[:90],
        )
        for one in candidates
    ]
    parts = [
        f"{record.record_id} ({list_name}, row {record.row_number}): {record.title}\n"
        f"Decision: {' '.join(filter(None, (link['decision'], link['nct_id'])))}, "
        f"by {link['decided_by']}. {link['reason']}\n"
        f"The list's own ID: {' '.join(filter(None, (link['declared_nct_id'], link['id_status'])))}\n"
        f"A row is linked from a probability of {thresholds.link:.2f}. Its own ID is confirmed from "
        f"{thresholds.confirm:.2f}, with that ID taken in."
    ]
    for study in registry.studies([*filter(None, [link["best_nct_id"]])]).values():
        fields = fields_beside(replace(record.document, title=record.title), study)
        parts.append(
            tabulate(fields, ("", "the record", study.nct_id), disable_numparse=True, maxcolwidths=_COLUMN_WIDTH)
        )
    listed.append(("none of them", f"{1 - sum(chances.values()):.3f}", "", ""))
    parts.append(tabulate(listed, ("study", "probability", "found by", "title"), disable_numparse=True))
    return "\n\n".join(parts + [_weighed(one) for one in candidates[:_EXPLAINED] if one.score is not None])


def _weighed(candidate: Candidate) -> str:
    """Weights are log-odds, so they add up: each +0.7 doubles the odds against "none of them"."""
    weights, evidence = candidate.contributions, candidate.evidence
    shown = sorted(
        (feature for feature in weights if abs(weights[feature]) >= _SMALLEST_SHOWN),
        key=lambda feature: -weights[feature],
    )
    rows = [(f"{weights[feature]:+.2f}", f"{evidence[feature]:z.2f}", feature.meaning) for feature in shown]
    unweighed = (feature for feature in LOCAL if feature in evidence and feature not in shown)
    rows += [("", "yes" if evidence[feature] else "no", feature.meaning) for feature in unweighed]
    rows += [
        (
            f"{sum(weights[feature] for feature in weights if feature not in shown):+.2f}",
            "",
            "All the smaller evidence",
        ),
        (f"{candidate.baseline:+.2f}", "", "Where a candidate with these fields starts"),
        (f"{candidate.score:+.2f}", "", "Log-odds against no match (each +0.7 doubles the odds)"),
    ]
    table = tabulate(rows, ("adds", "value", f"evidence on {candidate.nct_id}"), disable_numparse=True)
    with_id = f" With the list's ID taken in, its chance is {candidate.id_chance:.3f}." if candidate.id_chance else ""
    words = differences_in_words(candidate) or leftovers_in_words(candidate)
    return f"{table}\n{(words + with_id).strip()}".rstrip()
