"""What a run found, for people and for schedulers."""

import json
from collections.abc import Sequence
from typing import Any

from linkage.results.attention import needing_attention
from linkage.results.store import Results
from linkage.storage.database import sql


def summarise(results: Results, list_name: str) -> dict[str, Any]:
    def counts(column: str, view: str, test: str = "true") -> dict[str, int]:
        query = sql("results/count_kinds").format(column=column, view=view, test=test)
        return {row["kind"]: row["n"] for row in results.rows(query, list_name)}

    run = results.rows("FROM runs WHERE list_name = ? ORDER BY run_id DESC LIMIT 1", list_name)[0]
    return (
        {name: run[name] and str(run[name]) if name in ("started_at", "registry_date") else run[name] for name in run}
        | {"linked": 0, "review": 0, "no_match": 0}
        | counts("decision", "links")
        | {
            "kinds": counts("kind", "links"),
            "id_status": counts("id_status", "links"),
            "repairs": counts("kind", "repairs"),
            "changes": counts("kind", "changes", "is_latest"),
            "duplicates": sum(counts("nct_id", "duplicates").values()),
            "institution": results.rows("SELECT * EXCLUDE (list_name) FROM institution WHERE list_name = ?", list_name),
            "missing_from_list": len(counts("nct_id", "missing_trials", "record_in_review IS NULL")),
            "discrepancies": counts("field", "discrepancies"),
            "settings": json.loads(run["settings"]),
            "prisma": prisma(results),
            "exams": exams_of(results, list_name),
            "needs_attention": needing_attention(results, list_name),
        }
    )


def prisma(results: Results, list_names: Sequence[str] | None = None) -> dict[str, Any]:
    return results.rows(sql("results/prisma"), list_names)[0]


def exams_of(results: Results, list_name: str | None) -> list[dict[str, Any]]:
    query = "SELECT * REPLACE (marked_at::VARCHAR AS marked_at) FROM exams WHERE coalesce(list_name = ?, true)"
    return results.rows(query, list_name)


def exams_in_lines(exams: Sequence[dict[str, Any]]) -> list[str]:
    def told(exam: dict[str, Any]) -> str:
        subject = (
            f"the rows of '{exam['list_name']}'" if exam["list_name"] else f"pairs, as one {exam['question']} or two"
        )
        outcome, score = "passed" if exam["passed"] else "did not pass", "It matched nothing."
        if exam["matches"]:
            score = "Its matches were right in {right_matches} of {matches}: {precision:.3f}".format(**exam)
            score += " (95% interval {precision_low:.3f} to {precision_high:.3f}).".format(**exam)
        return (
            f"The language model {exam['model']} {outcome} its exam on {subject}. "
            f"Questions: {exam['questions']:,}. {score} {exam['reason'] or ''}"
        ).strip()

    return list(map(told, exams))


def in_lines(summary: dict[str, Any]) -> list[str]:
    def listed(counts: dict[str, int]) -> str:
        return ", ".join(f"{count:,} {kind.replace('_', ' ')}" for kind, count in counts.items())

    lines = [
        f"{summary['list_name']}: {summary['records']:,} rows against the registry of {summary['registry_date']}",
        f"  {summary['linked']:,} linked, {summary['review']:,} to review, {summary['no_match']:,} with no match",
        f"  The list's own NCT IDs: {listed(summary['id_status'])}",
    ]
    if summary["repairs"]:
        lines.append(f"  Repairs: {listed(summary['repairs'])}")
    if summary["discrepancies"]:
        lines.append(f"  Discrepancies with the registry: {listed(summary['discrepancies'])}")
    if summary["duplicates"]:
        lines.append(f"  {summary['duplicates']:,} rows share their study with another row")
    if not summary["registry_studies"]:
        lines = [f"{summary['list_name']}: {summary['records']:,} rows, grouped with no registry"]
    if summary["changes"]:
        lines.append(f"  Since the last run: {listed(summary['changes'])}")
    lines += [f"  {line}" for line in exams_in_lines(summary["exams"])]
    return [*lines, *prisma_in_lines(summary["prisma"]), *_institution_in_lines(summary["institution"])]


def prisma_in_lines(counts: dict[str, Any]) -> list[str]:
    scope = f"In all {counts['lists']:,} lists" if counts["lists"] > 1 else "Each trial counted once"
    named = {"reviews": "reporting no trial", "reports": "reports of trials", "pairs_to_review": "doubtful pairs"}
    shown = ["records", "duplicates", "publications", *["reviews", "reports"] * bool(counts["reviews"]), "trials"]
    shown += ["pairs_to_review"] * bool(counts["pairs_to_review"])
    sources = ", ".join(f"{name} {records:,}" for name, records in counts["sources"].items())
    line = f"{scope}: " + ", ".join(f"{named.get(name, name)} {counts[name]:,}" for name in shown)
    return [line, f"  Records by source: {sources}"][: counts["lists"]]


def _institution_in_lines(findings: list[dict[str, Any]]) -> list[str]:
    def named(kind: str) -> str:
        return "; ".join(one["name"] for one in findings if one["kind"] == kind)

    lines = [
        f"  {one['kind'].capitalize()}: {one['name']} (spellings: {one['spellings']:,}; "
        f"studies: {one['studies']:,}, with {one['confirmed_rows']:,} confirmed on the list)"
        for one in findings
        if one["spellings"] is not None
    ]
    lines += [f"  {kind.capitalize()}s: {named(kind)}" for kind in ("sponsor", "investigator") if named(kind)]
    advice = "The institution, which counts as evidence. Correct it with --site, --not-site or --no-learn-site."
    return [advice, *lines] if lines else []
