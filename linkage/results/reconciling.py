"""Each linked row beside its study: what the two disagree on, and how the study stands at the list's own site."""

import json
from collections.abc import Mapping, Sequence

from linkage.discrepancies.finding import Link, Office, discrepancies
from linkage.documents.record import Record
from linkage.registries.reader import Registry
from linkage.results.store import Results
from linkage.results.stored_rows import Row

_FIELDS = """nct_id status phase sponsor collaborators enrollment start_date investigators places
    site_investigators""".split()


def reconcile(
    results: Results, registry: Registry, name: str, records: Sequence[Record], verdicts: Mapping[str, Row]
) -> list[Row]:
    """Stores the discrepancies of the rows that have one of these `verdicts`, and returns those with their sites."""
    linked = {key: row["nct_id"] for key, row in verdicts.items() if row["nct_id"]}
    studies, office = registry.studies(set(linked.values()), _FIELDS), _office(results, name)
    links = {one.key: Link(one, studies[linked[one.key]], office) for one in records if linked.get(one.key) in studies}
    found = [
        {"record_key": key, "nct_id": link.study.nct_id, **one._asdict()}
        for key, link in links.items()
        for one in discrepancies(link)
    ]
    results.delete("discrepancies", name, verdicts)
    results.insert("discrepancies", found, list_name=name)
    return [row | (_at_site(links[key]) if key in links else {}) for key, row in verdicts.items()]


def _at_site(link: Link) -> Row:
    site = link.places[0].name if link.places else None
    return {"site": site, "site_status": link.site_status, "is_open_here": link.is_open_here}


def _office(results: Results, name: str) -> Office:
    sites = results.rows("FROM store.sites WHERE list_name = ?", name)
    sponsors = results.frame("SELECT name FROM store.institution WHERE list_name = ? AND kind = 'sponsor'", name)
    return Office(
        json.loads((results.latest_run(name) or {})["mapping"]),
        {(one["name"], one["city"]) for one in sites if one["is_own"]},
        {(one["name"], one["city"]) for one in sites if not one["is_own"]},
        set(sponsors["name"]),
    )
