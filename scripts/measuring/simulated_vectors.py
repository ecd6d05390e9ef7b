"""A semantic index with a simulated vector for every title of a registry, for measuring time and memory only."""

from unittest.mock import patch

import numpy as np

from linkage.models.runtime import Transformer
from linkage.models.spec import ModelSpec
from linkage.registries.reader import Registry
from linkage.search.semantic import SemanticIndex
from linkage.settings import Models
from linkage.storage.workspace import Workspace

_REAL_TITLES = 500
# A graph that is built with less care is as large, and is ready in a fraction of the time.
_HASTY_BREADTH = 24
_AT_ONCE = 2_000
_BLEND = np.array([1, 0.6, 0.4], np.float32)


def simulate_index(workspace: Workspace) -> None:
    """Each is a blend of three real ones. Random vectors would not cluster, and a graph behaves otherwise on them."""
    encoder, random = Transformer(ModelSpec(Models().encoder, "encoder")), np.random.default_rng(0)
    with Registry(workspace) as registry:
        store = SemanticIndex(workspace, registry, encoder).store
        titles = registry.query("SELECT DISTINCT title_key, search_title FROM profiles WHERE title_key IS NOT NULL")
    titles = titles.sort_by("title_key")
    real, keys = encoder.run(titles[1][:_REAL_TITLES].to_pylist(), 16), titles[0].to_numpy()
    (workspace.semantic / encoder.identity).mkdir(parents=True, exist_ok=True)
    for start in range(0, len(keys), _AT_ONCE):
        some = keys[start : start + _AT_ONCE]
        blended = _BLEND @ real[random.integers(len(real), size=(len(some), len(_BLEND)))]
        store.append(some, blended / np.linalg.norm(blended, axis=1, keepdims=True))
    with Registry(workspace) as registry, patch("linkage.search.graph._BUILD_BREADTH", _HASTY_BREADTH):
        SemanticIndex(workspace, registry, encoder).update()
