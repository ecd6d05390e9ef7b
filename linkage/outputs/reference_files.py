"""References as RIS, as BibTeX or as a table."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

import polars as pl

from linkage.errors import InputError
from linkage.outputs.destinations import Destination
from linkage.outputs.references import Reference, is_keyword
from linkage.outputs.tables import SUFFIXES, write_frame
from linkage.readers.formats import bibtex, ris
from linkage.text.normalise import one_line

_RIS_TAGS = {"title": "TI", "year": "PY", "journal": "T2", "volume": "VL", "issue": "IS", "doi": "DO", "abstract": "AB"}
_BIBTEX_NAMES = {"authors": "author", "issue": "number"}
_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_"}
    # BibTeX counts a brace even after a backslash.
    | {"{": r"{\textbraceleft}", "}": r"{\textbraceright}", "\\": r"{\textbackslash}"}
    | {"~": r"{\textasciitilde}", "^": r"{\textasciicircum}"}
)
_SURNAME_FIRST = re.compile(r"([^,]*[a-z][^,]*?) ((?:[A-Z][. -]*){1,3})")


def check_reference_file(output: Destination) -> None:
    if output.suffix not in (".ris", ".bib", *SUFFIXES):
        raise InputError(f"The output's name must end in .ris, .bib, {', '.join(SUFFIXES)}, unlike {output}.")


def write_references(references: Sequence[Reference], output: Destination) -> None:
    if output.suffix in SUFFIXES:
        return write_frame(_table(references), output)
    with output.writing() as draft, draft.open("w", encoding="utf-8") as file:
        file.writelines(map(_as_ris if output.suffix == ".ris" else _as_bibtex, references))


def _as_ris(reference: Reference) -> str:
    """A copy that came as RIS keeps its own tags."""
    fullest, standard = reference.copies[0], reference.standard()
    if fullest.listing.form == ris.FORMAT.name:
        lacking = {name: standard[name] for name, value in fullest.standard.items() if not value}
        fields = [*fullest.originals, *_ris_fields(lacking)]
    else:
        fields = [("TY", "JOUR" if standard["journal"] else "GEN"), *_ris_fields(standard)]
        fields += [("KW", value) for tag, value in reference.others() if is_keyword(tag)]
        fields += [("N1", f"{name}: {value}") for name, value in _by_name(reference).items() if name != "keywords"]
    fields += [("N1", f"{name}: {value}") for name, value in reference.added.items() if value]
    return "".join(f"{tag}  - {one_line(value)}\n" for tag, value in fields if value) + "ER  - \n\n"


def _ris_fields(standard: dict[str, str]) -> Iterator[tuple[str, str]]:
    yield from ((tag, standard.get(name, "")) for name, tag in _RIS_TAGS.items())
    yield from (("AU", author) for author in _authors(standard.get("authors", "")))
    yield from zip(("SP", "EP"), re.split(r"-+", standard.get("pages", ""), maxsplit=1), strict=False)
    if standard.get("pmid"):
        yield "UR", f"https://pubmed.ncbi.nlm.nih.gov/{standard['pmid']}/"


def _as_bibtex(reference: Reference) -> str:
    standard, others = reference.standard(), _by_name(reference)
    is_own = reference.copies[0].listing.form == bibtex.FORMAT.name
    kind = others.pop("entrytype") if is_own else "article" if standard["journal"] else "misc"
    standard["authors"] = " and ".join(_authors(standard["authors"]))
    if kind in ("inproceedings", "incollection", "conference"):
        standard["booktitle"] = standard.pop("journal")
    fields: dict[str, str] = {}
    for name, value in (*standard.items(), *reference.added.items(), *others.items()):
        name = _BIBTEX_NAMES.get(name) or re.sub(r"[^a-z0-9]+", "_", name.lower()).strip("_")
        while name in fields or name == "key" or not name[:1].isalpha():
            name = f"input_{name}"
        fields[name] = re.sub(r"[{}\\]", "", value) if name in ("doi", "url") else value.translate(_LATEX)
    lines = "".join(f",\n  {name} = {{{one_line(value)}}}" for name, value in fields.items() if value)
    return f"@{kind}{{{reference.added['publication_group']}{lines}\n}}\n\n"


def _table(references: Sequence[Reference]) -> pl.DataFrame:
    rows = []
    for reference in references:
        row = {"record_id": reference.copies[0].record.record_id} | reference.standard() | reference.added
        others = _by_name(reference).items()
        rows.append(
            row | {f"input_{name}" if name.lower() in row else name: v for name, v in others if name != "record_id"}
        )
    names = dict.fromkeys(name for row in rows for name in row)
    return pl.DataFrame(
        {name: [row.get(name) or None for row in rows] for name in names}, dict.fromkeys(names, pl.String)
    )


def _by_name(reference: Reference) -> dict[str, str]:
    values = defaultdict(list)
    for tag, value in reference.others():
        values["keywords" if is_keyword(tag) else tag].append(value)
    return {name: "; ".join(some) for name, some in values.items()}


def _authors(byline: str) -> list[str]:
    """Both formats read "Sato N" as someone called N."""
    names = filter(None, byline.split("; "))
    return [", ".join(found.groups()) if (found := _SURNAME_FIRST.fullmatch(name)) else name for name in names]
