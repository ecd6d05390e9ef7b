"""`match --quiet`, for a scheduler that mails whatever is printed."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from linkage.storage.files import read_json, write_json
from linkage.text.normalise import digest


@contextmanager
def only_new_warnings(workspace: Path, job: str) -> Iterator[None]:
    """An export that always has a title above its header would otherwise be reported every night."""
    log, path = logging.getLogger("linkage"), workspace / ".warnings.json"
    said: dict[str, list[str]] = {}
    with suppress(OSError, ValueError):
        said = read_json(path)
    now: list[str] = []

    def is_new(record: logging.LogRecord) -> bool:
        now.append(digest(record.getMessage()))
        return now[-1] not in said.get(job, ())

    log.setLevel(logging.WARNING)
    for handler in log.handlers:
        handler.addFilter(is_new)
    yield
    write_json(path, said | {job: now})
