"""How often a minimal pair is linked to the study that it was made from, with and without that study's ID."""

from dataclasses import replace
from pathlib import Path

import click

from linkage.evaluation.metrics import share
from linkage.links.linker import Linker
from linkage.readers.lists import RecordList
from linkage.readers.spelling import correct_spelling
from linkage.registries.build import open_registry
from linkage.settings import Models
from linkage.storage.workspace import Workspace
from scripts.measuring.accuracy_tables import markdown
from scripts.measuring.linking import link
from scripts.measuring.minimal_pairs import minimal_pairs

_GROUPS = {
    "changes": "Changes of the kinds seen in tuning",
    "held_out": "Changes of kinds kept out of tuning",
    "rewordings": "Rewordings",
}


def pairs_table(linker: Linker, count: int) -> str:
    made = list(minimal_pairs(linker.registry, count, for_testing=True))
    listing = RecordList([one.example.record for one in made], [], {"title": ["title"]}, "")
    records = correct_spelling(listing, linker.registry.spellings()).records
    found: dict[tuple[str, bool], list[bool]] = {}
    for has_id in (False, True):
        examples = [
            replace(one.example, record=replace(record, nct_cell=one.example.group if has_id else ""))
            for one, record in zip(made, records, strict=True)
        ]
        for one, judged in zip(made, link(examples, linker), strict=True):
            found.setdefault((one.group, has_id), []).append(judged.verdict.nct_id == one.example.group)
    lines = (
        [name, len(found[group, False]), share(found[group, False]), share(found[group, True])]
        for group, name in _GROUPS.items()
        if (group, False) in found
    )
    return markdown(["", "Rows", "Linked to the original", "Confirmed, given the original's ID"], lines)


@click.command()
@click.option("--workspace", type=click.Path(exists=True, path_type=Path), required=True, help="With the registry.")
@click.option("--count", default=1_000, show_default=True, help="Of changes, and of rewordings.")
def main(workspace: Path, count: int) -> None:
    """Print the table of minimal pairs for any registry. It needs no labelled list."""
    space = Workspace(workspace)
    with open_registry(space) as registry:
        click.echo(pairs_table(Linker.of(space, registry, Models(), shipped_only=True), count))


if __name__ == "__main__":
    main()
