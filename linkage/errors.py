"""Failures that a user can act on. Each message names the cause, and each kind has its own exit code."""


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
    """A model or the ClinicalTrials.gov API cannot be reached."""

    exit_code = 6


class StorageError(TrialLinkError):
    """The disk or the memory is full, or a stored file cannot be read or written."""

    exit_code = 7
