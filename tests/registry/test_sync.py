import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlparse

import pytest

from tests.helpers import Office, write_dump

FIRST, SECOND, THIRD = "NCT97000013", "NCT97000026", "NCT97000039"
WHOLE = {
    "identificationModule": {
        "nctId": FIRST,
        "briefTitle": 'The "Tulip" study',
        "officialTitle": "Aspirin | placebo",
        "acronym": "TULIP",
        "organization": {"fullName": "Eastmere"},
        "orgStudyIdInfo": {"id": "EM-1"},
        "secondaryIdInfos": [{"id": "2020-001234-56"}],
        "nctIdAliases": ["NCT97000052"],
    },
    "statusModule": {"overallStatus": "RECRUITING", "startDateStruct": {"date": "2024-02"}},
    "sponsorCollaboratorsModule": {"leadSponsor": {"name": "Eastmere"}, "collaborators": [{"name": "Fenwick"}]},
    "descriptionModule": {"briefSummary": "One.\n\nTwo."},
    "conditionsModule": {"conditions": ["Gout"], "keywords": ["urate"]},
    "designModule": {"studyType": "INTERVENTIONAL", "phases": ["PHASE2", "PHASE3"], "enrollmentInfo": {"count": 40}},
    "armsInterventionsModule": {"interventions": [{"name": "Aspirin", "otherNames": ["ASA"]}]},
    "outcomesModule": {"primaryOutcomes": [{"measure": "Pain", "timeFrame": "1 week", "description": "Out of 10"}]},
    "eligibilityModule": {"eligibilityCriteria": "Inclusion Criteria:\n\n* Age \\> 18\n  * Adult"},
    "contactsLocationsModule": {
        "overallOfficials": [{"name": "Study Director"}],
        "locations": [{"facility": "Clinic", "city": "Eastmere"}],
    },
    "referencesModule": {"references": [{"pmid": "123456", "type": "RESULT", "citation": "X. doi: 10.1000/abc."}]},
}
AS_AACT = {
    "studies": "brief_title|official_title|acronym|study_type|overall_status|phase|start_date|enrollment|source\n"
    'The Tulip study|"Aspirin | placebo"|TULIP|INTERVENTIONAL|RECRUITING|PHASE2/PHASE3|2024-02-29|40|Eastmere',
    "id_information": "id_source|id_value\nsecondary_id|2020-001234-56\norg_study_id|EM-1\nnct_alias|NCT97000052",
    "sponsors": "lead_or_collaborator|name\ncollaborator|Fenwick\nlead|Eastmere",
    "brief_summaries": "description\nOne.~Two.",
    "conditions": "name\nGout",
    "keywords": "name\nurate",
    "interventions": "id|name\n77|Aspirin",
    "intervention_other_names": "intervention_id|name\n77|ASA",
    "design_outcomes": "outcome_type|measure|time_frame|description\nprimary|Pain|1 week|Out of 10",
    "eligibilities": 'criteria\n"Inclusion Criteria:~* Age \\> 18~ * Adult"',
    "overall_officials": "name\nStudy Director",
    "facilities": "name|city\nClinic|Eastmere",
    "study_references": "pmid|reference_type|citation\n123456|RESULT|X. doi: 10.1000/abc.",
}


def bare(nct_id, title="A study", **more):
    return {"identificationModule": {"nctId": nct_id, "briefTitle": title, **more}}


class Service(BaseHTTPRequestHandler):
    def do_GET(self):
        url, state = urlparse(self.path), self.server
        query = dict(parse_qsl(url.query))
        if url.path == "/version":
            return self.reply(200, {"dataTimestamp": "2026-02-10T09:00:05"})
        state.requests.append(query | {"at": time.monotonic()})
        number = int(query.get("pageToken", 0))
        fault = state.faults[number].pop(0) if state.faults.get(number) else None
        if fault == "hang":
            return time.sleep(1)
        if fault:
            return self.reply(fault, {}, {"Retry-After": "1"} if fault == 429 else {})
        pages = [state.everything] if query["fields"].endswith("nctId") or "filter.ids" in query else state.pages
        studies = [s for s in pages[number] if s["identificationModule"]["nctId"] in query.get("filter.ids", str(s))]
        more = {"nextPageToken": str(number + 1)} if number + 1 < len(pages) else {}
        self.reply(200, {"studies": [{"protocolSection": study} for study in studies], **more})

    def reply(self, status, content, headers=()):
        self.send_response(status)
        for header in dict(headers).items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(json.dumps(content).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def api(tmp_path):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Service)
    server.requests, server.faults, server.pages = [], {}, [[bare(FIRST)], [], [bare(SECOND)]]
    office = server.office = Office(tmp_path)
    url = f"http://127.0.0.1:{server.server_port}"
    server.sync = lambda *more, expect=0: office.run("sync", "--api-url", url, "--pause", 0, *more, expect=expect)
    server.titles = lambda: {row["nct_id"]: row["brief_title"] for row in office.sql("FROM registry.studies")}
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def test_a_study_is_the_same_from_either_source(api, tmp_path):
    dump = write_dump(tmp_path / "20260201")
    for name, text in AS_AACT.items():
        header, *rows = text.split("\n")
        (dump / f"{name}.txt").write_text("\n".join([f"nct_id|{header}", *(f"{FIRST}|{row}" for row in rows)]) + "\n")
    api.office.run("ingest", "--aact", dump)
    from_dump, api.pages = api.office.sql("FROM registry.studies"), [[WHOLE]]
    assert "0 new, 0 changed" in api.sync().stderr
    assert api.office.sql("FROM registry.studies") == from_dump
    assert from_dump[0]["publications"] == ["DOI:10.1000/abc", "PMID:123456"]
    assert api.requests[0]["query.term"] == "AREA[LastUpdatePostDate]RANGE[2026-01-29,MAX]"


def test_paging_and_the_watermark(api):
    api.sync()
    assert api.titles().keys() == {FIRST, SECOND}
    assert "query.term" not in api.requests[0]
    api.pages = [[bare(SECOND, "Stale"), bare(THIRD)], [bare(SECOND, "Amended")]]
    api.sync()
    assert api.titles() == {FIRST: "A study", SECOND: "Amended", THIRD: "A study"}
    assert [request["query.term"][-15:] for request in api.requests[3:]] == ["2026-02-07,MAX]"] * 2


def test_it_waits_when_asked_and_retries_a_time_out(api):
    api.faults = {0: [429], 2: ["hang", 503]}
    api.sync("--timeout", 0.3)
    assert api.requests[1]["at"] - api.requests[0]["at"] >= 1
    assert len(api.titles()) == 2


@pytest.mark.parametrize(("then", "pages_fetched"), [([], ["2"]), ([400], ["2", None, "1", "2"])])
def test_a_failed_sync_changes_nothing_and_resumes(api, then, pages_fetched):
    api.faults = {2: [500] * 6}
    assert "Run `trial-link sync` again" in api.sync(expect=6).stderr
    assert not (api.office.workspace / "registry.duckdb").exists()
    api.requests, api.faults = [], {2: then}
    api.sync()
    assert [request.get("pageToken") for request in api.requests] == pages_fetched
    assert len(api.titles()) == 2


def test_retired_and_removed_studies_leave(api):
    api.sync()
    api.pages = [[bare(FIRST, nctIdAliases=[SECOND])]]
    api.sync("--allow-shrink")
    assert api.titles().keys() == {FIRST}
    api.pages, api.everything = [[]], [bare(THIRD)]
    api.sync("--find-removed")
    assert api.titles().keys() == {THIRD}
    api.everything = []
    assert "--allow-shrink" in api.sync("--find-removed", expect=5).stderr
