"""The semantic index: a vector for each study's title, and a graph to search them."""

import logging
import uuid
from dataclasses import asdict, dataclass
from functools import cached_property

import numpy as np

from linkage.errors import BusyError
from linkage.models.runtime import Transformer
from linkage.progress import progress
from linkage.registries.reader import Registry
from linkage.search.graph import Graph
from linkage.search.vector_store import VectorStore
from linkage.storage.database import sql
from linkage.storage.files import read_json, write_json
from linkage.storage.workspace import Workspace

log = logging.getLogger(__name__)

LARGEST_GAP_FOR_MATCH = 10_000
_TITLES_PER_CHUNK = 2_000
_TITLES_PER_BATCH = 16
_CHUNKS_BETWEEN_SAVES = 25
# Deleted nodes stay in an HNSW graph and slow its search.
_MOST_DEAD = 0.1


@dataclass(frozen=True)
class _Manifest:
    file: str
    checksum: str
    dimensions: int
    registry: str
    covered: int
    wanted: int


class SemanticIndex:
    def __init__(self, workspace: Workspace, registry: Registry, encoder: Transformer) -> None:
        self._workspace, self._registry, self._encoder = workspace, registry, encoder
        self._folder = workspace.semantic / encoder.identity
        self.store = VectorStore(self._folder)
        self._graph: Graph | None = None
        self._manifest = self._read_manifest()

    @property
    def version(self) -> str:
        return self._manifest.checksum if self._manifest else ""

    @property
    def coverage(self) -> float:
        """The share of the registry's distinct titles that can be found."""
        manifest = self._manifest
        if manifest and manifest.registry == self._registry.snapshot.fingerprint:
            return manifest.covered / max(1, manifest.wanted)
        graph = self.graph()
        return float(np.isin(self._wanted, graph.live).mean()) if graph else 0.0

    def fill_small_gap(self) -> None:
        """What `match` does. If `index` is running, the graph is left to it."""
        manifest = self._manifest
        is_current = manifest and manifest.registry == self._registry.snapshot.fingerprint
        if not (is_current and self.coverage == 1):
            try:
                self.update(LARGEST_GAP_FOR_MATCH)
            except BusyError:
                log.info("`trial-link index` is running. Searching the semantic index as it stands.")

    def update(self, largest_gap: int | None = None) -> None:
        """Encode the titles that have no vector, unless there are more than `largest_gap`, and mend the graph."""
        with self._workspace.lock("index"):
            self._folder.mkdir(parents=True, exist_ok=True)
            self._manifest, self._graph = self._read_manifest(), None
            before = self.graph(room=int(len(self._wanted) * (1 + _MOST_DEAD)))
            changed = self._drop_removed() | self._add_stored()
            missing = np.setdiff1d(self._wanted, self._graph.live if self._graph else [])
            if len(missing) and (largest_gap is None or len(missing) <= largest_gap):
                self._encode(missing)
                changed = True
            if changed or before is None:
                self._save()
            elif self._manifest:
                self._write_manifest(self._manifest.file, self._manifest.checksum)

    def search(self, vectors: np.ndarray, count: int) -> list[list[str]]:
        self._manifest = self._manifest if self._graph else self._read_manifest()  # `index` may have saved since
        if self._manifest and not self.graph():
            self.fill_small_gap()
        if not self._graph:
            return [[] for _ in vectors]
        nearest = self._graph.nearest(vectors, count)
        found = self._registry.query(sql("registry/studies_by_title"), {key for keys in nearest for key in keys})
        studies = dict(zip(found[0].to_pylist(), found[1].to_pylist(), strict=True))
        return [[nct_id for key in keys for nct_id in studies.get(key, [])][:count] for keys in nearest]

    def release(self) -> None:
        self._graph = None

    @cached_property
    def _wanted(self) -> np.ndarray:
        return np.unique(
            self._registry.query("SELECT title_key FROM positions WHERE title_key IS NOT NULL")[0].to_numpy()
        )

    def _read_manifest(self) -> _Manifest | None:
        try:
            return _Manifest(**read_json(self._folder / "manifest.json"))
        except (FileNotFoundError, ValueError, TypeError):
            return None

    def graph(self, room: int = 0) -> Graph | None:
        manifest = self._manifest
        if manifest and not self._graph:
            self._graph = Graph.load(self._folder / manifest.file, manifest.dimensions, manifest.checksum, room)
            if not self._graph:
                log.warning("The semantic index's graph is damaged. It will be rebuilt from the stored vectors.")
                self._manifest = None
        return self._graph

    def _drop_removed(self) -> bool:
        gone = np.setdiff1d(self._graph.live, self._wanted) if self._graph else np.empty(0)
        if not self._graph or not len(gone):
            return False
        if self._graph.dead_share_without(len(gone)) > _MOST_DEAD:
            log.info("Many titles have changed. Rebuilding the semantic index's graph.")
            self._graph = None
            self.store.keep_only(self._wanted)
        else:
            self._graph.remove(gone)
        return True

    def _add_stored(self) -> bool:
        live = self._graph.live if self._graph else np.empty(0, np.int64)
        absent = set(np.setdiff1d(np.intersect1d(self.store.keys(), self._wanted), live).tolist())
        if not absent:
            return False
        with progress("Building the graph", len(absent)) as advance:
            for keys, vectors in self.store.chunks():
                new = np.array([key in absent for key in keys.tolist()])
                if new.any():
                    self._add(keys[new], vectors[new])
                    absent.difference_update(keys.tolist())
                    advance(int(new.sum()))
        return True

    def _add(self, keys: np.ndarray, vectors: np.ndarray) -> None:
        if not self._graph:
            self._graph = Graph.empty(vectors.shape[1])
            self._graph.reserve(len(self._wanted))
        self._graph.add(keys, vectors)

    def _encode(self, keys: np.ndarray) -> None:
        titles = self._registry.query(sql("registry/titles_to_encode"), keys.tolist())
        with progress("Encoding titles", len(titles)) as advance:
            for number, start in enumerate(range(0, len(titles), _TITLES_PER_CHUNK), 1):
                chunk = titles.slice(start, _TITLES_PER_CHUNK)
                vectors = self._encoder.run(chunk[1].to_pylist(), _TITLES_PER_BATCH).astype(np.float16)
                self.store.append(chunk[0].to_numpy(), vectors)
                self._add(chunk[0].to_numpy(), vectors.astype(np.float32))
                if number % _CHUNKS_BETWEEN_SAVES == 0:
                    self._save()
                advance(len(chunk))

    def _save(self) -> None:
        """Under a new name, so that the manifest never points at a half-replaced graph."""
        if not self._graph:
            self._manifest = None
            (self._folder / "manifest.json").unlink(missing_ok=True)
            return
        name = f"graph-{uuid.uuid4().hex[:8]}"
        self._write_manifest(f"{name}.bin", self._graph.save(self._folder / f"{name}.bin"))
        for old in self._folder.glob("graph-*"):
            if old.stem != name:
                old.unlink()

    def _write_manifest(self, file: str, checksum: str) -> None:
        assert self._graph is not None
        counts = len(self._graph.live), len(self._wanted)
        self._manifest = _Manifest(file, checksum, self._graph.dimensions, self._registry.snapshot.fingerprint, *counts)
        write_json(self._folder / "manifest.json", asdict(self._manifest))
