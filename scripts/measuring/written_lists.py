"""The model-written lists in data/written: real studies in the words of made-up offices."""

from enum import StrEnum
from pathlib import Path

import polars as pl

from linkage.readers.lists import read_list
from linkage.readers.spelling import correct_spelling
from linkage.registries.reader import Registry
from linkage.text.normalise import digest_number
from linkage.training.examples import Example

FOLDER = Path(__file__).parents[2] / "data" / "written"
# Nothing is trained or chosen on these writers' rows.
FOR_TESTING = ("contracts", "recruiting-posters", "cooperative-groups")
_LABELS = ("writer", "kind", "nct_id")


class Part(StrEnum):
    """The judge reads the vectors' scores, so it must learn from rows that they have not seen."""

    VECTORS = "vectors"
    JUDGE = "judge"
    TEST = "test"


def written_rows(part: Part | None = None) -> pl.DataFrame:
    rows = pl.concat(
        pl.read_csv(path, separator="|", quote_char=None, infer_schema=False).with_columns(writer=pl.lit(path.stem))
        for path in sorted(FOLDER.glob("*.txt"))
    ).fill_null("")
    parts = pl.Series([_part_of(*row) for row in rows.select("writer", "nct_id").rows()])
    return rows.filter(parts == part) if part else rows


def written_examples(rows: pl.DataFrame, registry: Registry, weight: float = 1.0) -> list[Example]:
    """An offshoot stays in its parent's fold, and has no answer."""
    listing = correct_spelling(read_list(rows.drop(_LABELS).with_row_index("record_id")), registry.spellings())
    return [
        Example(record, nct_id if kind == "registered" else None, nct_id or record.title, weight)
        for record, (kind, nct_id) in zip(listing.records, rows.select("kind", "nct_id").rows(), strict=True)
    ]


def _part_of(writer: str, nct_id: str) -> Part:
    if writer in FOR_TESTING:
        return Part.TEST
    return Part.VECTORS if nct_id and digest_number("vectors", nct_id) % 2 else Part.JUDGE
