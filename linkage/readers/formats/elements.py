"""XML as a stream of entries. Nothing outside the file is fetched, and a file that defines entities is refused."""

from collections.abc import Collection, Iterator
from io import BytesIO

from lxml import etree
from lxml.etree import _Element as Element

# The declaration, the document type and comments, up to the root's name.
ROOT = r"\A\s*(?:<[?!](?:[^<>\[]|\[[^\]]*\])*>\s*)*<"


def elements(text: str, *tags: str) -> Iterator[Element]:
    content = BytesIO(text.lstrip().encode())
    for _, element in etree.iterparse(
        content, tag=tags, encoding="utf-8", resolve_entities=False, remove_comments=True
    ):
        if (declared := element.getroottree().docinfo.internalDTD) and declared.entities():
            raise ValueError("It defines XML entities, which are not read")
        yield element
        element.clear()


def texts(entry: Element, path: str) -> Iterator[str]:
    """With the text of any markup inside, such as <i>."""
    return ("".join(element.itertext()).replace("\r\n", "\n").replace("\r", "\n") for element in entry.iterfind(path))


def leaves(entry: Element, without: Collection[str] = ()) -> Iterator[tuple[str, str]]:
    """Each innermost element's tag and text. EndNote wraps all its text in <style>."""
    for element in (one for one in entry if isinstance(one.tag, str) and one.tag not in without):
        if (element.text or "").strip() or all(one.tag == "style" for one in element):
            yield str(element.tag), "".join(element.itertext()).strip()
        else:
            yield from leaves(element, without)
