"""Each option that names an output reaches its command as a `Destination`, checked before the command starts."""

from collections.abc import Iterator
from functools import wraps
from pathlib import Path
from typing import Any

import click

from linkage.ui.cli.options import Output

_MODEL_PARAMETERS = ("encoder", "reranker", "outcome_model", "base", "names")


def guard_outputs(command: click.Command, *words: str) -> None:
    """Parameters of the type `Output` are written, and every other path is read. `words` call the command."""
    for name, member in getattr(command, "commands", {}).items():
        guard_outputs(member, *words, name)
    outputs = {
        one.name: (" ".join([*words, *(flag for flag in one.opts if flag.startswith("--"))]), one.type)
        for one in command.params
        if one.name and isinstance(one.type, Output)
    }
    if not outputs or (callback := command.callback) is None:
        return

    @wraps(callback)
    def checked(**arguments: Any) -> Any:
        return callback(**arguments | dict(_destinations(outputs, arguments)))

    command.callback = checked


def _destinations(outputs: dict[str, tuple[str, Output]], arguments: dict[str, Any]) -> Iterator[tuple[str, object]]:
    from linkage.outputs.destinations import Destination, check_folder_of

    used = [path for name in arguments.keys() - {*outputs, "workspace"} for path in _read(name, arguments[name])]
    for name, (writer, output) in outputs.items():
        if (path := arguments[name]) is None:
            continue
        destination = Destination(path, writer, tuple(used), arguments.get("workspace"), arguments.get("source"))
        for file in output.files:
            destination.at(path / file).check()
        if not output.files and path != Path("-"):
            check_folder_of(path)
            destination.check()
        used.append(path)
        yield name, destination


def _read(name: str, given: Any) -> Iterator[Path]:
    from linkage.outputs.destinations import dump_files

    for one in given if isinstance(given, tuple) else [given]:
        if isinstance(one, Path):
            yield from dump_files(one) if name in ("aact", "against") else [one]
        elif one and name in _MODEL_PARAMETERS and Path(one).is_dir():
            yield Path(one)
