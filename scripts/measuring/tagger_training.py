"""Trains the tagger of primary outcomes, and measures it on documents that it never saw."""

import json
import random
import tempfile
from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

import click
import polars as pl
import pycrfsuite

from linkage.outcomes.extraction import announces
from linkage.outcomes.tagging import TOKEN, Tagger, features_of
from linkage.storage.files import write_json
from linkage.text.sections import sentence_spans
from scripts.measuring.benchmark_lists import is_for_testing

_SETTINGS = {"c1": 0.05, "c2": 1.0, "max_iterations": 150, "feature.possible_states": True}
_SMALLEST_WEIGHT = 0.005
# The marked sentences are mostly long ones from methods sections. Abstracts are terser, and they report results too.
_OPENINGS = """The primary outcome was; The primary end point was; The primary endpoint is; Primary outcomes included;
    Primary outcome :; Main outcome measures :; The primary efficacy end point was; Our primary outcome will be"""
_RESULTS = """met; not met; reached by 41 patients; achieved in 62 % of participants; similar in both groups;
    observed in 12 patients and 19 controls; significantly lower with treatment than with placebo; not different
    between the groups; higher in the intervention arm; comparable; available for 204 women; analysed by intention to
    treat; assessed by blinded staff; significantly improved; more frequent in the control group"""
# Other frames that abstracts use, with an underscore for the outcome.
_FRAMES = """_ , the primary end point , was lower with treatment than with placebo; _ , the primary outcome ,
    occurred in 12 patients; Median _ ( the primary endpoint ) was 9 months; The groups did not differ regarding the
    primary outcome of _; There was no difference in the primary end point of _ between the groups; The primary
    outcome of _ occurred in 40 participants; _ was the primary outcome; _ served as the primary outcome; _ was
    defined as the primary endpoint; We measured _ as the primary outcome; The primary outcome , _ , was higher in the
    intervention arm; The primary endpoint ( _ ) was met; At 12 weeks , _ , our primary outcome , had improved"""
_SHORT_OUTCOMES, _MOST_WORDS, _OUTCOMES_IN_A_FRAME = 300, 8, 25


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


def terse_sentences(sentences: Sequence[Sentence]) -> list[Sentence]:
    """Made up: marked outcomes after a bare opening, and results that name none."""
    chance, openings = random.Random(0), [opening.split() for opening in _OPENINGS.split(";")]
    runs = (groupby(zip(one.inside, one.words, strict=True), itemgetter(0)) for one in sentences)
    outcomes = [[word for _, word in run] for each in runs for is_inside, run in each if is_inside]
    short = [words for words in outcomes if len(words) <= _MOST_WORDS]
    made = [(chance.choice(openings), words, 1) for words in chance.sample(short, min(len(short), _SHORT_OUTCOMES))]
    made += [
        (opening, result.split(), 0) for opening in openings if opening[-1] == "was" for result in _RESULTS.split(";")
    ]
    framed: list[tuple[list[str], list[str], int, list[str]]] = [(a, b, tag, []) for a, b, tag in made]
    for before, _, after in (frame.partition("_") for frame in _FRAMES.split(";")):
        framed += [(before.split(), words, 1, after.split()) for words in chance.choices(short, k=_OUTCOMES_IN_A_FRAME)]
    return [
        Sentence("", True, [*a, *b, *c, "."], [0] * len(a) + [tag] * len(b) + [0] * len(c) + [0])
        for a, b, tag, c in framed
    ]


def fit(sentences: Sequence[Sentence]) -> Tagger:
    trainer, reader = pycrfsuite.Trainer(params=_SETTINGS, verbose=False), pycrfsuite.Tagger()
    for one in (*sentences, *terse_sentences(sentences)):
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
