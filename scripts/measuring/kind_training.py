"""Learns the words of offshoots and local projects, from the model-written rows beside real rows of trials."""

from collections.abc import Sequence
from pathlib import Path

import click
import numpy as np
from scipy.sparse import hstack
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

from linkage.documents.document import Document
from linkage.judge.differences.statement import Statement
from linkage.judge.row_kinds import KindModel, RowKind, signs_of
from linkage.profiles.reading import profiles_of
from linkage.registries.build import open_registry
from linkage.registries.reader import Registry
from linkage.search.blend import search_documents
from linkage.storage.files import write_json
from linkage.storage.workspace import Workspace
from linkage.training.examples import Example
from scripts.measuring.benchmark_lists import WEIGHTS, examples_of
from scripts.measuring.written_lists import FOR_TESTING, written_examples, written_rows

_NEAR = 10
_FREEDOM, _MEANING_WEIGHT = 2, 2
Signs = tuple[set[str], np.ndarray]


def labelled(folder: Path, registry: Registry) -> tuple[list[Example], list[RowKind]]:
    rows = written_rows()
    rows = rows.filter(~rows["writer"].is_in(FOR_TESTING))
    real = [one for name in WEIGHTS for one in examples_of(folder, name, registry, for_testing=False)]
    kinds = [RowKind.TRIAL if kind == "registered" else RowKind(kind) for kind in rows["kind"]]
    return written_examples(rows, registry) + real, kinds + [RowKind.TRIAL] * len(real)


def beside_nearest(examples: Sequence[Example], registry: Registry) -> list[Signs]:
    """Each row beside its trial or parent, or else the nearest study. One trial in four is taken to be unregistered."""
    documents, nearest = [one.record.document for one in examples], []
    for at, (one, hits) in enumerate(
        zip(examples, search_documents(documents, profiles_of(documents), registry), strict=True)
    ):
        found = [hit.nct_id for hit in hits if at % 4 or hit.nct_id != one.answer]
        nearest.append(one.group if one.group in found[:_NEAR] else next(iter(found), ""))
    studies, lexicon = registry.studies(set(nearest)), registry.lexicon
    return [
        signs_of(Statement(document, lexicon), Statement(studies.get(nct_id, Document()), lexicon))
        for document, nct_id in zip(documents, nearest, strict=True)
    ]


def fit_kinds(signs: Sequence[Signs], kinds: Sequence[RowKind]) -> KindModel:
    words = CountVectorizer(analyzer=sorted, min_df=3)
    counted = words.fit_transform([own for own, _ in signs])
    inputs = hstack([counted, _MEANING_WEIGHT * np.stack([meaning for _, meaning in signs])]).tocsr()
    fitted = LogisticRegression(C=_FREEDOM, max_iter=500).fit(inputs, [list(RowKind).index(kind) for kind in kinds])
    of_signs, of_meaning = np.split(fitted.coef_.T, [counted.shape[1]])
    return KindModel(
        fitted.intercept_.round(3).tolist(),
        dict(zip(words.get_feature_names_out().tolist(), of_signs.round(2).tolist(), strict=True)),
        (_MEANING_WEIGHT * of_meaning).round(3).tolist(),
    )


@click.command()
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.option("--workspace", type=click.Path(exists=True, path_type=Path), required=True, help="With the registry.")
@click.option("--output", type=click.Path(path_type=Path), required=True)
def main(folder: Path, workspace: Path, output: Path) -> None:
    """Fit it, with the tuning parts of the labelled lists in FOLDER."""
    with open_registry(Workspace(workspace)) as registry:
        examples, kinds = labelled(folder, registry)
        write_json(output, fit_kinds(beside_nearest(examples, registry), kinds), indent=None)


if __name__ == "__main__":
    main()
