"""Measures what is read from whole papers: the quote on the primary outcome, and the paper's own registration."""

import tempfile
import zipfile
from pathlib import Path

import click
import polars as pl
from rapidfuzz import fuzz

from linkage.evaluation.metrics import Share, share
from linkage.jobs.match import match
from linkage.outcomes.extraction import announced_in, announces
from linkage.text.identifiers import nct_ids_in, squeeze
from linkage.text.normalise import digest_number, one_line
from scripts.measuring.accuracy_tables import markdown, with_tables
from scripts.measuring.scratch import beside_registry

_SAME_WORDS, _SHORTEST_PASSAGE = 90, 20


def quoted_rightly(folder: Path) -> Share:
    marked = pl.read_csv(folder / "marked.csv").fill_null("")
    found = []
    for (name,), rows in marked.group_by(marked.columns[0]):
        text = (folder / "marked" / f"{name}.txt").read_text("utf-8")
        if digest_number("test", name) % 2 and announces(one_line(text), "primary"):
            quote = squeeze("".join(announced_in(text).quotes[:1]))
            passages = [squeeze(one) for one in rows[:, 1] if len(one) > _SHORTEST_PASSAGE]
            found.append(any(fuzz.partial_ratio(quote, one) >= _SAME_WORDS for one in passages))
    return share(found)


@click.command()
@click.argument("bench", type=click.Path(exists=True, path_type=Path))
@click.option("--workspace", type=click.Path(exists=True, path_type=Path), required=True)
@click.option("--page", type=click.Path(exists=True, path_type=Path), help="Write the figures into this page.")
def main(bench: Path, workspace: Path, page: Path | None) -> None:
    with tempfile.TemporaryDirectory() as name, zipfile.ZipFile(bench / "full_text.zip") as archive:
        archive.extractall(folder := Path(name))
        links = match(folder / "jats", workspace=beside_registry(workspace, folder / "workspace")).links
        printed = pl.read_csv(folder / "jats.csv")
        numbers = {Path(one).stem: nct_ids_in(ids) for one, ids in zip(printed[:, 0], printed["nct_id"], strict=True)}
        right = [nct_id in numbers[Path(one).stem] for one, nct_id in links["record_id", "nct_id"].iter_rows()]
        figures = {
            "Texts that name a primary outcome, whose first quote is in a marked passage": quoted_rightly(folder),
            "JATS reports that are linked to a number that they print": share(right),
            "Those linked to any other": links["nct_id"].count() - sum(right),
        }
    click.echo(table := markdown(["", ""], figures.items()))
    if page:
        page.write_text(with_tables(page.read_text("utf-8"), {"whole papers": table}), "utf-8")


if __name__ == "__main__":
    main()
