"""One self-contained HTML page about a list."""

from pathlib import Path

import jinja2

from linkage.errors import InputError
from linkage.results.store import Results
from linkage.results.summary import summarise
from linkage.workspace.database import sql
from linkage.workspace.files import replacing

_BINS = 20
_MOST_LISTED = 200


def write_report(results: Results, list_name: str, output: Path) -> None:
    if output.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"The report's name must end in .html, unlike {output}.")

    def listed(query: str) -> list[dict[str, object]]:
        return results.rows(query, list_name)

    spread = [{"linked": 0, "review": 0, "no_match": 0} for _ in range(_BINS)]
    for link in results.rows("SELECT decision, probability FROM links WHERE list_name = ?", list_name):
        spread[min(_BINS - 1, int((link["probability"] or 0) * _BINS))][link["decision"]] += 1
    environment = jinja2.Environment(loader=jinja2.PackageLoader("linkage.report"), autoescape=True, trim_blocks=True)
    page = environment.get_template("report.html").render(
        summary=summarise(results, list_name),
        ids={row["outcome"]: row["records"] for row in listed(sql("results/id_outcomes"))},
        spread=spread,
        conflicts=listed("FROM links WHERE list_name = ? AND id_status = 'conflict' AND decision = 'review'"),
        changes=listed("FROM changes WHERE list_name = ? AND is_latest"),
        finding_kinds=dict(
            results.frame(
                sql("results/count_kinds").format(column="kind", view="outcome_findings", test="true"), list_name
            ).rows()
        ),
        findings=listed(sql("results/primary_findings")),
        most_listed=_MOST_LISTED,
    )
    with replacing(output) as draft:
        draft.write_text(page, encoding="utf-8")
