"""A workspace for one measurement, which shares another's registry."""

from pathlib import Path

from linkage.storage.workspace import Workspace


def beside_registry(source: Path, folder: Path) -> Path:
    if not (registry := Workspace(folder, create=True).registry).exists():
        registry.symlink_to(Workspace(source).registry.resolve())
    return folder
