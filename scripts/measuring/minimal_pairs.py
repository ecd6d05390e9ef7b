"""Made-up records that differ from a real study's title in one thing, which changes the trial or only the wording."""

import random
import re
import tomllib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from linkage.documents.document import Document
from linkage.documents.lexicon import Lexicon
from linkage.documents.record import Record
from linkage.registries.reader import Registry
from linkage.text.normalise import clean, one_line
from linkage.training.examples import Example
from scripts.measuring.benchmark_lists import is_for_testing

_PHRASES = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
_SHORTEST_TITLE = 60
_DRUG = re.compile(
    r"\b[a-z]{3,}(?:mab|nib|platin|taxel|mycin|vir|statin|pril|sartan|caine|olol|azole)\b", re.IGNORECASE
)
_QUANTITY = re.compile(r"(?<![\w.])\d+(?=[ -](?:mg|weeks?|months?|years?|days?)\b)", re.IGNORECASE)
_DESIGN = re.compile(r"\b(?:randomi[sz]ed|double.blind|open.label|multi.?cent[er]+|prospective),? ", re.IGNORECASE)

Edit = Callable[[str], str]


class Altered(NamedTuple):
    """`group` is "changes", "held_out" or "rewordings". The example's own group is the study that it was made from."""

    group: str
    kind: str
    example: Example


def titles_of(registry: Registry, *, for_testing: bool) -> list[tuple[str, str]]:
    """Studies' longer titles, in a fixed random order."""
    found = registry.query("SELECT nct_id, coalesce(official_title, brief_title, '') FROM studies ORDER BY md5(nct_id)")
    titles = zip(*found.to_pydict().values(), strict=True)
    return [(n, title) for n, title in titles if len(title) >= _SHORTEST_TITLE and is_for_testing(n) == for_testing]


def example_of(title: str, nct_id: str, answer: str | None, weight: float = 1.0) -> Example:
    title = one_line(clean(title))
    record = Record(
        record_id=nct_id, key="", fingerprint="", row_number=0, line=0, title=title, document=Document(title=title)
    )
    return Example(record, answer, nct_id, weight)


def minimal_pairs(registry: Registry, count: int, *, for_testing: bool) -> Iterator[Altered]:
    """About `count` that change the trial, and as many that reword it."""
    titles, chance = titles_of(registry, for_testing=for_testing), random.Random(0)
    edits = _edits(titles, registry.lexicon, chance)
    for group, kinds in edits.items():
        rivals = len(kinds) if group == "rewordings" else len(edits["changes"]) + len(edits["held_out"])
        for kind, edit in kinds.items() if for_testing or group != "held_out" else ():
            chance.shuffle(titles)
            made = ((nct_id, new) for nct_id, title in titles if (new := edit(title)) != title)
            for _, (nct_id, title) in zip(range(-(-count // rivals)), made, strict=False):
                yield Altered(group, kind, example_of(title, nct_id, nct_id if group == "rewordings" else None))


def _edits(titles: list[tuple[str, str]], lexicon: Lexicon, chance: random.Random) -> dict[str, dict[str, Edit]]:
    edits: dict[str, dict[str, Edit]] = {
        group: {kind: partial(_with_other_phrase, lines, chance) for kind, lines in kinds.items()}
        for group, kinds in _PHRASES.items()
    }
    drugs = [drug for _, title in titles for drug in _DRUG.findall(title)] or ["Imatinib"]
    cancers = [organ for _, title in titles for organ in re.findall(r"(\w+) Cancer", title)]
    cancers = [organ for organ in cancers if lexicon.is_disease(lexicon.term(organ.lower()))] or ["Breast"]
    edits["changes"] |= {
        "drug": lambda title: _DRUG.sub(chance.choice(drugs), title, count=1),
        "added drug": lambda title: _DRUG.sub(rf"\g<0> plus {chance.choice(drugs)}", title, count=1),
        "cancer": lambda title: re.sub(
            r"\b(?:Breast|Prostate|Ovarian|Gastric)(?= Cancer)", chance.choice(cancers), title
        ),
        "number": lambda title: _QUANTITY.sub(lambda found: str(2 * int(found.group())), title, count=1),
        "extension": lambda title: title if re.search("(?i)extension|follow", title) else f"Extension of {title}",
    }
    edits["rewordings"] |= {
        "shortened": lambda title: _DESIGN.sub("", title),
        "reordered": lambda title: re.sub(r"^(.+) in (?:Patients|Subjects) With (.+?)\.?$", r"\2: \1", title),
        "mistyped": lambda title: re.sub(r"\b([A-Za-z]{5})([a-z])([a-z])(?=[a-z]{2})", r"\1\3\2", title, count=1),
    }
    return edits


def _with_other_phrase(lines: list[str], chance: random.Random, title: str) -> str:
    """A title that has two phrases of a line, as in "with or without", is left as it is."""
    for line in chance.sample(lines, len(lines)):
        patterns = {phrase: rf"(?i)(?<![\w-]){re.escape(phrase)}(?![\w/-])" for phrase in line.split(" / ")}
        present = [phrase for phrase, pattern in patterns.items() if re.search(pattern, title)]
        if len(present) == 1:
            return re.sub(patterns.pop(present[0]), chance.choice(list(patterns)), title, count=1)
    return title
