"""The check of every command's outputs, made before the command starts."""

from collections.abc import Iterator
from functools import wraps
from pathlib import Path
from typing import Any

import click

from linkage.cli.options import Output

_MODEL_PARAMETERS = ("encoder", "reranker", "outcome_model", "base", "names")


def guard_outputs(command: click.Command) -> None:
    """Parameters of the type `Output` are written, and every other path is read."""
    for member in getattr(command, "commands", {}).values():
        guard_outputs(member)
    outputs = {one.name: one.type for one in command.params if one.name and isinstance(one.type, Output)}
    if not outputs or (callback := command.callback) is None:
        return

    @wraps(callback)
    def checked(**arguments: Any) -> Any:
        _check(outputs, arguments)
        return callback(**arguments)

    command.callback = checked


def _check(outputs: dict[str, Output], arguments: dict[str, Any]) -> None:
    from linkage.workspace.destinations import check_destination, refuse_overwriting

    workspace = arguments.get("workspace")
    used = [path for name in arguments.keys() - {*outputs, "workspace"} for path in _read(name, arguments[name])]
    for name, output in outputs.items():
        if (path := arguments[name]) in (None, Path("-")):
            continue
        for file in output.files:
            refuse_overwriting(path / file, used, workspace)
        if not output.files:
            check_destination(path, used, workspace)
        used.append(path)


def _read(name: str, given: Any) -> Iterator[Path]:
    from linkage.workspace.destinations import dump_files

    for one in given if isinstance(given, tuple) else [given]:
        if isinstance(one, Path):
            yield from dump_files(one) if name in ("aact", "against") else [one]
        elif one and name in _MODEL_PARAMETERS and Path(one).is_dir():
            yield Path(one)
