"""Trains the tagger of primary outcomes, and measures it on documents that it never saw."""

import json
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import click
import polars as pl
import pycrfsuite

from linkage.outcomes.extraction import announces, sentence_spans
from linkage.outcomes.tagging import TOKEN, Tagger, features_of
from linkage.workspace.files import write_json
from scripts.measuring.benchmark_lists import is_for_testing

_SETTINGS = {"c1": 0.05, "c2": 1.0, "max_iterations": 150, "feature.possible_states": True}
_SMALLEST_WEIGHT = 0.005


class Sentence(NamedTuple):
    document: str
    is_announced: bool
    words: list[str]
    inside: list[int]


def read_sentences(path: Path) -> list[Sentence]:
    sentences = []
    for row in pl.read_csv(path, infer_schema=False).iter_rows(named=True):
        text, spans = row["text"], json.loads(row["spans"])
        for start, end in sentence_spans(text):
            tokens = list(TOKEN.finditer(text, start, end))
            inside = [int(any(a <= token.start() < b for a, b in spans)) for token in tokens]
            document, words = f"{row['source']} {row['doc_id']}", [token.group() for token in tokens]
            sentences.append(Sentence(document, announces(" ".join(text[start:end].split()), "primary"), words, inside))
    return sentences


def fit(sentences: Sequence[Sentence]) -> Tagger:
    trainer, reader = pycrfsuite.Trainer(params=_SETTINGS, verbose=False), pycrfsuite.Tagger()
    for one in sentences:
        if one.is_announced:
            trainer.append(list(features_of(one.words)), list(map(str, one.inside)))
    with tempfile.TemporaryDirectory() as folder:
        trainer.train(f"{folder}/model")
        with reader.open(f"{folder}/model"):
            learnt = reader.info()
    weights: dict[str, float] = {}
    for (feature, state), weight in learnt.state_features.items():
        weights[feature] = weights.get(feature, 0.0) + (weight if state == "1" else -weight)
    kept = {feature: round(weight, 3) for feature, weight in sorted(weights.items()) if abs(weight) >= _SMALLEST_WEIGHT}
    return Tagger(kept, [[learnt.transitions.get((a, b), 0.0) for b in "01"] for a in "01"])


def token_f1(tagger: Tagger, sentences: Sequence[Sentence]) -> float:
    """A sentence that announces no primary outcome is not tagged, as in the product, so its outcomes are missed."""
    hits = total = 0
    for one in sentences:
        tags = tagger.tags(one.words) if one.is_announced else [0] * len(one.words)
        hits += sum(a and b for a, b in zip(tags, one.inside, strict=True))
        total += sum(tags) + sum(one.inside)
    return 2 * hits / max(1, total)


@click.command()
@click.argument("spans", type=click.Path(exists=True, path_type=Path))
@click.option("--output", type=click.Path(path_type=Path), required=True)
def main(spans: Path, output: Path) -> None:
    """Fit the tagger to seven tenths of the documents in SPANS, and print its token F1 on the rest."""
    sentences = read_sentences(spans)
    tagger = fit([one for one in sentences if not is_for_testing(one.document)])
    write_json(output, vars(tagger), indent=None)
    unseen = [one for one in sentences if is_for_testing(one.document)]
    for source in sorted({"", *(one.document.split()[0] for one in unseen)}):
        own = [one for one in unseen if one.document.startswith(source)]
        click.echo(
            f"{source or 'All'}: {token_f1(tagger, own):.3f} on {len({one.document for one in own}):,} documents"
        )


if __name__ == "__main__":
    main()
