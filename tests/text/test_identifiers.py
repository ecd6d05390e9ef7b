import pytest
from hypothesis import given
from hypothesis import strategies as st

from linkage.text.identifiers import codes_in, declared_ids, identifier_keys, nct_ids_in, registry_numbers


@pytest.mark.parametrize(
    "cell",
    [
        "nct01234560",
        "NCT 01234560",
        "NCT#01234560",
        "NCT-01234560",
        "01234560",
        "1234560",
        "1234560.0",
        "NCT1234560",
        "NCTO123456O",
        "NCT001234560",
        "NCT0123 4560",
        "https://clinicaltrials.gov/study/NCT01234560?rank=1",
    ],
)
def test_form_is_mended(cell):
    assert [(one.nct_id, one.mended) for one in declared_ids(cell)] == [("NCT01234560", True)]


@pytest.mark.parametrize(
    "cell",
    [
        "",
        "N/A",
        "pending",
        "NCT",
        "NCT00000000",
        "NCT99999999",
        "2019-001234-56",
        "ISRCTN 55512345",
        "PMID 31234567",
        "EudraCT 2006 - 006112 - 30",
    ],
)
def test_placeholders_and_other_numbers_are_not_ids(cell):
    assert declared_ids(cell) == []


@pytest.mark.parametrize("typed", ["NCT000763893", "NCT 00763893", "nct0763893", "NCT: OO763893"])
def test_ids_are_mended_in_any_text(typed):
    assert nct_ids_in(f"IRB 1234567; {typed}; 2006-006112-30") == ["NCT00763893"]


@pytest.mark.parametrize("text", ["NCT-2017-0516", "adjunct 1000000 IU", "NCC1234567", "00763893", "ISRCTN55512345"])
def test_other_numbers_in_text_are_not_ids(text):
    assert nct_ids_in(text) == []


def test_several_ids_in_a_cell():
    found = declared_ids("NCT01234560; NCT07654320")
    assert [(one.nct_id, one.mended) for one in found] == [("NCT01234560", False), ("NCT07654320", False)]


@given(st.integers(1_000_000, 7_999_999), st.integers(1, 6), st.sampled_from("0123456789"), st.sampled_from("drsi"))
def test_any_one_slip_leads_back(number, at, digit, slip):
    right = f"{number:08}"
    head, tail = right[:at], right[at:]
    typed = head + {"d": tail[1:], "r": digit + tail[1:], "s": tail[1] + tail[0] + tail[2:], "i": digit + tail}[slip]
    for declared in declared_ids("NCT" + typed):
        assert "NCT" + right in {declared.nct_id, *declared.one_slip_away()}


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("EUCTR2019-001234-56-DE", "201900123456"),
        ("2023-501234-56-00", "202350123456"),
        ("ISRCTN 12345670", "ISRCTN12345670"),
        ("isrctn no. 12345670", "ISRCTN12345670"),
        ("EudraCT 2006 - 006112 - 30", "200600611230"),
        ("2006\u2013006112\u201330", "200600611230"),
        ("DRKS 00012345", "DRKS00012345"),
        ("JPRN-UMIN000012345", "UMIN000012345"),
        ("IRCT20200101046000N1", "IRCT20200101046000N1"),
    ],
)
def test_other_registries(text, key):
    assert registry_numbers(text) == {key}


def test_protocol_numbers_are_compared_without_punctuation():
    assert identifier_keys("NRG-BN004") & identifier_keys("nrgbn004")
    assert "S1418" in codes_in("SWOG-S1418: a phase III trial")
    assert identifier_keys("Nil known") == set()
    assert identifier_keys("https://doi.org/10.1000/Abc.12") >= {"DOI:10.1000/abc.12"}


@pytest.mark.parametrize(
    "filler", ["Protocol version 1.0", "Version 2, 12/03/2015", "v1.1", "Study 001", "Not applicable"]
)
def test_filler_is_no_identifier(filler):
    assert identifier_keys(f"{filler}; QX4417-201") == {"QX4417201"}
