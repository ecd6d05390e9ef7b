import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from linkage.asking.exam import Result
from linkage.asking.prompts import Topic, one_or_two, switched, which_study
from linkage.documents.outcome_lists import outcomes_in_cell
from linkage.evaluation.metrics import Share

ROW = {"title": "Tea for  Café workers"}
STUDIES = {"NCT1": {"title": "Green tea in baristas"}, "NCT2": {"title": "Coffee in nurses"}}
PROMPT = which_study(ROW, STUDIES)
LABEL = next(label for label, meaning in PROMPT.meanings.items() if meaning == "NCT1")
GOOD = {"reason": "So.", "first_quote": "for cafe workers", "second_quote": "Green tea", "answer": LABEL}


def test_a_good_reply_names_its_study():
    assert PROMPT.opinion_in(json.dumps(GOOD)).answer == "NCT1"


@pytest.mark.parametrize(
    "change",
    [
        {"answer": "NCT1"},
        {"answer": None},
        {"first_quote": "Green tea"},
        {"second_quote": "Coffee"},
        {"second_quote": ""},
        {"first_quote": "a"},
        {"confidence": 1},
        {"answer": "none", "first_quote": "made up"},
    ],
)
def test_any_other_is_no_answer(change):
    assert PROMPT.opinion_in(json.dumps(GOOD | change)) is None


@given(st.text())
def test_text_is_no_answer(text):
    assert PROMPT.opinion_in(text) is None


@given(st.text(), st.integers(2, 6))
def test_a_turn_moves_every_study(title, count):
    studies = {f"NCT{at}": {"title": str(at)} for at in range(count)}
    first, second = (list(which_study({"title": title}, studies, turn).shown["studies"].values()) for turn in (0, 1))
    assert len(first) == count
    assert not [one for one, other in zip(first, second, strict=True) if one == other]


def test_pairs_and_outcomes_quote_both_sides():
    pair = one_or_two(Topic.TRIAL, ROW, STUDIES["NCT1"])
    quotes = {f"{side}_quote": fields["title"] for side, fields in pair.shown.items()}
    assert pair.opinion_in(json.dumps(GOOD | quotes | {"answer": "same"})).answer == "same"
    paper = switched("The primary outcome was sleep.", [], [], outcomes_in_cell("primary", "Pain"))
    said = {"reason": "", "first_quote": "was sleep", "second_quote": "Pain", "answer": "major"}
    assert paper.opinion_in(json.dumps(said)) is None
    assert paper.opinion_in(json.dumps(said | {"primary_outcomes": ["sleep"]})).primary_outcomes == ["sleep"]


@pytest.mark.parametrize(
    ("replied", "joins", "denials", "allowed"),
    [
        (200, (98, 100), (90, 100), [True, True]),
        (200, (98, 100), (80, 100), [True, False]),
        (200, (97, 100), (100, 100), [False, False]),
        (200, (49, 49), (100, 100), [False, False]),
        (199, (99, 99), (100, 100), [False, False]),
    ],
)
def test_what_an_exam_allows(replied, joins, denials, allowed):
    result = Result(200, 0, replied, Share(*joins), Share(*denials), 0.98)
    assert [result.allows("NCT1"), result.allows("none")] == allowed
