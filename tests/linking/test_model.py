import random

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from linkage.documents.document import Kind
from linkage.judge.candidate import Candidate
from linkage.judge.differences.finding import Contrast, Difference, Sort
from linkage.judge.evidence.table import FEATURES
from linkage.judge.model import TARGET_PRECISIONS, JudgeModel, Thresholds
from linkage.judge.ranker import probabilities
from linkage.links.verdict import decide
from linkage.readers.lists import read_list
from linkage.weights import JUDGE_MODEL

MODEL = JudgeModel.load(JUDGE_MODEL)


@given(st.lists(st.floats(-500, 500), max_size=8))
def test_candidates_share_at_most_the_whole_probability(scores):
    chances = probabilities(np.array(scores))
    assert (chances >= 0).all()
    assert chances.sum() <= 1 + 1e-9


def test_two_equal_candidates_halve_each_other():
    assert probabilities(np.array([9.0, 9.0])) == pytest.approx([0.5, 0.5], abs=1e-3)


@given(st.sampled_from([name for name in MODEL.final.features if FEATURES[name].direction]), st.integers())
def test_evidence_pushes_only_its_own_way(name, seed):
    chance = random.Random(seed)
    evidence = {feature: chance.random() for feature in MODEL.final.features}
    less, more = MODEL.final.scores(pl.DataFrame([evidence | {name: 0.0}, evidence | {name: 1.0}]))
    assert (more - less) * FEATURES[name].direction >= 0


@pytest.mark.parametrize("kind", Kind)
def test_thresholds_rise_with_the_target_and_the_registry(kind):
    links = [MODEL.thresholds(target, MODEL.registry_size)[kind].link for target in TARGET_PRECISIONS]
    assert links == sorted(links)
    assert MODEL.thresholds(0.98, 20)[kind].link == MODEL.thresholds(0.98, MODEL.registry_size)[kind].link
    assert MODEL.thresholds(0.98, 600_000)[kind].link > MODEL.thresholds(0.98, MODEL.registry_size)[kind].link


def test_the_shipped_weights_are_small_and_never_pickled():
    files = [file for file in JUDGE_MODEL.parent.rglob("*.*") if file.suffix not in (".py", ".pyc")]
    assert {file.suffix for file in files} == {".json", ".safetensors"}
    assert sum(file.stat().st_size for file in files) < 20e6


@pytest.mark.parametrize(
    ("score", "link", "decision"), [(-0.5, 0.9, "review"), (1, 0.9, "linked"), (1, 0.99, "review")]
)
def test_a_slip_is_repaired_only_towards_a_confident_match(score, link, decision):
    record = read_list(pl.DataFrame({"Title": ["Green tea for gout in men"], "NCT ID": ["NCT98234107"]})).records[0]
    found = [Candidate("NCT98234170", ["lexical"], {}, score)]
    assert decide(record, found, Thresholds(link, 0.1, 0.05)).decision == decision


@pytest.mark.parametrize("nct_id", ["", "NCT98234170"])
@pytest.mark.parametrize(
    ("cosine", "reads", "score", "decision"),
    [(0.9, 0.05, 2, "review"), (0.9, 0.5, 2, "linked"), (0.4, 0.05, 2, "linked"), (0.9, 0.05, 5, "linked")],
)
def test_nearly_the_same_words_that_read_differently_need_a_higher_score(nct_id, cosine, reads, score, decision):
    record = read_list(pl.DataFrame({"Title": ["Green tea for gout in men"], "NCT ID": [nct_id]})).records[0]
    evidence = {FEATURES["title_cosine"]: cosine, FEATURES["title_score"]: reads}
    found = [Candidate("NCT98234170", ["lexical"], evidence, score, declared_as=nct_id or None, id_score=8.0)]
    assert decide(record, found, Thresholds(0.8, 0.1, 0.5)).decision == decision


@pytest.mark.parametrize("sort", Sort)
def test_only_other_words_can_be_outweighed(sort):
    record = read_list(pl.DataFrame({"Title": ["Green tea for gout in men"]})).records[0]
    found = [Candidate("NCT98234170", [], {}, 6.0, contrast=Contrast([Difference("tea", "coffee")], sorts=[sort]))]
    verdict = decide(record, found, Thresholds(0.9, 0.1, 0.5))
    assert (verdict.decision, bool(verdict.differences)) == (
        ("linked", False) if sort == Sort.SWAP else ("review", True)
    )


@pytest.mark.parametrize(("missed", "decision"), [(0.05, "no_match"), (0.6, "review")])
def test_a_vague_row_is_not_given_up(missed, decision):
    record = read_list(pl.DataFrame({"Title": ["A new pill for people whose cancer has spread"]})).records[0]
    found = [Candidate("NCT98234170", [], {FEATURES["row_weight"]: 12}, -4.0, missed_chance=missed)]
    assert decide(record, found, Thresholds(0.9, 0.25, 0.5)).decision == decision
