"""XML as a stream of entries. Nothing outside the file is fetched, and a file that defines entities is refused."""

from collections.abc import Iterator
from io import StringIO
from xml.etree.ElementTree import Element

from defusedxml import EntitiesForbidden
from defusedxml.ElementTree import iterparse

# The declaration, the document type and comments, up to the root's name.
ROOT = r"\A\s*(?:<[?!](?:[^<>\[]|\[[^\]]*\])*>\s*)*<"


def elements(text: str, *tags: str) -> Iterator[Element]:
    try:
        for _, element in iterparse(StringIO(text.lstrip())):
            if element.tag in tags:
                yield element
                element.clear()
    except EntitiesForbidden as error:
        raise ValueError("It defines XML entities, which are not read") from error


def texts(entry: Element, path: str) -> Iterator[str]:
    """With the text of any markup inside, such as <i>."""
    return ("".join(element.itertext()).replace("\r\n", "\n").replace("\r", "\n") for element in entry.iterfind(path))
