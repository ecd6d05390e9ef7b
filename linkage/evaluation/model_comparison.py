"""Patricoski's (2022) comparison: how well does each model's similarity tell right pairs from wrong ones?"""

import logging
import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl
import torch
import transformers
from matplotlib.figure import Figure
from scipy.stats import gaussian_kde

from linkage.documents.record import Record
from linkage.errors import InputError, UnavailableError
from linkage.evaluation.outcome_checks import best_cut_off
from linkage.evaluation.truth import Truth
from linkage.judge.evidence.criteria import CriteriaAlignment, criteria_items
from linkage.judge.evidence.transformers import Transformers
from linkage.models.loading import explaining_failure, resolve_device
from linkage.outputs.destinations import Destination
from linkage.outputs.tables import write_frame
from linkage.progress import progress
from linkage.registries.build import open_registry
from linkage.registries.reader import Registry
from linkage.search.semantic import SemanticIndex
from linkage.settings import Models
from linkage.storage.workspace import Workspace
from linkage.text.normalise import fold

log = logging.getLogger(__name__)

PAPER_MODELS = (
    "bert-base-uncased",
    "dmis-lab/biobert-v1.1",
    "bionlp/bluebert_pubmed_mimic_uncased_L-12_H-768_A-12",
    "emilyalsentzer/Bio_ClinicalBERT",
    "allenai/scibert_scivocab_uncased",
    "microsoft/BiomedNLP-PubMedBERT-base-uncased-abstract",
    "GanjinZero/UMLSBert_ENG",
)
_RERANKER = "trial-link reranker"
_MOST_TOKENS = 512
_FEWEST_OF_EACH = 3


class Pairs(NamedTuple):
    texts: list[tuple[str, str]]
    right: np.ndarray


def compare(
    workspace: Workspace,
    records: Sequence[Record],
    truth: Truth,
    names: Sequence[str],
    models: Models,
    output: Destination,
    limit: int | None,
) -> pl.DataFrame:
    records = [record for record in records if record.record_id in truth and record.document.title]
    records = random.Random(0).sample(records, min(limit or len(records), len(records)))
    readers = Transformers(models, workspace.score_cache)
    with open_registry(workspace) as registry:
        fields = _nearest_pairs(workspace, registry, readers, records, truth)
        scores = {_RERANKER: {field: _by_reranker(readers, registry, field, pairs) for field, pairs in fields.items()}}
    skipped = []
    for name in dict.fromkeys(one for given in names for one in (PAPER_MODELS if given == "paper" else [given])):
        try:
            scores[name] = _mean_pooled_cosines(name, fields, models.device)
        except UnavailableError as error:
            log.warning("Skipped. %s", error)
            skipped.append({"model": name, "field": "not loaded"})
    rows = [
        {"model": n, "field": f, **separation(each[f], fields[f].right)} for f in fields for n, each in scores.items()
    ]
    table = pl.DataFrame(rows + skipped)
    output.path.mkdir(parents=True, exist_ok=True)
    write_frame(table, output.at(output.path / "comparison.csv"))
    for field, pairs in fields.items():
        with output.at(output.path / f"{field}.png").writing() as draft:
            _plot({name: each[field] for name, each in scores.items()}, pairs.right, field).savefig(draft)
    return table


def separation(scores: np.ndarray, right: np.ndarray) -> dict[str, Any]:
    grid, densities = _densities(scores, right)
    figures = {
        "median_right": np.median(scores[right]),
        "median_difference": np.median(scores[right]) - np.median(scores[~right]),
        "kde_overlap": np.trapezoid(np.minimum(*densities), grid),
    }
    for name, said in (
        ("median", scores > np.median(scores)),
        ("youden", scores >= best_cut_off(scores, right, "youden")),
    ):
        figures |= {
            f"{name}_recall": said[right].mean(),
            f"{name}_specificity": 1 - said[~right].mean(),
            f"{name}_precision": right[said].mean() if said.any() else np.nan,
            f"{name}_accuracy": (said == right).mean(),
        }
    return {"pairs": len(scores), "right": int(right.sum())} | {name: round(float(f), 3) for name, f in figures.items()}


def _nearest_pairs(
    workspace: Workspace, registry: Registry, readers: Transformers, records: Sequence[Record], truth: Truth
) -> dict[str, Pairs]:
    index = SemanticIndex(workspace, registry, readers.encoder.model)
    index.fill_small_gap()
    if index.coverage < 1:
        raise InputError("Pairs come from the semantic index, which is not complete. Run `trial-link index` first.")
    hits = index.search(readers.encoder.run([fold(record.document.title) for record in records]), 1) if records else []
    studies = registry.studies({hit[0] for hit in hits})
    pairs = [
        (record.document, studies[hit[0]], hit[0] == truth[record.record_id])
        for record, hit in zip(records, hits, strict=True)
    ]
    fields = {}
    for field, rows in {
        "titles": [((trial.title, study.name), right) for trial, study, right in pairs],
        "criteria": [((t.criteria, s.criteria), right) for t, s, right in pairs if t.criteria and s.criteria],
    }.items():
        right = np.array([is_right for _, is_right in rows], bool)
        if min(right.sum(), (~right).sum()) >= _FEWEST_OF_EACH:
            fields[field] = Pairs([texts for texts, _ in rows], right)
        else:
            log.warning("Too few right or wrong pairs have %s to compare them.", field)
    if not fields:
        raise InputError(
            f"The comparison needs at least {_FEWEST_OF_EACH} right and {_FEWEST_OF_EACH} wrong nearest hits."
        )
    return fields


def _by_reranker(readers: Transformers, registry: Registry, field: str, pairs: Pairs) -> np.ndarray:
    if field == "titles":
        return readers.rerank([(fold(first), fold(second)) for first, second in pairs.texts])
    sides = ([criteria_items(text, registry.lexicon) for text in texts] for texts in pairs.texts)
    alignments = (CriteriaAlignment(*both) if all(both) else None for both in sides)
    return np.array([one.score(readers.rerank(one.pairs_to_read)) if one else 0.0 for one in alignments])


def _mean_pooled_cosines(name: str, fields: dict[str, Pairs], device: str) -> dict[str, np.ndarray]:
    where = resolve_device(device)
    with explaining_failure(name):
        tokenizer, model = (
            transformers.AutoTokenizer.from_pretrained(name),
            transformers.AutoModel.from_pretrained(name),
        )
    model.to(where).eval()
    texts = {text for pairs in fields.values() for two in pairs.texts for text in two}
    vectors = {}
    with torch.inference_mode(), progress(name, len(texts)) as advance:
        for text in texts:
            tokens = tokenizer(text, truncation=True, max_length=_MOST_TOKENS, return_tensors="pt").to(where)
            vectors[text] = torch.nn.functional.normalize(model(**tokens).last_hidden_state.mean(1))[0].cpu().numpy()
            advance(1)
    return {field: np.array([vectors[a] @ vectors[b] for a, b in pairs.texts]) for field, pairs in fields.items()}


def _densities(scores: np.ndarray, right: np.ndarray) -> tuple[np.ndarray, list[np.ndarray]]:
    grid = np.linspace(scores.min() - 2 * scores.std(), scores.max() + 2 * scores.std(), 2_000)
    jitter = np.random.default_rng(0).normal(0, 1e-6, len(scores))  # equal scores have no density
    return grid, [gaussian_kde((scores + jitter)[side])(grid) for side in (right, ~right)]


def _plot(scores: dict[str, np.ndarray], right: np.ndarray, field: str) -> Figure:
    figure = Figure((10, 2.3 * len(scores)), layout="constrained")
    for (boxes, curves), (name, each) in zip(
        figure.subplots(len(scores), 2, squeeze=False), scores.items(), strict=True
    ):
        boxes.boxplot([each[~right], each[right]], orientation="horizontal", tick_labels=["wrong", "right"], widths=0.6)
        boxes.set_title(f"{Path(name).name}: {field}", loc="left")
        grid, densities = _densities(each, right)
        for density, label in zip(densities, ("right", "wrong"), strict=True):
            curves.fill_between(grid, density, alpha=0.5, label=label)
        curves.set_xlim(boxes.get_xlim())
        curves.legend()
    return figure
