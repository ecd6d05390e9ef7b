"""Measures the judge and a language model together, through batch files that the model answers blind."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import click
import polars as pl

from linkage.asking.prompts import NONE, UNSURE, Prompt, Topic, switched
from linkage.asking.protocol import read_answers, request_lines
from linkage.asking.replies import Replies
from linkage.evaluation.metrics import Share, figures, share
from linkage.evaluation.truth import Truth, read_truth, scored_run
from linkage.jobs.asking import Section, Sitting, withdraw
from linkage.jobs.match import match
from linkage.outcomes.comparing import CaseFile
from linkage.results.store import reading
from linkage.storage.workspace import Workspace
from scripts.measuring.accuracy_tables import FIGURES, markdown, with_tables
from scripts.measuring.benchmark_lists import MAIN_LIST, is_for_testing, truth_of
from scripts.measuring.scratch import beside_registry

_MODEL = "large"
_SHOWN = {label: name for label, name in FIGURES.items() if name in ("precision", "recall", "review_share")}


def matched(bench: Path, source: Path, folder: Path) -> Workspace:
    space = beside_registry(source, folder / "workspace")
    if not Workspace(space).results.exists():
        kept = [key for key, one in truth_of(bench, MAIN_LIST).items() if is_for_testing(one["registered_as"] or key)]
        rows = pl.read_csv(bench / MAIN_LIST, infer_schema=False)
        rows.filter(pl.nth(0).is_in(kept)).write_csv(folder / MAIN_LIST)
        for path in (folder / MAIN_LIST, bench / "shorthand.csv"):
            match(path, workspace=space)
    return Workspace(space)


def _by_judge_and_model(workspace: Workspace, truths: Mapping[str, Truth], who: str) -> dict[str, dict[str, Share]]:
    with reading(workspace) as results:
        runs = {name: figures(scored_run(results, name, truth)) for name, truth in truths.items()}
    return {name: {f"{label}, {who}": run[key] for label, key in _SHOWN.items()} for name, run in runs.items()}


def _hardness(section: Section, truth: Truth, replies: Mapping[str, str]) -> Iterator[tuple[str, Share]]:
    """A real doubt is counted by its first prompt alone, since the exam asks once."""
    known = [(one.prompt, one.answer) for one in section.exam]
    real = [(one.prompts[0], truth[one.rows[0].record.record_id] or NONE) for one in section.doubts]
    for name, questions in (("in the exam", known), ("among the real doubts", real)):
        said = [(_answer(prompt, replies), right, right in prompt.meanings.values()) for prompt, right in questions]
        yield (
            f"The model's matches that are right, {name}",
            share([a == b for a, b, _ in said if a not in (NONE, UNSURE)]),
        )
        yield f"Offered answers that it finds, {name}", share([a == b for a, b, has in said if has and b != NONE])


def _answer(prompt: Prompt, replies: Mapping[str, str]) -> str:
    return opinion.answer if (opinion := prompt.opinion_in(replies.get(prompt.key, ""))) else UNSURE


def _switching(prompts: Sequence[Prompt], verdicts: Sequence[str], replies: Mapping[str, str]) -> str:
    both = [(_answer(one, replies) == "major", right == "major") for one, right in zip(prompts, verdicts, strict=True)]
    lines = {
        "Papers": len(both),
        "The model calls it `major`, and rightly": share([right for said, right in both if said]),
        "Major changes that it finds": share([said for said, right in both if right]),
    }
    return markdown(["", "`switching.csv`"], lines.items())


@click.command()
@click.argument("bench", type=click.Path(exists=True, path_type=Path))
@click.option("--workspace", type=click.Path(exists=True, path_type=Path), required=True)
@click.option("--folder", type=click.Path(exists=True, path_type=Path), required=True)
@click.option("--page", type=click.Path(exists=True, path_type=Path), help="Write the figures into this page.")
def main(bench: Path, workspace: Path, folder: Path, page: Path | None) -> None:
    space, papers = matched(bench, workspace, folder), CaseFile(bench / "outcomes" / "switching.csv")
    on_papers = [switched(case.prose, case.quotes, case.mine, case.registered) for case in papers.cases()]
    withdraw(space, None, None)
    sitting = Sitting(space, None, None)
    sitting.sections = [one for one in sitting.sections if one.topic == Topic.STUDY]
    if not (folder / "answers.jsonl").exists():
        lines = request_lines([*sitting.prompts(), *on_papers], _MODEL)
        (folder / "requests.jsonl").write_text("".join(lines), "utf-8")
        return
    truths = {name: read_truth(bench / f"{name}.truth.csv") for name in ("trials", "shorthand")}
    columns = _by_judge_and_model(space, truths, "by the judge alone")
    Replies(space).add(_MODEL, read_answers(folder / "answers.jsonl"))
    sitting.conclude(_MODEL)
    replies, together = Replies(space).of(_MODEL), _by_judge_and_model(space, truths, "with the model")
    for section in sitting.sections:
        name = section.list_name or ""
        columns[name] |= together[name] | dict(_hardness(section, truths[name], replies))
    rows = ([label, *(one[label] for one in columns.values())] for label in columns["trials"])
    tables = {
        "asking": markdown(["", *(f"`{name}.csv`" for name in columns)], rows),
        "switching": _switching(on_papers, papers.column("verdict"), replies),
    }
    click.echo("\n\n".join(tables.values()))
    if page:
        page.write_text(with_tables(page.read_text("utf-8"), tables), "utf-8")


if __name__ == "__main__":
    main()
