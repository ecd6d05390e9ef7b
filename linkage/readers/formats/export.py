"""What the exports of registries and libraries share: a mark, a way to split them, and a table of their fields."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from linkage.errors import InputError
from linkage.readers.formats.format import Source, Turn
from linkage.readers.tables.rows import RawRows, Row
from linkage.text.identifiers import publication_keys

HEAD = 10_000
_ADVICE = "Export it again, or if several were joined, match each as a list of its own."


@dataclass(frozen=True, kw_only=True)
class Export:
    """`fields` gives each column its place in an entry, and `values` finds what an entry has in a place.

    `mark` is near the top of every such file. `entry_start` lets the entries be counted, where a parser might skip one.
    `tidied` puts the text in the form that the parser expects. `originals` gives all of each entry's fields.
    """

    name: str
    mark: str
    entries: Callable[[str], Iterable[Any]]
    values: Callable[[Any, str], Iterable[str]]
    fields: Mapping[str, str]
    entry_start: str = ""
    tidied: Callable[[str], str] = str
    originals: Callable[[str], Iterable[list[tuple[str, str]]]] | None = None
    turn: Turn = Turn.MARKED_TEXT

    def read(self, source: Source) -> RawRows | None:
        if not re.search(self.mark, source.text[:HEAD]):
            return None
        # Files that were joined have a byte-order mark where each began.
        text = self.tidied(source.text.replace("\ufeff", "\n"))
        originals = partial(self.originals, text) if self.originals else None
        return RawRows(
            self._rows(source.path, text), self.name, header_is_first=True, is_export=True, originals=originals
        )

    def _rows(self, source: Path, text: str) -> Iterator[Row]:
        """An entry's line is its place in the file. A place may be several, with " | " between them."""
        yield Row(0, list(self.fields))
        count = 0
        try:
            for count, entry in enumerate(self.entries(text), 1):
                row = Row(count, [self._cell(entry, places) for places in self.fields.values()])
                if not row.filled:
                    raise ValueError(f"Record {count:,} has no title or number")
                yield row
        except (ValueError, SyntaxError, RecursionError) as error:
            raise self._damaged(source, str(error).rstrip(".")) from error
        begun = len(re.findall(self.entry_start, text, re.MULTILINE)) if self.entry_start else count
        if begun != count:
            raise self._damaged(source, f"{begun:,} records begin in it, and {count:,} are whole")

    def _cell(self, entry: Any, places: str) -> str:
        found = (value.strip() for place in places.split(" | ") for value in self.values(entry, place))
        return "\n".join(dict.fromkeys(filter(None, found)))

    def _damaged(self, source: Path, cause: str) -> InputError:
        return InputError(f"{source} is {self.name}, but damaged or cut short. {cause[:300]}. {_ADVICE}")


def tagged_values(entry: Mapping[str, Any], tag: str) -> list[str]:
    """For entries that are dicts, of a text or several."""
    found = entry.get(tag, [])
    return [found] if isinstance(found, str) else found


def tags_and_values(entry: Mapping[str, Any]) -> list[tuple[str, str]]:
    return [(tag, value) for tag in entry for value in tagged_values(entry, tag)]


def pubmed_numbers(accessions: Iterable[str], databases: Iterable[str], notes: Iterable[str]) -> list[str]:
    """An accession number is a PMID only in a record that came from PubMed. In `notes` and links, one is labelled."""
    is_pubmed = re.search(r"(?i)\b(?:pubmed(?! central)|nlm|medline)\b", " ".join(databases))
    accessions = list(accessions)
    own = [number for number in accessions if is_pubmed and re.fullmatch(r"\d{1,8}", number.strip())]
    labelled = sorted(publication_keys(" ".join([*accessions, *notes])))
    return own or [key.removeprefix("PMID:") for key in labelled if key.startswith("PMID:")]
