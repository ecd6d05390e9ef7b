"""Papers' own files: a folder of them as a list, and one file's text."""

import logging
from collections.abc import Iterator
from pathlib import Path

from linkage.errors import InputError
from linkage.progress import in_batches
from linkage.readers.formats import jats, pdf
from linkage.readers.formats.format import Source, check_size
from linkage.readers.formats.whole_paper import Paper, as_rows
from linkage.readers.tables.rows import RawRows

log = logging.getLogger(__name__)

_SUFFIXES = (".pdf", ".xml", ".nxml")
_MOST_FILES = 10_000


def read_folder(folder: Path, encoding: str) -> RawRows:
    """A file that cannot be read still gets its row, so that one scan does not stop a thousand papers."""
    files = sorted(one for one in folder.iterdir() if one.is_file() and one.suffix.lower() in _SUFFIXES)
    files = [one for one in files if not one.name.startswith(".")]
    if not files:
        raise InputError(f"{folder} is a folder, and has no paper in it: no file ends in {', '.join(_SUFFIXES)}.")
    if len(files) > _MOST_FILES:
        raise InputError(f"{folder} has {len(files):,} papers, and the limit is {_MOST_FILES:,}. Split it.")

    def papers() -> Iterator[Paper]:
        for (file,) in in_batches("Reading papers", files, 1):
            try:
                if not (found := _papers(_source(file, encoding))):
                    raise InputError(f"{file} is neither a PDF nor JATS.")
            except InputError as error:
                log.warning("%s Its row goes to review.", error)
                found = [Paper(file=file.name, problem=str(error))]
            yield from found

    return as_rows(papers(), "a folder of papers")


def text_of_paper(file: Path, encoding: str) -> str:
    """Of JATS, a PDF or plain text."""
    if not file.is_file():
        raise InputError(f"There is no file at {file}.")
    papers = _papers(source := _source(file, encoding))
    return papers[0].text if papers else source.text


def _source(file: Path, encoding: str) -> Source:
    check_size(file, file.stat().st_size)
    return Source(file, lambda _: 0, encoding)


def _papers(source: Source) -> list[Paper]:
    if pdf.is_pdf(source) or source.suffix == ".pdf":
        return [pdf.paper_in(source)]
    return jats.papers_in(source) if jats.is_jats(source) else []
