import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from linkage.documents.document import Document
from linkage.profiles.reading import profiles_of
from linkage.profiles.word_vectors import SCALE, WordVectors, shipped_vectors, unpacked
from linkage.registries.reader import Registry
from linkage.search import by_meaning
from linkage.storage.database import sql
from linkage.storage.workspace import Workspace
from tests.helpers import write_table
from tests.search.test_search import BARIATRIC


@given(st.integers(0, 2**32), st.integers(0, 300), st.integers(1, 16))
def test_exact_search_equals_sorting_every_product(seed, studies, count):
    random = np.random.default_rng(seed)
    queries, vectors = (random.integers(-2, 3, (rows, 4), dtype=np.int8) for rows in (5, studies))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(by_meaning, "_STUDIES_AT_ONCE", 16)
        found = by_meaning.nearest_vectors(queries, vectors, count)
    assert found.tolist() == np.argsort(-(queries.astype(int) @ vectors.T), kind="stable")[:, :count].tolist()


@pytest.mark.parametrize(
    ("title", "same", "other"),
    [
        ("Taxol in MBC", "Paclitaxel in Metastatic Breast Cancer", "Docetaxel in Metastatic Prostate Cancer"),
        (
            "Blood thinners after a heart attack",
            "Anticoagulation in Myocardial Infarction",
            "Blood Tests in Panic Attack",
        ),
        ("Pembrolizmab in melanomma", "Pembrolizumab in Melanoma", "Bevacizumab in Glioma"),
    ],
)
def test_other_words_for_a_study_lie_nearer_than_another_study(title, same, other):
    mine, *theirs = unpacked(profiles_of([Document(title=one) for one in (title, same, other)])["vector"]) / SCALE
    assert mine @ theirs[0] > mine @ theirs[1] + 0.15


def test_vectors_are_stored_to_a_hundredth(tmp_path):
    shipped = shipped_vectors()
    WordVectors(shipped.pieces[:50], shipped.vectors[:50] * 1.3).save(tmp_path)
    loaded = WordVectors.load(tmp_path)
    assert loaded.pieces.equals(pl.Series(shipped.pieces[:50]))
    assert np.abs(loaded.vectors - 1.3 * shipped.vectors[:50]).max() < 0.01 * np.abs(shipped.vectors[:50]).max()


def test_a_first_match_searches_by_meaning_with_no_index(crowded, monkeypatch):
    monkeypatch.setattr("linkage.search.semantic.LARGEST_GAP_FOR_MATCH", 0)
    crowded.workspace = crowded.folder / "new"
    write_table(crowded.list, [("Title",), ("Bariatric operations for overweight teenagers",)])
    crowded.match()
    assert crowded.sql("SELECT semantic_coverage FROM runs") == [{"semantic_coverage": 0}]
    assert crowded.sql("SELECT nct_id, sources FROM candidates WHERE rank = 1") == [
        {"nct_id": BARIATRIC, "sources": ["semantic"]}
    ]


def test_a_nickname_is_found_by_the_other_cells(crowded):
    nct_id, (treatment, disease, people) = next(iter(crowded.studies.items()))
    write_table(crowded.list, [("Title", "Disease", "Treatment"), ("BANJO-2", f"{disease}, {people}", treatment)])
    crowded.match()
    assert [link["best_nct_id"] for link in crowded.links().values()] == [nct_id]


@pytest.mark.parametrize(
    ("registered", "typed"),
    [("GOG-0218", "GOG 218"), ("223675", "GSK223675"), ("S0221", "SWOG 0221"), ("CALGB-9720", "CALGB #9720")],
)
def test_a_number_is_found_without_its_prefix_or_zeros(crowded, registered, typed):
    write_table(crowded.dump / "id_information.txt", [("nct_id", "id_value"), (BARIATRIC, registered)], "|")
    write_table(crowded.list, [("Title", "Treatment"), ("Trial of the month", f"per {typed}")])
    crowded.match()
    (found,) = crowded.sql(f"SELECT sources FROM candidates WHERE nct_id = '{BARIATRIC}'")
    assert "identifier" in found["sources"]


def test_the_index_takes_open_studies_first(office):

    with Registry(Workspace(office.workspace)) as registry:
        found = registry.query("SELECT title_key, status FROM profiles JOIN studies USING (nct_id)")
        status = dict(zip(*found.to_pydict().values(), strict=True))
        order = registry.query(sql("registry/titles_to_encode"), list(status))[0].to_pylist()
    is_open = [status[key].endswith(("RECRUITING", "INVITATION")) for key in order]
    assert is_open == sorted(is_open, reverse=True) != sorted(is_open)
