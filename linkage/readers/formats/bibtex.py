"""BibTeX, as Scopus, Web of Science, Google Scholar and reference managers write it."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import Any

from linkage.readers.formats.export import Export, tagged_values, tags_and_values
from linkage.readers.formats.format import Turn

_VERBATIM = ("doi", "url")
# Exports leave these bare, though LaTeX would take them for a comment, a table or mathematics.
_MEANT_AS_TEXT = re.compile(r"(?<!\\)(?:[%&#]|\$(?=\d[^$]*$))")
_SIGNS = {
    r"\textless": "<",
    r"\textgreater": ">",
    r"\textbar": "|",
    r"\textbraceleft": r"\{",
    r"\textbraceright": r"\}",
}


def _references(text: str) -> Iterator[dict[str, list[str]]]:
    """Scopus gives two papers one key, and may repeat a field. The parser keeps such an entry inside its complaint."""
    import bibtexparser
    from bibtexparser.middlewares.names import split_multiple_persons_names
    from bibtexparser.model import Entry, ParsingFailedBlock

    logging.getLogger("bibtexparser").setLevel(logging.ERROR)
    block: Any
    for block in bibtexparser.parse_string(text).blocks:
        is_whole = not isinstance(block, ParsingFailedBlock)
        if not is_whole and block.ignore_error_block is None:
            raise ValueError(f"The entry at line {block.start_line + 1:,} cannot be read")
        if not isinstance(entry := block if is_whole else block.ignore_error_block, Entry):
            continue
        found = defaultdict(list, {"key": [entry.key], "entrytype": [entry.entry_type]})
        for field in entry.fields:
            name, value = field.key.lower(), " ".join(str(field.value).split())
            value = value[1:-1] if not is_whole and value[:1] + value[-1:] in ("{}", '""') else value
            parts = split_multiple_persons_names(value) if name == "author" else [value]
            found[name] += [re.sub(r"[\\{}]", "", part) if name in _VERBATIM else _plain(part) for part in parts]
        yield found


def _plain(latex: str) -> str:
    if "\\" not in latex:
        return latex.replace("{", "").replace("}", "")
    for command, sign in _SIGNS.items():
        latex = latex.replace(command, sign)
    return str(_decoder().latex_to_text(_MEANT_AS_TEXT.sub(r"\\\g<0>", latex)))


@cache
def _decoder() -> Any:
    from pylatexenc.latex2text import LatexNodes2Text

    return LatexNodes2Text()


FORMAT = Export(
    name="BibTeX",
    mark=r"(?mi)^[ \t]*@[a-z]+\s*\{[^,{}]*,\s*[\w -]+=",
    turn=Turn.LOOSELY_MARKED_TEXT,
    entries=_references,
    originals=lambda text: map(tags_and_values, _references(text)),
    values=tagged_values,
    fields={
        "Citation key": "key",
        "Title": "title",
        "Abstract": "abstract",
        "Authors": "author",
        "Journal": "journal | journaltitle | booktitle",
        "Published": "year | date",
        "Publication type": "type | document_type",
        "PMID": "pmid | pubmed_id",
        "DOI": "doi",
        "Index terms": "keywords | author_keywords",
        "Notes": "note | annote",
        "URL": "url",
        "Volume": "volume",
        "Issue": "number | issue",
        "Pages": "pages",
    },
)
