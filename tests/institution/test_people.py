import pytest
from hypothesis import given
from hypothesis import strategies as st

from linkage.documents.people import people_in
from linkage.institution.names import name_words


def are_one(first, second):
    return any(a.could_be(b) for a in people_in(first) for b in people_in(second))


@pytest.mark.parametrize(
    "typed",
    [
        "Maren Okafor",
        "Okafor, Maren",
        "OKAFOR, MAREN T",
        "Okafor MT",
        "Okafor, M.T.",
        "M. Okafor",
        "Dr. Maren T. Okafor, M.D., Ph.D.",
        "Maren Okafor MD",
        "Maren Okafor DO",
        "Okafor, Maren (Oncology)",
        "Márén Okafor-Lind",
        "Okafor",
        "Okafor Maren",
        "Piet Vance; Maren Okafor",
        "Piet Vance, Maren Okafor",
    ],
)
def test_spellings_of_one_made_up_name(typed):
    assert are_one(typed, "Maren T Okafor, MD, FACP")


@pytest.mark.parametrize("typed", ["Miles Okafor", "T Vance", "Okafor, J", "Maren Vance", "Maren", "MD", "", "TBD"])
def test_other_people(typed):
    assert not are_one(typed, "Maren T Okafor, MD")


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("van der Lind, Piet", "Piet van der Lind, MSc", True),
        ("Ma, Lin", "Lin Ma, MD", True),
        ("Le, Thu", "Thu Le", True),
        ("O'Vance, Piet", "Piet O'Vance, FRCPC, MBA", True),
        ("Piet van Lind", "Piet van Okafor", False),
        ("Medical Director", "Medical Director", False),
    ],
)
def test_awkward_surnames(first, second, expected):
    assert are_one(first, second) == expected


@given(st.text("AaBb.,;-' (é", max_size=20), st.text("AaBb.,;-' (é", max_size=20))
def test_any_text_compares_the_same_both_ways(first, second):
    assert are_one(first, second) == are_one(second, first)


def test_a_sites_initials_and_short_forms():
    assert (
        name_words("M. D. Westholm Ctr.") == name_words("The MD Westholm Centre") == name_words("M D WESTHOLM center")
    )
