"""Finding a row again in a list that has been edited, by how it and its twins looked when last seen.

Twins are rows with one title, spelling apart. They are matched together, so that none can take another's place.
"""

import json
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple, Self

from linkage.documents.record import Record
from linkage.text.normalise import fold, one_line
from linkage.text.respelling import is_reworded

_PADDED_NUMBER = re.compile(r"0*(\d+)(?:\.0+)?")
_LAST_NUMBER = re.compile(r"(\d{1,18})\D*$")
_INITIAL = re.compile(r"\b(\w)\w{3}")


class Look(NamedTuple):
    """`cells` are hashes of the row's other values. Headers play no part, so columns may be renamed."""

    own_id: str
    title: str
    cells: frozenset[int] = frozenset()

    @classmethod
    def of(cls, record: Record) -> Self:
        own_id = _own_id(record)
        # A status or a running number changes too easily to tell twins apart.
        passing = {"", own_id, plain_cell(record.status), str(record.row_number), plain_cell(record.title)}
        return cls(own_id, record.title, frozenset(map(_hash, set(map(plain_cell, record.cells.values())) - passing)))


class Sighting(NamedTuple):
    """A row's twins in the list's order, with the row itself at `position`."""

    twins: tuple[Look, ...]
    position: int

    @classmethod
    def from_text(cls, text: str) -> Self | None:
        """The text may have been through a spreadsheet."""
        try:
            position, twins = json.loads(text)
            looks = tuple(Look(str(own_id), str(title), frozenset(cells)) for own_id, title, cells in twins)
            return cls(looks, range(len(looks))[position])
        except (ValueError, TypeError, IndexError):
            return None

    def to_text(self) -> str:
        twins = [(look.own_id, look.title, sorted(look.cells)) for look in self.twins]
        return json.dumps([self.position, twins], separators=(",", ":"))

    @property
    def own(self) -> Look:
        return self.twins[self.position]


class RowFinder:
    """Today's rows. `is_another_trial` judges an old title against a new one."""

    def __init__(self, records: Sequence[Record], is_another_trial: Callable[[str, str], bool]) -> None:
        self.records, self._is_another_trial = records, is_another_trial
        self._looks: dict[str, Look] = {}
        self._matched: dict[tuple[Look, ...], dict[int, Record]] = {}

    def sighting(self, record: Record) -> Sighting:
        twins = self._titled(record.title)
        return Sighting(tuple(map(self._look, twins)), [twin.key for twin in twins].index(record.key))

    def find(self, seen: Sighting) -> Record | None:
        """The one row that can be meant, and is still the same trial."""
        return self._matches(seen).get(seen.position)

    def retitled(self, seen: Sighting) -> Record | None:
        """The row that now has this one's ID and another trial's title, unless a stray twin may be the row."""
        rows, taken = self._by_id.get(seen.own.own_id, []), {row.key for row in self._matches(seen).values()}
        if len(rows) != 1 or any(twin.key not in taken for twin in self._titled(seen.own.title)):
            return None
        return rows[0] if self._is_another_trial(seen.own.title, rows[0].title) else None

    def _matches(self, seen: Sighting) -> dict[int, Record]:
        if seen.twins not in self._matched:
            self._matched[seen.twins] = self._match(seen.twins)
        return self._matched[seen.twins]

    def _match(self, olds: tuple[Look, ...]) -> dict[int, Record]:
        """The likeliest pairs are settled first. Rows that tie are given to nobody, unless order can decide."""
        near = [row for old in olds for row in self._by_id.get(old.own_id, [])]
        near += [row for title in {old.title for old in olds} for row in self._titled(title)]
        rows = sorted({row.key: row for row in near}.values(), key=lambda row: row.row_number)
        news = list(map(self._look, rows))
        if tuple(news) == olds:
            return dict(enumerate(rows))
        free_olds, free_news, found = set(range(len(olds))), set(range(len(news))), {}
        for _, level in groupby(sorted(self._likenesses(olds, news), reverse=True), key=lambda pair: pair[0]):
            pairs = [(old, new) for _, old, new in level if old in free_olds and new in free_news]
            for old, new in _settled(pairs, olds, news):
                found[old] = rows[new]
            free_olds -= {old for old, _ in pairs}
            free_news -= {new for _, new in pairs}
        return found

    def _likenesses(self, olds: Sequence[Look], news: Sequence[Look]) -> list[tuple[tuple[int, ...], int, int]]:
        """An ID outweighs the cells, unless it may be a running number, which an inserted row shifts."""
        kept_ids = {new.own_id for new in news if any(is_reworded(old.title, new.title) for old in olds)}
        may_have_shifted = self._is_numbered and any(old.own_id not in kept_ids for old in olds if old.own_id)
        found: list[tuple[tuple[int, ...], int, int]] = []
        for old_at, old in enumerate(olds):
            for new_at, new in enumerate(news):
                same_id, shared = _have_one_id(old, new), len(old.cells & new.cells)
                changed = min(len(old.cells), len(new.cells)) - shared
                is_twin = is_reworded(old.title, new.title) and changed <= shared + 1
                if (same_id or is_twin) and not self._is_another_trial(old.title, new.title):
                    by_id = same_id and not (may_have_shifted and new.own_id)
                    likeness = by_id and not self._is_numbered, shared + (old.title == new.title), by_id
                    found.append((likeness, old_at, new_at))
        return found

    def _look(self, record: Record) -> Look:
        if record.key not in self._looks:
            self._looks[record.key] = Look.of(record)
        return self._looks[record.key]

    def _titled(self, title: str) -> list[Record]:
        return [row for row in self._by_initials.get(_initials(title), []) if is_reworded(title, row.title)]

    @cached_property
    def _by_initials(self) -> dict[str, list[Record]]:
        return self._grouped(lambda record: _initials(record.title))

    @cached_property
    def _by_id(self) -> dict[str, list[Record]]:
        return {own_id: rows for own_id, rows in self._grouped(_own_id).items() if own_id}

    @cached_property
    def _is_numbered(self) -> bool:
        """Whether the IDs rise by one step throughout, as they do after renumbering."""
        numbers = sorted(int(found[1]) for own_id in self._by_id if (found := _LAST_NUMBER.search(own_id)))
        return len(numbers) == len(self._by_id) and len({high - low for low, high in pairwise(numbers)}) <= 1

    def _grouped(self, key: Callable[[Record], str]) -> dict[str, list[Record]]:
        groups = defaultdict(list)
        for record in self.records:
            groups[key(record)].append(record)
        return dict(groups)


def _settled(pairs: list[tuple[int, int]], olds: Sequence[Look], news: Sequence[Look]) -> list[tuple[int, int]]:
    """Of equally likely pairs, those with no rival, and those between rows that only their order tells apart."""
    choices, claims = defaultdict(list), Counter(new for _, new in pairs)
    for old, new in sorted(pairs):
        choices[old].append(new)
    rivals = defaultdict(list)
    for old, chosen in choices.items():
        rivals[tuple(chosen)].append(old)
    settled: list[tuple[int, int]] = []
    for wanted, wanting in rivals.items():
        alike = len({olds[at] for at in wanting}) == 1, len({news[at] for at in wanted}) == 1
        is_closed = all(claims[new] == len(wanting) for new in wanted)
        if is_closed and (all(alike) or (any(alike) and len(wanting) == len(wanted))):
            settled += zip(wanting, wanted, strict=False)
    return settled


def _have_one_id(old: Look, new: Look) -> bool:
    """An ID is among the other cells while its column is not taken for the ID column."""
    held = [_hash(one.own_id) in other.cells for one, other in ((old, new), (new, old)) if one.own_id]
    return bool(held) and (old.own_id == new.own_id or all(held))


def _own_id(record: Record) -> str:
    """A row with no ID of its own is called by its number."""
    has_one = record.key.startswith("id:") or record.record_id != str(record.row_number)
    return plain_cell(record.record_id) if has_one else ""


def plain_cell(cell: str) -> str:
    """Spreadsheets turn 0041 into 41 or 41.0."""
    text = one_line(cell).lower()
    return number[1] if (number := _PADDED_NUMBER.fullmatch(text)) else text


def _hash(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))


@lru_cache(maxsize=200_000)
def _initials(title: str) -> str:
    """Mended spelling leaves them as they were, so they find a title's twins without comparing every pair."""
    return "".join(_INITIAL.findall(fold(title)))
