"""The migration of outputs. Releases up to format 3 left no receipts, so their files are known by their columns."""

from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path

from linkage.storage.list_sources import latest_runs
from linkage.storage.workspace import Workspace

_MARKS = {
    "match --output": ("record_id", "best_nct_id", "id_status", "registry_title"),
    "match --summary": ('"run_id"', '"list_name"', '"records_scored"'),
    "report --output": ("<title>Trial links: ",),
    "review --export": ("your_decision", "record_key", "exported_at"),
    "decisions export": ("record_key", "decided_at", "cells_digest"),
    "outcomes audit --output": ("record_outcome", "registry_outcome"),
    "outcomes audit --verdicts": ("reported_primary", "registration_verdict"),
    "outcomes score --output": ("score", "same"),
    "outcomes compare --output": ("verdict", "changes", "reason"),
}
# What these wrote has the columns of a person's own files, so it must also be older than the workspace's upgrade.
_OF_ANY_COLUMNS = ("sql --output", "export --output")
_MARKS_BY_NAME = {
    "comparison.csv": ("model", "field"),
    "titles.png": ("Matplotlib",),
    "criteria.png": ("Matplotlib",),
    "adapter_config.json": ("LORA",),
    "adapter_model.safetensors": ("lora_A",),
    "wording.json": ('"trees"',),
}
_OPENING = 100_000


def may_be_earlier_output(path: Path, writer: str, workspace: Workspace | None, columns: Sequence[str]) -> bool:
    """Nothing shows whether it has been changed since."""
    if writer in _OF_ANY_COLUMNS:
        return bool(workspace and _predates_upgrade(path, workspace)) and _has(path, columns)
    marks = _MARKS.get(writer) or _MARKS_BY_NAME.get(path.name)
    return marks is not None and _has(path, marks)


def _predates_upgrade(path: Path, workspace: Workspace) -> bool:
    """Formats 1 and 2 kept only the name of a list's file."""
    lists = {run["input_file"] for run in latest_runs(workspace.results)}
    return path.stat().st_mtime < workspace.facts().get("upgraded_at", 0) and path.name not in lists


def _has(path: Path, marks: Sequence[str]) -> bool:
    with suppress(Exception):  # a file of another kind has no one error
        opening = _opening(path)
        return all(mark in opening for mark in marks if mark.isascii())
    return False


def _opening(path: Path) -> str:
    """A table's header, or the start of any other file."""
    suffix = path.suffix.lower()
    if suffix == ".xlsx":
        from openpyxl import load_workbook

        with closing(load_workbook(path, read_only=True)) as workbook:
            return " ".join(map(str, next(workbook.worksheets[0].values)))
    if suffix == ".parquet":
        from pyarrow.parquet import read_schema

        return " ".join(read_schema(path).names)
    with path.open("rb") as file:
        start = file.read(_OPENING).replace(b"\0", b"").decode("ascii", "replace")
    return start.partition("\n")[0] if suffix in (".csv", ".tsv", ".jsonl") else start
