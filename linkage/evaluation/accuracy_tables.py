"""The tables of docs/accuracy.md."""

import re
from collections.abc import Iterable, Mapping, Sequence

from linkage.errors import InputError
from linkage.evaluation.growth import overconfidence
from linkage.evaluation.metrics import Scored, calibration_error, figures, recall_at_precision, share
from linkage.evaluation.out_of_fold import Judged
from linkage.scoring.verdict import LINKED, REVIEW

_FIGURES = {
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
    lines: list[list[object]] = [[label, *(one[name] for one in each)] for label, name in _FIGURES.items()]
    answered = [rows if any(row.answer for row in rows) else None for rows in runs.values()]
    for precision in (0.98, 0.95):
        best = (rows and recall_at_precision(rows, precision) for rows in answered)
        lines.append([f"Best recall at precision {precision}", *best])
    lines.append(["Expected calibration error", *(rows and calibration_error(rows) for rows in answered)])
    return markdown(["", *runs], lines)


def in_brief(runs: Runs) -> str:
    names = ("candidate_recall", "top_1", "precision", "recall", "review_share")
    lines = ([run, *(figures(rows)[name].value for name in names)] for run, rows in runs.items())
    return markdown(["", "Among the candidates", "Top-1", "Precision", "Recall", "Sent to review"], lines)


def as_rankings(runs: Runs) -> str:
    lines = (
        [run, figures(rows)["top_1"].value, recall_at_precision(rows, 0.98), recall_at_precision(rows, 0.95)]
        for run, rows in runs.items()
    )
    return markdown(["", "Top-1", "Best recall at precision 0.98", "At 0.95"], lines)


def by_size(main: Mapping[int, Sequence[Scored]], every: Mapping[int, Sequence[Scored]]) -> str:
    lines = (
        [
            f"{size:,}",
            *(figures(rows)[name].value for name in ("top_1", "precision", "recall")),
            sum(row.decision == LINKED and not row.is_right for row in every[size]),
            overconfidence(every[size]),
        ]
        for size, rows in main.items()
    )
    return markdown(["Studies", "Top-1", "Precision", "Recall", "Wrong links, all lists", "Excess log-odds"], lines)


def by_id_cell(judged: Sequence[Judged], truth: Mapping[str, Mapping[str, str]]) -> str:
    kinds: dict[str, list[Judged]] = {}
    for one in judged:
        kinds.setdefault(f"`{truth[one.label.record.record_id]['nct_cell']}`", []).append(one)
    lines = []
    for kind, group in (*sorted(kinds.items()), ("All", list(judged))):
        rows = [one.scored for one in group]
        linked = [row for row in rows if row.decision == LINKED]
        lines.append([
            kind, len(rows), sum(bool(row.answer) for row in rows), figures(rows)["recall"].value,
            share([row.is_right for row in linked]).value, sum(not row.is_right for row in linked),
            sum(one.verdict.id_status == "confirmed" for one in group), sum(row.decision == REVIEW for row in rows),
        ])  # fmt: skip
    header = ["ID cell", "Rows", "With an answer", "Recall", "Precision", "Wrong links", "`confirmed`", "To review"]
    return markdown(header, lines)
