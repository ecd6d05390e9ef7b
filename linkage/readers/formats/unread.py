"""Formats that are known but not read, so that the refusal can name them."""

import re
from pathlib import Path

from linkage.errors import InputError
from linkage.readers.formats.elements import ROOT
from linkage.readers.formats.export import HEAD
from linkage.readers.formats.format import Format, Source, Turn

_SUFFIXES = (".numbers", ".doc", ".docx", ".zip", ".gz")
_MAGIC = {b"\x1f\x8b\x08\x00": ".gz", b"\x1f\x8b\x08\x08": ".gz"}
_MARKS = {
    "an RTF file": r"\A\{\\rtf",
    "a web page": rf"(?i){ROOT}(?:html|table)[\s>]",
    "XML of an unknown kind": r"\A\s*<(?:\?xml|!DOCTYPE|[\w:]{4,}[^<>]*>\s*<\w)",
    "EndNote's tagged text (.enw)": r"\A\s*%0 ",
    "the Cochrane Library's plain text": r"\A\s*Record #1 of ",
    "PubMed's summary or abstract text": r"\A\s*1[.:] [\s\S]*\bPMID: \d",
}


def refuse_binary(source: Source) -> None:
    if suffix := source.suffix if source.suffix in _SUFFIXES else _MAGIC.get(source.magic):
        raise _refusal(source.path, f"a {suffix} file")


def _refuse_text(source: Source) -> None:
    for name, mark in _MARKS.items():
        if re.search(mark, source.text[:HEAD]):
            raise _refusal(source.path, name)


def _refusal(source: Path, name: str) -> InputError:
    return InputError(
        f"{source} is {name}. Save the list as xlsx, CSV, Parquet or JSON Lines; or, if it is of papers, as RIS, "
        "BibTeX, EndNote XML, or PubMed's XML or .nbib."
    )


FORMAT = Format(Turn.LOOSELY_MARKED_TEXT, _refuse_text)
