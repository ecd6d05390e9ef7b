"""Link an institution's list of clinical trials to ClinicalTrials.gov. Only the names here are public."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from linkage.errors import TrialLinkError
from linkage.settings import Models

if TYPE_CHECKING:
    from linkage.jobs.match import MatchResult, match

__all__ = ["MatchResult", "Models", "TrialLinkError", "match"]


def __getattr__(name: str) -> Any:
    """The pipeline loads on first use, so that `--help` and `sql` start quickly."""
    if name in __all__:
        return getattr(import_module("linkage.jobs.match"), name)
    raise AttributeError(f"module 'linkage' has no attribute '{name}'")
