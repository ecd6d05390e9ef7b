"""Where a command may write: never on what it reads, on another of its outputs, or on trial-link's own files."""

from collections.abc import Iterable
from pathlib import Path

from linkage.errors import InputError
from linkage.settings import model_cache
from linkage.workspace.layout import OWN_NAMES, STAMP_NAME


def check_destination(path: Path, used: Iterable[Path], workspace: Path | None = None) -> None:
    """`used` are the other files of the same command. A folder among them stands for all that it holds."""
    if not path.parent.is_dir() or path.is_dir():
        raise InputError(f"Cannot write {path}: {'it is a folder' if path.is_dir() else 'its folder does not exist'}.")
    refuse_overwriting(path, used, workspace)


def refuse_overwriting(path: Path, used: Iterable[Path], workspace: Path | None = None) -> None:
    # A link among the workspace's files is as much its own as the file that it leads to.
    places = {path.resolve(), path.parent.resolve() / path.name}
    places |= {parent for place in places for parent in place.parents}
    own = [workspace / name for name in OWN_NAMES] if workspace else []
    if any(_is_same(place, other) for other in used for place in places):
        raise InputError(f"That would overwrite {path}, which this command uses too. Choose another name.")
    if (
        any(map(_is_part_of_a_workspace, places))
        or any(_is_same(place, other) for other in (*own, *_converted_models()) for place in places)
        or (workspace and not workspace.exists() and _is_same(path, workspace))
    ):
        raise InputError(f"That would overwrite {path}, where trial-link keeps its own files. Choose another name.")


def dump_files(dump: Path) -> list[Path]:
    """A dump may be unpacked in the folder that outputs go to."""
    return [*dump.glob("*.txt"), *dump.glob("NCT*.json")] if dump.is_dir() else [dump]


def _converted_models() -> list[Path]:
    return [description.parent for description in model_cache().glob("*/model.json")]


def _is_part_of_a_workspace(path: Path) -> bool:
    # SQLite and DuckDB keep a journal under a longer name beside their file.
    name = path.name.lower().removesuffix("-journal").removesuffix(".wal")
    return name in OWN_NAMES and (path.parent / STAMP_NAME).exists()


def _is_same(first: Path, second: Path) -> bool:
    return first.samefile(second) if first.exists() and second.exists() else first.resolve() == second.resolve()
