"""Failures that a user can act on. Each message names the cause, and each kind has its own exit code."""

from importlib.util import find_spec


class TrialLinkError(Exception):
    """Base of every expected failure."""

    exit_code = 1


class InputError(TrialLinkError):
    """A list, dump, option or query cannot be used as given."""

    exit_code = 3


class BusyError(TrialLinkError):
    """Another job is using the workspace."""

    exit_code = 4


class SuspiciousDataError(TrialLinkError):
    """The registry is too old, or a dump or list has shrunk."""

    exit_code = 5


class UnavailableError(TrialLinkError):
    """A model, its server or the ClinicalTrials.gov API cannot be reached, or an extra is not installed."""

    exit_code = 6


class StorageError(TrialLinkError):
    """The disk or the memory is full, or a stored file cannot be read or written."""

    exit_code = 7


def require_extra(extra: str, *modules: str) -> None:
    if missing := [name for name in modules if not find_spec(name)]:
        raise UnavailableError(
            f"This command needs {' and '.join(missing)}. Install trial-link with the extra '{extra}': "
            f"in its clone, run `pip install '.[{extra}]'`."
        )
