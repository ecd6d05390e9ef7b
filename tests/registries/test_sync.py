import json
import shutil
import threading
import time
from datetime import date, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlparse

import pytest

from linkage.registries.sync import due_for_refresh
from tests.helpers import Office
from tests.registries.one_study import FIRST, SECOND, THIRD, WHOLE, bare, write_as_aact


class Service(BaseHTTPRequestHandler):
    def do_GET(self):
        url, state = urlparse(self.path), self.server
        query = dict(parse_qsl(url.query))
        if url.path == "/version":
            return self.reply(200, {"dataTimestamp": f"{state.today}T09:00:05"})
        state.requests.append(query | {"at": time.monotonic()})
        number = int(query.get("pageToken", 0))
        fault = state.faults[number].pop(0) if state.faults.get(number) else None
        if fault == "hang":
            return time.sleep(1)
        if fault == "cut":
            self.send_response(200)
            self.send_header("Content-Length", "5000")
            self.end_headers()
            return self.wfile.write(b'{"studies": [')
        if fault == "busy":
            return self.reply(429, "Too many requests")
        if fault:
            return self.reply(
                fault, "Not so: <style>b {}</style><b>fields</b>", {"Retry-After": "1"} if fault == 429 else {}
            )
        pages = [state.everything] if query["fields"].endswith("nctId") or "filter.ids" in query else state.pages
        studies = [s for s in pages[number] if s["identificationModule"]["nctId"] in query.get("filter.ids", str(s))]
        more = {"nextPageToken": str(number + 1)} if number + 1 < len(pages) else {}
        more |= {"totalCount": sum(map(len, pages))} if query.get("countTotal") == "true" and not number else {}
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
    server.today, server.everything = date(2026, 2, 10), []
    office = server.office = Office(tmp_path)
    url = f"http://127.0.0.1:{server.server_port}"
    server.sync = lambda *more, expect=0: office.run("sync", "--api-url", url, "--pause", 0, *more, expect=expect)
    server.titles = lambda: {row["nct_id"]: row["brief_title"] for row in office.sql("FROM registry.studies")}
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def test_a_study_is_the_same_from_either_source(api, tmp_path):
    api.office.run("ingest", "--aact", write_as_aact(tmp_path / "20260201"))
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


def test_a_cut_reply_and_a_long_limit_are_waited_out(api, monkeypatch):
    waits, api.faults = [], {0: ["cut", "cut"], 2: ["busy"] * 10}
    monkeypatch.setattr("time.sleep", waits.append)
    api.sync("--pause", 1.2)
    assert len(api.titles()) == 2
    assert sum(waits) > 8 * 60


@pytest.mark.parametrize(("then", "pages_fetched"), [([], ["2"]), ([400], ["2", None, "1", "2"])])
def test_a_failed_sync_changes_nothing_and_resumes(api, then, pages_fetched):
    api.faults = {2: [500] * 11}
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


def test_every_study_is_refreshed_within_a_round():
    ids, start = [f"NCT97{number:06}" for number in range(2_800)], date(2026, 2, 10)
    days = [due_for_refresh(ids, start + timedelta(n), start + timedelta(n + 1)) for n in range(28)]
    assert sorted(nct_id for day in days for nct_id in day) == ids
    assert max(map(len, days)) < 140
    assert due_for_refresh(ids, start, start + timedelta(3)) == days[0] | days[1] | days[2]
    assert not due_for_refresh(ids, start, start)


def test_changes_with_no_new_date_and_removals_are_found(api):
    api.pages = [[bare(f"NCT97{number:06}") for number in range(30)]]
    api.sync()
    api.pages, api.everything = [[]], [bare(f"NCT97{number:06}", "Derived") for number in range(1, 30)]
    api.today += timedelta(28)
    assert "0 new, 29 changed, 1 removed" in api.sync().stderr
    api.everything, api.today = [], api.today + timedelta(20)
    assert "did not send" in api.sync(expect=5).stderr
    api.everything = [bare(f"NCT97{number:06}", "Derived") for number in range(1, 30)]
    assert "29 studies (0 new, 0 changed, 0 removed)" in api.sync().stderr
    api.everything, api.today = [], api.today + timedelta(5)
    assert "did not send" in api.sync(expect=5).stderr


@pytest.mark.parametrize(("status", "advice"), [(400, "--api-url"), (403, "format=json.zip")])
def test_a_refusal_gives_the_servers_reason(api, status, advice):
    api.faults = {0: [status]}
    message = api.sync(expect=6).stderr
    assert "Not so: fields" in message and advice in message and "again later" not in message


def test_the_disk_is_checked_before_the_second_page(api, tmp_path, monkeypatch):
    usage = shutil.disk_usage(tmp_path)
    monkeypatch.setattr("shutil.disk_usage", lambda _: usage._replace(free=20_000))
    assert "free space" in api.sync(expect=7).stderr
    assert len(api.requests) == 1
