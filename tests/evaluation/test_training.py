import json
import random
import shutil

import pytest
from click.testing import CliRunner

from linkage.judge.model import JudgeModel
from linkage.registries.reader import Registry
from linkage.results.store import rewriting
from linkage.storage.workspace import Workspace
from scripts.measuring import accuracy, judge_training, registry_weights
from scripts.measuring.benchmark_lists import is_for_testing
from scripts.measuring.reranker_training import study_examples
from scripts.measuring.word_changes import WordChanges
from tests.conftest import DISEASES, SMALL_ENCODER, TREATMENTS
from tests.helpers import ROOT, write_table


def terse_rows(office, count):
    """Titles that are right but so short that the shipped model doubts them."""
    return [
        (f"R{at}", nct_id, f"{t} {d} {p} binder tab") for at, (nct_id, (t, d, p)) in enumerate(office.studies.items())
    ][:count]


def test_train_needs_enough_labels(office):
    assert "at least 50 rows" in office.run("train", expect=3).stderr


def test_a_better_model_is_kept_and_used(crowded):
    rows = terse_rows(crowded, 60)
    write_table(crowded.list, [("ID", "Title"), *((name, title) for name, _, title in rows)])
    truth = write_table(crowded.folder / "truth.csv", [("record_id", "nct_id"), *(row[:2] for row in rows)])
    crowded.match()
    result = crowded.run("train", "--truth", truth, "--format", "json")
    loss = next(row for row in json.loads(result.stdout) if row["figure"] == "log loss")
    assert float(loss["trained (cross-validated)"]) < float(loss["shipped"])
    crowded.match()
    before, after = crowded.sql("FROM runs ORDER BY run_id")
    assert (before["decision_model"], after["decision_model"]) == ("shipped", "trained")
    assert after["linked"] > before["linked"]


def test_a_model_that_is_no_better_is_dropped(crowded):
    rows = [(f"R{n}", f"Survey {n} of bicycle helmets among veterans who commute") for n in range(50)]
    write_table(crowded.list, [("ID", "Title"), *rows])
    truth = write_table(crowded.folder / "truth.csv", [("record_id", "nct_id"), *((name, "") for name, _ in rows)])
    crowded.match()
    assert "nothing was changed" in crowded.run("train", "--truth", truth).stderr
    assert not (crowded.workspace / "decision.json").exists()


def test_the_reranker_never_sees_excluded_studies(crowded, tmp_path):
    excluded = {nct_id for nct_id, parts in crowded.studies.items() if parts[1] == "Asthma"}
    with Registry(Workspace(crowded.workspace)) as registry:
        seen = [str(study_examples(registry, 100, left_out)) for left_out in (set(), excluded)]
    assert ["asthma" in text for text in seen] == [True, False]
    arguments = ["--workspace", crowded.workspace, "--output", tmp_path / "weights", "--studies", "10"]
    assert "wording of 10 studies" in CliRunner().invoke(registry_weights.main, list(map(str, arguments))).stderr
    assert (tmp_path / "weights/reranker/adapter_model.safetensors").stat().st_size < 2e6


def test_a_changed_word_is_of_the_same_kind_and_new_to_both_texts(crowded):
    with Registry(Workspace(crowded.workspace)) as registry:
        changes = WordChanges(registry.query("SELECT search_title FROM profiles")[0].to_pylist(), registry.lexicon)
    two = "aspirin or lithium against gout", "aspirin for gout in women"
    made = {changes.of(*two, random.Random(seed)) for seed in range(60)}
    assert {old for old, _ in made} == {"aspirin", "gout"}
    assert all(new.title() in (TREATMENTS if old == "aspirin" else DISEASES) for old, new in made)
    assert not {new for _, new in made} & {"aspirin", "lithium", "gout"}


def test_a_weakly_confirmed_id_is_no_label(crowded):
    rows = terse_rows(crowded, 3)
    write_table(crowded.list, [("ID", "NCT ID", "Title"), *rows])
    crowded.match()
    for weak, labels in ((0.97, 3), (0.9, 2)):
        with rewriting(Workspace(crowded.workspace)) as results:
            results.connection.execute(
                "UPDATE store.verdicts SET decision = 'linked', probability_with_id = if(best_nct_id = ?, ?, 0.99)",
                [rows[0][1], weak],
            )
        assert f"there are {labels}." in crowded.run("train", expect=3).stderr


@pytest.mark.slow
def test_one_command_fills_the_accuracy_page(crowded, tmp_path, monkeypatch):
    monkeypatch.setattr(judge_training, "_COPIED_TITLES", 5)
    monkeypatch.setattr(accuracy, "_MINIMAL_PAIRS", 10)
    monkeypatch.setattr(accuracy, "_ENCODERS", [SMALL_ENCODER])
    rows = terse_rows(crowded, 50)
    lists = {
        "trials": rows[:40],
        "publications": rows[40:],
        "unregistered": [(f"U{n}", "", f"Zinc for hiccups {n}") for n in range(10)],
    }
    for name, own in (lists | {"export": lists["trials"]}).items():
        write_table(
            tmp_path / f"{name}.{'txt' if name == 'export' else 'csv'}", [("ID", "Title"), *((r[0], r[2]) for r in own)]
        )
        header = ("record_id", "nct_id", "registered_as", "nct_cell", "clean_title")
        write_table(tmp_path / f"{name}.truth.csv", [header, *((r[0], r[1], r[1], "missing", r[2]) for r in own)])
    declared = [(r[0], rows[at - at % 2][1], r[2]) for at, r in enumerate(lists["trials"])]
    write_table(tmp_path / "ids.csv", [("ID", "NCT ID", "Title"), *declared])
    cells = ((r[0], r[1], ("valid", "wrong")[at % 2]) for at, r in enumerate(lists["trials"]))
    write_table(tmp_path / "ids.truth.csv", [("record_id", "nct_id", "nct_cell"), *cells])
    page = shutil.copy(ROOT / "docs/accuracy.md", tmp_path / "accuracy.md")
    arguments = [tmp_path, "--workspace", crowded.workspace, "--page", page]
    write_table(
        tmp_path / "papers.csv", [("ID", "Title", "Abstract", "Journal"), *((r[0], r[2], r[2], "Trials") for r in rows)]
    )
    write_table(
        tmp_path / "papers.truth.csv", [("record_id", "nct_id", "registered_as"), *((*r[:2], r[1]) for r in rows)]
    )
    training = [*arguments, "--output", tmp_path / "model.json"]
    CliRunner().invoke(judge_training.main, list(map(str, training)), catch_exceptions=False)
    CliRunner().invoke(accuracy.main, list(map(str, arguments)), catch_exceptions=False)
    text = page.read_text()
    tested = sum(is_for_testing(nct_id) for _, nct_id, _ in lists["trials"])
    assert 5 < tested < 20
    assert f"| `missing` | {tested} | {tested} |" in text
    assert "| 2,001 |" in text
    assert "| BM25 over stems | 1.000 |" in text
    assert JudgeModel.load(tmp_path / "model.json").registry_size == 2001
