import json

import numpy as np
import pytest

from linkage.models.runtime import Transformer
from linkage.models.spec import ModelSpec
from linkage.registries.reader import Registry
from linkage.search.semantic import SemanticIndex
from linkage.storage.workspace import Workspace
from tests.conftest import SMALL_ENCODER
from tests.helpers import append, drop_lines, edit, write_table

BARIATRIC, PARAPHRASE = "NCT97900001", "Bariatric operations for overweight teenagers"


def match(office, *titles, more=()):
    write_table(office.list, [("Title",), *((title,) for title in titles)])
    result = office.match(*more)
    return list(office.links().values()), result.stderr


@pytest.fixture
def encoded(monkeypatch):
    """The titles that are encoded for the index from now on."""
    titles, run = [], Transformer.run

    def counting(self, texts, batch_size=1):
        titles.extend(texts if batch_size > 1 else ())
        return run(self, texts, batch_size)

    monkeypatch.setattr(Transformer, "run", counting)
    return titles


def test_a_paraphrase_with_no_shared_word_is_found(crowded):
    (link,), _ = match(crowded, PARAPHRASE)
    assert link["best_nct_id"] == BARIATRIC
    assert crowded.sql("SELECT sources FROM candidates WHERE rank = 1") == [{"sources": ["semantic"]}]


def test_hnsw_agrees_with_exact_search(crowded):
    workspace, encoder = Workspace(crowded.workspace), Transformer(ModelSpec(SMALL_ENCODER, "encoder"))
    queries = encoder.run(
        [f"{disease} treated by {treatment}" for treatment, disease, _ in crowded.studies.values()][:50]
    )
    with Registry(workspace) as registry:
        index = SemanticIndex(workspace, registry, encoder)
        keys, vectors = map(np.concatenate, zip(*index.store.chunks(), strict=True))
        exact = keys[np.argsort(-(queries @ vectors.T))[:, :10]]
        found = index.graph().nearest(queries, 10)
    assert np.mean([np.isin(*two) for two in zip(exact, found, strict=True)]) >= 0.98
    assert np.allclose(np.linalg.norm(queries, axis=1), 1, atol=1e-3)


def test_only_changed_titles_are_encoded_and_removed_studies_leave(crowded, encoded):
    studies = crowded.dump / "studies.txt"
    drop_lines(studies, BARIATRIC)
    append(studies, "NCT97900002|Singing Lessons for Stammering|")
    match(crowded, PARAPHRASE, "Choir practice for people who stutter")
    assert encoded == ["singing lessons for stammering"]
    assert crowded.sql("FROM candidates WHERE row_number = 2 AND nct_id = 'NCT97900002' AND probability IS NOT NULL")
    assert not crowded.sql(f"FROM candidates WHERE nct_id = '{BARIATRIC}'")


def test_heavy_churn_rebuilds_the_graph_without_encoding_again(crowded, encoded):
    for marker in ("Asthma", "Gout", "Acne"):
        drop_lines(crowded.dump / "studies.txt", marker)
    (link,), messages = match(crowded, PARAPHRASE, more=["--allow-shrink"])
    assert "Rebuilding" in messages
    assert (link["best_nct_id"], encoded) == (BARIATRIC, [])


@pytest.mark.parametrize("pattern", ["graph-*.bin", "graph-*.npy", "manifest.json"])
def test_a_damaged_index_is_rebuilt_from_its_vectors(crowded, encoded, pattern):
    (file,) = crowded.workspace.glob(f"semantic/*/{pattern}")
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])
    (link,), _ = match(crowded, PARAPHRASE)
    assert (link["best_nct_id"], encoded) == (BARIATRIC, [])


def test_a_large_gap_is_left_to_index_which_resumes(office, encoded, monkeypatch):
    monkeypatch.setenv("TRIAL_LINK_ENCODER", SMALL_ENCODER)
    monkeypatch.setattr("linkage.search.semantic.LARGEST_GAP_FOR_MATCH", 5)
    monkeypatch.setattr("linkage.search.semantic._TITLES_PER_CHUNK", 8)
    assert json.loads(office.match("--summary", "-").stdout)["semantic_coverage"] == 0
    assert office.links()["S101"]["decision"] == "linked"

    add = SemanticIndex._add
    monkeypatch.setattr(SemanticIndex, "_add", lambda *_: (_ for _ in ()).throw(KeyboardInterrupt))
    office.run("index", expect=1)
    monkeypatch.setattr(SemanticIndex, "_add", add)
    assert len(encoded) == 8
    office.run("index")
    assert len(encoded) == len(set(encoded)) == 20
    assert json.loads(office.match("--summary", "-").stdout)["semantic_coverage"] == 1


def test_an_identifier_finds_a_study_that_words_would_not(crowded):
    write_table(crowded.dump / "id_information.txt", [("nct_id", "id_value"), (BARIATRIC, "2019-004417-28")], "|")
    edit(crowded.dump / "studies.txt", "Weight Loss Surgery in Obese Adolescents", "The GB-7 Cohort")
    write_table(crowded.list, [("Title", "EudraCT"), ("Aspirin for asthma", "EUCTR2019-004417-28-DE")])
    crowded.match()
    assert crowded.sql(f"SELECT sources FROM candidates WHERE nct_id = '{BARIATRIC}'") == [{"sources": ["identifier"]}]
