"""The command line. Each command is a thin layer, and imports what it needs only when it runs."""

import gc
import logging
import sys
from typing import Any

import click

from linkage.errors import StorageError, TrialLinkError
from linkage.ui.cli import asking, linking, measuring, outcomes, reading, reviewing
from linkage.ui.cli.destinations import guard_outputs


class _Failure(click.ClickException):
    def __init__(self, message: str, exit_code: int) -> None:
        super().__init__(message)
        self.exit_code = exit_code  # type: ignore[misc]


class _Group(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except TrialLinkError as error:
            raise _Failure(str(error), error.exit_code) from error
        except MemoryError as error:
            message = "The machine ran out of memory. A full registry needs about 4 GB. What was stored is unchanged."
            raise _Failure(message, StorageError.exit_code) from error
        except BrokenPipeError:
            raise
        except OSError as error:
            message = f"{error}. Check the path, its permissions and the free space, then run again."
            raise _Failure(message, StorageError.exit_code) from error


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = "Warning: " if record.levelno >= logging.WARNING else ""
        click.echo(prefix + record.getMessage(), file=sys.stderr)


@click.group(cls=_Group, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="trial-link")
def main() -> None:
    """Link an institution's list of clinical trials to ClinicalTrials.gov, with evidence.

    \b
    Get the registry:  trial-link sync
    Link a list:       trial-link match --input list.txt --output links.csv
    """
    gc.set_threshold(100_000)  # matching makes millions of small objects, and hardly any cycles
    log = logging.getLogger("linkage")
    log.handlers, log.propagate = [_Messages()], False
    log.setLevel(logging.INFO)


_LISTED = (*linking.COMMANDS, *reading.COMMANDS, *reviewing.COMMANDS, *measuring.COMMANDS)
for command in (*_LISTED, outcomes.outcomes, asking.ask):
    main.add_command(command)
guard_outputs(main)
