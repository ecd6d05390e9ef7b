"""Measures the judge and a language model together, through batch files that the model answers blind."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import click
import polars as pl

from linkage.asking.exam import marked
from linkage.asking.prompts import NONE, UNSURE, Prompt, Topic, switched
from linkage.asking.protocol import read_answers, request_lines
from linkage.asking.replies import Replies, Reply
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


def matched(bench: Path, name: str, source: Path, folder: Path) -> Workspace:
    space, path = Workspace(beside_registry(source, folder / name)), bench / f"{name}.csv"
    if not space.results.exists():
        if path.name == MAIN_LIST:
            kept = [
                key for key, one in truth_of(bench, MAIN_LIST).items() if is_for_testing(one["registered_as"] or key)
            ]
            pl.read_csv(path, infer_schema=False).filter(pl.nth(0).is_in(kept)).write_csv(path := folder / MAIN_LIST)
        match(path, workspace=space.folder)
    withdraw(space, None, None)
    return space


def _column(space: Workspace, sitting: Sitting, truth: Truth, answers: Mapping[str, Reply]) -> dict[str, object]:
    def measured(who: str) -> dict[str, object]:
        with reading(space) as results:
            run = figures(scored_run(results, results.choose_list(None), truth))
        return {f"{label}, {who}": run[key] for label, key in _SHOWN.items()}

    alone, (section,) = measured("by the judge alone"), sitting.sections
    Replies(space).add(_MODEL, answers)
    sitting.conclude(_MODEL)
    replies = Replies(space).of(_MODEL)
    exam = {
        "The model passed its exam": "no"
        if marked(section.exam, replies, section.target_precision).shortfall
        else "yes"
    }
    return alone | exam | measured("with the model") | dict(_hardness(section, truth, replies))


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
@click.option("--whole", type=click.Path(exists=True, path_type=Path), required=True, help="With the whole records.")
@click.option("--folder", type=click.Path(exists=True, path_type=Path), required=True)
@click.option("--page", type=click.Path(exists=True, path_type=Path), help="Write the figures into this page.")
def main(bench: Path, workspace: Path, whole: Path, folder: Path, page: Path | None) -> None:
    papers = CaseFile(bench / "outcomes" / "switching.csv")
    on_papers = [switched(case.prose, case.quotes, case.mine, case.registered) for case in papers.cases()]
    spaces = {
        name: matched(bench, name, one, folder) for name, one in {"trials": workspace, "shorthand": whole}.items()
    }
    sittings = {name: Sitting(space, None, None) for name, space in spaces.items()}
    for sitting in sittings.values():
        sitting.sections = [one for one in sitting.sections if one.topic == Topic.STUDY]
    if not (folder / "answers.jsonl").exists():
        prompts = [one for sitting in sittings.values() for one in sitting.prompts()]
        (folder / "requests.jsonl").write_text("".join(request_lines([*prompts, *on_papers], _MODEL)), "utf-8")
        return
    answers = read_answers(folder / "answers.jsonl")
    columns = {
        f"`{name}.csv`": _column(spaces[name], sittings[name], read_truth(bench / f"{name}.truth.csv"), answers)
        for name in spaces
    }
    rows = ([label, *(one[label] for one in columns.values())] for label in columns[f"`{MAIN_LIST}`"])
    tables = {
        "asking": markdown(["", *columns], rows),
        "switching": _switching(
            on_papers, papers.column("verdict"), {key: one.content for key, one in answers.items()}
        ),
    }
    click.echo("\n\n".join(tables.values()))
    if page:
        page.write_text(with_tables(page.read_text("utf-8"), tables), "utf-8")


if __name__ == "__main__":
    main()
