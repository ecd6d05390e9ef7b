import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from linkage.readers.lists import read_list
from linkage.readers.spelling import correct_spelling
from linkage.text.abbreviations import defined_abbreviations
from linkage.text.criteria import split_criteria
from linkage.text.normalise import clean, fold
from linkage.text.spelling import Speller
from linkage.text.words import stems
from scripts.measuring.glossary_training import learn_glossary


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Ph. II randomised study", "Phase 2 Randomized Study"),
        ("Phase I/II", "phase 1-2"),
        ("TNF-α in paediatric tumours", "TNF alpha in pediatric tumors"),
        ("MK-3475", "MK3475"),
        ("Stage III", "stage 3"),
        ("radiation therapy for cancer that has come back", "radiotherapy for cancer, recurrent"),
        ("CrohnÂ´s <b>disease</b> &amp; diet", "Crohn's disease and diet"),
    ],
)
def test_spellings_of_one_thing_meet(first, second):
    assert stems(clean(first)) == stems(clean(second))


def test_comparisons_are_not_markup():
    assert clean("age <12 years and >6 months") == "age <12 years and >6 months"


@given(st.text())
def test_any_text_folds_to_one_line_and_splits_into_real_items(text):
    assert "\n" not in fold(clean(text))
    assert all(item.strip() for side in split_criteria(text) for item in side)


def test_spelling_leaves_codes_drugs_and_rare_words_alone():
    speller = Speller({"cessation": 40, "ilium": 50, "ileal": 9, "afatinib": 30, "palatal": 20, "palatial": 1})
    assert speller.correct("Smoking Cessaton") == "Smoking Cessation"
    for kept in ("apatinib", "palatial", "cessaton-12", "CESSATON"):
        assert speller.correct(kept) == kept


def test_spelling_never_changes_a_real_word():
    prefixed = [f"macro{base}" for base in ("vascular", "nutrient", "adenoma")]
    known = [*prefixed, "vascular", "nutrient", "adenoma", "albuminuria", "microalbuminuria", "cessation"]
    speller = Speller(dict.fromkeys(known, 9))
    assert (
        speller.correct("macroalbuminuria cassation microalbuminria") == "macroalbuminuria cassation microalbuminuria"
    )


@pytest.mark.parametrize(
    ("title", "is_foreign"),
    [
        ("Estudio aleatorizado de velotinib en pacientes con cáncer renal avanzado", True),
        ("Wirksamkeit einer Bewegungstherapie nach Schlaganfall", True),
        ("运动疗法治疗脑卒中的随机对照试验", True),
        ("Velotinib, darolimab and tasquitinib in Sjögren syndrome (VERITY)", False),
    ],
)
def test_another_language_is_told(title, is_foreign):
    listing = correct_spelling(read_list(pl.DataFrame({"Title": [title]})), {"cancer": 40})
    assert listing.records[0].is_foreign == is_foreign


@pytest.mark.parametrize(
    "text",
    [
        "Inclusion Criteria:\n* Aged 18 or over\n* Able to give consent\nExclusion Criteria:\n1. Pregnant",
        "Inclusion Criteria:\n          -  Aged 18 or\n            over\n          -  Able to give consent\n"
        "        Exclusion Criteria:\n          -  Pregnant",
        "Key inclusion criteria: • Aged 18 or over • Able to give consent Exclusion criteria: • Pregnant",
        "Aged 18 or over|Able to give consent|Exclusion: Pregnant",
    ],
)
def test_criteria_in_each_layout(text):
    assert split_criteria(text) == (["Aged 18 or over", "Able to give consent"], ["Pregnant"])


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("We measured progression-free survival (PFS).", [("PFS", "progression-free survival")]),
        ("They were obese (body mass index (BMI) over 30).", [("BMI", "body mass index")]),
        ("The VAS (visual analogue scale) fell.", [("VAS", "visual analogue scale")]),
        ("It was rare (relative risk, RR).", [("RR", "relative risk")]),
        ("Patients (n = 12) improved (see below).", []),
    ],
)
def test_defined_abbreviations(text, found):
    assert list(defined_abbreviations(text)) == found


def test_an_ambiguous_abbreviation_needs_context():
    glossary = learn_glossary(["in progressive disease (PD)"] * 4 + ["the peritoneal dialysis (PD)"] * 4)
    assert glossary.long_form("PD", set()) is None
    assert glossary.long_form("PD", set(stems("peritoneal dialysis failure"))) == "peritoneal dialysis"
