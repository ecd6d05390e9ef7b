"""The registry's sites, a city at a time. A study is known here by its position in the registry."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from linkage.institution.names import Name, name_words
from linkage.registries.reader import Registry
from linkage.storage.database import sql


class Site(NamedTuple):
    name: str
    city: str
    studies: np.ndarray
    is_anonymous: bool


def studies_at(sites: Iterable[Site]) -> np.ndarray:
    return np.unique(np.concatenate([np.empty(0, np.int32), *(site.studies for site in sites)]))


class Sites:
    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self._in_city: dict[frozenset[str], list[Site]] = {}

    @cached_property
    def cities(self) -> dict[frozenset[str], dict[str, int]]:
        """Each city's spellings, with the number of studies that use each."""
        found: dict[frozenset[str], dict[str, int]] = defaultdict(dict)
        for row in self._registry.query(sql("registry/cities")).to_pylist():
            found[name_words(row["city"])][row["city"]] = row["studies"]
        return found

    @cached_property
    def studies_with_sites(self) -> int:
        return int(self._registry.query("SELECT count(*) FROM studies WHERE len(sites) > 0")[0][0].as_py())

    def positions(self, nct_ids: Collection[str]) -> np.ndarray:
        return np.searchsorted(self._registry.nct_ids, sorted(nct_ids))

    def in_city(self, city: frozenset[str]) -> list[Site]:
        if city not in self._in_city:
            self._in_city[city] = self._read("city IN (FROM wanted)", self.cities[city])
        return self._in_city[city]

    def called(self, name: Name) -> list[Site]:
        if name.city is None:
            # The start of its longest word, which every spelling has, leaves few sites to read.
            start = max(sorted(name.words), key=len)[:3]
            near = self._read("contains(strip_accents(lower(name || city)).replace('''', ''), (FROM wanted))", [start])
        else:
            near = self.in_city(name.city)
        return [site for site in near if name.fits(site.name, site.city)]

    def _read(self, test: str, wanted: Collection[str]) -> list[Site]:
        found = self._registry.query(f"FROM sites WHERE {test} ORDER BY name, city", wanted)
        studies = [positions.values.to_numpy() for positions in found["positions"]]
        columns = found["name"].to_pylist(), found["city"].to_pylist(), studies, found["is_anonymous"].to_pylist()
        return list(map(Site, *columns))
