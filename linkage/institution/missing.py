"""The open studies that name the institution as a site. The view `missing_trials` takes away those on the list."""

from typing import Any

from linkage.institution.names import Institution
from linkage.registries.reader import Registry

_OPEN = ("RECRUITING", "NOT_YET_RECRUITING", "ENROLLING_BY_INVITATION", "AVAILABLE")
_COLUMNS = "nct_id short_title title status phase sponsor conditions investigators places site_investigators"


def open_studies(institution: Institution, registry: Registry) -> list[dict[str, Any]]:
    """Rows of store.site_studies."""
    statuses = registry.studies(institution.studies, ("nct_id", "status")).values()
    rows = []
    for study in registry.studies([one.nct_id for one in statuses if one.status in _OPEN], _COLUMNS.split()).values():
        places = sorted(institution.places_in(study), key=lambda place: place.status not in _OPEN)
        names = {place.name for place in places}
        people = [one.name for one in study.site_investigators if one.site in names]
        is_its_own = study.sponsor in institution.sponsors or len(places) == len(study.places)
        rows.append(
            {
                "nct_id": study.nct_id,
                "title": study.name,
                "status": study.status,
                "site": places[0].name or None if places else None,
                "site_status": places[0].status if places else None,
                "investigator": "; ".join(dict.fromkeys(people or study.investigators * is_its_own)) or None,
                "conditions": "; ".join(study.conditions) or None,
                "phase": study.phase or None,
                "sponsor": study.sponsor or None,
            }
        )
    return sorted(rows, key=lambda row: row["nct_id"])
