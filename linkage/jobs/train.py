"""Correcting the judge by one institution's labels, and keeping the result only if it is better."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from linkage.decisions.store import is_a_person
from linkage.documents.document import Kind
from linkage.errors import InputError
from linkage.evaluation.metrics import Scored, figures
from linkage.evaluation.truth import Truth
from linkage.judge.model import JudgeModel, Thresholds
from linkage.links.linker import Linker
from linkage.links.verdict import IdStatus, LinkDecision, decision_by_text
from linkage.registries.build import open_registry
from linkage.results.store import Results, reading
from linkage.settings import DEFAULT_TARGET_PRECISION, Models
from linkage.storage.files import write_json
from linkage.storage.workspace import Workspace
from linkage.training.examples import Example, ExampleTable, search_and_weigh, stacked
from linkage.training.fitting import EVERY_FOLD, by_fold, fit_ranker, guesses
from linkage.training.masking import masked_copies

FEWEST_LABELS = 50
# A few hundred rows are too few to start again from, but enough to correct what was learnt elsewhere.
_ROUNDS = 60
# Rows that are already plain can always be made a little plainer, which is no reason to leave the shipped model.
_SMALLEST_GAIN = 0.01
_SURELY_CONFIRMED = 0.95


class TrainingReport(NamedTuple):
    figures: list[tuple[str, str, str]]
    message: str


def train_locally(workspace: Workspace, list_name: str | None, truth: Truth | None, models: Models) -> TrainingReport:
    with reading(workspace) as results:
        names = [results.choose_list(list_name)] if list_name or truth else results.list_names()
        examples = [one for name in names for one in _examples(results, name, truth or {})]
    if len(examples) < FEWEST_LABELS:
        raise InputError(
            f"Training needs at least {FEWEST_LABELS} rows with a confirmed ID or a person's decision, "
            f"and there are {len(examples)}. Review more rows, or pass --truth. "
            "Papers do not count."
        )
    shipped = JudgeModel.load()
    with open_registry(workspace) as registry:
        present = registry.current_ids({one.answer for one in examples if one.answer})
        linker = Linker.of(workspace, registry, models, shipped_only=True)
        plain = search_and_weigh([replace(one, answer=present.get(one.answer or "")) for one in examples], linker)
        # Confirmed IDs are all matches. Each row is also shown without its answer, or "none" would be unlearnt.
        whole, absent, copies = (
            table.read_closely(lambda _: shipped.screen, linker.transformers)
            for table in (plain, plain.without_answers(), masked_copies(plain, registry))
        )
        thresholds = shipped.thresholds(DEFAULT_TARGET_PRECISION, registry.snapshot.studies)[Kind.TRIAL]
    corrections = by_fold(
        stacked([copies, absent]), lambda some: fit_ranker(some, shipped.final.features, _ROUNDS, shipped.final)
    )
    rankers = [lambda _: shipped.final], [lambda _: shipped.final, corrections.__getitem__]
    old, new = (figures(_scored(plain, guesses(whole, *steps), thresholds)) for steps in rankers)
    both = [guesses(stacked([whole, absent]), *steps) for steps in rankers]
    wrong = [
        len(each.filter(pl.col("chance") >= thresholds.link, ~pl.col("is_answer"), ~pl.col("differs"))) for each in both
    ]
    losses = [-np.log(each["truth_chance"].clip(1e-4, 1).to_numpy()) * each["weight"].to_numpy() for each in both]
    table = [(name, str(old[name]), str(new[name])) for name in old]
    table.append(("wrong links, counting rows with their answer hidden", str(wrong[0]), str(wrong[1])))
    table.append(("log loss", f"{losses[0].mean():.3f}", f"{losses[1].mean():.3f}"))
    gains, opening = losses[0] - losses[1], f"Trained on {len(examples):,} rows."
    if gains.mean() <= max(_SMALLEST_GAIN, gains.std() / math.sqrt(len(gains))) or wrong[1] > wrong[0]:
        return TrainingReport(table, f"{opening} It is not clearly better, so nothing was changed.")
    write_json(workspace.correction, corrections[EVERY_FOLD])
    way_back = f"Delete {workspace.correction} to go back to the shipped model."
    return TrainingReport(table, f"{opening} It is better, and the next match will use it. {way_back}")


def _examples(results: Results, list_name: str, truth: Truth) -> list[Example]:
    """The model's own links are no labels, nor are IDs that it barely confirmed. The records' IDs are hidden."""
    examples, records = [], results.records(list_name)
    for link in results.rows("FROM links WHERE list_name = ?", list_name):
        record = records[link["row_number"] - 1]
        is_confirmed = link["decision"] == LinkDecision.LINKED and link["id_status"] != IdStatus.MISSING
        is_confirmed = is_confirmed and (link["probability_with_id"] or 0) >= _SURELY_CONFIRMED
        if record.document.kind != Kind.TRIAL:
            continue
        if record.record_id in truth or is_a_person(link["decided_by"]) or is_confirmed:
            answer = truth.get(record.record_id, link["nct_id"])
            examples.append(Example(replace(record, nct_cell=""), answer, answer or record.fingerprint))
    return examples


def _scored(plain: ExampleTable, guesses: pl.DataFrame, thresholds: Thresholds) -> list[Scored]:
    """An example that has no guess had no candidates."""
    found = set(plain.table.filter("is_answer")["row"])
    scored = [Scored(one.answer, LinkDecision.NO_MATCH, None, 0, False) for one in plain.examples]
    for one in guesses.iter_rows(named=True):
        decision = decision_by_text(one["chance"], one["any_chance"], thresholds, is_barred=one["differs"])
        scored[one["row"]] = Scored(
            scored[one["row"]].answer, decision, one["nct_id"], one["chance"], one["row"] in found
        )
    return scored
