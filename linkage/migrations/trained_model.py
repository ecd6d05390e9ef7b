"""Up to format 3, `train` stored the whole shipped model with its own trees after the shipped ones."""

from contextlib import suppress
from pathlib import Path

import lightgbm

from linkage.judge.ranker import Ranker
from linkage.storage.files import read_json, write_json

_SHIPPED_TREES = 700
# Format 1 had this feature. The nearest of today's takes its place.
_RENAMED = {"meaning_lead": "title_score_lead"}


def upgrade_trained_model(path: Path) -> None:
    """A damaged file is left for `match` to report."""
    with suppress(FileNotFoundError, ValueError, KeyError, TypeError, lightgbm.basic.LightGBMError):
        final = read_json(path)["final"]
        trees = lightgbm.Booster(model_str=final["trees"]).model_to_string(start_iteration=_SHIPPED_TREES)
        write_json(path, Ranker([_RENAMED.get(name, name) for name in final["features"]], trees))
