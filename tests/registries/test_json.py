import json
import shutil
from datetime import date
from pathlib import Path

import pytest

from linkage.documents.document import SiteInvestigator
from linkage.errors import InputError
from linkage.registries.build import ingest
from linkage.registries.reader import Registry
from linkage.storage.workspace import Workspace
from tests.registries.one_study import FIRST, SECOND, WHOLE, bare, write_as_aact

STUDY = {"protocolSection": WHOLE, "hasResults": False}


def written(path, content, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content), encoding)
    return path


def folder(tmp_path):
    written(tmp_path / "bulk" / "__MACOSX" / f"._{FIRST}.json", "\0")
    return written(tmp_path / "bulk" / "13" / f"{FIRST}.json", STUDY).parent.parent


def ingested(tmp_path, source, name="json"):
    space = Workspace(tmp_path / name, create=True)
    ingest(space, source)
    with Registry(space) as registry:
        return registry.studies(registry.nct_ids.tolist())


@pytest.mark.parametrize("make", [folder, lambda tmp: Path(shutil.make_archive(tmp / "ctg", "zip", folder(tmp)))])
def test_the_bulk_download_gives_the_same_study_as_aact(tmp_path, make):
    found = ingested(tmp_path, make(tmp_path))
    assert found == ingested(tmp_path, write_as_aact(tmp_path / "flat"), "aact")
    study = found[FIRST]
    assert (study.arms, study.sex, study.youngest_years, study.oldest_years) == (("Low dose",), "FEMALE", 0.5, 40)
    assert study.site_investigators == (SiteInvestigator("Clinic", "Site Lead"),)


@pytest.mark.parametrize("content", [[STUDY], {"studies": [STUDY], "nextPageToken": "x"}])
def test_so_does_an_array_or_a_page(tmp_path, content):
    found = ingested(tmp_path, written(tmp_path / "ctg-studies.json", content, "utf-8-sig"))
    assert found == ingested(tmp_path, folder(tmp_path), "bulk-space")


def test_the_newest_update_dates_it_and_a_repeat_counts_once(tmp_path):
    for name, day in (("a", "2026-01-03"), ("b", "2026-03-04")):
        status = {"statusModule": {"lastUpdatePostDateStruct": {"date": day}}}
        written(tmp_path / "parts" / f"{name}.json", [{"protocolSection": bare(SECOND, name) | status}])
    snapshot = ingest(Workspace(tmp_path / "space", create=True), tmp_path / "parts")
    assert (snapshot.studies, snapshot.snapshot_date) == (1, date(2026, 3, 4))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (json.dumps([STUDY, STUDY])[:-90], "damaged or cut short"),
        ([STUDY, {"title": "Tea"}], "no NCT ID"),
        ([{"protocolSection": WHOLE | {"conditionsModule": ["Gout"]}}], f"{FIRST}, that is not in the shape"),
        ([], "has no studies"),
    ],
    ids=["cut", "no-id", "shape", "empty"],
)
def test_bad_json_is_named(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause):
        ingested(tmp_path, written(tmp_path / "ctg-studies.json", content))
