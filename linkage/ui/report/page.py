"""One self-contained HTML page about a list."""

import re
import tomllib
from collections import Counter
from datetime import UTC, datetime
from importlib import resources
from typing import Any

import jinja2

from linkage.decisions.ratings import agreements
from linkage.decisions.store import LANGUAGE_MODEL, is_a_person
from linkage.documents.citation import authors_in
from linkage.errors import InputError
from linkage.evaluation.metrics import Share, share
from linkage.outcomes import CAUTION
from linkage.outputs.destinations import Destination
from linkage.results.store import Results
from linkage.results.summary import exams_in_lines, summarise
from linkage.storage.database import sql

_BINS = 20
_MOST_LISTED, _MOST_OVERLAPS = 1_000, 40
_LABELS = tomllib.loads(resources.files(__package__).joinpath("labels.toml").read_text("utf-8"))
_REGISTRY_CODE = re.compile(r"[A-Z]{4,}(?:_[A-Z]+)*|NOT(?:_[A-Z]+)+")


def write_report(results: Results, list_name: str, output: Destination) -> None:
    if output.suffix not in (".html", ".htm"):
        raise InputError(f"The report's name must end in .html, unlike {output}.")

    def listed(query: str) -> list[dict[str, Any]]:
        return results.rows(query, list_name)

    spread = [{"linked": 0, "review": 0, "no_match": 0} for _ in range(_BINS)]
    for link in results.rows("SELECT decision, probability FROM links WHERE list_name = ?", list_name):
        spread[min(_BINS - 1, int((link["probability"] or 0) * _BINS))][link["decision"]] += 1
    linked = listed("FROM outcome_verdicts WHERE list_name = ? ORDER BY chance DESC NULLS LAST, row_number")
    verdicts = [row for row in linked if row["registry_date"]]
    deciders = [
        one["decided_by"] for one in listed("SELECT decided_by FROM links WHERE list_name = ? AND decision <> 'review'")
    ]
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("linkage.ui.report"), autoescape=True, trim_blocks=True
    )
    environment.filters |= {"in_words": _in_words, "first_author": _first_author}
    page = environment.get_template("report.html").render(
        summary=(summary := summarise(results, list_name)),
        overlap={
            " and ".join(one["lists"]) + " alone" * (len(one["lists"]) == 1): one["publications"]
            for one in summary["prisma"]["overlap"][:_MOST_OVERLAPS]
        },
        ids={row["outcome"]: row["records"] for row in listed(sql("results/id_outcomes"))},
        spread=spread,
        conflicts=listed("FROM links WHERE list_name = ? AND id_status = 'conflict' ORDER BY decision <> 'review'"),
        shared=listed(f"FROM ({sql('queries/same-trial')}) WHERE list_name = ?"),
        missing=listed("FROM missing_trials WHERE list_name = ? AND record_in_review IS NULL"),
        maybe_listed=len(listed("FROM missing_trials WHERE list_name = ? AND record_in_review IS NOT NULL")),
        discrepancies=listed("FROM discrepancies WHERE list_name = ? ORDER BY department, row_number, field"),
        accepted=len(listed("FROM accepted_discrepancies WHERE list_name = ?")),
        settled=sum(map(is_a_person, deciders)),
        settled_by_language_model=sum(name.startswith(LANGUAGE_MODEL) for name in deciders),
        exams=exams_in_lines(summary["exams"]),
        spot_check_of_language_model=_spot_check(results, list_name, of_language_model=True),
        spot_check=_spot_check(results, list_name),
        spot_check_of_all=_spot_check(results, None),
        made_at=datetime.now(UTC).strftime("%Y-%m-%d %H:%M"),
        labels=_LABELS,
        changes=listed("FROM changes WHERE list_name = ? AND is_latest"),
        finding_kinds=dict(
            results.frame(
                sql("results/count_kinds").format(column="kind", view="outcome_findings", test="true"), list_name
            ).rows()
        ),
        findings=listed(sql("results/primary_findings")),
        verdict_counts=Counter(row["verdict"] for row in verdicts),
        verdicts=sorted(verdicts, key=lambda row: list(_LABELS["verdicts"]).index(row["verdict"])),
        unaudited=len(linked) - len(verdicts),
        agreements=list(agreements(listed("FROM outcome_ratings WHERE list_name = ?"))),
        caution=CAUTION,
        most_listed=_MOST_LISTED,
    )
    with output.writing() as draft:
        draft.write_text(page, encoding="utf-8")


def _spot_check(results: Results, list_name: str | None, *, of_language_model: bool = False) -> Share:
    checked = results.rows(sql("results/spot_checks"), list_name)
    return share([bool(row["was_right"]) for row in checked if row["was_by_language_model"] == of_language_model])


def _first_author(byline: str | None) -> str:
    authors = authors_in(byline or "")
    return "".join(authors[:1]).partition(",")[0] + " et al." * (len(authors) > 1)


def _in_words(cell: object) -> object:
    """For a cell that may hold a decision, a status as the registry spells it, or a field with its value."""
    if isinstance(cell, str) and _REGISTRY_CODE.fullmatch(cell):
        return cell.replace("_", " ").capitalize()
    if isinstance(cell, str) and cell.partition(": ")[0] in _LABELS["fields"]:
        field, _, value = cell.partition(": ")
        return f"{_LABELS['fields'][field]}: {_in_words(value)}"
    return _LABELS["decisions"].get(cell, cell)
