"""Makes the word vectors: MPNet reads each common word, and its vectors are then tuned to find studies."""

import logging
import math
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from itertools import chain
from pathlib import Path

import click
import numpy as np
import polars as pl
import torch
from scipy.sparse import csr_array
from torch.nn.functional import cross_entropy, embedding_bag, normalize

from linkage.judge.evidence.transformers import Transformers
from linkage.models.cache import CachedModel
from linkage.profiles.word_vectors import DIMENSIONS, WordVectors, piece_matrix, pieces_of
from linkage.progress import progress
from linkage.registries.build import open_registry
from linkage.registries.reader import Registry
from linkage.settings import Models
from linkage.storage.workspace import Workspace
from linkage.text.words import stem
from scripts.measuring.benchmark_lists import answers_in
from scripts.measuring.vector_pairs import Bag, Study, Wordings, bag, read_studies
from scripts.measuring.written_lists import Part, written_rows

_WHOLE_STEMS, _RUNS = 24_000, 16_000
_BATCH, _NEIGHBOURS = 2_048, 64
_SHARPNESS, _LEARNING_RATE = 16, 0.003


def counted_stems(studies: Sequence[Study]) -> Counter[str]:
    return Counter(
        word
        for one in studies
        for word in {*" ".join(one.title_stems).split(), *one.listed, *one.other, *one.sponsor_stems, *one.summary}
        | {*chain(*one.cited, *one.written)}
    )


def untuned(
    counts: Counter[str], short: set[str], rarity: dict[str, float], registry: Registry, encoder: CachedModel
) -> WordVectors:
    """A whole stem starts as what MPNet makes of its commonest spelling, and a run of letters as next to nothing."""
    common = sorted(counts, key=lambda word: (-counts[word], word))
    whole = list(dict.fromkeys([*sorted(short), *common]))[:_WHOLE_STEMS]
    spelling = {stem(word): word for word, _ in sorted(registry.spellings().items(), key=lambda two: two[::-1])}
    read = encoder.run([spelling.get(word, word) for word in whole])
    centred = read - read.mean(0)
    vectors = centred @ np.linalg.eigh(centred.T @ centred)[1][:, ::-1][:, :DIMENSIONS]
    vectors *= np.array([rarity.get(word, 1) for word in whole])[:, None] / np.linalg.norm(
        vectors, axis=1, keepdims=True
    )
    names = [f"<{word}>" for word in whole]
    found = pieces_of(pl.Series(common)).values.to_frame().filter(~pl.col("item").str.contains("^<.*>$"))
    runs = found.group_by("item").len().sort("len", "item", descending=True).head(_RUNS)["item"]
    noise = np.random.default_rng(0).normal(0, 0.1 / math.sqrt(DIMENSIONS), (len(runs), vectors.shape[1]))
    return WordVectors(pl.Series([*names, *runs]), np.vstack([vectors, noise]).astype(np.float32))


def tuned(start: WordVectors, studies: Sequence[Study], wordings: Wordings, passes: int) -> WordVectors:
    """Each wording must pick its study from a batch, which is filled with that study's neighbours."""
    table, random = torch.tensor(start.vectors, requires_grad=True), np.random.default_rng(0)
    optimiser = torch.optim.Adam([table], fused=True)
    short_forms = [(bag(short), bag(long)) for short, long in wordings.short_forms]
    with progress("Tuning word vectors", passes) as advance:
        for done in range(passes):
            by_study = [wordings.pairs(study) for study in studies] + [[pair] for pair in short_forms]
            owners = torch.tensor([at for at, pairs in enumerate(by_study) for _ in pairs])
            (asked, answers), pieces = _matrices(list(chain(*by_study)), start.pieces)
            order = _beside_neighbours(answers @ (pieces @ table.detach().numpy()), random)
            batches = np.array_split(order, math.ceil(len(order) / _BATCH))
            for number, batch in enumerate(batches):
                optimiser.param_groups[0]["lr"] = _LEARNING_RATE * (1 - (done + number / len(batches)) / passes)
                mine, theirs = (_encoded(side[batch], pieces, table) for side in (asked, answers))
                is_twin = (owners[batch, None] == owners[batch]).fill_diagonal_(False)
                scores = (_SHARPNESS * mine @ theirs.T).masked_fill_(is_twin, -math.inf)
                cross_entropy(scores, torch.arange(len(batch))).backward()
                optimiser.step()
                optimiser.zero_grad()
            advance(1)
    return WordVectors(start.pieces, table.detach().numpy())


def _matrices(pairs: Sequence[tuple[Bag, Bag]], pieces: pl.Series) -> tuple[list[csr_array], csr_array]:
    """Each side's weights by stem, and the stems' pieces."""
    places = {word: at for at, word in enumerate(dict.fromkeys(chain.from_iterable(chain(*pairs))))}
    sides = [
        csr_array(
            (
                np.fromiter(chain.from_iterable(map(dict.values, bags)), np.float32),
                np.fromiter(map(places.__getitem__, chain(*bags)), int),
                np.cumsum([0, *map(len, bags)]),
            ),
            (len(bags), len(places)),
        )
        for bags in zip(*pairs, strict=True)
    ]
    return sides, piece_matrix(pl.Series(list(places)), pieces)


def _beside_neighbours(vectors: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """An order of the rows, in groups that lie nearest to one of them."""
    units = normalize(torch.from_numpy(vectors))
    centres = units[random.choice(len(units), math.ceil(len(units) / _NEIGHBOURS), replace=False)]
    return torch.cat([(some @ centres.T).argmax(1) for some in units.split(_BATCH)]).argsort(stable=True).numpy()


def _encoded(bags: csr_array, pieces: csr_array, table: torch.Tensor) -> torch.Tensor:
    used, places = np.unique(bags.indices, return_inverse=True)
    own = pieces[used]
    words = embedding_bag(torch.tensor(own.indices), table, torch.tensor(own.indptr[:-1]), mode="sum")
    offsets, weights = torch.tensor(bags.indptr[:-1]).long(), torch.tensor(bags.data)
    return normalize(embedding_bag(torch.tensor(places), words, offsets, mode="sum", per_sample_weights=weights))


@click.command()
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.option("--workspace", "workspaces", type=click.Path(exists=True, path_type=Path), multiple=True, required=True)
@click.option("--output", type=click.Path(path_type=Path), required=True, help="A folder.")
@click.option("--passes", type=click.IntRange(1), default=10, show_default=True)
def main(folder: Path, workspaces: tuple[Path, ...], output: Path, passes: int) -> None:
    """Learn from the workspaces' registries, without any study that is an answer of a labelled list in FOLDER."""
    logging.basicConfig(format="%(message)s", level=logging.WARNING)
    logging.getLogger("linkage").setLevel(logging.INFO)
    unseen = answers_in(folder).union(*(written_rows(part)["nct_id"] for part in (Part.JUDGE, Part.TEST)))
    with ExitStack() as stack:
        registries = [stack.enter_context(open_registry(Workspace(one))) for one in workspaces]
        studies = read_studies(registries, folder / "aact_whole_records.zip", unseen)
        counts = counted_stems(studies)
        rarity = {word: 1 - math.log(count) / math.log(len(studies) + 1) for word, count in counts.items()}
        wordings, encoder = Wordings(rarity), Transformers(Models(), Workspace(workspaces[0]).score_cache).encoder
        short = {word for two in wordings.short_forms for word in chain(*two)}
        start = untuned(counts, short, rarity, registries[0], encoder)
    tuned(start, studies, wordings, passes).save(output)


if __name__ == "__main__":
    main()
