"""Times an HNSW graph beside exact search, over a registry's static vectors."""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import click
import numpy as np

from linkage.profiles.reading import profiles_of
from linkage.profiles.word_vectors import DIMENSIONS, SCALE, unpacked
from linkage.readers.lists import read_list
from linkage.registries.build import open_registry
from linkage.search.by_meaning import nearest_vectors
from linkage.search.graph import Graph
from linkage.storage.workspace import Workspace
from scripts.measuring.accuracy_tables import markdown

_HITS = 100


def _seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


@click.command()
@click.argument("rows", type=click.Path(exists=True, path_type=Path))
@click.option("--workspace", type=click.Path(exists=True, path_type=Path), required=True, help="With the registry.")
def main(rows: Path, workspace: Path) -> None:
    """Search for one of the ROWS of a list, for twenty, and for all."""
    queries = unpacked(profiles_of([one.document for one in read_list(rows).records])["vector"])
    with open_registry(Workspace(workspace)) as registry, tempfile.TemporaryDirectory() as folder:
        reading, graph, file = _seconds(lambda: registry.vectors), Graph.empty(DIMENSIONS), Path(folder) / "graph.bin"
        vectors = registry.vectors
        building = _seconds(lambda: graph.add(np.arange(len(vectors)), vectors / SCALE))
        checksum = graph.save(file)
        lines: list[list[object]] = [
            ["Building", None, building],
            ["Loading", reading, _seconds(lambda: Graph.load(file, DIMENSIONS, checksum))],
        ]

    def both(some: np.ndarray) -> list[float]:
        return [
            _seconds(lambda: nearest_vectors(some, vectors, _HITS)),
            _seconds(lambda: graph.nearest(some / SCALE, _HITS)),
        ]

    lines.extend([f"Rows: {len(some):,}", *both(some)] for some in (queries[:1], queries[:20], queries))
    found = zip(nearest_vectors(queries, vectors, _HITS), graph.nearest(queries / SCALE, _HITS), strict=True)
    click.echo(markdown([f"Seconds, for {len(vectors):,} studies", "Exact", "Graph"], lines))
    click.echo(f"\nThe graph finds {np.mean([np.isin(*two) for two in found]):.3f} of the nearest {_HITS}.")


if __name__ == "__main__":
    main()
