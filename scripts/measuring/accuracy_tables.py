"""The tables of docs/accuracy.md."""

import re
from collections.abc import Iterable, Mapping, Sequence

from linkage.errors import InputError
from linkage.evaluation.metrics import Scored, calibration_error, figures, recall_at_precision
from linkage.links.verdict import IdStatus, LinkDecision
from scripts.measuring.growth import overconfidence
from scripts.measuring.linking import Judged

FIGURES = {
    "Right study among the candidates": "candidate_recall",
    "Top-1": "top_1",
    "Precision of automatic links": "precision",
    "Recall of automatic links": "recall",
    "Rows linked": "linked_share",
    "Rows sent to review": "review_share",
    "Rows with an answer called `no_match`": "answers_called_no_match",
}
Runs = Mapping[str, Sequence[Scored]]


def markdown(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    def cell(content: object) -> str:
        return f"{content:.3f}" if isinstance(content, float) else "-" if content is None else str(content)

    return "\n".join(f"| {' | '.join(map(cell, row))} |" for row in (header, ["---"] * len(header), *rows))


def with_tables(page: str, tables: Mapping[str, str]) -> str:
    """Each table takes the place of what stands between `<!-- its name -->` and `<!-- end -->`."""
    for name, table in tables.items():
        if not (place := re.search(rf"<!-- {name} -->\n(.*?)<!-- end -->", page, re.DOTALL)):
            raise InputError(f"The page has no place marked <!-- {name} -->.")
        page = f"{page[: place.start(1)]}{table}\n{page[place.end(1) :]}"
    return page


def in_full(runs: Runs) -> str:
    each = [figures(rows) for rows in runs.values()]
    lines: list[list[object]] = [[label, *(one[name] for one in each)] for label, name in FIGURES.items()]
    answered = [rows if any(row.answer for row in rows) else None for rows in runs.values()]
    for precision in (0.98, 0.95):
        best = (rows and recall_at_precision(rows, precision) for rows in answered)
        lines.append([f"Best recall at precision {precision}", *best])
    lines.append(["Expected calibration error", *(rows and calibration_error(rows) for rows in answered)])
    return markdown(["", *runs], lines)


def in_brief(runs: Runs) -> str:
    names = ("candidate_recall", "top_1", "precision", "recall", "review_share", "answers_called_no_match")
    lines = ([run, *(figures(rows)[name].value for name in names)] for run, rows in runs.items())
    header = ["", "Among the candidates", "Top-1", "Precision", "Recall", "Sent to review", "Answers called `no_match`"]
    return markdown(header, lines)


def as_rankings(runs: Runs) -> str:
    lines = (
        [run, figures(rows)["top_1"].value, recall_at_precision(rows, 0.98), recall_at_precision(rows, 0.95)]
        for run, rows in runs.items()
    )
    return markdown(["", "Top-1", "Best recall at precision 0.98", "At 0.95"], lines)


def by_size(runs: Mapping[int, Sequence[Scored]]) -> str:
    lines = ([f"{size:,}", figures(rows)["top_1"].value, overconfidence(rows)] for size, rows in runs.items())
    return markdown(["Studies", "Top-1", "Excess log-odds"], lines)


def by_id_cell(judged: Sequence[Judged], truth: Mapping[str, Mapping[str, str]]) -> str:
    kinds: dict[str, list[Judged]] = {}
    for one in judged:
        kinds.setdefault(f"`{truth[one.example.record.record_id]['nct_cell']}`", []).append(one)
    lines = []
    for kind, group in (*sorted(kinds.items()), ("All", list(judged))):
        rows = [one.scored for one in group]
        line = {
            "ID cell": kind,
            "Rows": len(rows),
            "With an answer": sum(bool(row.answer) for row in rows),
            "Recall": figures(rows)["recall"].value,
            "Precision": figures(rows)["precision"].value,
            "Wrong links": _wrong_links(rows),
            "`confirmed`": sum(one.verdict.id_status == IdStatus.CONFIRMED for one in group),
            "To review": sum(row.decision == LinkDecision.REVIEW for row in rows),
        }
        lines.append(line)
    return markdown(list(lines[0]), (list(line.values()) for line in lines))


def _wrong_links(rows: Sequence[Scored]) -> int:
    return sum(row.decision == LinkDecision.LINKED and not row.is_right for row in rows)
