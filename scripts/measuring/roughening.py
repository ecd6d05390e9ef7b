"""Real rows as an office might keep them: cut, labelled, or with their words in another cell. All is seeded."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from linkage.documents.document import Document
from linkage.training.examples import Example

_NOTES = (
    "(Dr. X)|PI: AB|[closed to accrual]|ON HOLD|amendment 4|- pending activation|(IIT)|open, 2 slots|see binder|v3.0|"
    "(main site only)|*new*|cIRB|- ask pharmacy first|(suspended)|follow-up only|SIV done"
).split("|")
_NICKNAMES = (
    "ALDER BRIGHT-2 Cobalt DUNE EMBERS-01 FjordTx GLADE HERON-3 Isobar JETTY KESTREL-101 LUMA MoTiF NORDA".split()
)
_SHARE_RENAMED, _LONGEST_NAME = 0.15, 30
_HEADINGS = ("Open", "Closed", "Other", "Trials", "Phase 1 clinic", "2nd line", "Pending")


def _code(chance: random.Random) -> str:
    letters = "".join(chance.choices("ABCDEFGHKLMNPRSTUVZ", k=chance.randint(2, 5)))
    return chance.choice(
        [f"{letters}-{chance.randint(1, 999):02}", f"{chance.randint(10, 26)}-{chance.randint(100, 9999)}", letters]
    )


def _noted(document: Document, chance: random.Random) -> Document:
    return replace(document, title=f"{document.title} {chance.choice(_NOTES)}")


def _numbered(document: Document, chance: random.Random) -> Document:
    return replace(document, title=f"{_code(chance)}{chance.choice(': ')} {document.title}")


def _cut(document: Document, chance: random.Random) -> Document:
    return Document(title=document.title[: chance.choice((80, 100, 120))], sponsor=document.sponsor)


def _moved(document: Document, chance: random.Random) -> Document:
    """The title is a nickname, and the treatment's cell has the real one."""
    disease = chance.choice([document.conditions[:1], (chance.choice(_HEADINGS),), ()])
    return Document(title=document.acronym or _code(chance), conditions=disease, interventions=(document.title,))


_WAYS: Sequence[Callable[[Document, random.Random], Document]] = (_noted, _numbered, _cut, _moved, _moved)


def roughened(examples: Sequence[Example]) -> Iterator[Example]:
    chance = random.Random(0)
    for one in examples:
        document = chance.choice(_WAYS)(replace(one.record.document, spelt_out=""), chance)
        yield replace(one, record=replace(one.record, document=document, repairs=()))


def under_local_names(examples: Sequence[Example]) -> Iterator[Example]:
    """A trial often goes by a name or a number that its registration lacks, and is told by the other cells."""
    chance = random.Random(0)
    for one in examples:
        own = one.record.document
        if own.interventions or chance.random() < _SHARE_RENAMED:
            name = chance.choice(["{0}", "{0} ({1})", "{1}"]).format(_code(chance), chance.choice(_NICKNAMES))
            told = (
                own.interventions
                if own.interventions and len(own.title) < _LONGEST_NAME
                else (own.title, *own.interventions)
            )
            document = Document(
                title=name, conditions=own.conditions or (chance.choice(_HEADINGS),), interventions=told
            )
            yield replace(one, record=replace(one.record, document=document, repairs=()))
