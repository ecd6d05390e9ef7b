import json

import numpy as np
import pytest
from click.testing import CliRunner

from linkage.evaluation.outcome_measures import Resources, measures
from scripts.measuring import speed
from scripts.measuring.simulated_dump import grow
from tests.conftest import DISEASES, SMALL_ENCODER
from tests.helpers import DEMO_DUMP, Office, read_csv, run, write_table


def test_compare_models_skips_one_that_cannot_be_loaded(crowded, tmp_path):
    rows = [(n, f"{t} for {d} in {p}") for n, (t, d, p) in crowded.studies.items()][:12]
    rows += [("", f"Knitting against {disease}") for disease in DISEASES[:12]]
    write_table(crowded.list, [("Title",), *((title,) for _, title in rows)])
    truth = write_table(
        tmp_path / "truth.csv", [("record_id", "nct_id"), *enumerate((nct_id for nct_id, _ in rows), 1)]
    )
    (tmp_path / "empty").mkdir()
    models = ("--model", SMALL_ENCODER, "--model", tmp_path / "empty")
    crowded.run("compare-models", "--input", crowded.list, "--truth", truth, *models, "--output", tmp_path / "out")
    reranker, encoder, absent = read_csv(tmp_path / "out/comparison.csv")
    assert (reranker["pairs"], absent["field"]) == ("24", "not loaded")
    assert min(float(row["median_difference"]) for row in (reranker, encoder)) > 0.1
    assert (tmp_path / "out/titles.png").read_bytes().startswith(b"\x89PNG")


def test_the_outcome_comparison_reports_what_did_not_run(tmp_path):
    rows = [(f"{d} severity", f"severity of {d}", 1, d) for d in DISEASES] + [
        (f"{d} relapse", "hospital cost", 0, d) for d in DISEASES
    ]
    pairs = write_table(tmp_path / "pairs.tsv", [("text_a", "text_b", "label", "group"), *rows], "\t")
    result = run(
        "outcomes",
        "evaluate",
        "--pairs",
        pairs,
        "--test",
        pairs,
        "--wordnet",
        tmp_path,
        "--vectors",
        "absent",
        "--format",
        "json",
    )
    found = {(row["data"], row["method"]): row["f1"] for row in json.loads(result.stdout)}
    assert (
        found["pairs, folds by group", "stems"]
        == found["pairs, random folds", "random forest"]
        == found["pairs", "trial-link"]
        == 1
    )
    assert found["pairs, random folds", "WordNet: wup (not run)"] is None


def test_wordnet_knows_synonyms_that_stems_do_not(wordnet):
    known = measures(["tumor size", "neoplasm size", "hospital cost"], Resources(wordnet, "absent"))
    assert np.allclose([known[name]("tumor", "neoplasm") for name in ("stems", "WordNet: path")], [0, 1])


def test_a_grown_dump_changes_by_the_share_asked(tmp_path):
    for name, share in (("first", 0), ("next", 0.1)):
        grow(DEMO_DUMP, tmp_path / name, 1000, share)
        Office(tmp_path).run("ingest", "--aact", tmp_path / name)
    (snapshot,) = Office(tmp_path).sql("FROM snapshot")
    assert (snapshot["studies"], snapshot["added"]) == (1000, 0)
    assert 70 < snapshot["changed"] < 130


@pytest.mark.slow
def test_the_benchmark_runs_on_a_small_scale(matched_demo, tmp_path, monkeypatch):
    monkeypatch.setenv("TRIAL_LINK_ENCODER", SMALL_ENCODER)
    monkeypatch.setattr(speed, "DEFAULT_ENCODER", SMALL_ENCODER)
    source = write_table(
        tmp_path / "list.csv", [("Title",), *((row["title"],) for row in read_csv(matched_demo.output))]
    )
    arguments = [
        DEMO_DUMP,
        "--list",
        source,
        "--folder",
        tmp_path / "run",
        "--studies",
        "120",
        "--rows",
        "10",
        "--index",
    ]
    table = CliRunner().invoke(speed.main, list(map(str, arguments)), catch_exceptions=False).stdout
    assert "120 studies (simulated" in table
    assert "| 10 of 10 |" in table
    assert "the same output" in table
    assert "with a full index" in table
