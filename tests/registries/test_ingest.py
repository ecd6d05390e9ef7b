import shutil
from datetime import date
from pathlib import Path

import pytest

from linkage.documents.document import OtherName
from linkage.errors import InputError, StorageError, SuspiciousDataError
from linkage.registries.build import ingest
from linkage.registries.reader import Registry
from linkage.storage.database import scratch, value
from linkage.storage.workspace import Workspace
from tests.helpers import DEMO_DUMP, HIP, VELOTINIB, append, drop_lines, edit, run, write_dump

NCT = "NCT97000013"


@pytest.fixture
def space(tmp_path):
    return Workspace(tmp_path / "workspace", create=True)


def study_in(space, nct_id=NCT):
    with Registry(space) as registry:
        return registry.studies([nct_id])[nct_id]


def zipped(tmp_path, name="20260301_export_ctgov"):
    return Path(shutil.make_archive(tmp_path / name, "zip", DEMO_DUMP))


def test_a_zip_and_its_folder_give_one_registry(space, tmp_path):
    from_folder, from_zip = ingest(space, DEMO_DUMP), ingest(space, zipped(tmp_path))
    assert from_zip.fingerprint == from_folder.fingerprint
    assert (from_zip.studies, from_zip.changed) == (20, 0)
    assert (from_folder.snapshot_date, from_zip.snapshot_date) == (date(2026, 1, 5), date(2026, 3, 1))
    with Registry(space) as registry:
        assert registry.current_ids(["NCT98004521", VELOTINIB, NCT]) == {"NCT98004521": HIP, VELOTINIB: VELOTINIB}
        assert registry.lexicon.terms("QX-4417") == ["velotinib"]


def test_the_2021_form_reads_as_todays(space, tmp_path):
    header = ("nct_id", "brief_title", "official_title", "overall_status", "phase", "study_type")
    old = write_dump(
        tmp_path / "old",
        studies=[
            header,
            (NCT, "A", "", "Active, not recruiting", "Phase 1/Phase 2", "Observational [Patient Registry]"),
        ],
        id_information=[
            ("id", "nct_id", "id_type", "id_value"),
            (1, NCT, "nct_alias", "NCT97000026"),
            (2, NCT, "org_study_id", "X-1"),
        ],
    )
    ingest(space, old)
    study = study_in(space)
    assert (study.status, study.phase, study.study_type) == ("ACTIVE_NOT_RECRUITING", "PHASE1/PHASE2", "OBSERVATIONAL")
    assert study.identifiers == ("X-1",)
    with Registry(space) as registry:
        assert registry.current_ids({"NCT97000026"}) == {"NCT97000026": NCT}


def test_the_dialect(space, tmp_path):
    plain = [(f"NCT96{number:06}", "Plain", "", "") for number in range(30_000)]
    dump = write_dump(
        tmp_path / "dump",
        studies=[
            ("nct_id", "brief_title", "official_title", "phase"),
            *plain,
            (NCT, "This | that", "6~35 Months", "NA"),
        ],
        eligibilities=[("nct_id", "criteria"), (NCT, "* Age \\> 18~* \\~5 mg\r~* a\\b|c")],
        design_outcomes=[
            ("nct_id", "outcome_type", "measure", "time_frame", "description"),
            (NCT, "primary", "Pain", "Up to ~14 days", "One.~Two."),
        ],
    )
    ingest(space, dump)
    study = study_in(space)
    assert (study.short_title, study.title, study.phase) == ("This | that", "6~35 Months", "NA")
    assert (study.outcomes[0].time_frame, study.outcomes[0].description) == ("Up to ~14 days", "One. Two.")
    assert study.criteria == "* Age > 18\n* ~5 mg\n* a\\b|c"


def test_a_withheld_title_is_not_matched_on(space, tmp_path):
    title = "[Trial of device that is not approved or cleared by the U.S. FDA]"
    ingest(
        space, write_dump(tmp_path / "dump", studies=[("nct_id", "brief_title", "official_title"), (NCT, title, title)])
    )
    assert study_in(space).titles == []


def test_only_content_counts_as_change(space, tmp_path):
    dump = shutil.copytree(DEMO_DUMP, tmp_path / "dump")
    ingest(space, dump)
    header, *rows = (dump / "design_outcomes.txt").read_text().splitlines()
    (dump / "design_outcomes.txt").write_text("\n".join([header, *("9" + row for row in reversed(rows))]) + "\n")
    edit(dump / "studies.txt", "2026-01-05", "2026-01-06")
    edit(dump / "eligibilities.txt", "Hearing loss", "Deafness")
    snapshot = ingest(space, dump)
    assert (snapshot.added, snapshot.changed, snapshot.removed) == (0, 1, 0)


def truncated(tmp_path, dump):
    path = zipped(tmp_path)
    path.write_bytes(path.read_bytes()[:-300])
    return path


def postgres(tmp_path, dump):
    (tmp_path / "pg").mkdir()
    (tmp_path / "pg" / "postgres.dmp").write_bytes(b"PGDMP")
    return Path(shutil.make_archive(tmp_path / "pg", "zip", tmp_path / "pg"))


@pytest.mark.parametrize(
    ("spoil", "error", "cause"),
    [
        (truncated, InputError, "truncated"),
        (postgres, InputError, "PostgreSQL"),
        (lambda _, dump: edit(dump / "studies.txt", "brief_title", "name"), InputError, "no column brief_title"),
        (lambda _, dump: append(dump / "studies.txt", "NCT98999990|Cut sh"), InputError, "cut short"),
        (lambda _, dump: append(dump / "studies.txt", HIP + "|Again" + "|" * 9), InputError, "more than once"),
        (lambda _, dump: (dump / "studies.txt").unlink(), InputError, "no studies.txt"),
        (lambda _, dump: (dump / "eligibilities.txt").unlink(), SuspiciousDataError, "0 studies with criteria"),
    ],
)
def test_a_bad_dump_is_named_and_the_registry_stays(space, tmp_path, spoil, error, cause):
    ingest(space, DEMO_DUMP)
    before, dump = space.registry.read_bytes(), shutil.copytree(DEMO_DUMP, tmp_path / "dump")
    with pytest.raises(error, match=cause):
        ingest(space, spoil(tmp_path, dump) or dump)
    assert space.registry.read_bytes() == before
    assert not list(space.folder.glob(".*.draft"))


def test_a_drug_is_no_name_for_the_one_that_it_is_given_with(space, tmp_path):
    ids = [f"NCT9700000{number}" for number in range(9)]
    both = [(f"{n}{at}", n, drug) for n in ids[:4] for at, drug in enumerate(("Bendamustine", "Rituximab"))]
    dump = write_dump(
        tmp_path / "dump",
        studies=[("nct_id", "brief_title", "official_title"), *((n, "Lymphoma", "") for n in ids)],
        interventions=[("id", "nct_id", "name"), *both, *((n, n, "Rituxan") for n in ids[4:])],
        intervention_other_names=[
            ("nct_id", "intervention_id", "name"),
            *((n, f"{n}0", "Treanda") for n in ids[:3]),
            *((n, "", "Rituxan") for n in ids[:4]),
        ],
    )
    ingest(space, dump)
    with Registry(space) as registry:
        assert registry.lexicon.terms("Treanda, bendamustine") == ["bendamustin", "bendamustin"]


def every_table(space):
    with Registry(space) as registry:
        names = set(registry.query("SHOW TABLES")[0].to_pylist()) - {"snapshot", "sources", "profiles", "postings"}
        tables = {name: registry.query(f"FROM {name} ORDER BY ALL").to_pylist() for name in names}
        tables["postings"] = registry.query(
            "SELECT term, in_title, list_sort(positions) FROM postings ORDER BY ALL"
        ).to_pylist()
        return tables | {
            "profiles": registry.query("SELECT nct_id, titles, vector FROM profiles ORDER BY 1").to_pylist()
        }


def test_an_updated_registry_equals_a_fresh_one(space, tmp_path):
    dump = shutil.copytree(DEMO_DUMP, tmp_path / "dump")
    ingest(space, dump)
    edit(dump / "studies.txt", "Velotinib", "Zorafenib")
    edit(dump / "conditions.txt", "Breast", "Mammary")
    append(dump / "studies.txt", f"{NCT}|Tea for Gout" + "|" * 9)
    drop_lines(dump / "studies.txt", HIP)
    for source in (dump, DEMO_DUMP):
        updated = ingest(space, source, allow_shrink=True)
        fresh = Workspace(tmp_path / f"fresh-{source.name}", create=True)
        assert ingest(fresh, source).fingerprint == updated.fingerprint
        assert (updated.added, updated.removed) == (1, 1)
        assert every_table(space) == every_table(fresh)


def test_a_name_that_moves_to_another_drug_is_a_change(space, tmp_path):
    for number, owner in enumerate((1, 2)):
        dump = write_dump(
            tmp_path / f"dump{number}",
            studies=[("nct_id", "brief_title", "official_title"), (NCT, "Gout", "")],
            interventions=[("id", "nct_id", "name"), (1, NCT, "Aspirin"), (2, NCT, "Colchicine")],
            intervention_other_names=[("nct_id", "intervention_id", "name"), (NCT, owner, "Colcrys")],
        )
        ingest(space, dump)
    assert study_in(space).other_names == (OtherName("Colchicine", "Colcrys"),)


@pytest.mark.parametrize(("megabytes", "threads"), [("", 8), ("9600", 32)])
def test_memory_and_threads_are_sized_together(space, monkeypatch, megabytes, threads):
    monkeypatch.setattr("linkage.storage.database.cores", lambda: 32)
    monkeypatch.setenv("TRIAL_LINK_MEMORY_MB", megabytes)
    with scratch() as connection:
        assert value(connection, "SELECT current_setting('threads')") == threads
    assert ingest(space, DEMO_DUMP).studies == 20


def test_running_out_of_memory_is_named(space, tmp_path, monkeypatch):
    ingest(space, DEMO_DUMP)
    monkeypatch.setenv("TRIAL_LINK_MEMORY_MB", "2")
    failed = run("ingest", "--registry", zipped(tmp_path), "--workspace", space.folder, expect=7)
    assert "TRIAL_LINK_MEMORY_MB=4" in failed.stderr
    monkeypatch.undo()
    assert study_in(space, HIP).nct_id == HIP


def test_the_disk_is_checked_first(space, monkeypatch):
    usage = shutil.disk_usage(space.folder)
    monkeypatch.setattr("shutil.disk_usage", lambda _: usage._replace(free=1_000))
    with pytest.raises(StorageError, match="free space"):
        ingest(space, DEMO_DUMP)


def test_with_no_registry_match_names_the_command(tmp_path):
    failed = run("match", "--input", DEMO_DUMP.with_name("list.txt"), "--workspace", tmp_path / "new", expect=3)
    assert f"`trial-link sync --workspace {tmp_path / 'new'}`" in failed.stderr


@pytest.mark.parametrize("name", ["phase=3", "nct_id=x", "copy[1]", "all*"])
def test_a_path_is_no_pattern_and_no_partition(space, tmp_path, name):
    for decoy in ("copy1", "all the others"):
        write_dump(tmp_path / decoy, studies=[("nct_id", "brief_title", "official_title"), (NCT, "Decoy", "")])
    odd = Workspace(tmp_path / f"{name}-too" / "workspace", create=True)
    assert ingest(odd, shutil.copytree(DEMO_DUMP, tmp_path / name)).fingerprint == ingest(space, DEMO_DUMP).fingerprint


def test_a_row_with_a_cell_too_many_costs_only_that_row(space, tmp_path):
    dump = shutil.copytree(DEMO_DUMP, tmp_path / "dump")
    ingest(space, dump)
    before = study_in(space, HIP)
    edit(dump / "studies.txt", f"\n{HIP}|", f"\n{HIP}|stray|")
    append(dump / "conditions.txt", f"98|{VELOTINIB}|Gout|Acne|gout|acne", f"99|{VELOTINIB}|Asthma")
    said = run("ingest", "--aact", dump, "--workspace", space.folder).stderr
    assert "too many cells are left out (2)" in said and HIP in said
    assert study_in(space, HIP) == before
    assert set(study_in(space, VELOTINIB).conditions) & {"Gout", "Asthma"} == {"Asthma"}


def test_every_markdown_escape_is_dropped(space, tmp_path):
    studies = [("nct_id", "brief_title", "official_title"), (NCT, "Tea", "")]
    criteria = [("nct_id", "criteria"), (NCT, r"1\. Age \>= 18~\- CD4\+ \(any\) \~5")]
    ingest(space, write_dump(tmp_path / "dump", studies=studies, eligibilities=criteria))
    assert study_in(space).criteria == "1. Age >= 18\n- CD4+ (any) ~5"
