"""Learning the table of abbreviations from a registry."""

from pathlib import Path

from linkage.registry.reader import Registry
from linkage.text.glossary import learn_glossary
from linkage.workspace.files import write_json


def train_glossary(registry: Registry, output: Path) -> int:
    texts = registry.query(
        """SELECT concat_ws('. ', official_title, summary,
            array_to_string([concat_ws('. ', outcome.measure, outcome.description) FOR outcome IN outcomes], '. '))
        FROM studies"""
    )
    glossary = learn_glossary(text for batch in texts.to_batches(10_000) for text in batch[0].to_pylist())
    write_json(output, glossary.meanings, indent=None)
    return len(glossary.meanings)
