"""All the titles here are made up."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from linkage.documents.document import Document
from linkage.documents.lexicon import Lexicon
from linkage.judge.differences.finding import contrast
from linkage.judge.differences.statement import Statement
from linkage.text.words import stems

DRUGS = "hydroxyurea hydroxychloroquine methylprednisolone methylphenidate velotinib cisplatin pembrolizumab"
KNOWN = f"{DRUGS} microalbuminuria macroalbuminuria"
TREATMENTS, DISEASES = (dict.fromkeys(stems(names), 1) for names in (f"{DRUGS} IDR", "Niemann ataxia"))
LEXICON = Lexicon(1000, dict.fromkeys(stems(KNOWN), 10), TREATMENTS, DISEASES, {"mk3475": "pembrolizumab"})


def differences(record, study):
    record = Document(title=record) if isinstance(record, str) else record
    study = Document(short_title=study) if isinstance(study, str) else study
    return list(map(tuple, contrast(Statement(record, LEXICON), Statement(study, LEXICON)).differences))


@pytest.mark.parametrize(
    ("frame", "mine", "theirs"),
    [
        ("Velotinib in subjects with {} and matched volunteers", "renal impairment", "hepatic impairment"),
        ("Velotinib in {} multiple sclerosis", "primary progressive", "secondary progressive"),
        ("A {} study of velotinib in gout", "single dose", "multiple dose"),
        ("Velotinib in arthritis patients {}", "not receiving methotrexate", "receiving methotrexate"),
        ("Text messages for {} smokers", "Spanish speaking", "English speaking"),
        ("Screening for depression in {}", "dental clinics", "veterinary clinics"),
        ("{} for sickle cell disease", "Hydroxyurea", "Hydroxychloroquine"),
        ("A trial of {} in long COVID", "methylprednisolone", "methylphenidate"),
        ("Velotinib in {} lung cancer", "non squamous", "squamous"),
        ("Velotinib in {} gastric cancer", "non-resectable", "resectable"),
        ("{} velotinib in gastric cancer", "Neo adjuvant", "Adjuvant"),
        ("Velotinib in {} breast cancer", "HER2+", "HER2-"),
        ("Velotinib in patients {} years old", "<65", ">65"),
        ("Velotinib {} in glioma", "without radiotherapy", "with radiotherapy"),
        ("Velotinib platform study, {}", "cohort A", "cohort B"),
        ("A vaccine against {} in travellers", "hepatitis A", "hepatitis B"),
        ("Velotinib in {} patients with leukaemia", "older", "younger"),
        ("Velotinib in {} tumours of the oesophagus", "adenocarcinoma", "squamous"),
        ("Velotinib in {} prostate cancer", "post-docetaxel", "pre-docetaxel"),
        ("Velotinib for {} in psoriasis", "12 weeks", "24 weeks"),
        ("Velotinib in diabetes with {}", "macroalbuminuria", "microalbuminuria"),
    ],
)
def test_a_change_is_named_on_both_sides(frame, mine, theirs):
    for a, b in ((mine, theirs), (theirs, mine)):
        (said, other), *_ = differences(frame.format(a), frame.format(b))
        telling = [set(x.split()) - set(y.split()) for x, y in ((a, b), (b, a))]
        assert telling[0] - {"with"} <= set(said.split())
        assert telling[1] - {"with"} <= set(other.split())


@pytest.mark.parametrize(
    ("record", "study"),
    [
        ("A study to assess velotinib in subjects with gout", "A trial to evaluate velotinib in patients with gout"),
        ("Velotinib in kidney cancer", "Velotinib in renal carcinoma"),
        ("Velotinib in NSCLC", "Velotinib in non-small cell lung cancer"),
        ("MK-3475 in melanoma", "Pembrolizumab in melanoma"),
        ("QX-4417 in melanoma", "Velotinib in melanoma"),
        ("Velotinib in non metastatic paediatric tumours", "Velotinib in nonmetastatic pediatric tumors"),
        ("Velotinib in mild to moderate asthma", "Velotinib in moderate asthma"),
        ("A phase 1/2 study of velotinib", "A phase 2 study of velotinib"),
        ("Velotinib with or without radiotherapy", "Velotinib with radiotherapy"),
        ("Velotinib in gout, with an open-label extension", "Velotinib in gout"),
        ("Velotinib in gout", "A randomized trial of oral velotinib and cisplatin in adults with chronic gout"),
        ("Velotinib for mucositis in head and neck cancer - IDR-02", "Velotinib for mucositis in head and neck cancer"),
        ("Low- and high-dose velotinib in gout", "Low and high dose velotinib in gout"),
    ],
)
def test_other_wording_or_more_detail_is_no_difference(record, study):
    assert differences(record, study) == []


def test_the_rest_of_a_study_can_answer_for_its_title():
    record, title = "Velotinib in pancreatic cancer", "Velotinib in biliary cancer"
    assert differences(record, title) == [("pancreatic cancer", "biliary cancer")]
    for more in ({"conditions": ["Pancreatic Cancer"]}, {"criteria": "Inclusion criteria:\n- Pancreatic cancer"}):
        assert differences(record, Document(short_title=title, **more)) == []
    assert differences(record, Document(short_title=title, criteria="Exclusion criteria:\n- Pancreatic cancer"))


@pytest.mark.parametrize(
    ("record", "study", "found"),
    [
        ("Velotinib in NDMM", "A study of velotinib in relapsed myeloma", ("NDMM", "relapsed")),
        ("Velotinib at 50mg in gout", "Velotinib at 200 mg in gout", ("50mg", "200 mg")),
        ("Velotinib + dara in advanced kidney cancer", "Velotinib in advanced kidney cancer", ("dara", "")),
        ("Velotinib in advanced kidney cancer", "Velotinib and cisplatin in advanced kidney cancer", ("", "cisplatin")),
    ],
)
def test_shorthand_and_a_dropped_drug(record, study, found):
    assert differences(record, study) == [found]


def test_an_opposite_in_the_studys_other_title_counts():
    study = Document(short_title="Velotinib dose in gout", title="Safety of a daily dose of velotinib")
    assert differences("Velotinib weekly dose in gout", study) == [("weekly dose", "daily dose")]


def test_a_long_name_of_a_disease_counts_too():
    frame, names = "Effects of velotinib on {}: an open study", ("Niemann-Pick type C disease (NPC)", "ataxia")
    assert differences(*map(frame.format, names)) == [names]


def test_a_record_with_a_substudys_own_title_is_that_substudy():
    title = "Velotinib in RET-positive lung cancer"
    assert differences(title, Document(short_title=title, title="A sub-study of velotinib")) == []


def test_leftover_words_are_quoted_briefly():
    study = Document(short_title="Gout: randomized study to evaluate the safety and efficacy of oral zentaglide")
    lexicon = replace(LEXICON, studies_with=dict.fromkeys(stems(study.name), 100) | {"zentaglid": 1})
    found = contrast(Statement(Document(title="Gout"), lexicon), Statement(study, lexicon))
    assert found.only_theirs == ["oral zentaglide"]


@pytest.mark.parametrize(
    ("people", "limits", "expected"),
    [
        ("children", {"youngest_years": 18}, [("children", "aged 18 or more")]),
        ("older patients", {"oldest_years": 45}, [("older", "aged up to 45")]),
        ("men", {"sex": "FEMALE"}, [("men", "women only")]),
        ("children", {"youngest_years": 12}, []),
        ("children and adults", {"youngest_years": 18}, []),
        ("children", {"youngest_years": 18, "summary": "Parents of children are taught."}, []),
    ],
)
def test_a_studys_limits_of_age_and_sex(people, limits, expected):
    study = Document(short_title="Velotinib for asthma", **limits)
    assert differences(f"Velotinib for asthma in {people}", study) == expected


def test_an_arm_may_name_the_drug_that_the_title_leaves_out():
    title = "Velotinib in advanced clear cell kidney cancer"
    study = Document(short_title=title, arms=("Velotinib and cisplatin",))
    assert differences(title.replace("Velotinib", "Velotinib plus cisplatin"), study) == []


def test_what_would_not_go_unsaid():
    title = "Velotinib in kidney cancer"
    assert differences(title, Document(short_title=title, study_type="EXPANDED_ACCESS")) == [("", "expanded access")]
    assert differences(f"Extension study of {title}", title) == [("Extension", "")]
    assert differences(
        "Velotinib plus cisplatin in advanced clear cell kidney cancer",
        "Velotinib in advanced clear cell kidney cancer",
    ) == [("cisplatin", "")]
    withdrawn = Document(short_title=title, status="WITHDRAWN")
    assert [differences(Document(title=title, status=status), withdrawn) for status in ("COMPLETED", "")] == [
        [("completed", "withdrawn")],
        [],
    ]


@given(
    st.lists(st.sampled_from(f"{DRUGS} not non - + < 65 a A HER2 with without oral phase 2 β extension".split()))
    | st.lists(st.text())
)
def test_no_title_differs_from_itself(words):
    title = " ".join(words)
    assert differences(title, title) == []


def test_a_sign_belongs_to_the_word_before_it():
    both = "Velotinib in HR-positive, HER2-negative advanced breast cancer"
    assert not differences("Velotinib in HR-positive advanced breast cancer", both)
    assert differences("Velotinib in HER2-positive advanced breast cancer", both) == [
        ("HER2-positive", "HER2-negative")
    ]
