"""ClinicalTrials.gov's own downloads: a file for each study, as in the bulk zip, or arrays of studies."""

import codecs
import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import ijson
import msgspec

from linkage.errors import InputError
from linkage.progress import progress
from linkage.registries.json_studies import NotAStudyError, stage_studies
from linkage.registries.package import Package
from linkage.storage.database import Connection

log = logging.getLogger(__name__)

_HEAD = 1_000
_LARGEST_OBJECT = 200_000_000


class JsonFiles:
    # Most of a study's JSON is results and derived terms, which are not kept.
    DISK_PER_BYTE = 0.7

    def __init__(self, package: Package) -> None:
        self._package, self._reading = package, ""
        self.members = [one for one in package.members if one.name.lower().endswith(".json")]

    @contextmanager
    def staged(self, connection: Connection, folder: Path) -> Iterator[None]:
        try:
            studies, repeats = stage_studies(connection, folder, self._studies())
        except NotAStudyError as error:
            raise InputError(f"{self._reading} has {error}. Is it a JSON download from ClinicalTrials.gov?") from error
        except (msgspec.DecodeError, UnicodeDecodeError, ijson.JSONError) as error:
            cause = str(error).splitlines()[0]
            raise InputError(f"{self._reading} is damaged or cut short: {cause}. Download it again.") from error
        if not studies:
            raise InputError(f"{self._package.path} has no studies.")
        if repeats:
            log.warning("%s studies are there more than once. The file whose name sorts last counts.", f"{repeats:,}")
        yield

    def _studies(self) -> Iterator[Any]:
        with progress("Reading files", len(self.members)) as advance:
            for member in reversed(self.members):
                self._reading = str(self._package.on_disk(member) or f"{member.name} in {self._package.path}")
                with self._package.open(member) as file:
                    yield from self._studies_in(file, member.size)
                advance(1)

    def _studies_in(self, file: IO[bytes], size: int) -> Iterable[Any]:
        """An array is streamed. One study, or a page of the API, is parsed whole, which is several times as fast."""
        head = file.read(_HEAD)
        plain = head.removeprefix(codecs.BOM_UTF8)
        if plain.lstrip().startswith(b"["):
            file.seek(len(head) - len(plain))
            return ijson.items(file, "item", use_float=True)
        if size > _LARGEST_OBJECT:
            raise InputError(f"{self._reading} is over {_LARGEST_OBJECT // 10**6} MB, so it must be an array.")
        content = msgspec.json.decode(plain + file.read())
        is_page = isinstance(content, dict) and isinstance(content.get("studies"), list)
        return content["studies"] if is_page else [content]
