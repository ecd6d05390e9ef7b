"""A download of the registry: AACT's flat files, or ClinicalTrials.gov's own JSON."""

import re
from contextlib import AbstractContextManager, suppress
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Self

from linkage.errors import InputError
from linkage.registries.flat_files import FlatFiles
from linkage.registries.json_files import JsonFiles
from linkage.registries.package import Package
from linkage.storage.database import Connection, value
from linkage.text.normalise import digest


class Dump:
    def __init__(self, path: Path) -> None:
        self.path, self._package = path, Package(path)
        flat = FlatFiles(self._package)
        self._files = flat if flat.members else JsonFiles(self._package)
        if not self._files.members:
            self._package.close()
            raise self._neither()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._package.close()

    @cached_property
    def key(self) -> str:
        """Tells one dump from another without reading it."""
        return digest(*self._files.members)

    @property
    def saved_on(self) -> date:
        return self._package.date_of(self._files.members[0])

    @property
    def disk_needed(self) -> float:
        return self._files.DISK_PER_BYTE * sum(member.size for member in self._files.members)

    def staged(self, connection: Connection, folder: Path) -> AbstractContextManager[None]:
        """Also makes a table `unread_studies`, of those that the dump has in a row that cannot be read."""
        connection.execute("CREATE TEMP TABLE unread_studies (nct_id VARCHAR)")
        return self._files.staged(connection, folder)

    def snapshot_date(self, connection: Connection) -> date:
        """From the dump's name, else from its newest row, else from its files' date."""
        if named := re.search(r"(?<!\d)(20\d\d)-?(\d\d)-?(\d\d)(?!\d)", self.path.name):
            with suppress(ValueError):
                return date(*map(int, named.groups()))
        newest = value(connection, "SELECT max(try_cast(updated_at AS TIMESTAMP))::DATE FROM staged_studies")
        return newest or self.saved_on

    def _neither(self) -> InputError:
        names = [member.name for member in self._package.members]
        if any(name.endswith((".dmp", "toc.dat")) for name in names):
            return InputError(
                f"{self.path} is AACT's PostgreSQL dump. Download the pipe-delimited flat files instead "
                "(a name such as 20260101_export_ctgov.zip)."
            )
        return InputError(
            f"{self.path} has no studies.txt and no .json file, so it is neither AACT's flat files "
            "nor ClinicalTrials.gov's JSON."
        )
