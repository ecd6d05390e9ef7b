"""Options that several commands share."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from linkage.settings import DEFAULT_WORKSPACE, Models

Command = Callable[..., None]
PATH = click.Path(path_type=Path)


class Output(click.Path):
    """A file that the command writes; or, with `files`, a folder that it writes those into."""

    def __init__(self, *files: str) -> None:
        super().__init__(path_type=Path)
        self.files = files


workspace = click.option(
    "--workspace",
    type=PATH,
    envvar="TRIAL_LINK_WORKSPACE",
    default=DEFAULT_WORKSPACE,
    show_default=True,
    show_envvar=True,
    help="The folder that holds the registry, results and decisions.",
)
list_name = click.option("--list", "list_name", help="Which list, if the workspace has several.")
row = click.option("--row", type=int, help="Which row, if several have this RECORD_ID.")
allow_shrink = click.option("--allow-shrink", is_flag=True, help="Accept input that is much smaller than last time.")
encoding = click.option("--encoding", default="utf-8", show_default=True, help="Of a text file, such as cp1252.")
table_format = click.option(
    "--format",
    "form",
    type=click.Choice(["table", "csv", "json"], case_sensitive=False),
    default="table",
    show_default=True,
)


def models(*names: str) -> Callable[[Command], Command]:
    """Adds --device and an option for each named model, and passes the command one `models`."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def with_models(**arguments: Any) -> None:
            chosen = {name: arguments.pop(name) for name in (*names, "device")}
            command(models=Models(**{name: given for name, given in chosen.items() if given}), **arguments)

        for name in reversed(names):
            flag = "--" + name.replace("_", "-")
            click.option(flag, metavar="MODEL", help=f"A hub name or a folder. [env var: TRIAL_LINK_{name.upper()}]")(
                with_models
            )
        return click.option("--device", help="cpu (the default), cuda, mps, or auto to take a GPU if there is one.")(
            with_models
        )

    return decorate


def list_file(command: Command) -> Command:
    """Adds the options that say how to read a list."""
    for option in (
        click.option(
            "--day-first/--month-first", default=None, help="How to read 01/04/2020, if no other date shows it."
        ),
        click.option("--sheet", help="Of a workbook."),
        encoding,
        columns,
        click.option(
            "--input", "source", type=PATH, required=True, help="A table, or a registry's or library's export."
        ),
    ):
        command = option(command)
    return command


def columns(command: Command) -> Command:
    """Passes the command one `columns`."""

    @click.option("--column", "pairs", multiple=True, metavar="FIELD=HEADER", help="Say which column holds a field.")
    @click.option("--columns", "column_file", type=PATH, help="The same, from a TOML file.")
    @wraps(command)
    def with_columns(pairs: tuple[str, ...], column_file: Path | None, **arguments: Any) -> None:
        from linkage.readers.records.columns import read_overrides

        named: dict[str, list[str]] = {}
        for pair in pairs:
            field, equals, header = pair.partition("=")
            if not equals:
                raise click.BadParameter(f"'{pair}' should read FIELD=HEADER, as in title=Name.", param_hint="--column")
            named.setdefault(field, []).append(header)
        command(columns=(read_overrides(column_file) if column_file else {}) | named, **arguments)

    return with_columns
