"""Measures linking on hospitals' own wording, which no training saw, for docs/accuracy.md."""

import gc
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from unittest.mock import patch

import click
import numpy as np
import polars as pl

from linkage.evaluation.metrics import figures
from linkage.links.linker import Linker
from linkage.links.verdict import LinkDecision
from linkage.readers.lists import read_list
from linkage.readers.spelling import correct_spelling
from linkage.registries.build import open_registry
from linkage.registries.reader import Registry
from linkage.settings import DEFAULT_ENCODER, Models
from linkage.storage.workspace import Workspace
from linkage.text.normalise import digest_number
from linkage.training.examples import Example
from scripts.measuring import accuracy_tables as tables
from scripts.measuring.benchmark_lists import truth_of
from scripts.measuring.growth import thinned
from scripts.measuring.linking import Judged, link
from scripts.measuring.written_lists import Part, written_examples, written_rows

_LAY_WRITER = "recruiting-posters"
_ONE_ABSENT_IN = 4
_SHARE_INDEXED = 0.1
_ENCODERS = (DEFAULT_ENCODER, "sentence-transformers/paraphrase-mpnet-base-v2")
# Each row as it was judged, with its true kind and parent.
Rows = list[tuple[Judged, str, str]]


def _linker(workspace: Workspace, registry: Registry, models: Models | None = None) -> Linker:
    return Linker.of(workspace, registry, models or Models(), shipped_only=True)


def benchmark_list(folder: Path, name: str, workspace: Workspace) -> Rows:
    with open_registry(workspace) as registry:
        truth, records = (
            truth_of(folder, name),
            correct_spelling(read_list(folder / name), registry.spellings()).records,
        )
        labels = [truth[record.record_id] for record in records]
        examples = [Example(record, one["nct_id"] or None, "") for record, one in zip(records, labels, strict=True)]
        judged = link(examples, _linker(workspace, registry))
    kinds = ({"ancillary": "offshoot"}.get(one.get("kind", ""), one.get("kind", "")) for one in labels)
    return list(zip(judged, kinds, (one.get("parent_nct_id", "") for one in labels), strict=True))


def unseen_writers(sample: Workspace) -> dict[str, Rows]:
    """A quarter of their studies are taken out of the registry, and the siblings stay."""
    rows = written_rows(Part.TEST)
    absent = {nct_id for nct_id in rows["nct_id"] if digest_number("absent", nct_id) % _ONE_ABSENT_IN == 0}
    with tempfile.TemporaryDirectory() as folder, Registry(sample) as whole:
        space = thinned(sample, Path(folder), 0, set(whole.nct_ids) - absent)
        with open_registry(space) as registry:
            examples = [
                one.without_answer() if one.answer in absent else one for one in written_examples(rows, registry)
            ]
            judged = link(examples, _linker(space, registry))
    found: dict[str, Rows] = {"Two writers of shorthand": [], "A writer for lay readers": []}
    for one, (writer, kind, nct_id) in zip(judged, rows.select("writer", "kind", "nct_id").rows(), strict=True):
        parent = nct_id if kind == "offshoot" and nct_id not in absent else ""
        list(found.values())[writer == _LAY_WRITER].append((one, kind, parent))
    return found


def offices_table(lists: dict[str, Rows]) -> str:
    def counted(tests: Sequence[bool]) -> str | None:
        return f"{sum(tests)} of {len(tests)}" if tests else None

    def column(rows: Rows) -> dict[str, object]:
        links = [one.scored for one, _, _ in rows if one.scored.decision == LinkDecision.LINKED]
        right = [one.verdict for one, _, _ in rows if one.scored.is_right]
        parents = [(one.verdict, parent) for one, _, parent in rows if parent]
        found = figures([one.scored for one, _, _ in rows])
        return {label: found[name] for label, name in tables.FIGURES.items()} | {
            "Wrong links": counted([not one.is_right for one in links]),
            "A difference shown on the right study": counted([bool(one.differences) for one in right]),
            "Offshoots linked to their parent": counted([one.nct_id == parent for one, parent in parents]),
            "Offshoots given their parent": counted([one.parent_nct_id == parent for one, parent in parents]),
            "Local projects called `local`": counted(
                [one.verdict.kind == kind for one, kind, _ in rows if kind == "local"]
            ),
            "Trials called an offshoot or local": counted(
                [bool(one.verdict.kind) for one, _, _ in rows if one.example.answer]
            ),
        }

    columns = list(map(column, lists.values()))
    return tables.markdown(["", *lists], ([label, *(one[label] for one in columns)] for label in columns[0]))


def meaning_table(sample: Workspace, small: Path) -> str:
    """What each search adds on lay titles, in a registry that is small enough for each encoder to index."""
    rows = written_rows(Part.TEST).filter(pl.col("writer") == _LAY_WRITER)
    answers = set(rows["nct_id"].filter(np.arange(len(rows)) % _ONE_ABSENT_IN > 0))
    space = thinned(sample, small, _SHARE_INDEXED, answers)
    shutil.copy(sample.score_cache, space.score_cache)
    with open_registry(space) as registry:
        present = set(registry.nct_ids)
        examples = [one if one.answer in present else one.without_answer() for one in written_examples(rows, registry)]
        linker = _linker(space, registry)
        with patch.object(Linker, "nearest", lambda *_: {}):
            with patch("linkage.judge.hints.IS_PARAPHRASE", pl.lit(False)):
                with patch("linkage.search.blend._LEAST_COSINE", 2), patch("linkage.search.blend._WORDS_WORTH", 1e3):
                    runs = {"Search by words alone": link(examples, linker)}
                runs["With the word vectors"] = link(examples, linker)
            runs["And MPNet on the nearest study: the default"] = link(examples, linker)
        for encoder in _ENCODERS:
            linker = _linker(space, registry, Models(encoder=encoder))
            linker.index.update()
            runs[f"And an index by `{encoder.partition('/')[2]}`"] = link(examples, linker)
    scored = {name: [one.scored for one in judged] for name, judged in runs.items()}
    return f"{tables.in_brief(scored)}\n\nThat registry has {len(present):,} studies."


@click.command()
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.option("--workspace", type=click.Path(exists=True, path_type=Path), required=True, help="With the sample.")
@click.option("--whole", type=click.Path(exists=True, path_type=Path), required=True, help="With the whole records.")
@click.option("--small", type=click.Path(path_type=Path), help="Measure MPNet too, in a workspace in this folder.")
@click.option("--page", type=click.Path(exists=True, path_type=Path), default="docs/accuracy.md", show_default=True)
def main(folder: Path, workspace: Path, whole: Path, small: Path | None, page: Path) -> None:
    """Rewrite the page's figures from the lists in FOLDER and in data/written."""
    gc.set_threshold(100_000)
    sample = Workspace(workspace)
    lists = {
        "`clinics.csv`": benchmark_list(folder, "clinics.csv", sample),
        "`shorthand.csv`": benchmark_list(folder, "shorthand.csv", Workspace(whole)),
    }
    filled = {"offices": offices_table(lists | unseen_writers(sample))}
    filled |= {"meaning": meaning_table(sample, small)} if small else {}
    page.write_text(tables.with_tables(page.read_text("utf-8"), filled), "utf-8")


if __name__ == "__main__":
    main()
