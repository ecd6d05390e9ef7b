"""Where each list's file is."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from linkage.storage.database import rows, sql
from linkage.storage.results_file import opened


def place_of(source: Path, workspace: Path) -> dict[str, str]:
    """A run's columns. The way from the workspace still holds once the folder with both has been moved or copied."""
    # A link such as latest.csv is the list's name for its file, whichever file it leads to.
    path = source.parent.resolve() / source.name
    place = {"input_file": source.name, "input_path": str(path)}
    with suppress(ValueError):  # Windows has no way from one drive to another
        place["relative_path"] = os.path.relpath(path, workspace.resolve())
    return place


def file_of(run: Mapping[str, Any], workspace: Path) -> Path | None:
    """None if it has gone, or the list was a data frame."""
    places = (workspace.resolve() / run[name] for name in ("relative_path", "input_path") if run.get(name))
    return next((Path(os.path.normpath(place)) for place in places if place.is_file()), None)


def latest_runs(results: Path) -> list[dict[str, Any]]:
    if not results.exists():
        return []
    with opened(results) as connection:
        return rows(connection, sql("results/latest_runs"))
