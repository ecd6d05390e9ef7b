import itertools
import random

import polars as pl
import pytest

from linkage.readers.lists import read_list
from tests.readers.generated_tables import DISEASES, DRUGS, ITEMS

LAYOUTS = [
    ("Study Number", "Status", "Title", "Eligibility Criteria", "Sponsor"),
    ("Study Number", "Eligibility Criteria", "Status", "Title"),
    ("Study Number", "Sponsor", "Title", "Eligibility Criteria"),
    ("Title", "Eligibility Criteria", "Status", "Study Number"),
]


def made_up_row(number, chance, delimiter):
    is_damaged = chance.random() < 0.3
    gaps = [chance.choice([delimiter, "\n", ". "]) if is_damaged else ". " for _ in range(3)]
    return {
        "Study Number": f"S{number:05}",
        "Status": chance.choice(["Open", "Closed"]),
        "Title": f"A Study of {chance.choice(DRUGS)} in {chance.choice(DISEASES)}",
        "Eligibility Criteria": "Inclusion: "
        + "".join(chance.choice(ITEMS) + gap for gap in gaps)
        + chance.choice(ITEMS),
        "Sponsor": chance.choice(["Fenwick Pharma", "Eastmere University", ""]),
    }


def read_text(tmp_path, *lines):
    (tmp_path / "list.txt").write_text("\n".join(lines) + "\n", encoding="utf-8")
    return read_list(tmp_path / "list.txt").records


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("layout", LAYOUTS)
def test_damage_loses_and_merges_no_record(tmp_path, layout, seed):
    chance = random.Random(seed)
    delimiter = chance.choice("|\t;,")
    rows = [made_up_row(number, chance, delimiter) for number in range(60)]
    records = read_text(
        tmp_path, delimiter.join(layout), *(delimiter.join(row[name] for name in layout) for row in rows)
    )
    assert [record.cells for record in records] == [{name: row[name] for name in layout} for row in rows]


@pytest.mark.parametrize("seed", range(20))
def test_whatever_the_damage_every_word_comes_out_once(tmp_path, seed):
    chance = random.Random(seed)
    words = [f"w{number}x" for number in range(80)]
    body = "".join(word + chance.choice(["|", "|", " ", "\n", '|"', '"|', "||", "\n\n"]) for word in words)
    records = read_text(tmp_path, "ID|Title|Status", body)
    text = " ".join(cell for record in records for cell in record.cells.values())
    assert [word for word in words if text.count(word) != 1] == []


SOUND = [
    f"S{n}|Open|Main Campus, East Clinic|A Study of {DRUGS[n % 6]} in {DISEASES[n // 6]}|2020-01-15" for n in range(30)
]
HEADER = "ID|Status|Sites|Title|Start"


def test_a_site_does_not_stay_in_the_title(tmp_path):
    *_, split, prefixed, own = read_text(
        tmp_path,
        HEADER,
        *SOUND,
        "S31|Open|Main Campus|East Clinic|A Study of Tea|2020-01-15",
        "S32|Open|Main Campus|East Clinic - A Study of Tea|2020-01-15",
        "S33|Open|Main Campus|East Clinic Study of Aging|2020-01-15",
    )
    assert [one.document.title for one in (split, prefixed, own)] == [
        "A Study of Tea",
        "A Study of Tea",
        "East Clinic Study of Aging",
    ]


def test_a_record_beyond_repair_is_kept_with_its_line(tmp_path):
    records = read_text(tmp_path, HEADER, *SOUND[:3], "S99|A Study of Tea in Gout", *SOUND[3:])
    assert len(records) == 31
    assert (records[3].line, records[3].raw_text) == (5, "S99|A Study of Tea in Gout")
    assert "Line 5 has 2 fields" in records[3].problem


def test_an_unclosed_quote_swallows_nothing(tmp_path):
    records = read_text(tmp_path, HEADER, 'S99|Open|Main Campus|"Tea for Gout|2020-01-15', *SOUND)
    assert (len(records), records[0].title) == (31, '"Tea for Gout')


def test_text_repairs_are_all_listed():
    frame = pl.DataFrame(
        {
            "Title": ["CrohnÃ©<br>diet"],
            "Purpose": ["To study gout. Inclusion criteria: adults"],
            "Keywords": ["]gout]diet"],
        }
    )
    record = read_list(frame).records[0]
    assert {(repair.field, repair.kind) for repair in record.repairs} == {
        ("Title", "encoding"),
        ("Title", "html"),
        ("Purpose", "criteria_in_purpose"),
        ("Keywords", "keywords"),
    }
    assert (record.title, record.document.criteria, record.document.conditions) == (
        "Crohné diet",
        "Inclusion criteria: adults",
        ("gout", "diet"),
    )


def test_keys_are_distinct_and_outlast_reordering():
    frame = pl.DataFrame({"ID": ["1", "2", "2", "", "3", "3"], "Title": ["a", "b", "c", "d", "e", "e"]})
    forward, backward = ({(r.title, r.key) for r in read_list(rows).records} for rows in (frame, frame.reverse()))
    assert forward == backward
    assert len({key for _, key in forward}) == 6


def titles_in(tmp_path, *lines):
    return [record.title for record in read_text(tmp_path, *lines)]


def test_a_row_without_its_last_cells_is_not_joined_to_the_next(tmp_path):
    titles = [f"A Study of {drug} in {disease}" for drug in DRUGS[:3] for disease in DISEASES]
    for header, endings in (
        ("Title|NCT ID", ["|NCT98113417", ""]),
        ("Title|Sponsor|NCT ID", ["|NCI|NCT98113417", "|NCI", "|NCI"]),
    ):
        lines = [title + ending for title, ending in zip(titles, itertools.cycle(endings))]
        broken = lines[0].replace(" of ", " of\n")
        assert titles_in(tmp_path, header, *lines, lines[0], broken) == [*titles, titles[0], titles[0]]
    sound = [f"S{n}|A Study of {DRUGS[n]} in {DISEASES[n]}|NCT9811341{n}" for n in range(6)]
    assert titles_in(tmp_path, "ID|Title|NCT ID", *sound, "S7|A Study of Tea", "|A Study of Zinc in Gout")[-2:] == [
        "A Study of Tea",
        "A Study of Zinc in Gout",
    ]


@pytest.mark.parametrize("header", ["ID|Sponsor|Title", "ID|Title|Sponsor", "Sponsor|ID|Title"])
def test_ditto_marks_merge_no_rows(tmp_path, header):
    rows = [{"ID": f"S{n}", "Sponsor": '"' if n else "Fenwick", "Title": DRUGS[n]} for n in range(3)]
    lines = ["|".join(row[name] for name in header.split("|")) for row in rows]
    assert [record.cells for record in read_text(tmp_path, header, *lines)] == rows


def test_a_row_whose_values_read_as_headers_is_not_the_header(tmp_path):
    lines = ("Title|Lead|Kind", "Tea for Gout|Other|Other", "Zinc for Acne|Sponsor|Intervention")
    assert titles_in(tmp_path, *lines) == ["Tea for Gout", "Zinc for Acne"]


def test_filler_for_an_acronym_is_no_part_of_a_title():
    (record,) = read_list(pl.DataFrame({"title": ["Tea for gout - Not applicable"]})).records
    assert (record.document.title, [one.kind for one in record.repairs]) == ("Tea for gout", ["filler_in_title"])
